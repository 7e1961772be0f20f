//! A set of single words: a [`Table`] of invertible hashes that turns into a bit array once that is smaller.

use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu;

use super::table::{Counters, Table};
use super::{Full, Resources, Statistics};
use crate::memory::{OutOfMemory, Region};
use crate::{Crew, Cutoff, Phase, Stopwatch};

const HIGH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
const FACTORS: [u32; 2] = [0x21f0_aaad, 0x735a_2d97];
/// Bits that a word sets in a Bloom filter. They lie in one cell, so one atomic step decides who was first.
pub(super) const BLOOM_BITS: u32 = 4;

/// A bijection that mixes all bits into the low half and leaves the high half alone. So a hash has no more significant
/// bits than its word, or 32, and does not depend on how many the words may come to have.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let mut low = word as u32 ^ spread_high(word);
    for factor in FACTORS {
        low = (low ^ low >> 16).wrapping_mul(factor);
    }
    word >> 32 << 32 | u64::from(low ^ low >> 16)
}

fn unmix(hash: u64) -> u64 {
    const INVERSES: [u32; 2] = [inverse(FACTORS[1]), inverse(FACTORS[0])];
    let mut low = hash as u32;
    for factor in INVERSES {
        low = (low ^ low >> 16).wrapping_mul(factor);
    }
    hash >> 32 << 32 | u64::from(low ^ low >> 16 ^ spread_high(hash))
}

#[inline(always)]
fn spread_high(word: u64) -> u32 {
    ((word >> 32).wrapping_mul(HIGH_FACTOR) >> 32) as u32
}

/// The inverse of an odd number modulo 2^32, by Newton's method: each round doubles the right bits.
const fn inverse(odd: u32) -> u32 {
    let mut inverse = odd;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse
}

/// The bit array that a set may turn into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dense {
    /// One bit for each word below `2^bits`.
    Bitmap { bits: u32 },
    /// A lossy filter of so many cells, for words that are already well-mixed fingerprints.
    Bloom { cells: usize },
}

impl Dense {
    fn cells(self) -> usize {
        match self {
            Self::Bitmap { bits } => 1 << bits.saturating_sub(6),
            Self::Bloom { cells } => cells,
        }
    }

    /// Whether it is better than a full table of `bytes`, which is about to double.
    fn beats(self, bytes: usize) -> bool {
        match self {
            Self::Bitmap { .. } => self.cells() <= 2 * bytes / 8,
            // The filter takes most of the memory, and the table must fit beside it for a moment.
            Self::Bloom { cells } => cells <= 32 * bytes / 8,
        }
    }

    /// The cell of a word, and its bits there.
    #[inline(always)]
    fn locate(self, word: u64) -> (usize, u64) {
        match self {
            Self::Bitmap { .. } => ((word / 64) as usize, 1 << (word % 64)),
            Self::Bloom { cells } => {
                let bits = (0..BLOOM_BITS).fold(0, |bits, nth| bits | 1 << (word >> (6 * nth) & 63));
                (((u128::from(word) * cells as u128) >> 64) as usize, bits)
            }
        }
    }
}

#[derive(Debug)]
enum Form {
    Sparse(Table),
    Dense { dense: Dense, cells: Region, counters: CachePadded<Counters>, growths: u64 },
}

#[derive(Debug)]
pub(super) struct WordSet {
    form: Form,
    dense: Option<Dense>,
    resources: Resources,
}

