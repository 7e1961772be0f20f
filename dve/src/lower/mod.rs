//! From a checked file to guarded commands.
//!
//! `storage` gives each declaration its variables, `plan` lists which transitions move together, and `command` writes
//! the guard and the effect of each such step. `outline` keeps the transitions apart, for explanations.

mod buffer;
mod command;
mod lines;
mod lockstep;
mod outline;
mod plan;
mod storage;

use spelunk_ir::{Assertion, Automaton, BinaryOp, Diagnostic, Edge, Expr, Model};

use self::command::Commands;
pub use self::lines::Lines;
pub use self::plan::{Move, moves, steps};
use self::storage::Storage;
use crate::Options;
use crate::symbols::Symbols;
use crate::syntax::ast::{self, File};
use crate::translate::or;

/// The model of a file without errors. It fails only where the model would pass a limit.
pub fn lower(
    name: &str,
    file: &File,
    symbols: &Symbols,
    mut lines: Lines,
    options: &Options,
) -> Result<Model, Diagnostic> {
    let steps = plan::steps(file, symbols)?;
    let mut model = Model::default();
    let storage = Storage::declare(file, symbols, options.overflow, &mut model);
    let move_ids = outline::add_moves(file, &storage, &mut lines, &mut model.outline);
    let commands = Commands::new(file, &storage, move_ids);
    model.outline.committed = commands.committed();
    model.commands = steps.iter().map(|step| commands.command(step, &mut lines)).collect();
    for process in file.processes() {
        model.assertions.extend(process.assertions.iter().map(|it| assertion(process, it, &storage, &mut lines)));
        if symbols.property == Some(symbols.process(&process.name)) {
            model.property = Some(automaton(process, &storage, &mut lines));
        }
    }
    model.source = lines.into_source(name);
    Ok(model)
}

fn assertion(process: &ast::Process, assertion: &ast::Assertion, storage: &Storage, lines: &mut Lines) -> Assertion {
    let ast::Assertion { location, condition } = assertion;
    let variable = storage.location(storage.symbols.process(&process.name));
    let elsewhere = Expr::with_constant(BinaryOp::Ne, variable, storage.symbols.location(location).into());
    Assertion {
        label: format!("{}: assert {}: {}", process.name.text, location.text, lines.excerpt(condition.span.clone())),
        line: lines.cite(location.span.start),
        condition: or(elsewhere, storage.expr(condition)),
    }
}

fn automaton(process: &ast::Process, storage: &Storage, lines: &mut Lines) -> Automaton {
    let symbols = storage.symbols;
    let edge = |it: plan::Move| Edge {
        from: symbols.location(it.from),
        to: symbols.location(&it.transition.to),
        line: lines.cite(it.transition.span.start),
        guard: storage.guard(it.transition),
        effect: storage.effect(it.transition).collect(),
    };
    let mut accepting: Vec<_> = process.accepting.iter().map(|name| symbols.location(name)).collect();
    accepting.sort_unstable();
    accepting.dedup();
    Automaton {
        name: process.name.text.to_owned(),
        location: storage.location(symbols.process(&process.name)),
        accepting,
        edges: plan::moves(process, symbols).map(edge).collect(),
    }
}
