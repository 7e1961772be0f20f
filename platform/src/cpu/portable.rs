//! Any processor.

use super::{Halves, Line};

/// No optional instructions are used.
pub fn features() -> &'static [&'static str] {
    &[]
}

/// Runs `work`.
#[inline(always)]
pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Does nothing, since Rust has no portable way to ask for a cache line.
#[inline(always)]
pub fn prefetch<T>(_items: &[T], _index: usize) {}

/// Compares each word of `line` with `pattern`, while other threads may fill its empty slots.
#[inline(always)]
pub fn scan(line: &Line, pattern: u64, mask: u64) -> Halves {
    let zero_halves = |word: u64| u32::from(word as u32 == 0) | u32::from(word >> 32 == 0) << 1;
    let mut halves = Halves { matching: 0, zero: 0 };
    for (index, word) in line.iter().enumerate() {
        let word = word.load(std::sync::atomic::Ordering::Acquire);
        halves.matching |= zero_halves((word & mask) ^ pattern) << (2 * index);
        halves.zero |= zero_halves(word) << (2 * index);
    }
    halves
}
