//! Linux.

use std::fs::{self, File, read_to_string};
use std::io;
use std::path::Path;

use memmap2::MmapMut;
use rustix::fs::{OFlags, fcntl_setfl};

/// The memory that the machine has free, and that the process's control groups allow.
pub(super) fn free_memory() -> Option<u64> {
    let groups =
        control_group_limits(&read_to_string("/proc/self/cgroup").unwrap_or_default(), Path::new("/sys/fs/cgroup"));
    Some(groups.into_iter().fold(kilobytes("/proc/meminfo", "MemAvailable:")?, u64::min))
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
#[allow(unsafe_code)]
pub fn lengthen(map: &mut MmapMut, bytes: usize, huge_pages: bool) -> io::Result<()> {
    // SAFETY: the mapping is anonymous, so no file ends before it, and `&mut` shows that nothing points into it.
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

/// The limits of the groups in `membership` and of all above them, in both versions of the interface.
fn control_group_limits(membership: &str, root: &Path) -> Vec<u64> {
    let limits_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (folder, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|it| it == "memory") => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| read_to_string(folder.join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Some(Path::new(group).ancestors().filter_map(limit).collect::<Vec<_>>())
    };
    membership.lines().filter_map(limits_of).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_of_enclosing_groups_count() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in
            [("a/b/memory.max", "max"), ("a/memory.max", "1000"), ("memory/memory.limit_in_bytes", "77")]
        {
            let file = root.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, format!("{limit}\n")).unwrap();
        }
        assert_eq!(control_group_limits("5:cpu:/a\n4:memory:/outside\n0::/a/b\n", root.path()), [77, 1000]);
    }
}
