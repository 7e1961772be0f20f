//! A silent transition that gives to just one place may wait until its tokens are needed there.
//!
//! If it is persistent, nobody can tell whether it has fired. If not, its waiting leaves others more to do, which keeps
//! the reachable observations but not the deadlocks.

use spelunk_ir::{Change, CommandId, VarId};

use super::agglomeration::{are_few, replace};
use super::{ALL_BUT_NEXT, Action, Rule};
use crate::reduce::Preserved::{self, Branching, Deadlock, Reachability, Stuttering};
use crate::reduce::graph::Graph;

/// A place whose givers are all persistent. With several givers and several needers, some pair might not be live.
pub(super) struct PreAgglomeration;

impl Rule for PreAgglomeration {
    const PRESERVES: &'static [Preserved] = ALL_BUT_NEXT;
    const ACTION: Action = Action::Local(|net, place| {
        if net.places[place].givers.min(net.places[place].needers) == 1 {
            agglomerate(net, place, |giver, net| net.is_persistent(giver));
        }
    });
}

/// A place whose givers may be in conflict with other transitions.
pub(super) struct FreeAgglomeration;

impl Rule for FreeAgglomeration {
    const PRESERVES: &'static [Preserved] = &[Reachability];
    const ACTION: Action = Action::Local(|net, place| _ = agglomerate(net, place, |_, _| true));
}

/// The persistent givers of any place. The place and its needers stay, for the tokens that come by other ways.
pub(super) struct PartialAgglomeration;

impl Rule for PartialAgglomeration {
    const PRESERVES: &'static [Preserved] = &[Reachability, Deadlock, Stuttering, Branching];
    const ACTION: Action = Action::Local(|net, place| _ = bypass(net, place, |giver, net| net.is_persistent(giver)));
}

/// Those givers of any place that can wait at all.
pub(super) struct PartialFreeAgglomeration;

impl Rule for PartialFreeAgglomeration {
    const PRESERVES: &'static [Preserved] = &[Reachability];
    const ACTION: Action = Action::Local(|net, place| _ = bypass(net, place, |_, _| true));
}

/// Whether `giver` can fire later than it did, and only finitely often in a row.
fn can_wait(net: &Graph, giver: CommandId, place: VarId) -> bool {
    let is_harmless = |arc: &Change| match arc.variable == place {
        true => arc.needs == 0,
        false if arc.adds == 0 => net.places[arc.variable].never_falls(),
        false => arc.adds == -arc.needs || arc.adds < 0 && net.places[arc.variable].takers == 1,
    };
    let arcs = net.arcs(giver);
    arcs.iter().all(is_harmless) && arcs.iter().any(|arc| arc.adds < 0) && net.is_silent(giver)
}

fn agglomerate(net: &mut Graph, place: VarId, is_allowed: fn(CommandId, &Graph) -> bool) -> Option<()> {
    let node = &net.places[place];
    if !node.is_hidden()
        || node.initial > 0
        || node.takers != node.needers
        || !are_few(node.givers as usize, node.needers as usize)
    {
        return None;
    }
    let weight = net.givers(place).next()?.1.adds;
    let leads = |(giver, arc): (CommandId, Change)| {
        (arc.adds == weight && can_wait(net, giver, place) && is_allowed(giver, net)).then_some(giver)
    };
    let givers: Vec<CommandId> = net.givers(place).map(leads).collect::<Option<_>>()?;
    // Several tokens could come by different ways.
    let follows = |(taker, arc): (CommandId, Change)| {
        let fits = arc.adds == -arc.needs && arc.needs % weight == 0 && (givers.len() == 1 || arc.needs == weight);
        fits.then_some((taker, arc.needs / weight))
    };
    let takers: Vec<(CommandId, i64)> = net.needers(place).map(follows).collect::<Option<_>>()?;
    if takers.is_empty() {
        return None;
    }
    let pairs = takers.iter().flat_map(|&(taker, times)| givers.iter().map(move |&giver| [(giver, times), (taker, 1)]));
    let old = Vec::from_iter(takers.iter().map(|&(taker, _)| taker).chain(givers.iter().copied()));
    replace(net, &old, &Vec::from_iter(pairs))?;
    net.remove_place(place);
    Some(())
}

fn bypass(net: &mut Graph, place: VarId, is_allowed: fn(CommandId, &Graph) -> bool) -> Option<()> {
    let node = &net.places[place];
    if !node.is_hidden() || node.is_bypassed || node.needers > 1 && node.initial > 0 {
        return None;
    }
    let most_needed = net.needers(place).map(|(_, arc)| arc.needs).max()?;
    let leads = |&(giver, arc): &(CommandId, Change)| {
        arc.adds >= most_needed && can_wait(net, giver, place) && is_allowed(giver, net)
    };
    let givers = Vec::from_iter(net.givers(place).filter(leads).map(|(giver, _)| giver));
    // If all givers go, the needers die with them, so the place is gained for the transitions that are added.
    let empties = givers.len() == node.givers as usize && node.initial == 0;
    if givers.is_empty() || !(node.needers == 1 || empties && are_few(givers.len(), node.needers as usize)) {
        return None;
    }
    let pairs = net.needers(place).flat_map(|(needer, _)| givers.iter().map(move |&giver| [(giver, 1), (needer, 1)]));
    let recipes = Vec::from_iter(pairs);
    replace(net, &givers, &recipes)?;
    net.places[place].is_bypassed = true;
    Some(())
}
