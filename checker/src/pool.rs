//! The memory of a run, from which each of its searches gets a budget.

use std::sync::{Mutex, MutexGuard, PoisonError};

use spelunk_platform::machine;
use spelunk_runtime::memory::{Budget, Lease};

#[derive(Debug)]
pub(crate) struct Pool {
    whole: Budget,
    rest: Mutex<Rest>,
}

/// What is in use and in no search's budget.
#[derive(Debug)]
struct Rest {
    lease: Lease,
    /// The part of it that was measured. Searches do not touch all that they lease, so it is never taken to shrink.
    resident: usize,
}

impl Pool {
    pub fn new(memory: usize) -> Self {
        let whole = Budget::new(memory);
        Self { rest: Mutex::new(Rest { lease: whole.lease(), resident: 0 }), whole }
    }

    /// The bytes that a search could have, if it were the only one.
    pub fn spare(&self) -> usize {
        self.whole.limit().saturating_sub(self.measure().resident)
    }

    /// A budget for a search on so many threads, beside which `reserved` bytes are needed.
    pub fn budget(&self, threads: usize, reserved: usize) -> Budget {
        // Stacks, the allocator's slack and the scratch memory of a growth are not counted piece by piece.
        let overhead = (3 << 20) + threads * (768 << 10) + self.whole.limit() / 128;
        let mut rest = self.measure();
        let taken = rest.resident + reserved + overhead;
        let room = self.whole.limit().saturating_sub(self.searching(&rest));
        let fits = rest.lease.resize(taken.min(room)).is_ok();
        self.whole.part(if fits { self.whole.limit().saturating_sub(taken) } else { 0 })
    }

    /// Whether searches hold so much that one which has run out might get further without them.
    pub fn is_crowded(&self) -> bool {
        self.searching(&self.measure()) > self.whole.limit() / 8
    }

    fn searching(&self, rest: &Rest) -> usize {
        self.whole.used() - rest.lease.bytes()
    }

    fn measure(&self) -> MutexGuard<'_, Rest> {
        let mut rest = self.rest.lock().unwrap_or_else(PoisonError::into_inner);
        let now = (machine::resident_bytes() as usize).saturating_sub(self.searching(&rest));
        rest.resident = if self.searching(&rest) == 0 { now } else { now.max(rest.resident) };
        rest
    }
}
