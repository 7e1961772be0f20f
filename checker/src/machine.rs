//! The memory of this machine and of this process, as Linux tells it. Elsewhere the figures are modest guesses.

use std::fs::read_to_string;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// Most of the [`available_memory`]. The rest is for rustc and for other programs.
pub fn usable_memory() -> usize {
    let available = available_memory();
    available - (available / 8).max((256 << 20).min(available / 2))
}

/// The memory that the machine has free, and that the process's control groups and limits allow.
pub fn available_memory() -> usize {
    const UNKNOWN: u64 = 4 << 30;
    let free = kilobytes("/proc/meminfo", "MemAvailable:").unwrap_or(UNKNOWN);
    // Address space also goes to stacks and to the allocator's reserves, which are never resident.
    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).map(|it| it / 2);
    let groups =
        control_group_limits(&read_to_string("/proc/self/cgroup").unwrap_or_default(), Path::new("/sys/fs/cgroup"));
    usize::try_from(limits.chain(groups).fold(free, u64::min)).unwrap_or(usize::MAX)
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

fn kilobytes(file: &str, field: &str) -> Option<u64> {
    // The name of a process need not be UTF-8.
    let bytes = std::fs::read(file).ok()?;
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
