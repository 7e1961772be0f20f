//! 64-bit ARM.

#![allow(unsafe_code)]

use std::arch::asm;

pub use super::portable::{accelerated, features, scan_halves, scan_words};

/// Asks for the cache line of `items[index]`, which need not exist.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: a prefetch has no effect on the program, whatever the address.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
}

/// The same for a line that is about to be written, so that other cores give up their copies.
#[inline(always)]
pub fn prefetch_for_write<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: as for `prefetch`.
    unsafe { asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
}
