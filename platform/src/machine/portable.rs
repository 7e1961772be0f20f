//! Any Unix. It tells nothing about memory, so only what searches allocate counts against their limit.

use std::fs::File;
use std::io;

use memmap2::MmapMut;

/// It is not known.
pub(super) fn free_memory() -> Option<u64> {
    None
}

/// It is not known, and so 0.
pub fn total_memory() -> u64 {
    0
}

/// They are not known, and so 0.
pub fn resident_bytes_of(_process: i32) -> u64 {
    0
}

/// They are not known, and so 0.
pub fn resident_bytes() -> u64 {
    0
}

/// They are not known, and so 0.
pub fn peak_bytes() -> u64 {
    0
}

/// It is not known, and so empty.
pub fn processor() -> String {
    String::new()
}

/// Lengthens an anonymous mapping to `bytes`, by a copy.
pub fn lengthen(map: &mut MmapMut, bytes: usize, _huge_pages: bool) -> io::Result<()> {
    let mut longer = MmapMut::map_anon(bytes)?;
    longer[..map.len()].copy_from_slice(map);
    *map = longer;
    Ok(())
}

/// Does nothing.
pub fn bypass_cache(_file: &File, _bypass: bool) {}

/// Fails, since nothing could keep track of the orphans.
pub fn adopt_orphans() -> io::Result<()> {
    Err(io::Error::other("benchmarks need Linux"))
}

/// None are known.
pub fn processes() -> impl Iterator<Item = i32> {
    std::iter::empty()
}

/// It is not known.
pub fn parent(_process: i32) -> Option<i32> {
    None
}
