//! Brings a net, as a file lists it, into the form that [`Net`] promises.

use spelunk_ir::MAX_TOKENS;

use crate::firing::firing;
use crate::priority::{self, MAX_PRIORITY_TESTS};
use crate::{Arc, Net, PlaceId, TransitionId};

/// Why a net makes no sense, or is too large.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// Parallel arcs of this transition move too many tokens.
    #[error("the weight {1} of parallel arcs together is more than the limit of {MAX_TOKENS} tokens")]
    TooHeavy(TransitionId, i64),
    /// This place starts with more than it can hold.
    #[error("it starts with more tokens than its capacity of {1}")]
    Overfull(PlaceId, i64),
    /// This transition is above itself.
    #[error("the priorities form a cycle, which puts it above itself")]
    PriorityCycle(TransitionId),
    /// See [`MAX_PRIORITY_TESTS`].
    #[error("the priorities exceed the limit of {MAX_PRIORITY_TESTS} tests of one transition against another")]
    TooManyPriorities,
}

impl Flaw {
    /// The kind, the id and the line of the node of `net` that is at fault, if one is.
    pub fn culprit<'n>(&self, net: &'n Net) -> Option<(&'static str, &'n str, u32)> {
        match *self {
            Self::Overfull(id, _) => Some(("place", &net.places[id].id, net.places[id].line)),
            Self::TooHeavy(id, _) | Self::PriorityCycle(id) => {
                Some(("transition", &net.transitions[id].id, net.transitions[id].line))
            }
            Self::TooManyPriorities => None,
        }
    }
}

impl Net {
    /// Sorts the arcs and merges parallel ones of a kind: weights add up, and of two tests the stricter counts.
    pub fn normalise(&mut self) -> Result<(), Flaw> {
        for id in self.transitions.ids() {
            let transition = &mut self.transitions[id];
            merge(&mut transition.inputs, i64::saturating_add);
            merge(&mut transition.outputs, i64::saturating_add);
            merge(&mut transition.reads, i64::max);
            merge(&mut transition.inhibitors, i64::min);
            transition.resets.sort_unstable();
            transition.resets.dedup();
            if let Some(arc) = transition.inputs.iter().chain(&transition.outputs).find(|arc| arc.weight > MAX_TOKENS) {
                return Err(Flaw::TooHeavy(id, arc.weight));
            }
        }
        for (id, place) in self.places.entries() {
            if let Some(capacity) = place.capacity.filter(|&capacity| place.initial > capacity) {
                return Err(Flaw::Overfull(id, capacity));
            }
        }
        if self.priorities.is_empty() { Ok(()) } else { self.check_priorities() }
    }

    fn check_priorities(&self) -> Result<(), Flaw> {
        if let Some(transition) = priority::cycle(self) {
            return Err(Flaw::PriorityCycle(transition));
        }
        let firings: Vec<_> = self.transitions.iter().map(|transition| firing(self, transition)).collect();
        priority::clauses(self, &firings, MAX_PRIORITY_TESTS).map(drop)
    }
}

fn merge(arcs: &mut Vec<Arc>, combine: fn(i64, i64) -> i64) {
    arcs.sort_unstable_by_key(|arc| arc.place);
    arcs.dedup_by(|later, first| {
        let parallel = later.place == first.place;
        if parallel {
            first.weight = combine(first.weight, later.weight);
        }
        parallel
    });
}
