//! x86-64.

#![allow(unsafe_code)]

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;

use super::{Halves, Line};

/// The optional instructions that this processor has and that successor functions gain from, as rustc names them.
#[inline]
pub fn features() -> &'static [&'static str] {
    let has_all = has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
    if has_all { &["avx2", "bmi1", "bmi2", "lzcnt", "popcnt"] } else { &[] }
}

/// Runs `work` compiled for [`features`]. Only code that is inlined into it gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn with_features<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    // SAFETY: the processor has just been seen to have these features.
    if features().is_empty() { work() } else { unsafe { with_features(work) } }
}

/// Asks for the cache line of `items[index]`, which need not exist.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    // SAFETY: a prefetch has no effect on the program, whatever the address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast()) }
}

/// Compares all of `line` with `pattern` at once, while other threads may fill its empty slots.
#[inline(always)]
pub fn scan(line: &Line, pattern: u64, mask: u64) -> Halves {
    assert!(line.as_ptr().cast::<__m128i>().is_aligned());
    // SAFETY: every x86-64 has SSE2, and the line is 64 aligned bytes. Rust has no atomic vector load, so a volatile
    // one and a fence stand in for it, as in a sequence lock: the hardware reads each aligned word whole.
    unsafe {
        let load = |quarter| line.as_ptr().cast::<__m128i>().add(quarter).read_volatile();
        let quarters = [load(0), load(1), load(2), load(3)];
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        let equal = |pattern: u64, mask: u64| {
            let (pattern, mask) = (_mm_set1_epi64x(pattern as i64), _mm_set1_epi64x(mask as i64));
            let test = |quarter: usize| _mm_cmpeq_epi32(_mm_and_si128(quarters[quarter], mask), pattern);
            let bytes = _mm_packs_epi16(_mm_packs_epi32(test(0), test(1)), _mm_packs_epi32(test(2), test(3)));
            _mm_movemask_epi8(bytes) as u32
        };
        Halves { matching: equal(pattern, mask), zero: equal(0, !0) }
    }
}
