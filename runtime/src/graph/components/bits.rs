//! A set of states that threads add to side by side.

use std::sync::atomic::Ordering::{Acquire, Release};

use crate::graph::Means;
use crate::memory::{OutOfMemory, Region};
use crate::store::StateId;

#[derive(Debug)]
pub(super) struct Bits(Region);

impl Bits {
    pub fn new(words: impl ExactSizeIterator<Item = u64>, means: &Means) -> Result<Self, OutOfMemory> {
        let mut region = means.resources.region(words.len())?;
        region.exclusive().iter_mut().zip(words).for_each(|(own, word)| *own = word);
        Ok(Self(region))
    }

    fn words(&self) -> usize {
        self.0.shared().len()
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.0.shared()[index].load(Acquire)
    }

    /// How many states are no members.
    pub fn absent(&self) -> u64 {
        (0..self.words()).map(|index| u64::from(self.word(index).count_zeros())).sum()
    }

    #[inline(always)]
    pub fn has(&self, state: StateId) -> bool {
        self.word(state as usize / 64) >> (state % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn add(&self, state: StateId) {
        // Writing would take the cache line from other threads, even if it changed nothing.
        if !self.has(state) {
            self.0.shared()[state as usize / 64].fetch_or(1 << (state % 64), Release);
        }
    }

    /// The members, from the highest down.
    pub fn falling(&self) -> impl Iterator<Item = StateId> {
        (0..self.words()).rev().flat_map(|index| falling(index, self.word(index)))
    }
}

/// The states in `word`, which is number `index` of a set, from the highest down.
#[inline(always)]
pub(super) fn falling(index: usize, mut word: u64) -> impl Iterator<Item = StateId> {
    std::iter::from_fn(move || {
        let bit = word.checked_ilog2()?;
        word ^= 1 << bit;
        Some(64 * index as StateId + bit as StateId)
    })
}
