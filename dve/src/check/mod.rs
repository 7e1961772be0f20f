//! Name and type checks. They go on after an error, so that one reading reports all that it can.
//!
//! Declarations are checked first and in order, since types, sizes and initial values may only use what came before.
//! The bodies of processes, functions and properties come second, and see everything.

mod behaviour;
mod constants;
mod declarations;
mod expressions;
pub mod grouping;
mod loops;
pub mod misreadings;
mod names;
mod references;
mod types;

use foldhash::{HashMap, HashSet};
use spelunk_ir::specification::Kind;
use spelunk_ir::{Diagnostic, IdVec};

use crate::limits;
use crate::report::Report;
use crate::symbols::{ChannelId, FunctionId, ProcessId, Symbol, Symbols};
use crate::syntax::ast::{File, Item, Name, Span};

type Scope<'t> = HashMap<&'t str, Symbol>;

#[derive(Default)]
struct ProcessScope<'t> {
    name: &'t str,
    /// With the indices, if it is an array.
    locals: Scope<'t>,
    locations: Scope<'t>,
    transitions: Scope<'t>,
}

/// What the text is that is being checked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Declarations,
    Processes,
    Function(FunctionId),
    Property(Kind),
}

struct Checker<'r, 't> {
    report: &'r mut Report,
    symbols: Symbols,
    doubtful: HashSet<&'t str>,
    /// Variables, channels, processes, types, the names of enumerations and functions, which share one name space.
    globals: Scope<'t>,
    properties: Scope<'t>,
    processes: IdVec<ProcessId, ProcessScope<'t>>,
    /// The parameters of the current transition or function, and the variables of the open quantifiers and loops.
    bound: Scope<'t>,
    /// The process whose text is being checked.
    current: Option<ProcessId>,
    part: Part,
    /// Where each channel is first used, by which process, and whether that "sends" or "receives".
    first_uses: HashMap<ChannelId, (Span, &'t str, &'static str)>,
    /// How many values have been declared.
    values: usize,
    /// What constant expressions have left of [`limits::EXPANDED_NODES`].
    room: usize,
    /// How many things have been found without a meaning, whether or not that was reported.
    flaws: usize,
}

/// The meaning of the names in `file`. Every name has one unless `report` has an error.
pub fn check(file: &File, report: &mut Report) -> Symbols {
    let symbols = Symbols { meanings: vec![None; file.names].into(), ..Symbols::default() };
    let mut checker = Checker {
        report,
        symbols,
        doubtful: file.doubtful.clone(),
        globals: Scope::default(),
        properties: Scope::default(),
        processes: IdVec::default(),
        bound: Scope::default(),
        current: None,
        part: Part::Declarations,
        first_uses: HashMap::default(),
        values: 0,
        room: limits::EXPANDED_NODES,
        flaws: 0,
    };
    file.items.iter().for_each(|item| checker.declare(item));
    checker.bodies(file);
    if !checker.report.has_errors() {
        misreadings::check(file, &checker.symbols, checker.report);
    }
    checker.symbols
}

impl<'t> Checker<'_, 't> {
    fn declare(&mut self, item: &Item<'t>) {
        match item {
            Item::Variables(variables) => self.declare_variables(variables),
            Item::Channels(channels) => self.declare_channels(channels),
            Item::Process(process) => self.declare_process(process),
            Item::Definition(definition) => self.declare_type(definition),
            Item::Function(function) => self.declare_function(function),
            Item::Specification(specification) => self.declare_property(&specification.name),
        }
    }

    fn bodies(&mut self, file: &File<'t>) {
        self.part = Part::Processes;
        if self.processes.is_empty() && !self.report.has_errors() {
            self.error(file.system.span.clone(), "the system has no process");
        }
        self.symbols.property = file.system.property.as_ref().and_then(|name| self.property_process(name));
        self.symbols.functions.ids().zip(file.functions()).for_each(|(id, function)| self.function(id, function));
        self.part = Part::Processes;
        for (id, process) in self.processes.ids().zip(file.processes()) {
            self.behaviour(id, process, &file.system);
        }
        self.current = None;
        if !self.report.has_errors() {
            loops::check(file, &self.symbols, self.report);
        }
        for specification in file.specifications() {
            self.part = Part::Property(specification.kind);
            self.formula(&specification.formula);
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.refuse(Diagnostic::error(span, message));
    }

    fn refuse(&mut self, error: Diagnostic) {
        self.flaws += 1;
        self.report.add(error);
    }

    /// Whether an error about `name` may only be the echo of a syntax error, or of its being declared twice.
    fn in_doubt(&self, name: &Name) -> bool {
        name.is_missing() || self.doubtful.contains(name.text)
    }
}
