//! Each transition as it was written, for explanations.

use std::collections::HashMap;

use spelunk_ir::{self as ir, Expr, Id, MoveId, Outline, Port};

use super::lines::Lines;
use super::plan::{self, Move};
use super::storage::Storage;
use crate::syntax::ast::{self, File, Message};

/// The id of each transition, by where it starts in the text.
pub type MoveIds = HashMap<usize, MoveId>;

/// Adds the transitions of every process but the property to `outline`.
pub fn add_moves(file: &File, storage: &Storage, lines: &mut Lines, outline: &mut Outline) -> MoveIds {
    let symbols = storage.symbols;
    let system = file.processes().filter(|process| symbols.property != Some(symbols.process(&process.name)));
    let moves = system.flat_map(|process| plan::moves(process, symbols));
    let add = |it: Move| {
        let mut described = describe(&it, storage, lines);
        // `system sync` ignores channels.
        described.port.take_if(|_| file.system.synchronous);
        (it.transition.span.start, outline.moves.push(described))
    };
    moves.map(add).collect()
}

fn describe(it: &Move, storage: &Storage, lines: &mut Lines) -> ir::Move {
    let (symbols, transition) = (storage.symbols, it.transition);
    let conjuncts = transition.guard.iter().flat_map(ast::Expr::conjuncts);
    let guard: Vec<(String, Expr)> = conjuncts.map(|it| (lines.excerpt(it.span.clone()), storage.expr(&it))).collect();
    let port = transition.sync.as_ref().map(|sync| {
        let channel = ir::ChannelId::new(symbols.channel(&sync.channel).index());
        match sync.message {
            Message::Send(_) => Port::Send(channel, storage.sent(sync)),
            Message::Receive(_) => Port::Receive(channel),
        }
    });
    let (from, to) = (symbols.location(it.from), symbols.location(&transition.to));
    ir::Move { process: storage.process(it.process), from, to, line: lines.cite(transition.span.start), guard, port }
}
