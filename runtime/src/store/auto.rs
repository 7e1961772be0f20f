//! The `auto` store: `exact` while that is faster and memory is plenty, and `compact` otherwise.

use super::{Access, Kind, Resources, Statistics, Store, tree};
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape};

/// From this many words on, touching fresh memory for whole states takes longer than compressing them.
const COMPACT_IS_FASTER_FROM: usize = 4;

pub(super) fn create(shape: &Shape, resources: &Resources) -> Result<Box<dyn Store>, OutOfMemory> {
    if shape.words() >= COMPACT_IS_FASTER_FROM {
        return Kind::Compact.create(shape, resources);
    }
    let exact = Kind::Exact.create(shape, resources)?;
    let compressible = shape.bits > tree::UNCOMPRESSED_BITS;
    Ok(Box::new(Auto { exact, fallback: compressible.then(|| (shape.clone(), resources.clone())) }))
}

struct Auto {
    exact: Box<dyn Store>,
    /// What `compact` is made from, until it has been offered.
    fallback: Option<(Shape, Resources)>,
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

    /// Offers `compact` while both still fit side by side, even if this growth were the last.
    fn replacement(&mut self) -> Option<Box<dyn Store>> {
        let (shape, resources) = self.fallback.take_if(|(_, it)| it.budget.used() > it.budget.limit() / 4)?;
        Kind::Compact.create(&shape, &resources).ok()
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.exact.handles(part, handles)
    }
}
