//! A hidden place that is never alone in blocking a transition.
//!
//! The proof is a weighted sum of other places, the cover, that never gains more than the place does. So the place
//! always holds the cover's tokens plus its initial lead, and that is enough wherever the cover's places enable a
//! needer. A parallel place is a cover of one. Covers are found by a short backtracking search, not by a linear program.

use spelunk_ir::{Change, CommandId, VarId};

use super::{Action, EVERYTHING, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

/// The work for one place: a fixed part, and a part for each of its arcs.
const WORK: usize = 400;
const WORK_PER_ARC: usize = 16;
const LARGEST_COVER: usize = 12;

pub(super) struct ImplicitPlaces;

impl Rule for ImplicitPlaces {
    const PRESERVES: &'static [Preserved] = EVERYTHING;
    const ACTION: Action = Action::Local(|net, place| {
        if !net.places[place].is_hidden() || std::mem::replace(&mut net.places[place].is_searched, true) {
            return;
        }
        let node = &net.places[place];
        let limit = net.meter.spent() + WORK + WORK_PER_ARC * (node.givers + node.needers) as usize;
        if (Search { net, place, cover: Vec::new(), limit }).succeeds(node.initial.into()) {
            net.remove_place(place);
        }
    });
}

struct Search<'n> {
    net: &'n Graph<'n>,
    place: VarId,
    cover: Vec<(i128, VarId)>,
    limit: usize,
}

/// A transition at which the cover fails, and by how many tokens.
enum Gap {
    /// The cover gains on the place.
    Effect(CommandId, i128),
    /// The place may block.
    Need(CommandId, i128),
}

impl Search<'_> {
    /// Whether the cover can be completed. The place starts with `lead` more tokens than it.
    fn succeeds(&mut self, lead: i128) -> bool {
        let Some(gap) = self.gap(lead) else { return true };
        let (Gap::Effect(transition, missing) | Gap::Need(transition, missing)) = gap;
        for arc in self.net.arcs(transition) {
            if self.net.meter.spent() > self.limit || self.cover.len() == LARGEST_COVER {
                break;
            }
            let share = i128::from(if let Gap::Effect(..) = gap { -arc.adds } else { arc.needs });
            if share <= 0 || arc.variable == self.place || missing > i128::from(u32::MAX) {
                continue;
            }
            let weight = (missing + share - 1) / share;
            let lead = lead - weight * i128::from(self.net.places[arc.variable].initial);
            self.cover.push((weight, arc.variable));
            if lead >= 0 && self.succeeds(lead) {
                return true;
            }
            self.cover.pop();
        }
        false
    }

    fn gap(&self, lead: i128) -> Option<Gap> {
        let net = self.net;
        let at = |transition: CommandId| {
            let own = net.arc(transition, self.place);
            let (mut needs, mut adds) = (lead, 0);
            for &(weight, place) in &self.cover {
                let arc = net.arc(transition, place);
                (needs, adds) = (needs + weight * i128::from(arc.needs), adds + weight * i128::from(arc.adds));
            }
            let (gained, lacking) = (adds - i128::from(own.adds), i128::from(own.needs) - needs);
            let effect = (gained > 0).then_some(Gap::Effect(transition, gained));
            effect.or((lacking > 0).then_some(Gap::Need(transition, lacking)))
        };
        let givers = self.cover.iter().rev().flat_map(|&(_, place)| net.givers(place));
        givers.chain(net.needers(self.place)).find_map(|(transition, _): (_, Change)| at(transition))
    }
}
