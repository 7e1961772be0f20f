//! The counts of a running search, for any thread to read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::{Phase, PhaseTimes};

/// What a search has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// States found.
    pub states: u64,
    /// Steps out of the expanded states.
    pub transitions: u64,
    /// Expanded states without a step.
    pub deadlocks: u64,
    /// The most steps that it took to reach an expanded state.
    pub depth: u64,
}

/// The time of a search by the clock on the wall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WallTime {
    /// All of it.
    pub total: Duration,
    /// The part in which only one thread could work, however many there were.
    pub serial: Duration,
}

/// A search at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// What it has counted.
    pub counts: Counts,
    /// The most bytes that its queue has taken.
    pub queue_bytes: u64,
    /// Where its time went, if it is timed.
    pub times: PhaseTimes,
    /// How long it took, if it is timed, ran in one process and has ended.
    pub wall: Option<WallTime>,
}

/// The counts of a search. Threads add to them every few thousand states, and when they stop.
#[derive(Debug, Default)]
pub struct Progress {
    states: AtomicU64,
    transitions: AtomicU64,
    deadlocks: AtomicU64,
    depth: AtomicU64,
    queue_bytes: AtomicU64,
    nanos: [AtomicU64; Phase::ALL.len()],
    wall_nanos: AtomicU64,
    serial_nanos: AtomicU64,
}

impl Progress {
    /// The counts so far.
    pub fn snapshot(&self) -> Snapshot {
        let [states, transitions, deadlocks, depth, queue_bytes] = self.counters().map(|counter| counter.load(Relaxed));
        let mut times = PhaseTimes::default();
        Phase::ALL
            .iter()
            .zip(&self.nanos)
            .for_each(|(&phase, nanos)| times[phase] = Duration::from_nanos(nanos.load(Relaxed)));
        let [total, serial] = self.wall_counters().map(|nanos| Duration::from_nanos(nanos.load(Relaxed)));
        let wall = (!total.is_zero()).then_some(WallTime { total, serial });
        Snapshot { counts: Counts { states, transitions, deadlocks, depth }, queue_bytes, times, wall }
    }

    fn wall_counters(&self) -> [&AtomicU64; 2] {
        [&self.wall_nanos, &self.serial_nanos]
    }

    fn counters(&self) -> [&AtomicU64; 5] {
        [&self.states, &self.transitions, &self.deadlocks, &self.depth, &self.queue_bytes]
    }

    /// Shows a search that is counted elsewhere.
    pub fn set(&self, snapshot: &Snapshot) {
        let Counts { states, transitions, deadlocks, depth } = snapshot.counts;
        let values = [states, transitions, deadlocks, depth, snapshot.queue_bytes];
        self.counters().into_iter().zip(values).for_each(|(counter, value)| counter.store(value, Relaxed));
        let nanos = Phase::ALL.iter().map(|&phase| snapshot.times[phase].as_nanos() as u64);
        self.nanos.iter().zip(nanos).for_each(|(counter, value)| counter.store(value, Relaxed));
    }

    pub(crate) fn reset(&self) {
        self.counters()
            .into_iter()
            .chain(&self.nanos)
            .chain(self.wall_counters())
            .for_each(|counter| counter.store(0, Relaxed));
    }

    /// Returns the states found by all threads.
    pub(crate) fn add(&self, counts: &Counts) -> u64 {
        self.transitions.fetch_add(counts.transitions, Relaxed);
        self.deadlocks.fetch_add(counts.deadlocks, Relaxed);
        self.depth.fetch_max(counts.depth, Relaxed);
        self.states.fetch_add(counts.states, Relaxed) + counts.states
    }

    pub(super) fn add_time(&self, phase: Phase, time: Duration) {
        self.nanos[phase as usize].fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn add_wall_time(&self, time: Duration) {
        self.wall_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn add_serial_time(&self, time: Duration) {
        self.serial_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn note_queue_bytes(&self, bytes: usize) {
        self.queue_bytes.fetch_max(bytes as u64, Relaxed);
    }
}
