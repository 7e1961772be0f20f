//! Where a token in a place is all that its takers need, and they are silent, one of them may as well fire at once.

use spelunk_ir::{Change, CommandId, VarId};

use super::agglomeration::{are_few, replace};
use super::{ALL_BUT_NEXT, Action, Rule};
use crate::reduce::Preserved::{self, Deadlock, Liveness, Reachability, Stuttering};
use crate::reduce::graph::Graph;

/// A place with one taker, which is appended to each giver as often as it can fire.
pub(super) struct PostAgglomeration;

impl Rule for PostAgglomeration {
    const PRESERVES: &'static [Preserved] = ALL_BUT_NEXT;
    const ACTION: Action = Action::Local(|net, place| {
        if net.places[place].needers == 1 {
            agglomerate(net, place);
        }
    });
}

/// A place with several takers. The choice between them moves to the giver, which a branching logic would notice.
pub(super) struct EarlyChoice;

impl Rule for EarlyChoice {
    const PRESERVES: &'static [Preserved] = &[Reachability, Deadlock, Stuttering, Liveness];
    const ACTION: Action = Action::Local(|net, place| {
        if net.places[place].needers > 1 {
            agglomerate(net, place);
        }
    });
}

fn agglomerate(net: &mut Graph, place: VarId) -> Option<()> {
    let node = &net.places[place];
    if !node.is_hidden() || node.takers != node.needers || !are_few(node.givers as usize, node.needers as usize) {
        return None;
    }
    let weight = net.needers(place).next()?.1.needs;
    let follows = |(taker, arc): (CommandId, Change)| {
        let is_free = || net.arcs(taker).iter().all(|other| other.needs == 0 || other.variable == place);
        (arc.needs == weight && arc.adds == -weight && is_free() && net.is_silent(taker)).then_some(taker)
    };
    let takers: Vec<CommandId> = net.needers(place).map(follows).collect::<Option<_>>()?;
    // Several tokens could go different ways.
    let is_choice = takers.len() > 1;
    let leads = |(giver, arc): (CommandId, Change)| {
        (arc.adds % weight == 0 && (!is_choice || arc.adds == weight)).then_some((giver, arc.adds / weight))
    };
    let givers: Vec<(CommandId, i64)> = net.givers(place).map(leads).collect::<Option<_>>()?;
    let ready = node.initial / weight;
    if givers.is_empty() || is_choice && ready > 0 {
        return None;
    }
    if ready > 0 {
        net.fire_initially(takers[0], ready)?;
    }
    let pairs = givers.iter().flat_map(|&(giver, times)| takers.iter().map(move |&taker| [(giver, 1), (taker, times)]));
    let old = Vec::from_iter(givers.iter().map(|&(giver, _)| giver).chain(takers.iter().copied()));
    replace(net, &old, &Vec::from_iter(pairs))?;
    net.remove_place(place);
    Some(())
}
