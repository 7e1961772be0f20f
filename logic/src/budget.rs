//! What building an automaton may cost. Its size can be exponential in the formula's.

use spelunk_base::Meter;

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
pub struct Budget<'c>(Meter<'c>);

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
        Self(Meter::polling(limits::WORK, STEPS_BETWEEN_POLLS, move || !cancelled()))
    }

    /// This budget, with another number of steps.
    #[must_use]
    pub fn with_work(self, work: u64) -> Self {
        self.0.set_left(work);
        self
    }

    pub(crate) fn spend(&self, steps: usize) -> Result<(), Refusal> {
        self.0.spend(steps).map_err(|_| if self.0.is_cancelled() { Refusal::Cancelled } else { Refusal::Work })
    }
}
