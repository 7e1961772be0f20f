//! Each transition as it was written, for explanations.

use spelunk_ir::{self as ir, Port};

use super::Lowerer;
use super::moves::Move;
use crate::syntax::ast::{self, Message};

impl Lowerer<'_> {
    pub(super) fn describe(&mut self, it: &Move) -> ir::Move {
        let (symbols, transition) = (self.symbols, it.transition);
        self.enter(it);
        let conjuncts = transition.guard.iter().flat_map(ast::Expr::conjuncts);
        let mut guard =
            Vec::from_iter(conjuncts.map(|it| (self.lines.excerpt(it.span.clone()), self.translator.number(&it))));
        // `system sync` ignores channels.
        let port = if self.file.system.synchronous { None } else { self.port(it) };
        if let (Some(test), Some(port)) = (self.channel_test(it), &port) {
            guard
                .push((format!("its channel is {}", self.storage().model.outline.channels[port.channel()].name), test));
        }
        let (from, to) = (symbols.location(it.from), symbols.location(&transition.to));
        let line = self.lines.cite(transition.span.start);
        ir::Move { process: it.ir_process(), action: self.action(it), from, to, line, guard, port }
    }

    fn port(&mut self, it: &Move) -> Option<Port> {
        let (sync, channel) = (it.transition.sync.as_ref()?, self.link(it)?.id);
        Some(match sync.message {
            Message::Send(_) => Port::Send(channel, super::command::leaves(&self.sent(sync))),
            Message::Receive(_) => Port::Receive(channel),
        })
    }
}
