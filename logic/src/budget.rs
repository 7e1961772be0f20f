//! What building an automaton may cost. Its size can be exponential in the formula's.

use crate::limits;

/// Why there is no automaton. It says nothing about whether the property holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("the formula has more than the limit of {} atoms and temporal subformulas", limits::SYMBOLS)]
    Symbols,
    #[error("the automaton needs more than the limit of {} acceptance sets", limits::ACCEPTANCE_SETS)]
    AcceptanceSets,
    #[error("the automaton outgrows the limit of {} states", limits::STATES)]
    States,
    #[error("the guards of the automaton outgrow the limit of {} operators and operands", limits::EXPANDED_NODES)]
    Guards,
    #[error("building the automaton takes more than the limit of work")]
    Work,
    #[error("building the automaton was cancelled")]
    Cancelled,
}

/// A limit on work, and a way to stop early. Work is counted in steps, so a refusal does not depend on the machine.
#[derive(Clone, Copy)]
pub struct Budget<'c> {
    work: u64,
    until_poll: u64,
    cancelled: &'c dyn Fn() -> bool,
}

/// What keeping a node, an edge or a literal costs. The limit on work thereby bounds memory too.
pub(crate) const ALLOCATION: usize = 32;

const STEPS_BETWEEN_POLLS: u64 = 1 << 14;

impl Default for Budget<'_> {
    fn default() -> Self {
        Self::new(&|| false)
    }
}

impl<'c> Budget<'c> {
    /// [`limits::WORK`] steps. `cancelled` is asked every few thousand of them.
    pub fn new(cancelled: &'c dyn Fn() -> bool) -> Self {
        Self { work: limits::WORK, until_poll: 0, cancelled }
    }

    /// This budget, with another number of steps.
    #[must_use]
    pub fn with_work(self, work: u64) -> Self {
        Self { work, ..self }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.work = self.work.checked_sub(steps as u64).ok_or(Refusal::Work)?;
        match self.until_poll.checked_sub(steps as u64) {
            Some(left) => self.until_poll = left,
            None if (self.cancelled)() => return Err(Refusal::Cancelled),
            None => self.until_poll = STEPS_BETWEEN_POLLS,
        }
        Ok(())
    }
}
