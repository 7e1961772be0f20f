//! Work is counted and not timed, so that an answer does not depend on the machine.

use std::cell::Cell;

/// The work on a question ended without an answer.
#[derive(Clone, Copy, Debug)]
pub struct GaveUp;

/// Counts steps of work up to a limit, and gives the caller a say at regular distances. A step is about one round of an
/// inner loop.
pub struct Meter<'a> {
    spent: Cell<u64>,
    limit: Cell<u64>,
    period: u64,
    next_question: Cell<u64>,
    is_cancelled: Cell<bool>,
    go_on: Box<dyn Fn() -> bool + 'a>,
}

impl<'a> Meter<'a> {
    /// A meter for so many `steps`, which nobody cancels.
    pub fn new(steps: u64) -> Self {
        Self::polling(steps, u64::MAX, || true)
    }

    /// A meter for so many `steps`, which asks `go_on` after each `period` of them.
    pub fn polling(steps: u64, period: u64, go_on: impl Fn() -> bool + 'a) -> Self {
        let (spent, is_cancelled) = Default::default();
        Self { spent, limit: steps.into(), period, next_question: period.into(), is_cancelled, go_on: Box::new(go_on) }
    }

    /// Counts work, for a caller that looks at the meter later.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.spent.set(self.spent.get().saturating_add(steps as u64));
        if self.spent.get() >= self.next_question.get() {
            self.ask();
        }
    }

    /// Counts work, and fails if there may be no more.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), GaveUp> {
        self.charge(steps);
        if self.is_spent() || self.is_cancelled() { Err(GaveUp) } else { Ok(()) }
    }

    /// Notes work that does not count against the limit, and fails if the caller has cancelled.
    pub fn pass(&self, steps: usize) -> Result<(), GaveUp> {
        self.limit.set(self.limit.get().saturating_add(steps as u64));
        self.charge(steps);
        if self.is_cancelled() { Err(GaveUp) } else { Ok(()) }
    }

    /// Asks at once whether the caller still wants a result. One refusal is final.
    #[cold]
    pub fn ask(&self) -> bool {
        self.next_question.set(self.spent.get().saturating_add(self.period));
        self.is_cancelled.set(self.is_cancelled() || !(self.go_on)());
        !self.is_cancelled()
    }

    /// The steps so far.
    pub fn spent(&self) -> usize {
        self.spent.get() as usize
    }

    /// The steps that may still be taken.
    #[inline]
    pub fn left(&self) -> u64 {
        self.limit.get().saturating_sub(self.spent.get())
    }

    /// Moves the limit to so many `steps` from here.
    pub fn set_left(&self, steps: u64) {
        self.limit.set(self.spent.get().saturating_add(steps));
    }

    /// Whether the limit has been reached.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// Whether the caller has refused.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.get()
    }

    /// Runs `job` on so many `steps` that do not count against the limit.
    pub fn grant(&self, steps: usize, job: impl FnOnce(&Self)) -> Result<(), GaveUp> {
        let kept = self.left();
        self.set_left(steps as u64);
        job(self);
        self.set_left(kept);
        self.pass(0)
    }

    /// Whether one of so many `parts` of what is left is at least `steps`.
    pub fn affords(&self, parts: u64, steps: usize) -> bool {
        self.left() / parts >= steps as u64
    }

    /// Runs `job` on one of so many `parts` of what is left.
    pub fn share<T>(&self, parts: u64, job: impl FnOnce(&Self) -> T) -> T {
        let kept = self.left() - self.left() / parts;
        self.set_left(self.left() - kept);
        let result = job(self);
        self.set_left(self.left() + kept);
        result
    }
}
