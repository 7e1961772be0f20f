//! Of two transitions with the same effect, one that is enabled only when the other is adds no edge to the state graph.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use spelunk_ir::{CommandId, Firing, VarId};

use super::{ALL_BUT_LIVENESS, Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::{Graph, arc};

/// How many transitions with its effect each is compared with, so that the work stays linear.
const MOST_RIVALS: usize = 16;

pub(super) struct DominatedTransitions;

impl Rule for DominatedTransitions {
    const PRESERVES: &'static [Preserved] = ALL_BUT_LIVENESS;
    const ACTION: Action = Action::Global(|net| remove(net, dominates));
}

/// A dominated transition may die while the other lives, but an equal one cannot.
pub(super) struct DuplicateTransitions;

impl Rule for DuplicateTransitions {
    const PRESERVES: &'static [Preserved] = &[Preserved::Liveness];
    const ACTION: Action = Action::Global(|net| remove(net, Firing::eq));
}

fn effect(firing: &Firing) -> impl Iterator<Item = (VarId, i64)> {
    firing.transfer.changes.iter().filter(|arc| arc.adds != 0).map(|arc| (arc.variable, arc.adds))
}

pub(super) fn dominates(lenient: &Firing, strict: &Firing) -> bool {
    lenient.transfer.changes.iter().all(|change| change.needs <= arc(strict, change.variable).needs)
        && lenient.clauses.iter().all(|clause| strict.clauses.binary_search(clause).is_ok())
        && lenient.resets == strict.resets
        && effect(lenient).eq(effect(strict))
}

/// Sorts by effect, then the more lenient first, and equal ones next to each other.
fn key(firing: &Firing) -> (u64, i64, u64) {
    let mut hasher = FixedState::default().build_hasher();
    effect(firing).for_each(|change| change.hash(&mut hasher));
    firing.resets.hash(&mut hasher);
    let of_effect = hasher.finish();
    firing.transfer.changes.iter().for_each(|arc| (arc.variable, arc.needs).hash(&mut hasher));
    firing.clauses.hash(&mut hasher);
    let strictness = firing.transfer.changes.iter().map(|arc| arc.needs).sum::<i64>() + firing.clauses.len() as i64;
    (of_effect, strictness, hasher.finish())
}

fn remove(net: &mut Graph, stands_for: fn(&Firing, &Firing) -> bool) {
    let mut sorted = Vec::from_iter(net.transitions().map(|(id, firing)| (key(firing), id)));
    net.meter.charge(4 * sorted.len());
    sorted.sort_unstable();
    for alike in sorted.chunk_by(|(a, _), (b, _)| a.0 == b.0).filter(|alike| alike.len() > 1) {
        let mut kept: Vec<CommandId> = Vec::new();
        for &(_, transition) in alike {
            let mut rivals = kept.last().into_iter().chain(kept.iter().take(MOST_RIVALS));
            if rivals.any(|&rival| stands_for(net.firing(rival), net.firing(transition))) {
                net.remove(transition);
            } else {
                kept.push(transition);
            }
        }
    }
}
