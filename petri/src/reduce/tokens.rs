//! Taking a lifted run on into a deadlock.

use spelunk_ir::analyses::NetView;
use spelunk_ir::{CommandId, Tokens};

use super::history::repeat;

pub(super) fn is_stuck_after(net: &NetView, steps: &[CommandId]) -> bool {
    let tokens = after(net, steps);
    !net.firings.iter().any(|firing| firing.is_enabled(&tokens))
}

/// Extends `steps` until nothing is enabled. Where a reduced net is stuck, the original has only finitely many
/// invisible steps left, so any choice will do.
pub(super) fn finish(net: &NetView, steps: &mut Vec<CommandId>) -> Option<()> {
    let mut tokens = after(net, steps);
    loop {
        let before = steps.len();
        for (transition, firing) in net.firings.entries() {
            while firing.is_enabled(&tokens) {
                firing.fire(&mut tokens);
                repeat(steps, transition, 1)?;
            }
        }
        if steps.len() == before {
            return Some(());
        }
    }
}

fn after(net: &NetView, steps: &[CommandId]) -> Tokens {
    let mut tokens = net.initial.clone();
    steps.iter().for_each(|&step| net.firings[step].fire(&mut tokens));
    tokens
}
