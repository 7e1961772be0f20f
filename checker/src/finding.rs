//! What the techniques hand back, before it is put in the model's own names.

use spelunk_ir::semantics::Step;

use crate::Stop;

/// Steps from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The steps.
    pub steps: Vec<Step>,
    /// In a lasso, the last step leads back to the state before `steps[loop_from]`.
    pub loop_from: Option<usize>,
}

/// An answer, or why there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding<T> {
    Done(T),
    Stopped(Stop),
}

impl<T> Finding<T> {
    pub fn done(self) -> Option<T> {
        if let Self::Done(answer) = self { Some(answer) } else { None }
    }
}
