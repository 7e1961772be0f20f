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
    const GUESS: usize = 4 << 30;
    let available = known_memory().unwrap_or(GUESS);
    available - (available / 8).max((256 << 20).min(available / 2))
}

/// The memory that the machine has free, and that the process's control groups and limits allow. If none of them is
/// known, it is no limit.
pub fn available_memory() -> usize {
    known_memory().unwrap_or(usize::MAX)
}

fn known_memory() -> Option<usize> {
    // Address space also goes to stacks and to the allocator's reserves, which are never resident.
    let least = address_space().map(|bytes| bytes / 2).into_iter().chain(free_memory()).min()?;
    usize::try_from(least).ok()
}

/// The limit on what the process may map, be it resident or not.
fn address_space() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// The stack for a thread that recurses as deep as a model nests. It is smaller where address space is short, since a
/// run has a dozen such threads.
pub fn deep_stack_bytes() -> usize {
    address_space().map_or(u64::MAX, |bytes| bytes / 64).clamp(8 << 20, 64 << 20) as usize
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
    fn the_figures_about_memory_are_the_machine_s_own() {
        assert!((1..=total_memory()).contains(&free_memory().unwrap()));
        assert!((1..=total_memory()).contains(&resident_bytes()));
    }

    #[test]
    fn a_longer_mapping_keeps_its_bytes_and_has_zeros_after_them() {
        let mut map = memmap2::MmapMut::map_anon(3).unwrap();
        map.copy_from_slice(b"abc");
        lengthen(&mut map, 3 << 20, true).unwrap();
        assert!(map.len() == 3 << 20 && map.starts_with(b"abc") && map[3..].iter().all(|&byte| byte == 0));
    }
}
