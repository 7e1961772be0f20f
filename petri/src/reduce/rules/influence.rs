//! Slicing to the cone of influence of the observed places.

use std::mem;

use spelunk_ir::{CommandId, IdVec, VarId};

use super::{Action, Rule};
use crate::reduce::Preserved::{self, Branching, Deadlock, Reachability, Stuttering};
use crate::reduce::graph::{Graph, tested};

/// Keeps what changes an observed place, and what can help to enable something that is kept.
pub(super) struct Causes;

impl Rule for Causes {
    const PRESERVES: &'static [Preserved] = &[Reachability];
    const ACTION: Action = Action::Global(|net| {
        let is_kept = Cone::of_observed(net, Interest::Gains).is_kept;
        net.retain(|id, _| is_kept[id]);
    });
}

/// Also keeps what can disable something that is kept, and whatever might run for ever outside the cone. The rest can
/// only delay the others for a while.
pub(super) struct Influence;

impl Rule for Influence {
    const PRESERVES: &'static [Preserved] = &[Deadlock, Stuttering, Branching];
    const ACTION: Action = Action::Global(|net| {
        let mut cone = Cone::of_observed(net, Interest::Changes);
        may_diverge(net, &cone.is_kept).into_iter().for_each(|transition| cone.keep(transition));
        cone.close();
        let is_kept = cone.is_kept;
        net.retain(|id, _| is_kept[id]);
    });
}

/// What matters about a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    None,
    Gains,
    Changes,
}

struct Cone<'n> {
    net: &'n Graph<'n>,
    /// What matters about a place that a transition in the cone needs.
    in_needed: Interest,
    interests: IdVec<VarId, Interest>,
    is_kept: IdVec<CommandId, bool>,
    pending: Vec<CommandId>,
}

impl<'n> Cone<'n> {
    fn of_observed(net: &'n Graph, in_needed: Interest) -> Self {
        let (interests, is_kept) = (net.per_place(Interest::None), net.per_transition(false));
        let mut cone = Self { net, in_needed, interests, is_kept, pending: Vec::new() };
        net.places()
            .filter(|&place| net.places[place].is_observed)
            .for_each(|place| cone.watch(place, Interest::Changes));
        cone.close();
        cone
    }

    fn keep(&mut self, transition: CommandId) {
        if !mem::replace(&mut self.is_kept[transition], true) {
            self.pending.push(transition);
        }
    }

    fn watch(&mut self, place: VarId, interest: Interest) {
        if self.interests[place] >= interest {
            return;
        }
        self.interests[place] = interest;
        let (net, losses_matter) = (self.net, interest == Interest::Changes);
        let movers = net.around(place).filter(|(_, arc)| arc.adds > 0 || losses_matter && arc.adds < 0);
        let resetters =
            net.specially_around(place).filter(|&transition| losses_matter && net.firing(transition).empties(place));
        movers.map(|(mover, _)| mover).chain(resetters).for_each(|transition| self.keep(transition));
    }

    fn close(&mut self) {
        while let Some(transition) = self.pending.pop() {
            let firing = self.net.firing(transition);
            let needed = firing.transfer.changes.iter().filter(|arc| arc.needs > 0);
            needed.for_each(|arc| self.watch(arc.variable, self.in_needed));
            tested(firing).for_each(|place| self.watch(place, Interest::Changes));
        }
    }
}

/// The transitions outside the cone, less those that take from a place which the remaining ones never refill.
fn may_diverge(net: &Graph, is_kept: &IdVec<CommandId, bool>) -> Vec<CommandId> {
    let mut outside = Vec::from_iter(net.transitions().map(|(id, _)| id).filter(|&id| !is_kept[id]));
    let (mut is_finite, mut refills) = (is_kept.clone(), net.per_place(0usize));
    let given = |transition| net.arcs(transition).iter().filter(|arc| arc.adds > 0).map(|arc| arc.variable);
    outside.iter().flat_map(|&transition| given(transition)).for_each(|place| refills[place] += 1);
    let mut dry = Vec::from_iter(net.places().filter(|&place| refills[place] == 0 && !outside.is_empty()));
    while let Some(place) = dry.pop() {
        for (taker, _) in net.around(place).filter(|(_, arc)| arc.adds < 0) {
            if !mem::replace(&mut is_finite[taker], true) {
                for place in given(taker) {
                    refills[place] -= 1;
                    dry.extend((refills[place] == 0).then_some(place));
                }
            }
        }
    }
    outside.retain(|&transition| !is_finite[transition]);
    outside
}
