//! A transition with the effect of two others in a row, which can fire wherever it can, reaches nothing new.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use spelunk_ir::{CommandId, Firing, IdVec, VarId};

use super::agglomeration::compose;
use super::dominated_transitions::dominates;
use super::{Action, Rule};
use crate::reduce::Preserved::{self, Deadlock, Reachability, Stuttering};
use crate::reduce::graph::Graph;

/// How many first steps are tried for each transition, so that the work stays linear.
const MOST_TRIES: usize = 48;

pub(super) struct Shortcuts;

impl Rule for Shortcuts {
    const PRESERVES: &'static [Preserved] = &[Reachability, Deadlock];
    const ACTION: Action = Action::Global(|net| remove(net, |_, _| true));
}

/// If one of the two is silent, the marking between them shows nothing new either.
pub(super) struct SilentShortcuts;

impl Rule for SilentShortcuts {
    const PRESERVES: &'static [Preserved] = &[Stuttering];
    const ACTION: Action =
        Action::Global(|net| remove(net, |net, pair| pair.iter().any(|&transition| net.is_silent(transition))));
}

/// A hash of the effect that adds up as effects do.
fn effect_hash(firing: &Firing) -> u64 {
    let terms = firing
        .transfer
        .changes
        .iter()
        .map(|arc| FixedState::default().hash_one(arc.variable).wrapping_mul(arc.adds as u64));
    terms.fold(0, u64::wrapping_add)
}

fn remove(net: &mut Graph, is_allowed: fn(&Graph, [CommandId; 2]) -> bool) {
    // The hash of a transition that is gone, or no candidate, is zero, like that of no effect.
    let (mut hashes, mut by_effect) = (net.per_transition(0), HashMap::default());
    let mut by_rarest_need: IdVec<VarId, Vec<CommandId>> = net.per_place(Vec::new());
    for (id, firing) in net.transitions().filter(|(_, firing)| firing.clauses.is_empty() && firing.resets.is_empty()) {
        hashes[id] = effect_hash(firing);
        by_effect.entry(hashes[id]).or_insert(id);
        let rarest = needed(firing).min_by_key(|&place| net.places[place].needers);
        rarest.into_iter().for_each(|place| by_rarest_need[place].push(id));
    }
    for shortcut in hashes.ids() {
        if hashes[shortcut] == 0 {
            continue;
        }
        let is_detour = |&first: &CommandId| {
            net.meter.charge(2);
            let Some(&second) = by_effect.get(&hashes[shortcut].wrapping_sub(hashes[first])) else { return false };
            [first, second].iter().all(|&transition| hashes[transition] != 0)
                && is_allowed(net, [first, second])
                && compose(net, [(first, 1), (second, 1)]).is_some_and(|both| dominates(&both, net.firing(shortcut)))
        };
        if needed(net.firing(shortcut)).flat_map(|place| &by_rarest_need[place]).take(MOST_TRIES).any(is_detour) {
            net.remove(shortcut);
            hashes[shortcut] = 0;
        }
    }
}

fn needed(firing: &Firing) -> impl Iterator<Item = VarId> {
    firing.transfer.changes.iter().filter(|arc| arc.needs > 0).map(|arc| arc.variable)
}
