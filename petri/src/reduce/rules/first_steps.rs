//! A silent, persistent transition that is enabled at the start may have fired already.
//!
//! That pays when it drains a place that nothing refills, since it is then dead.

use spelunk_ir::VarId;

use super::{ALL_BUT_NEXT, Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

pub(super) struct FirstSteps;

impl Rule for FirstSteps {
    const PRESERVES: &'static [Preserved] = ALL_BUT_NEXT;
    const ACTION: Action = Action::Local(|net, place| _ = advance(net, place));
}

fn advance(net: &mut Graph, place: VarId) -> Option<()> {
    let node = &net.places[place];
    if node.initial == 0 || (node.givers, node.takers, node.needers) != (0, 1, 1) {
        return None;
    }
    let (transition, _) = net.needers(place).next()?;
    let allowed = net.arcs(transition).iter().map(|arc| match net.places[arc.variable].initial - arc.needs {
        ..0 => 0,
        spare if arc.adds < 0 => 1 + spare / -arc.adds,
        _ => i64::MAX,
    });
    let times = allowed.min().filter(|&times| times > 0)?;
    let drained = net.arc(transition, place);
    let dies = node.initial + times * drained.adds < drained.needs;
    (dies && net.is_silent(transition) && net.is_persistent(transition))
        .then(|| net.fire_initially(transition, times))?
}
