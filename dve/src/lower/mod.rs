//! From a checked file to guarded commands.
//!
//! `storage` gives each declaration its variables, `moves` writes out the transitions of arrays and those with
//! parameters, `plan` lists which of them move together, and `command` writes the guard and the effect of each such
//! step. `outline` keeps the transitions apart, for explanations, and `typing` keeps the types.

mod buffer;
mod command;
mod effect;
mod fairness;
mod lines;
mod lockstep;
mod moves;
mod outline;
mod plan;
mod specification;
mod storage;
pub mod straight;
mod typing;

use spelunk_ir::{Assertion, Automaton, BinaryOp, Diagnostic, Edge, Expr, Flaw, Id, Model};

pub use self::lines::Lines;
use self::moves::Move;
use self::plan::Step;
use self::storage::Storage;
use self::straight::Temps;
use crate::Options;
use crate::symbols::{ProcessId, Symbols};
use crate::syntax::ast::{self, File};
use crate::translate::Translator;

struct Lowerer<'a> {
    file: &'a File<'a>,
    symbols: &'a Symbols,
    translator: Translator<'a, Storage<'a>>,
    lines: Lines<'a>,
    /// The committed locations that have an effect, each with the variable that holds it.
    committed: Vec<(spelunk_ir::VarId, u32)>,
    /// Those of the current effect.
    temps: Temps,
}

/// The model of a file without errors. It fails only where the model would pass a limit.
pub fn lower(name: &str, file: &File, symbols: &Symbols, lines: Lines, options: &Options) -> Result<Model, Diagnostic> {
    let mut lowerer = Lowerer::new(file, symbols, lines, options);
    let steps = lowerer.plan()?;
    lowerer.add_commands(&steps);
    for (id, process) in symbols.processes.ids().zip(file.processes()) {
        lowerer.add_claims(id, process)?;
    }
    lowerer.model().finals = lowerer.finals();
    lowerer.model().specifications = file.specifications().map(|it| lowerer.specification(it)).collect();
    lowerer.within_limits()?;
    symbols.functions.ids().zip(file.functions()).for_each(|(id, function)| lowerer.export_function(id, function));
    let model = Model { source: lowerer.lines.into_source(name), ..lowerer.translator.memory.model };
    // The limits of the parser keep plain DVE shallow enough.
    if file.is_typed && spelunk_ir::verify(&model).is_err_and(|error| error.flaw == Flaw::TooDeep) {
        let message = format!("written out, an expression of this model is {}", Flaw::TooDeep);
        return Err(Diagnostic::error(file.system.span.clone(), message));
    }
    Ok(model)
}

/// The error that [`lower`] would give. The commands of plain DVE need not be built for that.
pub fn check_limits(file: &File, symbols: &Symbols, options: &Options) -> Result<(), Diagnostic> {
    match file.is_typed {
        true => lower("", file, symbols, Lines::new(file.text), options).map(drop),
        false => Lowerer::new(file, symbols, Lines::new(""), options).plan().map(drop),
    }
}

impl<'a> Lowerer<'a> {
    fn new(file: &'a File<'a>, symbols: &'a Symbols, lines: Lines<'a>, options: &Options) -> Self {
        let translator =
            Translator::new(Storage::declare(file, symbols), symbols, file.functions().collect(), options.overflow);
        let mut lowerer = Self { file, symbols, translator, lines, committed: Vec::new(), temps: Temps::default() };
        lowerer.note_committed();
        lowerer
    }

