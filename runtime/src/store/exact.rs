//! The `exact` store: states of one word in a [`WordSet`], and wider ones in an [`IndexedSet`].

use super::word_set::{Dense, WordSet};
use super::{Access, Fresh, Full, IndexedAccess, IndexedSet, Resources, StateId, Statistics, Store};
use crate::batch::Edge;
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape, Stopwatch};

/// A bitmap for more bits than this would not fit any machine.
const MOST_BITMAP_BITS: u32 = 44;

pub(super) fn create(name: &'static str, shape: &Shape, resources: &Resources) -> Result<Box<dyn Store>, OutOfMemory> {
    if shape.words() > 1 {
        return Ok(Box::new(Records(IndexedSet::new(shape.words(), resources)?)));
    }
    let bits = shape.bits as u32;
    let bitmap = (resources.tuning.bitmap && bits <= MOST_BITMAP_BITS).then_some(Dense::Bitmap { bits });
    Ok(Box::new(Words { name, set: WordSet::new(bits, bitmap, resources)? }))
}

/// A state is its own handle.
struct Words {
    name: &'static str,
    set: WordSet,
}

struct WordsAccess<'a> {
    set: &'a WordSet,
    hashes: Vec<u64>,
}

impl Store for Words {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        Box::new(WordsAccess { set: &self.set, hashes: Vec::new() })
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.set.grow(None, crew)
    }

    fn statistics(&self) -> Statistics {
        Statistics { name: self.name, ..self.set.statistics() }
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.set.words(part, handles)
    }
}

impl Access for WordsAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        states.copy_from_slice(handles);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let outcome = self.set.insert(states, &mut self.hashes, &mut fresh.positions, clock);
        fresh.pick_handles(states, 1);
        outcome
    }
}

/// A state's id is its handle.
struct Records(IndexedSet);

struct RecordsAccess<'a> {
    set: &'a IndexedSet,
    access: IndexedAccess<'a>,
    ids: Vec<StateId>,
}

impl Store for Records {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        Box::new(RecordsAccess { set: &self.0, access: self.0.access(), ids: Vec::new() })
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

impl Access for RecordsAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.set.get_all(handles.iter().map(|&handle| handle as StateId), states);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let outcome = self.access.intern(states, &mut self.ids, &mut fresh.positions, clock);
        let added = &fresh.positions[fresh.handles.len()..];
        fresh.handles.extend(added.iter().map(|&position| u64::from(self.ids[position as usize])));
        outcome
    }
}
