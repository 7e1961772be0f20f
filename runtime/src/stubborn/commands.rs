//! Sets of commands, as the words of a bit set that are not zero.

use std::sync::Arc;

/// A set of commands that never changes. Clones share it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commands(Arc<[(usize, u64)]>);

impl Commands {
    /// The commands that are in one of `sets` and in none of `exceptions`.
    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>, exceptions: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut words = Vec::<u64>::new();
        for (word, bits) in sets.into_iter().flat_map(Self::words) {
            words.resize(words.len().max(word + 1), 0);
            words[word] |= bits;
        }
        for (word, bits) in exceptions.into_iter().flat_map(Self::words) {
            words.get_mut(word).into_iter().for_each(|word| *word &= !bits);
        }
        Self(words.into_iter().enumerate().filter(|&(_, bits)| bits != 0).collect())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// Whether `command` is one of them.
    pub fn contains(&self, command: usize) -> bool {
        self.word(command / 64) >> (command % 64) & 1 != 0
    }

    /// The commands, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(|(word, bits)| ones(bits).map(move |bit| 64 * word + bit))
    }

    pub(super) fn word(&self, word: usize) -> u64 {
        self.0.binary_search_by_key(&word, |&(word, _)| word).map_or(0, |position| self.0[position].1)
    }

    #[inline(always)]
    pub(super) fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().copied()
    }
}

impl FromIterator<usize> for Commands {
    fn from_iter<I: IntoIterator<Item = usize>>(commands: I) -> Self {
        let mut commands = Vec::from_iter(commands);
        commands.sort_unstable();
        let word = |run: &[usize]| (run[0] / 64, run.iter().fold(0, |bits, command| bits | 1 << (command % 64)));
        Self(commands.chunk_by(|a, b| a / 64 == b / 64).map(word).collect())
    }
}

/// The positions of the bits that are set.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
