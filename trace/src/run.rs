//! A path as nothing but its commands, which is how techniques that keep no states find one.

use spelunk_ir::{Binding, CommandId, Model};

use super::{Trace, Walk};

/// Commands, fired from the initial state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The commands.
    pub steps: Vec<CommandId>,
    /// The binding of each step. Commands without binders need none.
    pub bindings: Vec<Binding>,
    /// As in a [`Trace`].
    pub loop_from: Option<usize>,
}

/// Why a [`Run`] makes no trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// It passes the limit on tokens.
    Tokens,
    /// All steps replay, but each round of the loop leaves more tokens, so it is no lasso.
    Growing,
    /// A step is disabled or faults, or the loop is not closed.
    NoRun,
}

impl Run {
    /// A run of commands without binders.
    pub fn new(steps: Vec<CommandId>, loop_from: Option<usize>) -> Self {
        Self { steps, bindings: Vec::new(), loop_from }
    }

    /// The same without a loop.
    pub fn finite(steps: Vec<CommandId>) -> Self {
        Self::new(steps, None)
    }

    /// The commands of a trace of a model without a property.
    pub fn of(trace: &Trace) -> Self {
        let (steps, bindings) = trace.steps.iter().filter_map(|step| Some((step.command?, step.binding))).unzip();
        Self { steps, bindings, loop_from: trace.loop_from }
    }

    /// The run on the reference semantics.
    pub fn replay<'m>(&self, model: &'m Model) -> Result<Walk<'m>, Rejection> {
        let mut walk = Walk::new(model);
        for (position, &command) in self.steps.iter().enumerate() {
            match walk.fire(command, self.bindings.get(position).copied().unwrap_or_default()) {
                Ok(()) => {}
                Err(Some(fault)) if fault.is_limit() => return Err(Rejection::Tokens),
                Err(_) => return Err(Rejection::NoRun),
            }
        }
        let Some(start) = self.loop_from else { return Ok(walk) };
        if start >= walk.depth() {
            return if walk.is_deadlock() { Ok(walk) } else { Err(Rejection::NoRun) };
        }
        let before = walk.state_before(start);
        if before == walk.state {
            Ok(walk)
        } else if model.is_net() && before.0.iter().zip(&walk.state.0).all(|(before, after)| before <= after) {
            Err(Rejection::Growing)
        } else {
            Err(Rejection::NoRun)
        }
    }

    /// The trace, if the run [replays](Self::replay).
    pub fn trace(&self, model: &Model) -> Option<Trace> {
        Some(self.replay(model).ok()?.into_trace(self.loop_from))
    }
}
