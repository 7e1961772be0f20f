//! Any Unix. Figures about memory come from `sysinfo`, and are 0 on a system that it does not know.

use std::fs::File;
use std::io;

use memmap2::{MmapMut, MmapRaw};
use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

fn memory() -> Option<System> {
    System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram())).ok()
}

/// The memory that the machine has free.
pub(super) fn free_memory() -> Option<u64> {
    Some(memory()?.available_memory()).filter(|&bytes| bytes > 0)
}

/// Does nothing.
pub(crate) fn spare_address_space() {}

/// Does nothing.
pub fn release_free_memory() {}

/// All the memory of the machine.
pub fn total_memory() -> u64 {
    memory().map_or(0, |system| system.total_memory())
}

/// The bytes that the process with this id has resident, or 0 if it has ended.
pub fn resident_bytes_of(process: i32) -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    let id = Pid::from_u32(process.cast_unsigned());
    let figures = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, figures);
    system.process(id).map_or(0, sysinfo::Process::memory)
}

/// The bytes of this process that are resident now.
pub fn resident_bytes() -> u64 {
    resident_bytes_of(std::process::id().cast_signed())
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
///
/// # Safety
/// The mapping must be anonymous and writable, and no reference may point into it.
#[allow(unsafe_code)]
pub unsafe fn lengthen(map: &mut MmapRaw, bytes: usize, _huge_pages: bool) -> io::Result<()> {
    let mut longer = MmapMut::map_anon(bytes)?;
    // SAFETY: these are the bytes of the mapping, and without a reference into it nothing writes to them.
    longer[..map.len()].copy_from_slice(unsafe { std::slice::from_raw_parts(map.as_ptr(), map.len()) });
    *map = longer.into();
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
