//! What the machine takes to look at one cache line of a large table: the limit for a store that hashes.
//!
//! A bare probe reads one word of a line that is picked at random and was prefetched. It neither hashes a state, nor
//! compares slots, nor writes.

use std::hint::black_box;
use std::time::Instant;

use spelunk_platform::cpu::prefetch;

use crate::memory::{Budget, Region};
use crate::{Control, Cutoff};

const LINE_WORDS: usize = 8;
/// As far as the stores prefetch.
const LOOKAHEAD: u64 = 24;
/// Enough to outlast the clock's grain on a small table, and to get beyond the caches on a large one.
const LEAST_PROBES: u64 = 1 << 16;
const MOST_PROBES: u64 = 1 << 21;
/// The fastest round counts, since the result is to be a limit.
const ROUNDS: u64 = 3;
/// So many words are written between two looks at the limits.
const FILLED_AT_ONCE: usize = 1 << 20;

/// The nanoseconds of a bare probe by one thread, in a table of `bytes`.
pub fn bare_probe_nanos(bytes: usize, huge_pages: bool, budget: &Budget, control: &Control) -> Result<f64, Cutoff> {
    let lines = bytes.div_ceil(8 * LINE_WORDS).max(1);
    let mut region = Region::new(lines * LINE_WORDS, huge_pages, budget)?;
    let table = region.exclusive();
    // Pages that were never written would all be one page of zeros, which stays in the cache.
    for part in table.chunks_mut(FILLED_AT_ONCE) {
        control.check()?;
        part.fill(1);
    }
    let probes = (lines as u64).clamp(LEAST_PROBES, MOST_PROBES);
    let mut least = f64::INFINITY;
    for round in 0..ROUNDS {
        control.check()?;
        let started = Instant::now();
        black_box(probe(black_box(table), round * probes, probes));
        least = least.min(started.elapsed().as_nanos() as f64 / probes as f64);
    }
    Ok(least)
}

/// The sum of the words that `count` probes have read.
fn probe(table: &[u64], first: u64, count: u64) -> u64 {
    let place = |number| LINE_WORDS * line(number, table.len() / LINE_WORDS);
    let mut sum = 0;
    for number in first..first + count {
        prefetch(table, place(number + LOOKAHEAD));
        sum += table[place(number)];
    }
    sum
}

/// The line of the probe with `number`. The shift breaks up the strides that the processor would learn.
fn line(number: u64, lines: usize) -> usize {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = number.wrapping_mul(GOLDEN);
    let random = (spread ^ spread >> 32).wrapping_mul(GOLDEN);
    ((u128::from(random) * lines as u128) >> 64) as usize
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn probes_reach_every_line_and_no_other() {
        assert_eq!(HashSet::<_>::from_iter((0..20_000).map(|number| line(number, 1000))), HashSet::from_iter(0..1000));
    }

    #[test]
    fn the_table_is_held_to_the_budget() {
        let nanos = |bytes| bare_probe_nanos(bytes, true, &Budget::new(1 << 20), &Control::default());
        assert!(nanos(0).is_ok_and(f64::is_finite));
        assert_eq!(nanos(2 << 20), Err(Cutoff::Memory));
    }
}
