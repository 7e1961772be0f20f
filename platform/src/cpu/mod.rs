//! Instructions that only some processors have.

#[cfg(any(test, spelunk_portable, loom, miri, not(target_arch = "x86_64")))]
mod portable;
#[cfg(not(any(spelunk_portable, loom, miri, not(target_arch = "x86_64"))))]
mod x86;

/// The atomics of the protocols that loom checks. They are loom's own under `--cfg loom`.
#[cfg(not(loom))]
pub use std::sync::atomic;

#[cfg(loom)]
pub use loom::sync::atomic;
#[cfg(any(spelunk_portable, loom, miri, not(target_arch = "x86_64")))]
pub use portable::*;
#[cfg(not(any(spelunk_portable, loom, miri, not(target_arch = "x86_64"))))]
pub use x86::*;

/// One cache line of a hash table.
pub type Line = [atomic::AtomicU64; 8];

/// One bit for each 32-bit half of a [`Line`], low halves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halves {
    /// The halves that equal their half of the pattern, under the mask.
    pub matching: u32,
    /// The halves that are zero.
    pub zero: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twins_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || random.u64(..) & 0x8000_0001_8000_0001;
        for _ in 0..1000 {
            let line = crossbeam_utils::CachePadded::new(std::array::from_fn(|_| atomic::AtomicU64::new(word())));
            let (pattern, mask) = (word(), word());
            portable::prefetch(&*line, 8);
            assert_eq!(
                accelerated(|| scan(&line, pattern & mask, mask)),
                portable::accelerated(|| portable::scan(&line, pattern & mask, mask))
            );
        }
        assert!(portable::features().is_empty());
    }
}
