//! The lossy stores, which keep a fingerprint of each state and may mistake one state for another.
//!
//! `hash` is hash compaction (Wolper and Leroy, CAV 1993), with fingerprints as long as fit four-byte slots of the
//! largest table that the budget allows. `bitstate` is Holzmann's Bloom filter. It starts as a table of fingerprints, as
//! Dillinger and Manolios propose (SPIN 2009), so that a small model does not touch all the memory. Until it
//! changes over, its statistics call it what it is: `hash`.

use super::bit_array::Dense;
use super::hashes::hash;
use super::table::Table;
use super::word_set::WordSet;
use super::word_table::Scratch;
use super::{Access, Company, Fresh, Full, Resources, Statistics, Store, Tuning};
use crate::batch::Edge;
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape, Stopwatch};

/// A state is its own handle, since the store cannot rebuild it.
pub(super) struct Lossy {
    words: usize,
    fingerprint_bits: u32,
    set: WordSet,
    /// How many states it held when it last grew. Until then none had met a Bloom filter.
    unfiltered: u64,
}

impl Lossy {
    pub fn fingerprints(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        // The rest is for the queue.
        let bits = Table::narrow_key_bits(resources.tuning.lossy_bytes.unwrap_or(resources.budget.limit() / 8 * 7));
        let set = WordSet::of_fingerprints(bits, None, resources)?;
        Ok(Self { words: shape.words(), fingerprint_bits: bits, set, unfiltered: 0 })
    }

    pub fn bloom_filter(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        // Half is for the queue, which holds whole states.
        let Tuning { lossy_bytes, hashes, .. } = resources.tuning;
        let cells = (lossy_bytes.unwrap_or(resources.budget.limit() / 2) / 8).max(1);
        let filter = Dense::Bloom { cells, hashes: hashes.clamp(1, Tuning::MOST_HASHES) };
        // Whoever gives the size wants that very filter.
        let set = match lossy_bytes {
            Some(_) => WordSet::of_bits(filter, resources)?,
            None => WordSet::of_fingerprints(64, Some(filter), resources)?,
        };
        Ok(Self { words: shape.words(), fingerprint_bits: 64, set, unfiltered: 0 })
    }

    fn access_in(&self, company: Company) -> Box<dyn Access + '_> {
        Box::new(LossyAccess { store: self, company, fingerprints: Vec::new(), scratch: Scratch::default() })
    }

    fn expected_misses(&self) -> f64 {
        let states = self.set.len() as f64;
        let collisions = states * states / 2f64.powi(self.fingerprint_bits as i32 + 1);
        let Some(Dense::Bloom { cells, hashes }) = self.set.dense() else { return collisions };
        const STEPS: usize = 256;
        let step = (states - self.unfiltered as f64) / STEPS as f64;
        let misses_per_state = |nth: usize| {
            let load = (self.unfiltered as f64 + (nth as f64 + 0.5) * step) / cells as f64;
            let chance = false_positive_chance(load, hashes as i32);
            chance / (1.0 - chance)
        };
        collisions + step * (0..STEPS).map(misses_per_state).sum::<f64>()
    }
}

/// The chance that all the bits of a new state are set, when cells hold a Poisson number of states with mean `load`.
fn false_positive_chance(load: f64, hashes: i32) -> f64 {
    let (mut weight, mut chance) = ((-load).exp(), 0.0);
    for states in 1..200 {
        weight *= load / f64::from(states);
        let set = 1.0 - (63.0f64 / 64.0).powi(states * hashes);
        chance += weight * set.powi(hashes);
    }
    chance
}

impl Store for Lossy {
    fn handle_words(&self) -> usize {
        self.words
    }

    fn access(&self) -> Box<dyn Access + '_> {
        self.access_in(Company::Others)
    }

    fn sole_access(&mut self) -> Box<dyn Access + '_> {
        self.access_in(Company::Alone)
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.unfiltered = self.set.len();
        self.set.grow(None, crew)
    }

    fn statistics(&self) -> Statistics {
        let name = if self.set.dense().is_some() { "bitstate" } else { "hash" };
        Statistics { name, expected_missed: Some(self.expected_misses()), ..self.set.statistics() }
    }
}

struct LossyAccess<'a> {
    store: &'a Lossy,
    company: Company,
    fingerprints: Vec<u64>,
    scratch: Scratch,
}

impl Access for LossyAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        states.copy_from_slice(handles);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let Lossy { words, fingerprint_bits, set, .. } = self.store;
        self.fingerprints.clear();
        self.fingerprints.extend(states.chunks_exact(*words).map(|state| hash(state) >> (64 - fingerprint_bits)));
        let outcome = set.insert(&self.fingerprints, self.company, &mut self.scratch, &mut fresh.positions, clock);
        fresh.pick_handles(states, *words);
        outcome
    }
}
