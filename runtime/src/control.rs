//! Limits on a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use spelunk_platform::shortage::{self, Shortage};

use crate::memory::OutOfMemory;

/// Why work was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Cutoff {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the limit on states was reached")]
    States,
    #[error("the run was interrupted")]
    Interrupt,
    #[error("another process of the run was lost")]
    Peer,
    #[error("the system allows no more threads")]
    Threads,
    #[error("the system allows too few open files")]
    Descriptors,
    #[error("a place would get more than 2^40 - 1 tokens, which is all that spelunk can count")]
    Tokens,
}

impl Cutoff {
    /// As the JSON field `stopped` names it. There, a lost peer is an interrupt.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::States => "states",
            Self::Tokens => "tokens",
            Self::Interrupt | Self::Peer => "interrupt",
            Self::Threads => "threads",
            Self::Descriptors => "descriptors",
        }
    }
}

impl From<OutOfMemory> for Cutoff {
    fn from(_: OutOfMemory) -> Self {
        Self::Memory
    }
}

impl From<Shortage> for Cutoff {
    fn from(shortage: Shortage) -> Self {
        match shortage {
            Shortage::Memory => Self::Memory,
            Shortage::Threads => Self::Threads,
            Shortage::Descriptors => Self::Descriptors,
        }
    }
}

/// Where work waits while other work has its turn.
pub trait Gate: std::fmt::Debug + Send + Sync {
    /// Returns when the work may go on, or has to end.
    fn pass(&self) -> Result<(), Cutoff>;

    /// Whether the work has to end, without waiting.
    fn peek(&self) -> Result<(), Cutoff>;

    /// Whether work would have to wait now.
    fn is_closed(&self) -> bool;
}

/// A deadline, and a switch with which another thread ends a run. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Control {
    deadline: Option<Instant>,
    interrupted: Arc<AtomicBool>,
    gate: Option<Arc<dyn Gate>>,
}

impl Control {
    /// A control whose time is up at `deadline`.
    pub fn until(deadline: Option<Instant>) -> Self {
        Self { deadline, ..Self::default() }
    }

    /// A control with the same switch, whose time is up at `deadline` if not before.
    #[must_use]
    pub fn sooner(&self, deadline: Instant) -> Self {
        Self { deadline: Some(self.deadline.map_or(deadline, |own| own.min(deadline))), ..self.clone() }
    }

    /// A control with the same switch and deadline, whose [checks](Self::check) wait at `gate` and at no other.
    #[must_use]
    pub fn behind(&self, gate: Arc<dyn Gate>) -> Self {
        Self { gate: Some(gate), ..self.clone() }
    }

    /// When the time is up.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Asks all work under this control to end.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    /// Whether work may go on. It may have to wait for its turn first, so it should hold no lock that other work needs.
    pub fn check(&self) -> Result<(), Cutoff> {
        self.peek()?;
        self.gate.as_ref().map_or(Ok(()), |gate| gate.pass())
    }

    /// Whether a [check](Self::check) would have to wait now.
    #[doc(hidden)]
    pub fn is_held(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| gate.is_closed())
    }

    /// Whether the work goes on, whoever has the turn.
    pub fn peek(&self) -> Result<(), Cutoff> {
        if let Some(shortage) = shortage::first() {
            Err(shortage.into())
        } else if self.interrupted.load(Relaxed) {
            Err(Cutoff::Interrupt)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Cutoff::Time)
        } else {
            self.gate.as_ref().map_or(Ok(()), |gate| gate.peek())
        }
    }
}
