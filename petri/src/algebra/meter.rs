//! Work is counted, not timed, so that an answer does not depend on the machine.

/// Units of work, each about one step of an inner loop, in an effort of 1.
const EFFORT: u64 = 350_000;
/// Units of work between two calls of `go_on`.
const SLICE: u64 = EFFORT / 4;

/// The work on a question ended without an answer.
#[derive(Clone, Copy, Debug)]
pub struct GaveUp;

/// The work that is left for one question.
pub struct Meter<'a> {
    left: u64,
    since_asked: u64,
    stopped: bool,
    go_on: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(effort: u64, go_on: &'a dyn Fn() -> bool) -> Self {
        Self { left: effort.saturating_mul(EFFORT), since_asked: 0, stopped: false, go_on }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), GaveUp> {
        self.left = self.left.saturating_sub(work as u64);
        self.pass(work)?;
        if self.left == 0 { Err(GaveUp) } else { Ok(()) }
    }

    /// Notes work that serves all questions, and so is not charged to this one.
    pub fn pass(&mut self, work: usize) -> Result<(), GaveUp> {
        self.since_asked += work as u64;
        if self.since_asked >= SLICE && !self.stopped {
            self.since_asked = 0;
            self.stopped = !(self.go_on)();
        }
        if self.stopped { Err(GaveUp) } else { Ok(()) }
    }

    /// Runs `job` on so much `work` that serves all questions, and so is not charged to this one.
    pub fn grant(&mut self, work: usize, job: impl FnOnce(&mut Self)) -> Result<(), GaveUp> {
        let kept = std::mem::replace(&mut self.left, work as u64);
        job(self);
        self.left = kept;
        self.pass(0)
    }

    /// Whether one of so many `parts` of what is left is at least `work`.
    pub fn affords(&self, parts: u64, work: usize) -> bool {
        self.left / parts >= work as u64
    }

    /// Runs `job` on one of so many `parts` of what is left.
    pub fn share<T>(&mut self, parts: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.left - self.left / parts;
        self.left -= kept;
        let result = job(self);
        self.left += kept;
        result
    }
}
