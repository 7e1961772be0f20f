//! Instructions that only some processors have.

cfg_select! {
    any(spelunk_portable, loom, miri, not(any(target_arch = "x86_64", target_arch = "aarch64"))) => {
        mod portable;
        pub use portable::*;
    }
    target_arch = "aarch64" => {
        mod arm;
        #[allow(dead_code, reason = "its prefetches have twins")]
        mod portable;
        pub use arm::*;
    }
    _ => {
        #[cfg(test)]
        mod portable;
        mod x86;
        pub use x86::*;
    }
}

/// The atomics of the protocols that loom checks. They are loom's own under `--cfg loom`.
#[cfg(not(loom))]
pub use std::sync::atomic;

#[cfg(loom)]
pub use loom::sync::atomic;

/// One cache line of a hash table.
pub type Line = [atomic::AtomicU64; 8];

/// One bit for each 32-bit half of a [`Line`], low halves first.
pub type Halves = u32;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twins_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || random.u64(..) & 0x8000_0001_8000_0001;
        for _ in 0..1000 {
            let line = crossbeam_utils::CachePadded::new(std::array::from_fn(|_| atomic::AtomicU64::new(word())));
            let (pattern, mask) = (word() as u32, word() as u32);
            portable::prefetch(&*line, 8);
            portable::prefetch_for_write(&*line, 8);
            prefetch_for_write(&*line, 8);
            assert_eq!(accelerated(|| scan_halves(&line, pattern)), portable::scan_halves(&line, pattern));
            let twin = portable::accelerated(|| portable::scan_words(&line, pattern & mask, mask));
            assert_eq!(scan_words(&line, pattern & mask, mask), twin);
        }
        assert!(portable::features().is_empty());
    }
}
