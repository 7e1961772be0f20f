//! A path as nothing but its commands, which is how techniques that keep no states find one.

use spelunk_ir::{CommandId, Model};

use super::{Trace, Walk};

/// Commands without binders, fired from the initial state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub steps: Vec<CommandId>,
    /// As in a [`Trace`].
    pub loop_from: Option<usize>,
}

impl Run {
    pub fn finite(steps: Vec<CommandId>) -> Self {
        Self { steps, loop_from: None }
    }

    /// The commands of a trace of a model without a property.
    pub fn of(trace: &Trace) -> Self {
        Self { steps: trace.steps.iter().filter_map(|step| step.command).collect(), loop_from: trace.loop_from }
    }

    /// The run on the reference semantics, unless a step is disabled or faults, or the loop is not closed.
    pub fn replay<'m>(&self, model: &'m Model) -> Option<Walk<'m>> {
        let mut walk = Walk::new(model);
        let is_run = self.steps.iter().all(|&command| walk.fire(command));
        let closes =
            |start| if start < walk.depth() { walk.state_before(start) == walk.state } else { walk.is_deadlock() };
        (is_run && self.loop_from.is_none_or(closes)).then_some(walk)
    }

    /// The trace, if the run [replays](Self::replay).
    pub fn trace(&self, model: &Model) -> Option<Trace> {
        Some(self.replay(model)?.into_trace(self.loop_from))
    }
}