impl WordSet {
    /// A set for words below `2^bits`.
    pub fn new(bits: u32, dense: Option<Dense>, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { form: Form::Sparse(Table::new(bits.max(32), resources)?), dense, resources: resources.clone() })
    }

    pub fn len(&self) -> u64 {
        match &self.form {
            Form::Sparse(table) => table.len(),
            Form::Dense { counters, .. } => counters.entries.load(Relaxed),
        }
    }

    /// The bit array, if it has become one.
    pub fn dense(&self) -> Option<Dense> {
        self.dense.filter(|_| matches!(self.form, Form::Dense { .. }))
    }

    /// Inserts `words`, and appends the positions of the new ones to `fresh`. `hashes` is scratch memory.
    pub fn insert(
        &self,
        words: &[u64],
        hashes: &mut Vec<u64>,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        let ahead = self.resources.lookahead();
        cpu::accelerated(
            #[inline(always)]
            || match &self.form {
                Form::Sparse(table) if table.is_full() => Err(Full),
                Form::Sparse(table) => {
                    hashes.resize(words.len(), 0);
                    for (hash, &word) in hashes.iter_mut().zip(words) {
                        *hash = mix(word);
                    }
                    clock.lap(Phase::Hashing);
                    match table.is_narrow() {
                        true => insert_keys::<true>(table, hashes, ahead, fresh),
                        false => insert_keys::<false>(table, hashes, ahead, fresh),
                    }
                }
                Form::Dense { dense, cells, counters, .. } => {
                    clock.lap(Phase::Hashing);
                    let before = fresh.len();
                    set_bits(*dense, cells, words, ahead, fresh);
                    counters.add(fresh.len() - before, words.len(), 0);
                    Ok(())
                }
            },
        )
    }

    /// Grows until it is no longer full and takes words below `2^bits`.
    pub fn grow(&mut self, bits: Option<u32>, crew: Crew<'_>) -> Result<(), Cutoff> {
        let Form::Sparse(table) = &mut self.form else { return Ok(()) };
        let dense = self.dense.filter(|dense| dense.beats(table.bytes()));
        let Some((dense, Ok(cells))) = dense.map(|dense| (dense, self.resources.region(dense.cells()))) else {
            return table.grow(bits.unwrap_or(0).max(table.key_bits()), crew);
        };
        let table = &*table;
        let ahead = self.resources.lookahead();
        // The first writes to a large array each wait for a fresh page, so they are shared out in small pieces.
        crew.share(cells.shared().chunks(1 << 18), |piece, ()| {
            piece.iter().step_by(512).for_each(|cell| cell.store(0, Relaxed))
        })?;
        crew.share(0..table.segments(), |segment, (words, fresh): &mut (Vec<u64>, Vec<u32>)| {
            words.clear();
            fresh.clear();
            read_words(table, segment, words);
            set_bits(dense, &cells, words, ahead, fresh);
        })?;
        let (old, counters) = (table.statistics(), CachePadded::<Counters>::default());
        counters.add(table.len() as usize, old.inserts as usize, old.probes - old.inserts);
        self.form = Form::Dense { dense, cells, counters, growths: old.growths + 1 };
        Ok(())
    }

    /// Appends the words of part number `part`, unless there is no such part or the set is a bit array.
    pub fn words(&self, part: usize, words: &mut Vec<u64>) -> bool {
        match &self.form {
            Form::Sparse(table) if part < table.segments() => read_words(table, part, words),
            _ => return false,
        }
        true
    }

    pub fn statistics(&self) -> Statistics {
        match &self.form {
            Form::Sparse(table) => {
                let structure = if table.is_narrow() { "table of 4-byte slots" } else { "table of 8-byte slots" };
                Statistics { structure, ..table.statistics() }
            }
            Form::Dense { dense, cells, counters, growths } => Statistics {
                structure: if matches!(dense, Dense::Bitmap { .. }) { "bitmap" } else { "Bloom filter" },
                allocated_bytes: cells.bytes(),
                used_bytes: cells.bytes(),
                load: self.len() as f64 / (64.0 * dense.cells() as f64),
                growths: *growths,
                ..counters.statistics()
            },
        }
    }
}

fn read_words(table: &Table, segment: usize, words: &mut Vec<u64>) {
    let start = words.len();
    table.keys(segment, words);
    words[start..].iter_mut().for_each(|word| *word = unmix(*word));
}

#[inline(always)]
fn insert_keys<const NARROW: bool>(
    table: &Table,
    keys: &[u64],
    ahead: usize,
    fresh: &mut Vec<u32>,
) -> Result<(), Full> {
    let (mut lines, before) = (table.lines::<NARROW>(), fresh.len());
    fresh.resize(before + keys.len(), 0);
    let (slots, mut count) = (&mut fresh[before..], 0);
    let outcome = lines.pipeline(
        keys,
        ahead,
        #[inline(always)]
        |lines, position, key| {
            if lines.insert(key)? {
                slots[count] = position as u32;
                count += 1;
            }
            Ok(())
        },
    );
    fresh.truncate(before + count);
    lines.finish(fresh.len() - before, keys.len());
    outcome
}

/// Looks at all words first, without a branch, and then sets the bits of those that were missing.
#[inline(always)]
fn set_bits(dense: Dense, cells: &Region, words: &[u64], ahead: usize, fresh: &mut Vec<u32>) {
    let (cells, start) = (cells.shared(), fresh.len());
    fresh.resize(start + words.len(), 0);
    words.iter().take(ahead).for_each(|&word| cpu::prefetch(cells, dense.locate(word).0));
    let mut missing = start;
    for (position, &word) in words.iter().enumerate() {
        if let Some(&later) = words.get(position + ahead) {
            cpu::prefetch(cells, dense.locate(later).0);
        }
        let (cell, bits) = dense.locate(word);
        fresh[missing] = position as u32;
        missing += usize::from(cells[cell].load(Relaxed) & bits != bits);
    }
    let mut new = start;
    for index in start..missing {
        let position = fresh[index];
        let (cell, bits) = dense.locate(words[position as usize]);
        fresh[new] = position;
        new += usize::from(cells[cell].fetch_or(bits, Relaxed) & bits != bits);
    }
    fresh.truncate(new);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_invertible_and_adds_no_high_bits() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..10_000 {
            let word = random.u64(..) >> random.u32(..64);
            assert_eq!(unmix(mix(word)), word);
            assert_eq!(mix(word) >> 32, word >> 32);
        }
    }
}
