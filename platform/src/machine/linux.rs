//! Linux.

use std::fs::{self, File, read_to_string};
use std::io;
use std::path::Path;

use memmap2::MmapRaw;
use rustix::fs::{OFlags, fcntl_setfl};

/// The memory that the machine has free, and that the process's control groups allow.
pub(super) fn free_memory() -> Option<u64> {
    let membership = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own = kilobytes("/proc/self/status", "RssAnon:").unwrap_or(0);
    let groups = room_in_control_groups(&membership, Path::new("/sys/fs/cgroup"), own);
    groups.into_iter().chain(kilobytes("/proc/meminfo", "MemAvailable:")).min()
}

/// glibc maps 64 MiB for each thread's arena. Under a limit on address space, threads share one for each GiB instead.
#[allow(unsafe_code)]
pub(crate) fn spare_address_space() {
    #[cfg(target_env = "gnu")]
    if let Some(bytes) = super::address_space() {
        // SAFETY: it only sets a number, under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (bytes >> 30).clamp(1, 1024) as i32) };
    }
}

/// Gives the system back the pages that the allocator holds without using them.
#[allow(unsafe_code)]
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only touches free chunks, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// All the memory of the machine.
pub fn total_memory() -> u64 {
    kilobytes("/proc/meminfo", "MemTotal:").unwrap_or(0)
}

/// The bytes that the process with this id has resident, or 0 if it has ended.
pub fn resident_bytes_of(process: i32) -> u64 {
    kilobytes(&format!("/proc/{process}/status"), "VmRSS:").unwrap_or(0)
}

/// The bytes of this process that are resident now.
pub fn resident_bytes() -> u64 {
    kilobytes("/proc/self/status", "VmRSS:").unwrap_or(0)
}

/// The most bytes of this process that have been resident at once.
pub fn peak_bytes() -> u64 {
    kilobytes("/proc/self/status", "VmHWM:").unwrap_or(0)
}

/// The name of the processor.
pub fn processor() -> String {
    let processors = read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    field.map_or("", |(_, name)| name.trim()).into()
}

/// Lengthens an anonymous mapping to `bytes`, without a copy.
///
/// # Safety
/// The mapping must be anonymous and writable, and no reference may point into it.
#[allow(unsafe_code)]
pub unsafe fn lengthen(map: &mut MmapRaw, bytes: usize, huge_pages: bool) -> io::Result<()> {
    // SAFETY: the mapping is anonymous, so no file ends before it, and no reference is left behind if it moves.
    unsafe { map.remap(bytes, memmap2::RemapOptions::new().may_move(true))? };
    if huge_pages {
        // A kernel without huge pages refuses the advice, and only speed is lost.
        let _ = map.advise(memmap2::Advice::HugePage);
    }
    Ok(())
}

/// Has writes of whole pages go to the disk directly. Filling the page cache takes several times the processor time of
/// the writing itself, and memory that a search wants. Where a file system refuses, only that is lost.
pub fn bypass_cache(file: &File, bypass: bool) {
    let _ = fcntl_setfl(file, if bypass { OFlags::DIRECT } else { OFlags::empty() });
}

/// From now on, orphans below this process become its children. It fails unless [`processes`] can find them.
pub fn adopt_orphans() -> io::Result<()> {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    processes().next().map(drop).ok_or_else(|| io::Error::other("benchmarks need /proc"))
}

/// The ids of all processes.
pub fn processes() -> impl Iterator<Item = i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// The parent of a process, unless that has ended.
pub fn parent(process: i32) -> Option<i32> {
    // It reads `id (name) state parent ...`, where the name may hold any bytes.
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

fn kilobytes(file: &str, field: &str) -> Option<u64> {
    // The name of a process need not be UTF-8.
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let value = text.lines().find_map(|line| line.strip_prefix(field))?;
    Some(1024 * value.split_whitespace().next()?.parse::<u64>().ok()?)
}

/// What one version of the interface of control groups calls its figures.
struct Interface {
    folder: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The lines of `memory.stat` about the page cache, which gives way when memory is needed.
    cache: [&'static str; 2],
}

const VERSION_1: Interface = Interface {
    folder: "memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    cache: ["total_active_file", "total_inactive_file"],
};
const VERSION_2: Interface =
    Interface { folder: "", limit: "memory.max", usage: "memory.current", cache: ["active_file", "inactive_file"] };

impl Interface {
    /// The limit of `group`, if it has one, less what is in use beside this process's `own` bytes.
    fn room(&self, group: &Path, own: u64) -> Option<u64> {
        let number = |file| read_to_string(group.join(file)).ok()?.trim().parse::<u64>().ok();
        let limit = number(self.limit)?;
        let statistics = read_to_string(group.join("memory.stat")).unwrap_or_default();
        let fields = statistics.lines().filter_map(|line| line.split_once(' '));
        let cached = fields.filter(|(name, _)| self.cache.contains(name)).flat_map(|(_, bytes)| bytes.parse::<u64>());
        let of_others = number(self.usage).unwrap_or(0).saturating_sub(cached.sum::<u64>() + own);
        Some(limit.saturating_sub(of_others))
    }
}

/// The room in the groups of `membership` and in all above them.
fn room_in_control_groups(membership: &str, root: &Path, own: u64) -> Vec<u64> {
    let rooms_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let interface = match controllers {
            "" => VERSION_2,
            _ if controllers.split(',').any(|controller| controller == "memory") => VERSION_1,
            _ => return None,
        };
        let room = |group: &Path| interface.room(&root.join(interface.folder).join(group), own);
        Some(Path::new(group).ancestors().filter_map(room).collect::<Vec<_>>())
    };
    membership.lines().filter_map(rooms_of).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rooms(files: &[(&str, &str)], own: u64) -> Vec<u64> {
        let root = tempfile::tempdir().unwrap();
        for (file, content) in files {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, format!("{content}\n")).unwrap();
        }
        room_in_control_groups("5:cpu:/a\n4:memory:/outside\n0::/a/b\n", root.path(), own)
    }

    #[test]
    fn limits_of_enclosing_groups_count() {
        let files = [("a/b/memory.max", "max"), ("a/memory.max", "1000"), ("memory/memory.limit_in_bytes", "77")];
        assert_eq!(rooms(&files, 0), [77, 1000]);
    }

    #[test]
    fn what_others_use_counts_but_for_the_page_cache() {
        let files = [
            ("memory/memory.limit_in_bytes", "500"),
            ("memory/memory.usage_in_bytes", "400"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 90"),
            ("a/memory.max", "1000"),
            ("a/memory.current", "900"),
            ("a/memory.stat", "anon 600\nactive_file 100\ninactive_file 200"),
        ];
        assert_eq!(rooms(&files, 10), [500 - 300, 1000 - 590]);
    }
}
