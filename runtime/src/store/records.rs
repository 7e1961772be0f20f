//! A store that keeps states of several words as they are, in an [`IndexedSet`]. A state's id is its handle.

use super::{Access, Company, Fresh, Full, IndexedAccess, IndexedSet, Resources, Statistics, Store};
use crate::batch::Edge;
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape, Stopwatch};

pub(super) struct Records(IndexedSet<u64>);

impl Records {
    pub fn new(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        IndexedSet::new(shape.words(), resources).map(Self)
    }

    fn access_in(&self, company: Company) -> Box<dyn Access + '_> {
        Box::new(RecordsAccess { set: &self.0, access: self.0.access_in(company), ids: Vec::new() })
    }
}

impl Store for Records {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        self.access_in(Company::Others)
    }

    fn sole_access(&mut self) -> Box<dyn Access + '_> {
        self.access_in(Company::Alone)
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.0.grow(crew)
    }

    fn statistics(&self) -> Statistics {
        Statistics { name: "exact", ..self.0.statistics() }
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.0.ids(part, handles)
    }
}

struct RecordsAccess<'a> {
    set: &'a IndexedSet<u64>,
    access: IndexedAccess<'a, u64>,
    ids: Vec<u64>,
}

impl Access for RecordsAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.set.get_all(handles.iter().copied(), states);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let outcome = self.access.intern(states, &mut self.ids, &mut fresh.positions, clock);
        fresh.pick_handles(&self.ids, 1);
        outcome
    }
}
