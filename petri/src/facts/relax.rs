//! A net of ordinary arcs that reaches every marking of a net with special ones, so that its invariants carry over.
//!
//! Inhibitor arcs, capacities and priorities only forbid firings, and are left out. A place that is reset gets a drain,
//! a transition that takes one token. A firing with a reset is then some draining, and taking all that it needs.

use spelunk_ir::{Change, Firing, Transfer, VarId};

pub(super) fn relax(firings: &[Firing]) -> Vec<Transfer> {
    let mut drained: Vec<VarId> = firings.iter().flat_map(|firing| &firing.resets).copied().collect();
    drained.sort_unstable();
    drained.dedup();
    let drain = |variable| Transfer { changes: vec![Change { variable, needs: 1, adds: -1 }] };
    firings.iter().map(after_draining).chain(drained.into_iter().map(drain)).collect()
}

fn after_draining(firing: &Firing) -> Transfer {
    let change = |&change: &Change| match firing.empties(change.variable) {
        true => Change { adds: change.adds - change.needs, ..change },
        false => change,
    };
    Transfer { changes: firing.transfer.changes.iter().map(change).collect() }
}
