//! How far a search is from two limits: the machine's time for a probe, and Amdahl's bound on its speed-up.

use spelunk::{Exploration, Phase, Run, WallTime};

use super::ratio;
use crate::cli::watchdog::watch;

/// The nanoseconds of a bare probe in a table as large as one process's store, unless the limits of `run` forbid it.
pub fn bare_probe(run: &Run, exploration: &Exploration) -> Option<f64> {
    let bytes = exploration.store.as_ref()?.allocated_bytes / exploration.usage.ranks.len().max(1);
    let measured = watch(&run.part(run.options()), move |run| Ok(run.bare_probe_nanos(bytes).ok()));
    measured.ok()?.ok()?
}

/// The nanoseconds of probing for each cache line that the store searched.
pub fn store_probe(exploration: &Exploration) -> Option<f64> {
    ratio(exploration.phases?[Phase::Probing].as_nanos() as f64, exploration.store.as_ref()?.probes as f64)
}

pub fn serial_share(wall: WallTime) -> Option<f64> {
    ratio(wall.serial.as_secs_f64(), wall.total.as_secs_f64())
}

/// How many times as fast the search would be if all but its serial part took no time.
pub fn most_speedup(wall: WallTime) -> Option<f64> {
    ratio(wall.total.as_secs_f64(), wall.serial.as_secs_f64())
}
