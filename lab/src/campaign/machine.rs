//! What results say about where they were measured.

use spelunk_platform::machine;

use crate::results::Machine;

/// The machine that this process runs on.
pub fn this() -> Machine {
    let (host, system) = machine::names();
    Machine {
        host,
        system,
        processor: machine::processor(),
        cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        memory_bytes: machine::total_memory(),
        harness: env!("CARGO_PKG_VERSION").into(),
    }
}
