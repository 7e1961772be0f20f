//! A set of words as an array of bits: a bitmap, or a Bloom filter.

use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu;

use super::buffers::pick;
use super::table::Counters;
use super::{Company, Resources, Statistics};
use crate::memory::{OutOfMemory, Region};
use crate::{Crew, Cutoff};

/// What the bits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dense {
    /// One bit for each word below `2^bits`.
    Bitmap { bits: u32 },
    /// A lossy filter of so many cells, for words that are already well-mixed fingerprints. The bits that a word sets
    /// lie in one cell, so one atomic step decides who was first.
    Bloom { cells: usize, hashes: u32 },
}

impl Dense {
    fn cells(self) -> usize {
        match self {
            Self::Bitmap { bits } => 1 << bits.saturating_sub(6),
            Self::Bloom { cells, .. } => cells,
        }
    }

    /// Whether it is better than a full table of `bytes`, which is about to double.
    pub fn beats(self, bytes: usize) -> bool {
        match self {
            Self::Bitmap { .. } => self.cells() <= (2 * bytes).max(SMALL_BITMAP_BYTES.min(8 * bytes)) / 8,
            // The filter takes most of the memory, and the table must fit beside it for a moment.
            Self::Bloom { cells, .. } => cells <= 32 * bytes / 8,
        }
    }
}

/// A bitmap of up to this size is taken early, since it is faster than any table and costs little.
const SMALL_BITMAP_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(super) struct BitArray {
    pub dense: Dense,
    cells: Region,
    pub counters: CachePadded<Counters>,
}

impl BitArray {
    pub fn new(dense: Dense, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { dense, cells: resources.region(dense.cells())?, counters: CachePadded::default() })
    }

    /// The first writes to a large array each wait for a fresh page, so this shares them out in small pieces.
    pub fn touch(&self, crew: Crew<'_>) -> Result<(), Cutoff> {
        crew.share(self.cells.shared().chunks(1 << 18), |piece, ()| {
            piece.iter().step_by(512).for_each(|cell| cell.store(0, Relaxed))
        })
    }

    /// Inserts `words`, and appends the positions of the new ones to `fresh`.
    pub fn insert(&self, words: &[u64], ahead: usize, company: Company, fresh: &mut Vec<u32>) {
        let start = fresh.len();
        fresh.resize(start + words.len(), 0);
        let positions = &mut fresh[start..];
        let count = match self.dense {
            Dense::Bitmap { .. } => {
                let locate = |word: u64| ((word / 64) as usize, 1u64 << (word % 64));
                cpu::accelerated(
                    #[inline(always)]
                    || self.set_bits(words, ahead, company, positions, locate),
                )
            }
            Dense::Bloom { cells, hashes } => {
                let locate = |word: u64| {
                    // The cell comes from the highest bits of the word, so the bits within it need another source.
                    let choices = word.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ word << 32;
                    let bits = (0..hashes).fold(0, |bits, nth| bits | 1 << (choices >> (58 - 6 * nth) & 63));
                    (((u128::from(word) * cells as u128) >> 64) as usize, bits)
                };
                cpu::accelerated(
                    #[inline(always)]
                    || self.set_bits(words, ahead, company, positions, locate),
                )
            }
        };
        fresh.truncate(start + count);
        self.counters.add(count, words.len(), 0);
    }

    /// `locate` gives the cell of a word, and its bits there. Returns the number of new words.
    #[inline(always)]
    fn set_bits(
        &self,
        words: &[u64],
        ahead: usize,
        company: Company,
        positions: &mut [u32],
        locate: impl Fn(u64) -> (usize, u64),
    ) -> usize {
        let (cells, mut new) = (self.cells.shared(), 0);
        let fetch_later = |position: usize| {
            words.get(position + ahead).into_iter().for_each(|&later| cpu::prefetch(cells, locate(later).0));
        };
        words.iter().take(ahead).for_each(|&word| cpu::prefetch(cells, locate(word).0));
        if company == Company::Alone {
            let is_new = |position: usize| {
                fetch_later(position);
                let (cell, bits) = locate(words[position]);
                let before = cells[cell].load(Relaxed);
                cells[cell].store(before | bits, Relaxed);
                before & bits != bits
            };
            return pick(positions, words.len(), is_new).len();
        }
        // Only the cells that have to change are written, which keeps the others in all caches.
        let is_missing = |position: usize| {
            fetch_later(position);
            let (cell, bits) = locate(words[position]);
            cells[cell].load(Relaxed) & bits != bits
        };
        let missing = pick(positions, words.len(), is_missing);
        missing.iter().for_each(|&position| cpu::prefetch_for_write(cells, locate(words[position as usize]).0));
        for index in 0..missing.len() {
            let position = positions[index];
            let (cell, bits) = locate(words[position as usize]);
            positions[new] = position;
            new += usize::from(cells[cell].fetch_or(bits, Relaxed) & bits != bits);
        }
        new
    }

    pub fn len(&self) -> u64 {
        self.counters.entries.load(Relaxed)
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            structure: if matches!(self.dense, Dense::Bitmap { .. }) { "bitmap" } else { "Bloom filter" },
            allocated_bytes: self.cells.bytes(),
            used_bytes: self.cells.bytes(),
            load: self.len() as f64 / (64.0 * self.dense.cells() as f64),
            ..self.counters.statistics()
        }
    }
}
