//! Sets of small numbers as words of bits, and a square matrix of them.

#[derive(Clone, Default)]
pub struct BitMatrix {
    size: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    pub fn new(size: usize) -> Self {
        Self { size, words: vec![0; size * size.div_ceil(64)] }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.size
    }

    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.size.div_ceil(64)..][..self.size.div_ceil(64)]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.size.div_ceil(64)..][..self.size.div_ceil(64)]
    }

    pub fn get(&self, row: usize, column: usize) -> bool {
        contains(self.row(row), column)
    }
}

/// The numbers below `count`.
pub fn below(count: usize) -> Vec<u64> {
    (0..count.div_ceil(64)).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(count)).collect()
}

pub fn contains(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 == 1
}

pub fn assign(words: &mut [u64], bit: usize, value: bool) {
    words[bit / 64] = words[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
}

pub fn intersect(words: &mut [u64], other: &[u64]) {
    words.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

/// The positions of the bits that are set.
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}
