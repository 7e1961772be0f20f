//! The `auto` store: `exact` while that is faster and memory is plenty, and `compact` otherwise.
//!
//! Touching fresh memory is slow, so for states of several words `compact` is the faster one too, provided that they
//! compress well. Only trying tells, and so it is tried once while that costs little.

use super::{Access, Kind, Replacement, Resources, Statistics, Store, tree};
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape};

/// From this many words on, `compact` is faster even where states compress badly.
const ALWAYS_COMPACT_WORDS: usize = 9;
/// `compact` is tried at this many states, and kept if it uses at most so many bytes for each.
const TRIAL_STATES: usize = 200_000;
const TRIAL_BYTES: usize = 16;

pub(super) fn create(shape: &Shape, resources: &Resources) -> Result<Box<dyn Store>, OutOfMemory> {
    if shape.words() >= ALWAYS_COMPACT_WORDS {
        return Kind::Compact.create(shape, resources);
    }
    Ok(Box::new(Auto {
        exact: Kind::Exact.create(shape, resources)?,
        shape: shape.clone(),
        resources: resources.clone(),
        try_for_speed: shape.words() > 1,
        try_for_room: shape.bits > tree::UNCOMPRESSED_BITS,
    }))
}

struct Auto {
    exact: Box<dyn Store>,
    shape: Shape,
    resources: Resources,
    /// The reasons for which `compact` has yet to be offered.
    try_for_speed: bool,
    try_for_room: bool,
}

impl Store for Auto {
    fn handle_words(&self) -> usize {
        self.exact.handle_words()
    }

    fn access(&self) -> Box<dyn Access + '_> {
        self.exact.access()
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.exact.grow(crew)
    }

    fn statistics(&self) -> Statistics {
        self.exact.statistics()
    }

    fn replacement(&mut self) -> Option<Replacement> {
        let (used, budget) = (self.exact.statistics().used_bytes, &self.resources.budget);
        let states = used / (8 * self.shape.words() + 8);
        // Both stores must still fit side by side, even if the next growth would have been the last.
        let most_bytes = if budget.used() > budget.limit() / 4 && std::mem::take(&mut self.try_for_room) {
            used
        } else if states >= TRIAL_STATES && std::mem::take(&mut self.try_for_speed) {
            TRIAL_BYTES * states
        } else {
            return None;
        };
        Some(Replacement { store: Kind::Compact.create(&self.shape, &self.resources).ok()?, most_bytes })
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.exact.handles(part, handles)
    }
}
