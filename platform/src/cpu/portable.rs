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

/// Does nothing either.
#[inline(always)]
pub fn prefetch_for_write<T>(_items: &[T], _index: usize) {}

/// The halves of `line` that are `pattern` or zero, while other threads may fill its empty slots.
#[inline(always)]
pub fn scan_halves(line: &Line, pattern: u32) -> Halves {
    let test = |half: u32| u32::from((half == pattern) | (half == 0));
    scan(line, |word| test(word as u32) | test((word >> 32) as u32) << 1)
}

/// Both halves of each word of `line` whose low half is `pattern` or zero, under `mask`.
#[inline(always)]
pub fn scan_words(line: &Line, pattern: u32, mask: u32) -> Halves {
    scan(line, |word| 3 * u32::from((word as u32 & mask == pattern) | (word as u32 & mask == 0)))
}

#[inline(always)]
fn scan(line: &Line, halves_of: impl Fn(u64) -> Halves) -> Halves {
    let words = line.iter().map(|word| word.load(std::sync::atomic::Ordering::Acquire));
    words.enumerate().fold(0, |halves, (index, word)| halves | halves_of(word) << (2 * index))
}
