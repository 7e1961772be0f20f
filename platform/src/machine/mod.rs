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
use rustix::time::{ClockId, clock_gettime};

/// Most of the [`available_memory`]. The rest is for rustc and for other programs.
pub fn usable_memory() -> usize {
    usable_share(1)
}

/// The memory that the machine has free, and that the process's control groups and limits allow. If none of them is
/// known, it is no limit.
pub fn available_memory() -> usize {
    available_share(1)
}

/// The [`usable_memory`] for each of so many `processes`.
pub fn usable_share(processes: usize) -> usize {
    const GUESS: u64 = 4 << 30;
    let most = |bytes: u64| bytes - (bytes / 8).max((256 << 20).min(bytes / 2));
    share(most(free_memory().unwrap_or(GUESS)), processes, own_limit().map(most))
}

/// The [`available_memory`] for each of so many `processes`.
pub fn available_share(processes: usize) -> usize {
    share(free_memory().unwrap_or(u64::MAX), processes, own_limit())
}

/// Processes divide what is free, but each has a resource limit to itself.
fn share(free: u64, processes: usize, own_limit: Option<u64>) -> usize {
    usize::try_from((free / processes as u64).min(own_limit.unwrap_or(u64::MAX))).unwrap_or(usize::MAX)
}

/// Address space also goes to stacks and to the allocator's reserves, which are never resident.
fn own_limit() -> Option<u64> {
    address_space().map(|bytes| bytes / 2)
}

/// The limit on what the process may map, be it resident or not.
fn address_space() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// A thread that can read, analyse or compile a model, all of which recurse as deep as the model nests.
pub fn deep_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(deep_stack_bytes())
}

/// The stack of a [`deep_thread`]. It is smaller where address space is short, since a run has a dozen such threads.
pub(crate) fn deep_stack_bytes() -> usize {
    address_space().map_or(u64::MAX, |bytes| bytes / 64).clamp(8 << 20, 64 << 20) as usize
}

/// The processor time of all threads of this process so far, in the kernel too.
pub fn processor_time() -> std::time::Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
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
    #[allow(unsafe_code)]
    fn a_longer_mapping_keeps_its_bytes_and_has_zeros_after_them() {
        let mut map = memmap2::MmapMut::map_anon(3).unwrap();
        map.copy_from_slice(b"abc");
        let mut map = memmap2::MmapRaw::from(map);
        // SAFETY: the mapping is anonymous and writable, and the slice is made after it has moved, and only read.
        let map = unsafe {
            lengthen(&mut map, 3 << 20, true).unwrap();
            std::slice::from_raw_parts(map.as_ptr(), map.len())
        };
        assert!(map.len() == 3 << 20 && map.starts_with(b"abc") && map[3..].iter().all(|&byte| byte == 0));
    }
}
