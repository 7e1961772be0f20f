//! What results say about where they were measured.

use std::fs::read_to_string;

use crate::results::Machine;

pub fn this() -> Machine {
    let kernel = |name: &str| read_to_string(format!("/proc/sys/kernel/{name}")).unwrap_or_default().trim().to_owned();
    let processors = read_to_string("/proc/cpuinfo").unwrap_or_default();
    let processor = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    Machine {
        host: kernel("hostname"),
        system: format!("{} {} {}", kernel("ostype"), kernel("osrelease"), std::env::consts::ARCH),
        processor: processor.map_or("", |(_, name)| name.trim()).into(),
        cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        memory_bytes: spelunk_checker::machine::total_memory(),
        harness: env!("CARGO_PKG_VERSION").into(),
    }
}