    fn storage(&self) -> &Storage<'a> {
        &self.translator.memory
    }

    fn model(&mut self) -> &mut Model {
        &mut self.translator.memory.model
    }

    fn within_limits(&mut self) -> Result<(), Diagnostic> {
        self.translator.failure.take().map_or(Ok(()), Err)
    }

    /// The processes but for the property.
    fn system(&self) -> impl Iterator<Item = (ProcessId, &'a ast::Process<'a>)> + use<'a> {
        let property = self.symbols.property;
        self.symbols.processes.ids().zip(self.file.processes()).filter(move |(id, _)| property != Some(*id))
    }

    fn plan(&mut self) -> Result<Plan<'a>, Diagnostic> {
        let mut moves = Vec::new();
        for (id, process) in self.system() {
            self.add_moves(id, process, &mut moves)?;
        }
        let mut steps =
            plan::steps(&moves, self.file, self.symbols, self.committed.len(), self.storage().model.processes.len())?;
        steps.sort_by_cached_key(|step| self.rank(&moves[step.moves()[0].index()]));
        Ok(Plan { moves, steps })
    }

    fn add_commands(&mut self, Plan { moves, steps }: &Plan<'a>) {
        self.model().outline.moves = moves.iter().map(|it| self.describe(it)).collect();
        self.model().commands = steps.iter().map(|step| self.command(step, moves)).collect();
        self.model().fairness = self.fairness(moves, steps);
    }

    fn add_claims(&mut self, id: ProcessId, process: &'a ast::Process<'a>) -> Result<(), Diagnostic> {
        for member in 0..self.storage().members[id].len() {
            self.translator.enter(Some(id), member);
            let assertions = Vec::from_iter(process.assertions.iter().map(|it| self.assertion(id, member, it)));
            self.model().assertions.extend(assertions);
            self.within_limits()?;
        }
        if self.symbols.property == Some(id) {
            self.model().property = Some(self.automaton(id, process)?);
        }
        Ok(())
    }

    fn assertion(&mut self, process: ProcessId, member: usize, assertion: &ast::Assertion) -> Assertion {
        let ast::Assertion { location, condition } = assertion;
        let variable = self.storage().members[process][member].location;
        let elsewhere = Expr::with_constant(BinaryOp::Ne, variable, self.symbols.location(location).into());
        let (name, text) = (&self.storage().model.variables[variable].name, self.lines.excerpt(condition.span.clone()));
        Assertion {
            label: format!("{name}: assert {}: {text}", location.text),
            line: self.lines.cite(location.span.start),
            condition: Expr::either(elsewhere, self.translator.number(condition)),
        }
    }

    fn automaton(&mut self, id: ProcessId, process: &'a ast::Process<'a>) -> Result<Automaton, Diagnostic> {
        let (symbols, mut moves) = (self.symbols, Vec::new());
        self.add_moves(id, process, &mut moves)?;
        let mut accepting: Vec<_> = process.accepting.iter().map(|name| symbols.location(name)).collect();
        accepting.sort_unstable();
        accepting.dedup();
        let (name, location) = (process.name.text.to_owned(), self.storage().members[id][0].location);
        Ok(Automaton { name, location, accepting, edges: moves.iter().map(|it| self.edge(it)).collect() })
    }

    fn edge(&mut self, it: &Move) -> Edge {
        self.temps = Temps::default();
        Edge {
            from: self.symbols.location(it.from),
            to: self.symbols.location(&it.transition.to),
            line: self.lines.cite(it.transition.span.start),
            guard: self.guard(it),
            effect: self.block(&it.transition.effect),
        }
    }

    /// That every process is at a final location, if any has one.
    fn finals(&self) -> Option<Expr> {
        let at_one = |(id, process): (ProcessId, &'a ast::Process<'a>)| {
            self.storage().members[id].iter().map(move |member| {
                let at = |name| Expr::with_constant(BinaryOp::Eq, member.location, self.symbols.location(name).into());
                process.finals.iter().map(at).fold(Expr::Const(0), Expr::either)
            })
        };
        let has_finals = self.system().any(|(_, process)| !process.finals.is_empty());
        has_finals.then(|| self.system().flat_map(at_one).fold(Expr::Const(1), Expr::both))
    }
}

/// The moves of the system, and those that each command is made of.
struct Plan<'a> {
    moves: Vec<Move<'a>>,
    steps: Vec<Step>,
}
