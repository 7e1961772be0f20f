//! Brings a net, as a file lists it, into the form that [`Net`] promises.

use spelunk_ir::MAX_TOKENS;

use crate::firing::firing;
use crate::{Arc, Flaw, MAX_PRIORITY_TESTS, Net, priority};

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
