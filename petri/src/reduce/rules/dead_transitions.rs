//! Transitions that never fire: they need more than a proved bound, or more than the initial tokens of a place that
//! only such transitions give to. That covers every siphon that starts empty.

use spelunk_ir::{CommandId, Firing, IdVec, Threshold};

use super::{ALL_BUT_LIVENESS, Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

pub(super) struct DeadTransitions;

impl Rule for DeadTransitions {
    const PRESERVES: &'static [Preserved] = ALL_BUT_LIVENESS;
    const ACTION: Action = Action::Global(|net| {
        let obstacles = obstacles(net);
        net.retain(|id, _| obstacles[id] == 0);
    });
}

/// One dead transition shows that the net is not live, and does so without the others.
pub(super) struct DeadWitness;

impl Rule for DeadWitness {
    const PRESERVES: &'static [Preserved] = &[Preserved::Liveness];
    const ACTION: Action = Action::Global(|net| {
        let obstacles = obstacles(net);
        let found = net.transitions().map(|(id, _)| id).find(|&id| obstacles[id] > 0);
        if let Some(witness) = found {
            net.retain(|id, _| id == witness);
        }
    });
}

/// For each transition, the number of reasons why it never fires.
fn obstacles(net: &Graph) -> IdVec<CommandId, usize> {
    let (mut obstacles, mut is_fed, mut ready) = (net.per_transition(0), net.per_place(false), Vec::new());
    for (id, firing) in net.transitions() {
        let lacking = firing.transfer.changes.iter().filter(|arc| arc.needs > net.places[arc.variable].initial);
        obstacles[id] = lacking.count() + usize::from(is_impossible(net, firing));
        ready.extend((obstacles[id] == 0).then_some(id));
    }
    while let Some(transition) = ready.pop() {
        for place in net.arcs(transition).iter().filter(|arc| arc.adds > 0).map(|arc| arc.variable) {
            if std::mem::replace(&mut is_fed[place], true) {
                continue;
            }
            for (needer, _) in net.around(place).filter(|(_, arc)| arc.needs > net.places[place].initial) {
                obstacles[needer] -= 1;
                ready.extend((obstacles[needer] == 0).then_some(needer));
            }
        }
    }
    obstacles
}

fn is_impossible(net: &Graph, firing: &Firing) -> bool {
    let may_hold = |test: &Threshold| match *test {
        Threshold::AtLeast(place, least) => least <= net.places[place].bound,
        Threshold::Below(place, limit) => crate::reduce::graph::arc(firing, place).needs < limit,
    };
    firing.transfer.changes.iter().any(|arc| arc.needs > net.places[arc.variable].bound)
        || firing.clauses.iter().any(|clause| !clause.0.iter().any(may_hold))
}
