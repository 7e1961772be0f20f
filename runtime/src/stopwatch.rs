//! Where a search's time goes. Laps are taken per batch, so measuring costs next to nothing.

use std::ops::{AddAssign, Index, IndexMut};
use std::time::{Duration, Instant};

/// What a thread can be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Generating successors.
    Generating,
    /// Evaluating and recording what observers ask for.
    Observing,
    /// Hashing, and for a compressing store all that turns a state into a key and back.
    Hashing,
    /// Looking keys up and inserting them.
    Probing,
    /// Growing the store or changing over to another.
    Growth,
    /// Putting states on the queue and taking them off.
    Queueing,
    /// Sorting states by their owners, and sending and receiving them, in a search on several processes.
    Exchanging,
    /// Waiting for other threads to finish a level.
    Waiting,
}

impl Phase {
    /// Every phase.
    pub const ALL: &[Self] = &[
        Self::Generating,
        Self::Observing,
        Self::Hashing,
        Self::Probing,
        Self::Growth,
        Self::Queueing,
        Self::Exchanging,
        Self::Waiting,
    ];
}

/// Time per phase, summed over threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhaseTimes([Duration; Phase::ALL.len()]);

impl PhaseTimes {
    /// The time in all phases.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }
}

impl Index<Phase> for PhaseTimes {
    type Output = Duration;

    fn index(&self, phase: Phase) -> &Duration {
        &self.0[phase as usize]
    }
}

impl IndexMut<Phase> for PhaseTimes {
    fn index_mut(&mut self, phase: Phase) -> &mut Duration {
        &mut self.0[phase as usize]
    }
}

impl AddAssign for PhaseTimes {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
    }
}

/// One thread's stopwatch. The default one is off.
#[derive(Debug, Default)]
pub struct Stopwatch {
    last: Option<Instant>,
    weight: u32,
    times: PhaseTimes,
}

impl Stopwatch {
    /// Starts a lap. Until the next start each lap counts `weight` times, to stand for the ones not measured.
    #[doc(hidden)]
    pub fn start(&mut self, weight: u32) {
        self.weight = weight;
        self.last = (weight > 0).then(Instant::now);
    }

    /// Charges the time since the last lap to `phase`.
    #[inline]
    pub fn lap(&mut self, phase: Phase) {
        if let Some(last) = &mut self.last {
            let now = Instant::now();
            self.times[phase] += (now - std::mem::replace(last, now)) * self.weight;
        }
    }

    /// The times since the last call.
    #[doc(hidden)]
    pub fn take(&mut self) -> PhaseTimes {
        std::mem::take(&mut self.times)
    }
}
