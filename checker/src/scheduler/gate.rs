//! Where the threads of one job wait while other jobs have the cores.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use spelunk_runtime::{Cutoff, Gate};

#[derive(Debug)]
pub(super) struct JobGate {
    /// While it is, passing takes no lock.
    is_open: AtomicBool,
    stop: OnceLock<Cutoff>,
    activity: Mutex<Activity>,
    opened: Condvar,
    /// Wakes the scheduler when the job has let go of its cores.
    bell: Sender<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Running,
    /// It has been asked to wait, and has not come to the gate yet.
    Pausing,
    Paused,
    Ended,
}

/// Tells the scheduler when the job ends, even by a panic.
pub(super) struct Presence<'a>(pub &'a JobGate);

impl JobGate {
    /// An open gate.
    pub fn new(bell: Sender<()>) -> Self {
        Self {
            is_open: true.into(),
            stop: OnceLock::new(),
            activity: Activity::Running.into(),
            opened: Condvar::new(),
            bell,
        }
    }

    pub fn activity(&self) -> Activity {
        *self.lock()
    }

    pub fn close(&self) {
        let mut activity = self.lock();
        if *activity == Activity::Running && self.stop.get().is_none() {
            *activity = Activity::Pausing;
            self.is_open.store(false, Relaxed);
        }
    }

    pub fn open(&self) {
        let mut activity = self.lock();
        if matches!(*activity, Activity::Pausing | Activity::Paused) {
            *activity = Activity::Running;
            self.is_open.store(true, Relaxed);
            self.opened.notify_all();
        }
    }

    /// Has the job end, without waiting for another turn.
    pub fn stop(&self, cutoff: Cutoff) {
        self.stop.get_or_init(|| cutoff);
        self.open();
    }

    fn lock(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A scheduler that has gone needs no waking.
    fn ring(&self) {
        let _ = self.bell.send(());
    }
}

impl Gate for JobGate {
    fn pass(&self) -> Result<(), Cutoff> {
        if self.is_closed() {
            let mut activity = self.lock();
            if *activity == Activity::Pausing {
                *activity = Activity::Paused;
                self.ring();
            }
            drop(self.opened.wait_while(activity, |activity| *activity == Activity::Paused));
        }
        self.peek()
    }

    fn peek(&self) -> Result<(), Cutoff> {
        self.stop.get().map_or(Ok(()), |&cutoff| Err(cutoff))
    }

    fn is_closed(&self) -> bool {
        !self.is_open.load(Relaxed)
    }
}

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        *self.0.lock() = Activity::Ended;
        self.0.ring();
    }
}
