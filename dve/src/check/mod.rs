//! Name and type checks. They go on after an error, so that one reading reports all that it can.
//!
//! Declarations are checked first and in order, since sizes and initial values may only use what came before. The
//! bodies of processes come second, and see everything.

mod behaviour;
mod declarations;
pub mod grouping;
pub mod misreadings;
mod names;

use foldhash::{HashMap, HashSet};
use spelunk_ir::{Diagnostic, IdVec};

use crate::report::Report;
use crate::symbols::{ChannelId, ProcessId, Symbol, Symbols};
use crate::syntax::ast::{File, Item, Name, Span};

type Scope<'t> = HashMap<&'t str, Symbol>;

#[derive(Default)]
struct ProcessScope<'t> {
    name: &'t str,
    locals: Scope<'t>,
    locations: Scope<'t>,
}

struct Checker<'r, 't> {
    report: &'r mut Report,
    symbols: Symbols,
    doubtful: HashSet<&'t str>,
    /// Variables, channels and processes, which share one name space.
    globals: Scope<'t>,
    processes: IdVec<ProcessId, ProcessScope<'t>>,
    /// The process whose text is being checked.
    current: Option<ProcessId>,
    /// Where each channel is first used, by which process, and whether that "sends" or "receives".
    first_uses: HashMap<ChannelId, (Span, &'t str, &'static str)>,
    /// How many values have been declared.
    values: usize,
    /// Whether some declarations are still to come.
    declaring: bool,
}

/// The meaning of the names in `file`. Every name has one unless `report` has an error.
pub fn check(file: &File, report: &mut Report) -> Symbols {
    let symbols = Symbols { meanings: vec![None; file.names].into(), ..Symbols::default() };
    let mut checker = Checker {
        report,
        symbols,
        doubtful: file.doubtful.clone(),
        globals: Scope::default(),
        processes: IdVec::default(),
        current: None,
        first_uses: HashMap::default(),
        values: 0,
        declaring: true,
    };
    for item in &file.items {
        match item {
            Item::Variables(variables) => checker.declare_variables(variables),
            Item::Channels(channels) => checker.declare_channels(channels),
            Item::Process(process) => checker.declare_process(process),
        }
    }
    checker.declaring = false;
    if checker.processes.is_empty() && !checker.report.has_errors() {
        checker.error(file.system.span.clone(), "the system has no process");
    }
    checker.symbols.property = file.system.property.as_ref().and_then(|name| checker.process(name));
    for (id, process) in checker.processes.ids().zip(file.processes()) {
        checker.behaviour(id, process, &file.system);
    }
    if !checker.report.has_errors() {
        misreadings::check(file, &checker.symbols, checker.report);
    }
    checker.symbols
}

impl Checker<'_, '_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report.add(Diagnostic::error(span, message));
    }

    /// Whether an error about `name` may only be the echo of a syntax error, or of its being declared twice.
    fn in_doubt(&self, name: &Name) -> bool {
        name.is_missing() || self.doubtful.contains(name.text)
    }
}
