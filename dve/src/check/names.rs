//! Looking names up. Each lookup records its result for the occurrence, or reports why there is none.

use spelunk_ir::Diagnostic;

use super::{Checker, Part, Scope};
use crate::limits;
use crate::report::suggestion;
use crate::symbols::{BinderId, Builtin, ChannelId, ProcessId, Symbol};
use crate::syntax::ast::Name;

/// What a name is used as, and so where it is looked up.
#[derive(Clone, Copy)]
pub enum Wanted {
    Value,
    Channel,
    Process,
    Type,
    Function,
    LocalOf(ProcessId),
    LocationOf(ProcessId),
}

impl Wanted {
    fn fits(self, symbol: Symbol) -> bool {
        use Builtin::*;
        matches!(
            (self, symbol),
            (Self::Value | Self::LocalOf(_), Symbol::Variable(_))
                | (Self::Value, Symbol::Binder(_) | Symbol::Enumerator(..) | Symbol::Builtin(None | Deadlock))
                | (Self::Channel, Symbol::Channel(_))
                | (Self::Process, Symbol::Process(_))
                | (Self::Type, Symbol::Type(_) | Symbol::Builtin(Bool))
                | (Self::Function, Symbol::Function(_) | Symbol::Builtin(Len | Empty | Full))
                | (Self::LocationOf(_), Symbol::Location(_))
        )
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Value | Self::LocalOf(_) => "variable",
            Self::Channel => "channel",
            Self::Process => "process",
            Self::Type => "type",
            Self::Function => "function",
            Self::LocationOf(_) => "location",
        }
    }
}

fn noun(symbol: Symbol) -> &'static str {
    match symbol {
        Symbol::Variable(_) => "variable",
        Symbol::Channel(_) => "channel",
        Symbol::Process(_) => "process",
        Symbol::Location(_) => "location",
        Symbol::Type(_) | Symbol::Builtin(Builtin::Bool) => "type",
        Symbol::Enumerator(..) | Symbol::Builtin(Builtin::None | Builtin::Deadlock) => "value",
        Symbol::Field(..) => "field",
        Symbol::Function(_) | Symbol::Builtin(_) => "function",
        Symbol::Binder(_) => "parameter",
        Symbol::Label(_) => "label",
    }
}

