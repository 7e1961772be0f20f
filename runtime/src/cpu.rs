//! All that is particular to one kind of processor, each beside a portable twin.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;

/// One cache line of a hash table.
pub(crate) type Line = [AtomicU64; 8];

/// The optional instructions that this processor has and that successor functions gain from, as rustc names them.
#[inline]
pub fn features() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
            return &["avx2", "bmi1", "bmi2", "lzcnt", "popcnt"];
        }
    }
    &[]
}

/// Runs `work` compiled for [`features`]. Only code that is inlined into it gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if !features().is_empty() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has just been seen to have these features.
        return unsafe { with_features(work) };
    }
    work()
}

/// Asks for the cache line of `items[index]`, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch has no effect on the program, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// One bit for each 32-bit half of `line`, low halves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Halves {
    /// The halves that equal their half of the pattern, under the mask.
    pub matching: u32,
    /// The halves that are zero.
    pub zero: u32,
}

/// Compares all of `line` with `pattern` at once, while other threads may fill its empty slots.
#[inline(always)]
pub(crate) fn scan(line: &Line, pattern: u64, mask: u64) -> Halves {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    return scan_sse2(line, pattern, mask);
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    return scan_portably(line, pattern, mask);
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[inline(always)]
fn scan_sse2(line: &Line, pattern: u64, mask: u64) -> Halves {
    use std::arch::x86_64::*;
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

#[cfg(any(test, miri, not(target_arch = "x86_64")))]
#[inline(always)]
fn scan_portably(line: &Line, pattern: u64, mask: u64) -> Halves {
    let zero_halves = |word: u64| u32::from(word as u32 == 0) | u32::from(word >> 32 == 0) << 1;
    let mut halves = Halves { matching: 0, zero: 0 };
    for (index, word) in line.iter().enumerate() {
        let word = word.load(std::sync::atomic::Ordering::Acquire);
        halves.matching |= zero_halves((word & mask) ^ pattern) << (2 * index);
        halves.zero |= zero_halves(word) << (2 * index);
    }
    halves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_scan_agrees_with_the_portable_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || random.u64(..) & 0x8000_0001_8000_0001;
        for _ in 0..1000 {
            let line = crossbeam_utils::CachePadded::new(std::array::from_fn(|_| AtomicU64::new(word())));
            let (pattern, mask) = (word(), word());
            assert_eq!(scan(&line, pattern & mask, mask), scan_portably(&line, pattern & mask, mask));
        }
    }
}
