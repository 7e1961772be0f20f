//! The memory of a run, from which each of its searches gets a budget.

use std::sync::{Mutex, MutexGuard, PoisonError};

use spelunk_platform::machine;
use spelunk_runtime::memory::{Budget, Lease};

/// The memory of a run. Searches lease their large tables from it, and all else is measured.
#[derive(Debug)]
pub struct Pool {
    whole: Budget,
    rest: Mutex<Rest>,
}

/// What is in use and in no search's budget.
#[derive(Debug)]
struct Rest {
    lease: Lease,
    /// The part of it that was measured.
    resident: usize,
    /// The leases of the searches at the last measurement, and what was resident beyond those.
    searching: usize,
    surplus: usize,
    /// What the latest search needs beside its budget, and what no search may take.
    overhead: usize,
    headroom: usize,
}

impl Pool {
    pub(crate) fn new(memory: usize) -> Self {
        let whole = Budget::new(memory);
        let rest = Rest { lease: whole.lease(), resident: 0, searching: 0, surplus: 0, overhead: 0, headroom: 0 };
        Self { rest: Mutex::new(rest), whole }
    }

    /// Keeps searches from taking the last `bytes`, which work that is only measured may need without warning.
    pub fn keep_free(&self, bytes: usize) {
        self.measure().headroom = bytes;
    }

    /// The bytes that nobody uses or has leased.
    pub fn room(&self) -> usize {
        let mut rest = self.measure();
        self.hold(&mut rest);
        self.whole.limit().saturating_sub(rest.resident + rest.searching)
    }

    /// The bytes that a search could have, if it were the only one.
    pub(crate) fn spare(&self) -> usize {
        self.whole.limit().saturating_sub(self.measure().resident)
    }

    /// A budget for a search on so many threads, beside which `reserved` bytes are needed.
    pub fn budget(&self, threads: usize, reserved: usize) -> Budget {
        let mut rest = self.measure();
        // Stacks, the allocator's slack and the scratch memory of a growth are not counted piece by piece.
        rest.overhead = reserved + (3 << 20) + threads * (768 << 10) + self.whole.limit() / 128;
        let taken = self.hold(&mut rest);
        self.whole.part(self.whole.limit().saturating_sub(taken))
    }

    /// Keeps from the searches as much of the rest as they have left, and returns how much that should be.
    fn hold(&self, rest: &mut Rest) -> usize {
        let taken = rest.resident + rest.overhead.max(rest.headroom);
        // A search may get in between, and then the next call does it.
        let _ = rest.lease.resize(taken.min(self.whole.limit().saturating_sub(rest.searching)));
        taken
    }

    /// Searches do not touch all that they lease at once, so a new lease can hide some of the rest. That counts as having
    /// shrunk only while no lease has grown.
    fn measure(&self) -> MutexGuard<'_, Rest> {
        let mut rest = self.rest.lock().unwrap_or_else(PoisonError::into_inner);
        let searching = self.whole.used() - rest.lease.bytes();
        let surplus = (machine::resident_bytes() as usize).saturating_sub(searching);
        let freed = if searching <= rest.searching { rest.surplus.saturating_sub(surplus) } else { 0 };
        rest.resident = if searching == 0 { surplus } else { surplus.max(rest.resident.saturating_sub(freed)) };
        (rest.searching, rest.surplus) = (searching, surplus);
        rest
    }
}