impl<'t> Checker<'_, 't> {
    pub fn define(&mut self, name: &Name<'t>, symbol: Symbol) {
        self.note(name, symbol);
        if name.is_missing() {
            return;
        }
        let scope = match (self.current, symbol) {
            (Some(process), Symbol::Location(_)) => &mut self.processes[process].locations,
            (Some(process), _) => &mut self.processes[process].locals,
            (None, _) => &mut self.globals,
        };
        let first = *scope.entry(name.text).or_insert(symbol);
        if first != symbol {
            self.taken(name, first);
        }
    }

    /// Puts a parameter in scope. It may hide a global, but nothing nearer.
    pub fn bind(&mut self, name: &Name<'t>, binder: BinderId) {
        self.note(name, Symbol::Binder(binder));
        let local = self.current.and_then(|process| self.processes[process].locals.get(name.text).copied());
        if let Some(first) = self.bound.insert(name.text, Symbol::Binder(binder)).or(local) {
            self.taken(name, first);
        }
    }

    /// Notes what a name is declared as.
    pub fn note(&mut self, name: &Name, symbol: Symbol) {
        self.symbols.meanings[name.id] = Some(symbol);
        if name.text.len() > limits::NAME_CHARACTERS {
            let message = format!("this name is longer than the limit of {} characters", limits::NAME_CHARACTERS);
            self.error(name.span.clone(), message);
        }
    }

    fn taken(&mut self, name: &Name<'t>, first: Symbol) {
        if !self.in_doubt(name) {
            self.error(name.span.clone(), format!("there is already a {} named `{}`", noun(first), name.text));
            self.doubtful.insert(name.text);
        }
    }

    pub fn channel(&mut self, name: &Name) -> Option<ChannelId> {
        self.resolve(name, Wanted::Channel).map(|_| self.symbols.channel(name))
    }

    pub fn process(&mut self, name: &Name) -> Option<ProcessId> {
        self.resolve(name, Wanted::Process).map(|_| self.symbols.process(name))
    }

    pub fn location(&mut self, process: ProcessId, name: &Name) {
        self.resolve(name, Wanted::LocationOf(process));
    }

    /// The meaning of `name`, if it is what it is wanted to be.
    #[inline]
    pub fn resolve(&mut self, name: &Name, wanted: Wanted) -> Option<Symbol> {
        let found = self.look_up(name.text, wanted);
        let fitting = found.filter(|&symbol| wanted.fits(symbol));
        self.symbols.meanings[name.id] = fitting;
        if fitting.is_none() {
            self.flaws += 1;
            self.complain(name, wanted, found.filter(|symbol| !matches!(symbol, Symbol::Builtin(_))));
        }
        fitting
    }

    /// A name of the model hides a built-in one, unless only the latter fits.
    #[inline]
    pub fn look_up(&self, name: &str, wanted: Wanted) -> Option<Symbol> {
        let declared = self.scopes(wanted).into_iter().flatten().find_map(|scope| scope.get(name).copied());
        if declared.is_some_and(|symbol| wanted.fits(symbol)) {
            return declared;
        }
        let is_known = |builtin: &Builtin| *builtin != Builtin::Deadlock || matches!(self.part, Part::Property(_));
        let builtin = Builtin::of_word(name).filter(is_known).map(Symbol::Builtin);
        builtin.filter(|&symbol| wanted.fits(symbol)).or(declared).or(builtin)
    }

    #[cold]
    fn complain(&mut self, name: &Name, wanted: Wanted, found: Option<Symbol>) {
        match found {
            _ if self.in_doubt(name) => {}
            // A process without locations has been reported as such.
            _ if matches!(wanted, Wanted::LocationOf(process) if self.processes[process].locations.is_empty()) => {}
            Some(symbol) => {
                self.error(
                    name.span.clone(),
                    format!("`{}` is a {}, not a {}", name.text, noun(symbol), wanted.noun()),
                );
            }
            None if self.report.is_full() => {}
            None => self.report.add(self.unknown(name, wanted)),
        }
    }

    /// From the innermost.
    fn scopes(&self, wanted: Wanted) -> [Option<&Scope<'t>>; 3] {
        let locals = self.current.map(|process| &self.processes[process].locals);
        match wanted {
            Wanted::Value => [(!self.bound.is_empty()).then_some(&self.bound), locals, Some(&self.globals)],
            Wanted::Channel | Wanted::Process | Wanted::Type | Wanted::Function => [None, None, Some(&self.globals)],
            Wanted::LocalOf(process) => [Some(&self.processes[process].locals), None, None],
            Wanted::LocationOf(process) => [Some(&self.processes[process].locations), None, None],
        }
    }

    fn unknown(&self, name: &Name, wanted: Wanted) -> Diagnostic {
        let message = match wanted {
            Wanted::LocalOf(process) | Wanted::LocationOf(process) => {
                format!("process `{}` has no {} `{}`", self.processes[process].name, wanted.noun(), name.text)
            }
            _ => format!("unknown {} `{}`", wanted.noun(), name.text),
        };
        let candidates =
            self.scopes(wanted).into_iter().flatten().flatten().filter(|&(_, &symbol)| wanted.fits(symbol));
        let help = self.elsewhere(name.text, wanted).or_else(|| suggestion(name.text, candidates.map(|(&it, _)| it)));
        let is_usual = matches!(wanted, Wanted::Function) && matches!(name.text, "min" | "max" | "abs");
        let help = help
            .or_else(|| is_usual.then(|| "declare it, as in `function max(a, b: int): int = a > b ? a : b;`".into()));
        let is_truth = ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(name.text));
        let help = help.or_else(|| is_truth.then(|| format!("did you mean `{}`?", name.text.to_lowercase())));
        let too_early = || "a size or an initial value can only use what is declared before it".to_owned();
        let help = help.or_else(|| (self.part == Part::Declarations).then(too_early));
        let error = Diagnostic::error(name.span.clone(), message);
        match help {
            Some(help) => error.with_help(help),
            None => error,
        }
    }

    /// How to reach a local or a location of this name that the lookup did not cover.
    fn elsewhere(&self, name: &str, wanted: Wanted) -> Option<String> {
        let processes = match wanted {
            Wanted::Value => self.processes.ids().collect(),
            Wanted::LocalOf(process) | Wanted::LocationOf(process) => vec![process],
            _ => return None,
        };
        processes.into_iter().find_map(|id| {
            let process = &self.processes[id];
            let (owner, index) = (process.name, "[...]".repeat(self.symbols.processes[id].indices.len()));
            let local = || format!("`{name}` is a variable of `{owner}`: `{owner}{index}->{name}` reads it");
            let location = || format!("`{name}` is a location of `{owner}`: `{owner}{index}.{name}` tests it");
            let is_local = matches!(process.locals.get(name), Some(Symbol::Variable(_)));
            is_local.then(local).or_else(|| process.locations.contains_key(name).then(location))
        })
    }
}
