//! Memory, files and processes, where systems differ.

#[cfg(not(any(spelunk_portable, miri, not(target_os = "linux"))))]
mod linux;
#[cfg(any(spelunk_portable, miri, not(target_os = "linux")))]
mod portable;

#[cfg(not(any(spelunk_portable, miri, not(target_os = "linux"))))]
pub use linux::*;
#[cfg(any(spelunk_portable, miri, not(target_os = "linux")))]
pub use portable::*;
use rustix::process::{Resource, getrlimit};

/// Most of the [`available_memory`]. The rest is for rustc and for other programs.
pub fn usable_memory() -> usize {
    let available = available_memory();
    available - (available / 8).max((256 << 20).min(available / 2))
}

/// The memory that the machine has free, and that the process's control groups and limits allow.
pub fn available_memory() -> usize {
    const UNKNOWN: u64 = 4 << 30;
    // Address space also goes to stacks and to the allocator's reserves, which are never resident.
    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).map(|it| it / 2);
    usize::try_from(limits.fold(free_memory().unwrap_or(UNKNOWN), u64::min)).unwrap_or(usize::MAX)
}

/// The name of the machine, and that of its system with its version.
pub fn names() -> (String, String) {
    let names = rustix::system::uname();
    let [host, system, release, processor] =
        [names.nodename(), names.sysname(), names.release(), names.machine()].map(|it| it.to_string_lossy());
    (host.into(), format!("{system} {release} {processor}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_mapping_keeps_its_bytes_and_has_zeros_after_them() {
        let mut map = memmap2::MmapMut::map_anon(3).unwrap();
        map.copy_from_slice(b"abc");
        lengthen(&mut map, 3 << 20, true).unwrap();
        assert!(map.len() == 3 << 20 && map.starts_with(b"abc") && map[3..].iter().all(|&byte| byte == 0));
    }
}
