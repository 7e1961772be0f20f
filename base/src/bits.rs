//! Sets of small numbers as words of bits, and a square matrix of them.

/// A square matrix of bits.
#[derive(Clone, Default)]
pub struct BitMatrix {
    size: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    /// So many rows and columns of zeros.
    pub fn new(size: usize) -> Self {
        Self { size, words: vec![0; size * size.div_ceil(64)] }
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The words of one row.
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.size.div_ceil(64)..][..self.size.div_ceil(64)]
    }

    /// The words of one row, for changing them.
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.size.div_ceil(64)..][..self.size.div_ceil(64)]
    }

    /// Whether one bit is set.
    pub fn get(&self, row: usize, column: usize) -> bool {
        contains(self.row(row), column)
    }
}

/// The numbers below `count`.
pub fn below(count: usize) -> Vec<u64> {
    (0..count.div_ceil(64)).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(count)).collect()
}

/// Whether `bit` is set.
pub fn contains(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 == 1
}

/// Sets or clears `bit`.
pub fn assign(words: &mut [u64], bit: usize, value: bool) {
    words[bit / 64] = words[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
}

/// Clears the bits that `other` lacks.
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
