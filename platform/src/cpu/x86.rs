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

/// The same for a line that is about to be written, so that other cores give up their copies.
#[inline(always)]
pub fn prefetch_for_write<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: as for `prefetch`. Processors that lack the instruction ignore it.
    unsafe { std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
}

/// The four quarters of `line`, while other threads may fill its empty slots.
#[inline(always)]
fn quarters(line: &Line) -> [__m128i; 4] {
    assert!(line.as_ptr().cast::<__m128i>().is_aligned());
    // SAFETY: the line is 64 aligned bytes. Rust has no atomic vector load, so a volatile one and a fence stand in for
    // it, as in a sequence lock: the hardware reads each aligned word whole.
    let load = |quarter| unsafe { line.as_ptr().cast::<__m128i>().add(quarter).read_volatile() };
    let quarters = [load(0), load(1), load(2), load(3)];
    std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
    quarters
}

/// The halves of `line` that are `pattern` or zero.
#[inline(always)]
pub fn scan_halves(line: &Line, pattern: u32) -> Halves {
    // SAFETY: every x86-64 has SSE2.
    unsafe {
        let (quarters, pattern, zero) = (quarters(line), _mm_set1_epi32(pattern as i32), _mm_setzero_si128());
        let test = |nth: usize| _mm_or_si128(_mm_cmpeq_epi32(quarters[nth], pattern), _mm_cmpeq_epi32(quarters[nth], zero));
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(test(0), test(1)), _mm_packs_epi32(test(2), test(3)))) as u32
    }
}

/// Both halves of each word of `line` whose low half is `pattern` or zero, under `mask`.
#[inline(always)]
pub fn scan_words(line: &Line, pattern: u32, mask: u32) -> Halves {
    // SAFETY: every x86-64 has SSE2.
    unsafe {
        let (quarters, pattern, zero) = (quarters(line), _mm_set1_epi32(pattern as i32), _mm_setzero_si128());
        let test = |first: usize| {
            let lows = _mm_shuffle_ps::<0b10_00_10_00>(_mm_castsi128_ps(quarters[first]), _mm_castsi128_ps(quarters[first + 1]));
            let lows = _mm_and_si128(_mm_castps_si128(lows), _mm_set1_epi32(mask as i32));
            _mm_or_si128(_mm_cmpeq_epi32(lows, pattern), _mm_cmpeq_epi32(lows, zero))
        };
        _mm_movemask_epi8(_mm_packs_epi32(test(0), test(2))) as u32
    }
}
