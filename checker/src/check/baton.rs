//! The right of one job to run, as it passes between the job's threads and the [relay](super::relay).

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use spelunk_runtime::{Cutoff, Gate};

#[derive(Debug)]
pub(super) struct Baton {
    made: Instant,
    /// When the turn ends, in microseconds since it was made. Within a turn, passing the gate takes no lock.
    until: AtomicU64,
    holder: Mutex<Holder>,
    changed: Condvar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holder {
    Relay,
    Job,
    /// The job has ended.
    Nobody,
    /// The job is to end.
    Withdrawn(Cutoff),
}

/// Tells the relay when the job ends, even by a panic.
pub(super) struct Carried<'a>(&'a Baton);

impl Baton {
    pub fn new() -> Self {
        Self { made: Instant::now(), until: 0.into(), holder: Holder::Relay.into(), changed: Condvar::new() }
    }

    /// Waits for the job's first turn.
    pub fn carry(&self) -> Carried<'_> {
        drop(self.wait_while(self.holder(), Holder::Relay));
        Carried(self)
    }

    pub fn hand_over(&self, until: Instant) {
        self.until.store(until.saturating_duration_since(self.made).as_micros() as u64, Relaxed);
        self.give(Holder::Job);
    }

    /// Waits for the end of the turn, and returns whether the job has ended.
    pub fn take_back(&self) -> bool {
        *self.wait_while(self.holder(), Holder::Job) == Holder::Nobody
    }

    pub fn withdraw(&self, cutoff: Cutoff) {
        self.until.store(0, Relaxed);
        self.give(Holder::Withdrawn(cutoff));
    }

    /// One thread of a job may end it while another has given the baton back.
    fn give(&self, to: Holder) {
        let mut holder = self.holder();
        if *holder != Holder::Nobody {
            *holder = to;
        }
        self.changed.notify_all();
    }

    fn is_time_left(&self) -> bool {
        (self.made.elapsed().as_micros() as u64) < self.until.load(Relaxed)
    }

    fn holder(&self) -> MutexGuard<'_, Holder> {
        self.holder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while<'a>(&self, guard: MutexGuard<'a, Holder>, holder: Holder) -> MutexGuard<'a, Holder> {
        self.changed.wait_while(guard, |now| *now == holder).unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gate for Baton {
    fn pass(&self) -> Result<(), Cutoff> {
        if self.is_time_left() {
            return Ok(());
        }
        let mut holder = self.holder();
        if *holder == Holder::Job && !self.is_time_left() {
            *holder = Holder::Relay;
            self.changed.notify_all();
        }
        if let Holder::Withdrawn(cutoff) = *self.wait_while(holder, Holder::Relay) { Err(cutoff) } else { Ok(()) }
    }
}

impl Drop for Carried<'_> {
    fn drop(&mut self) {
        self.0.give(Holder::Nobody);
    }
}
