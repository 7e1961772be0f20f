//! Ids for the records of a tree, of which nearly all have been seen before, and most of those recently.
//!
//! A small array remembers an id for each hash. That is only a guess, which is checked against the record of the id, so
//! threads may overwrite each other's freely. It takes a quarter of the instructions of a probe, and stays in the cache.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::memory::{Lease, OutOfMemory};
use crate::store::hashes::quick;
use crate::store::{Company, Full, IndexedAccess, IndexedSet, Resources, Statistics};
use crate::{Crew, Cutoff, Stopwatch};

pub(super) type RecordId = u32;

const GUESSES: std::ops::RangeInclusive<usize> = 1 << 11..=1 << 17;

pub(super) struct Dictionary {
    pub set: IndexedSet<RecordId>,
    /// For each hash an id, or `RecordId::MAX`.
    guesses: Vec<AtomicU32>,
    lease: Lease,
}

impl Dictionary {
    /// For records of one word or two.
    pub fn new(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let (set, lease) = (IndexedSet::without_gaps(words, resources)?, resources.budget.lease());
        let mut dictionary = Self { set, guesses: Vec::new(), lease };
        dictionary.make_guesses(*GUESSES.start())?;
        Ok(dictionary)
    }

    fn make_guesses(&mut self, count: usize) -> Result<(), OutOfMemory> {
        self.lease.resize(4 * count)?;
        self.guesses = (0..count).map(|_| RecordId::MAX.into()).collect();
        Ok(())
    }

    pub fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.set.grow(crew)?;
        let wanted = (8 * self.set.id_bound()).next_power_of_two().min(*GUESSES.end());
        if wanted > self.guesses.len() {
            // Fewer guesses only cost time.
            let _ = self.make_guesses(wanted);
        }
        Ok(())
    }

    pub fn statistics(&self) -> Statistics {
        self.set.statistics().with(&Statistics { allocated_bytes: self.lease.bytes(), ..Statistics::default() })
    }

    pub fn reader(&self, company: Company) -> Reader<'_> {
        let access = self.set.access_in(company);
        Reader { dictionary: self, access, missed: Vec::new(), places: Vec::new(), ids: Vec::new(), fresh: Vec::new() }
    }
}

#[inline(always)]
fn guess_for<'a>(guesses: &'a [AtomicU32], record: &[u64]) -> &'a AtomicU32 {
    &guesses[quick(record) & (guesses.len() - 1)]
}

/// One thread's way into a [`Dictionary`].
pub(super) struct Reader<'a> {
    dictionary: &'a Dictionary,
    access: IndexedAccess<'a, RecordId>,
    /// The records whose guess was wrong, and where their ids belong.
    missed: Vec<u64>,
    places: Vec<usize>,
    ids: Vec<RecordId>,
    fresh: Vec<u32>,
}

impl Reader<'_> {
    /// Puts the ids of `records` in `ids` from place `first` on, unless it has to leave that to [`Reader::settle`].
    #[inline(always)]
    pub fn guess<const WORDS: usize>(
        &mut self,
        records: impl Iterator<Item = [u64; WORDS]>,
        ids: &mut [RecordId],
        first: usize,
    ) {
        let (guesses, arena) = (&self.dictionary.guesses[..], self.dictionary.set.arena().as_chunks::<WORDS>().0);
        assert!(!guesses.is_empty());
        for (nth, (id, record)) in ids[first..].iter_mut().zip(records).enumerate() {
            *id = guess_for(guesses, &record).load(Acquire);
            let stored = arena.get(*id as usize);
            if stored.is_none_or(|stored| (0..WORDS).any(|word| stored[word].load(Relaxed) != record[word])) {
                std::hint::cold_path();
                self.missed.extend(record);
                self.places.push(first + nth);
            }
        }
    }

    /// Looks up or adds the records that were not guessed.
    pub fn settle(&mut self, ids: &mut [RecordId]) -> Result<(), Full> {
        let Some(words) = self.missed.len().checked_div(self.places.len()) else { return Ok(()) };
        let outcome = self.access.intern(&self.missed, &mut self.ids, &mut self.fresh, &mut Stopwatch::default());
        if outcome.is_ok() {
            for ((record, &place), &id) in self.missed.chunks_exact(words).zip(&self.places).zip(&self.ids) {
                ids[place] = id;
                guess_for(&self.dictionary.guesses, record).store(id, Release);
            }
        }
        self.missed.clear();
        self.places.clear();
        self.fresh.clear();
        outcome
    }
}
