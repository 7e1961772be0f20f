//! Sets of a graph's states, at one bit a state.

use std::ops::{BitAndAssign, Not, Range};

use crate::memory::Array;
use crate::store::StateId;

/// The states that a thread takes at once.
const BLOCK_STATES: usize = 1024;

/// Some states of one [`Graph`](super::Graph). `!` is the complement and `&=` the intersection.
#[derive(Debug)]
pub struct StateSet {
    /// The bits past the last state are zero.
    words: Array<u64>,
    states: usize,
}

impl StateSet {
    pub(super) fn new(words: Array<u64>, states: usize) -> Self {
        Self { words, states }
    }

    pub(super) fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether `state` is a member.
    #[inline(always)]
    pub fn contains(&self, state: StateId) -> bool {
        self.words[state as usize / 64] >> (state % 64) & 1 != 0
    }

    /// Makes `state` a member.
    #[inline(always)]
    pub fn insert(&mut self, state: StateId) {
        self.words[state as usize / 64] |= 1 << (state % 64);
    }

    /// Makes `state` no member.
    #[inline(always)]
    pub fn remove(&mut self, state: StateId) {
        self.words[state as usize / 64] &= !(1 << (state % 64));
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The members, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = StateId> {
        members(&self.words, 0)
    }

    /// The members in parts that threads can read side by side.
    pub(super) fn parts(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = StateId>> + Send {
        self.words.chunks(BLOCK_STATES / 64).enumerate().map(|(index, words)| members(words, index * BLOCK_STATES))
    }

    /// The set in parts that threads can fill side by side.
    pub(super) fn blocks(&mut self) -> impl ExactSizeIterator<Item = Block<'_>> + Send {
        let states = self.states;
        self.words.chunks_mut(BLOCK_STATES / 64).enumerate().map(move |(index, words)| {
            let start = index * BLOCK_STATES;
            Block { states: start as StateId..(start + BLOCK_STATES).min(states) as StateId, words }
        })
    }
}

/// The states in `words`, whose first bit stands for state `first`.
fn members(words: &[u64], first: usize) -> impl Iterator<Item = StateId> {
    words.iter().zip((first..).step_by(64)).flat_map(|(&word, first)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| (first + rest.trailing_zeros() as usize) as StateId)
    })
}

impl Not for StateSet {
    type Output = Self;

    fn not(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        let spare_bits = 64 * self.words.len() - self.states;
        self.words[(self.states - 1) / 64] &= u64::MAX >> spare_bits;
        self
    }
}

impl BitAndAssign<&Self> for StateSet {
    fn bitand_assign(&mut self, other: &Self) {
        self.words.iter_mut().zip(other.words.iter()).for_each(|(word, other)| *word &= other);
    }
}

/// The part of a set for a range of states.
pub(super) struct Block<'a> {
    states: Range<StateId>,
    words: &'a mut [u64],
}

impl Block<'_> {
    pub fn states(&self) -> Range<StateId> {
        self.states.clone()
    }

    /// Sets the members to the states that pass `test`.
    #[inline(always)]
    pub fn fill(&mut self, mut test: impl FnMut(StateId) -> bool) {
        for (word, first) in self.words.iter_mut().zip(self.states.clone().step_by(64)) {
            let states = first..first + (self.states.end - first).min(64);
            *word = states.rfold(0, |word, state| word << 1 | u64::from(test(state)));
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, state: StateId) {
        self.words[(state - self.states.start) as usize / 64] |= 1 << (state % 64);
    }
}
