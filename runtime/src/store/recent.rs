//! The states that one thread has inserted lately. Most duplicates are among them, and so never reach the store.
//!
//! It is a small table without probing, which remembers states whole: what it holds back has certainly been inserted.

use spelunk_platform::cpu;

use super::buffers::room;
use super::hashes::quick;

/// It leaves half of the second-level cache to the rest of the search.
const WORDS: usize = 1 << 15;
/// It pays if it holds back one state in so many. Otherwise it rests for so many batches.
const WORTHWHILE: usize = 4;
const REST: u32 = 64;
/// After a rest, so many batches fill it before it is judged again.
const TRIAL: u32 = 16;

pub(super) struct Recent {
    words: usize,
    slots: Vec<u64>,
    /// The states that it has let through, and their positions.
    states: Vec<u64>,
    positions: Vec<u32>,
    /// Of the present trial or rest: the batches that are left, and the states that have come and been let through.
    batches: u32,
    is_resting: bool,
    offered: usize,
    passed: usize,
}

impl Recent {
    /// It starts with a rest, so that a short search never sets it up.
    pub fn new(words: usize) -> Self {
        let (slots, states, positions) = (Vec::new(), Vec::new(), Vec::new());
        Self { words, slots, states, positions, batches: TRIAL, is_resting: true, offered: 0, passed: 0 }
    }

    /// Those of `states` that it does not have, with their positions; unless it rests. They must all be inserted.
    pub fn filter(&mut self, states: &[u64]) -> Option<(&[u64], &[u32])> {
        if self.is_resting {
            return None;
        }
        let passed = cpu::accelerated(
            #[inline(always)]
            || match self.words {
                1 => self.sift(1, states),
                2 => self.sift(2, states),
                3 => self.sift(3, states),
                4 => self.sift(4, states),
                words => self.sift(words, states),
            },
        );
        (self.offered, self.passed) = (self.offered + states.len() / self.words, self.passed + passed);
        Some((&self.states[..passed * self.words], &self.positions[..passed]))
    }

    /// Hears that a batch with `states` is now in the store.
    pub fn inserted(&mut self, states: &[u64]) {
        let Some(state) = states.get(..self.words) else { return };
        self.batches -= 1;
        if self.batches > 0 {
            return;
        }
        if self.slots.is_empty() {
            self.slots = state.repeat(1 << (WORDS / self.words).max(1).ilog2());
        }
        self.is_resting = WORTHWHILE * (self.offered - self.passed) < self.offered;
        (self.batches, self.offered, self.passed) = (if self.is_resting { REST } else { TRIAL }, 0, 0);
    }

    /// Each call above is compiled for its own width. A state is always copied, and only counted if it is wanted.
    #[inline(always)]
    fn sift(&mut self, words: usize, states: &[u64]) -> usize {
        let (slots, mut passed) = (&mut self.slots[..], 0);
        let last = slots.len() / words - 1;
        let (kept, positions) = (room(&mut self.states, states.len()), room(&mut self.positions, states.len() / words));
        for (position, state) in states.chunks_exact(words).enumerate() {
            let slot = &mut slots[(quick(state) & last) * words..][..words];
            let mut difference = 0;
            for ((old, kept), &word) in slot.iter_mut().zip(&mut kept[passed * words..][..words]).zip(state) {
                (difference, *old, *kept) = (difference | *old ^ word, word, word);
            }
            positions[passed] = position as u32;
            passed += usize::from(difference != 0);
        }
        passed
    }
}
