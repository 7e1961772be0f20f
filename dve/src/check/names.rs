//! Looking names up. Each lookup records its result for the occurrence, or reports why there is none.

use spelunk_ir::Diagnostic;

use super::{Checker, Scope, grouping, misreadings};
use crate::report::suggestion;
use crate::symbols::{ChannelId, ProcessId, Symbol, VariableId};
use crate::syntax::ast::{Expr, ExprKind, Name, Path, Reference};

/// What a name is used as, and so where it is looked up.
#[derive(Clone, Copy)]
enum Wanted {
    Variable,
    Channel,
    Process,
    LocalOf(ProcessId),
    LocationOf(ProcessId),
}

impl Wanted {
    fn fits(self, symbol: Symbol) -> bool {
        matches!(
            (self, symbol),
            (Self::Variable | Self::LocalOf(_), Symbol::Variable(_))
                | (Self::Channel, Symbol::Channel(_))
                | (Self::Process, Symbol::Process(_))
                | (Self::LocationOf(_), Symbol::Location(_))
        )
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Variable | Self::LocalOf(_) => "variable",
            Self::Channel => "channel",
            Self::Process => "process",
            Self::LocationOf(_) => "location",
        }
    }
}

pub fn noun(symbol: Symbol) -> &'static str {
    match symbol {
        Symbol::Variable(_) => "variable",
        Symbol::Channel(_) => "channel",
        Symbol::Process(_) => "process",
        Symbol::Location(_) => "location",
    }
}

impl<'t> Checker<'_, 't> {
    pub fn channel(&mut self, name: &Name) -> Option<ChannelId> {
        self.resolve(name, Wanted::Channel).then(|| self.symbols.channel(name))
    }

    pub fn process(&mut self, name: &Name) -> Option<ProcessId> {
        self.resolve(name, Wanted::Process).then(|| self.symbols.process(name))
    }

    pub fn location(&mut self, process: ProcessId, name: &Name) {
        self.resolve(name, Wanted::LocationOf(process));
    }

    pub fn expr(&mut self, expr: &Expr) {
        expr.walk(|part| match part {
            ExprKind::Reference(reference) => drop(self.reference(reference)),
            ExprKind::Chain(first, links) => {
                grouping::surprise(first, links).into_iter().for_each(|it| self.report.add(it))
            }
            _ => {}
        });
    }

    /// Checks `reference` apart from its index, and returns its variable if it has one.
    pub fn reference(&mut self, reference: &Reference) -> Option<VariableId> {
        let Reference { path, name, index } = reference;
        let wanted = match path {
            Path::InScope => Wanted::Variable,
            Path::LocalOf(process) => Wanted::LocalOf(self.process(process)?),
            Path::LocationOf(process) => Wanted::LocationOf(self.process(process)?),
        };
        self.resolve(name, wanted);
        let Some(Symbol::Variable(variable)) = self.symbols.meanings[name.id] else { return None };
        match (index, self.symbols.variables[variable].is_array) {
            (Some(_), false) if !self.in_doubt(name) => {
                self.error(name.span.clone(), format!("`{}` is not an array", name.text))
            }
            (None, true) if !self.in_doubt(name) => self.report.add(misreadings::bare_array(name)),
            _ => {}
        }
        Some(variable)
    }

    /// Whether `name` is what it is wanted to be.
    #[inline]
    fn resolve(&mut self, name: &Name, wanted: Wanted) -> bool {
        let [inner, outer] = self.scopes(wanted);
        let look = |scope: Option<&Scope>| scope?.get(name.text).copied();
        let found = look(inner).or_else(|| look(outer));
        let fits = found.is_some_and(|symbol| wanted.fits(symbol));
        if fits {
            self.symbols.meanings[name.id] = found;
        } else {
            self.complain(name, wanted, found);
        }
        fits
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
    fn scopes(&self, wanted: Wanted) -> [Option<&Scope<'t>>; 2] {
        match wanted {
            Wanted::Variable => [self.current.map(|process| &self.processes[process].locals), Some(&self.globals)],
            Wanted::Channel | Wanted::Process => [None, Some(&self.globals)],
            Wanted::LocalOf(process) => [Some(&self.processes[process].locals), None],
            Wanted::LocationOf(process) => [Some(&self.processes[process].locations), None],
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
        let too_early = || "a size or an initial value can only use what is declared before it".to_owned();
        let help = help.or_else(|| self.declaring.then(too_early));
        let error = Diagnostic::error(name.span.clone(), message);
        match help {
            Some(help) => error.with_help(help),
            None => error,
        }
    }

    /// How to reach a local or a location of this name that the lookup did not cover.
    fn elsewhere(&self, name: &str, wanted: Wanted) -> Option<String> {
        let processes = match wanted {
            Wanted::Variable => &*self.processes,
            Wanted::LocalOf(process) | Wanted::LocationOf(process) => std::slice::from_ref(&self.processes[process]),
            Wanted::Channel | Wanted::Process => return None,
        };
        processes.iter().find_map(|process| {
            let owner = process.name;
            let local = || format!("`{name}` is a variable of `{owner}`: `{owner}->{name}` reads it");
            let location = || format!("`{name}` is a location of `{owner}`: `{owner}.{name}` tests it");
            process
                .locals
                .contains_key(name)
                .then(local)
                .or_else(|| process.locations.contains_key(name).then(location))
        })
    }
}
