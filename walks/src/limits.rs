//! What a search may use.

use spelunk_runtime::Control;
use spelunk_runtime::memory::Budget;

/// The work between two looks at the control, which is some tenths of a millisecond.
pub(crate) const POLL: u64 = 1 << 16;

/// The limits of one search, and its dice.
pub struct Limits<'a> {
    /// The deadline and the interrupt.
    pub control: &'a Control,
    /// The memory.
    pub budget: &'a Budget,
    /// The most steps to take, or states to store, in all. One that is forgotten and stored again counts twice.
    pub max_states: u64,
    /// Decides the random choices.
    pub seed: u64,
}

impl Limits<'_> {
    pub(crate) fn goes_on(&self) -> bool {
        self.control.check().is_ok()
    }
}
