//! One limit for all that a search allocates, and the large allocations themselves.
//!
//! Touching a fresh page costs more than a lookup does, so large arrays use huge pages and grow in place.

#![allow(unsafe_code)]

mod array;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use memmap2::{MmapMut, MmapRaw};
use spelunk_platform::cpu::atomic::AtomicU64;
use spelunk_platform::machine::lengthen;

pub use array::Array;

const HUGE_PAGE: usize = 2 << 20;

/// The limit, or the system, refuses more memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct OutOfMemory;

/// A number of bytes to be shared. Clones draw on the same bytes.
#[derive(Clone, Debug)]
pub struct Budget {
    limit: usize,
    used: Arc<AtomicUsize>,
    whole: Option<Arc<Self>>,
}

impl Budget {
    /// A budget of `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Arc::default(), whole: None }
    }

    /// A budget of `limit` bytes, whose leases also count against this one.
    #[must_use]
    #[doc(hidden)]
    pub fn part(&self, limit: usize) -> Self {
        Self { whole: Some(self.clone().into()), ..Self::new(limit) }
    }

    /// The bytes that it started with.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The bytes that are leased now.
    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// A lease of no bytes yet.
    pub fn lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    fn take(&self, bytes: usize) -> Result<(), OutOfMemory> {
        let more = |used: usize| used.checked_add(bytes).filter(|&used| used <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, more).map_err(|_| OutOfMemory)?;
        self.whole.as_ref().map_or(Ok(()), |whole| whole.take(bytes)).inspect_err(|_| {
            self.used.fetch_sub(bytes, Relaxed);
        })
    }

    fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
        self.whole.iter().for_each(|whole| whole.give_back(bytes));
    }
}

/// Bytes of a [`Budget`], which go back when it is dropped.
#[derive(Debug)]
pub struct Lease {
    budget: Budget,
    bytes: usize,
}

impl Lease {
    /// Holds `bytes` from now on, or stays as it is.
    pub fn resize(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        match bytes.checked_sub(self.bytes) {
            Some(more) => self.budget.take(more)?,
            None => self.budget.give_back(self.bytes - bytes),
        }
        self.bytes = bytes;
        Ok(())
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.give_back(self.bytes);
    }
}

/// Page-aligned words that start as zero and can be shared between threads.
#[derive(Debug)]
pub(crate) struct Region {
    /// Raw, since a pointer from a `MmapMut` that is only shared comes by way of `&[u8]`, and allows no writes.
    map: MmapRaw,
    /// Loom's atomics cannot lie in a mapping. These stand in for it in `shared`, and no other view sees their values.
    #[cfg(loom)]
    cells: Vec<AtomicU64>,
    words: usize,
    huge_pages: bool,
    lease: Lease,
}

impl Region {
    pub fn new(words: usize, huge_pages: bool, budget: &Budget) -> Result<Self, OutOfMemory> {
        let map = MmapMut::map_anon(1).map_err(|_| OutOfMemory)?.into();
        let mut region = Self {
            map,
            #[cfg(loom)]
            cells: Vec::new(),
            words: 0,
            huge_pages,
            lease: budget.lease(),
        };
        region.grow(words)?;
        Ok(region)
    }

    /// Lengthens the region to `words`, and keeps what it holds.
    pub fn grow(&mut self, words: usize) -> Result<(), OutOfMemory> {
        let bytes = words.max(1).checked_mul(8).ok_or(OutOfMemory)?;
        let bytes =
            if bytes < HUGE_PAGE { bytes } else { bytes.checked_next_multiple_of(HUGE_PAGE).ok_or(OutOfMemory)? };
        let before = self.lease.bytes();
        self.lease.resize(bytes)?;
        // SAFETY: the mapping is anonymous and writable, and every slice of it borrows the region.
        if unsafe { lengthen(&mut self.map, bytes, self.huge_pages) }.is_err() {
            self.lease.resize(before)?;
            return Err(OutOfMemory);
        }
        #[cfg(loom)]
        self.cells.resize_with(words, AtomicU64::default);
        self.words = words;
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.lease.bytes()
    }

    #[cfg(loom)]
    pub fn shared(&self) -> &[AtomicU64] {
        &self.cells
    }

    #[cfg(not(loom))]
    #[inline(always)]
    pub fn shared(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, writable and at least this long, and no reference lies between it
        // and the pointer. Plain access takes a mutable borrow, or an `Array`, which never shares its region.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.words) }
    }

    #[inline(always)]
    pub fn shared_halves(&self) -> &[AtomicU32] {
        // SAFETY: as in `shared`. No region is shared in both sizes.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), 2 * self.words) }
    }

    pub fn exclusive(&mut self) -> &mut [u64] {
        // SAFETY: the mapping is page-aligned, writable and at least this long, and every slice of it borrows the region.
        unsafe { std::slice::from_raw_parts_mut(self.map.as_mut_ptr().cast(), self.words) }
    }
}
