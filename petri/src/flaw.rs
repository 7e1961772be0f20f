//! What can be wrong with a net.

use spelunk_ir::MAX_TOKENS;

use crate::{Net, PlaceId, TransitionId};

/// The most tests and comparisons of transitions that a net's priorities may take.
pub const MAX_PRIORITY_TESTS: usize = 1 << 22;

/// Why a net makes no sense, or is too large.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// Parallel arcs of this transition move too many tokens.
    #[error("the weight {1} of parallel arcs together is more than the limit of {MAX_TOKENS} tokens")]
    TooHeavy(TransitionId, i64),
    /// This place starts with more than it can hold.
    #[error("it starts with more tokens than its capacity of {1}")]
    Overfull(PlaceId, i64),
    /// This transition is above itself.
    #[error("the priorities form a cycle, which puts it above itself")]
    PriorityCycle(TransitionId),
    /// See [`MAX_PRIORITY_TESTS`].
    #[error("the priorities exceed the limit of {MAX_PRIORITY_TESTS} tests of one transition against another")]
    TooManyPriorities,
}

impl Flaw {
    /// The kind, the id and the line of the node of `net` that is at fault, if one is.
    pub fn culprit<'n>(&self, net: &'n Net) -> Option<(&'static str, &'n str, u32)> {
        match *self {
            Self::Overfull(id, _) => Some(("place", &net.places[id].id, net.places[id].line)),
            Self::TooHeavy(id, _) | Self::PriorityCycle(id) => {
                Some(("transition", &net.transitions[id].id, net.transitions[id].line))
            }
            Self::TooManyPriorities => None,
        }
    }
}
