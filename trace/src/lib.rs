//! Paths in the model's own names, and why they end as they do.
//!
//! Every [`Trace`] of the IR comes from a [`Walk`], which takes its steps on the reference semantics. [`file`](mod@file) saves traces, and
//! [`Replayer`] holds saved ones against a model. This crate does not know how a path was found.

#![forbid(unsafe_code)]

mod blocking;
pub mod file;
mod lasso;
mod replay;
mod run;
mod values;
mod walk;
pub mod wording;

use std::sync::Arc;

pub use blocking::{Blocked, Deadlock, Obstacle, Waiting};
pub use replay::{Cause, Misfit, Replayer, Spot};
pub use run::{Rejection, Run};
use serde::Serialize;
use spelunk_ir::semantics::{Fault, Step};
use spelunk_ir::{Binding, CommandId, Model};
pub use values::Slots;
pub use values::{Multiset, Value, Values};
pub use walk::{Choice, Walk};

/// Steps from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The steps.
    pub steps: Vec<Step>,
    /// In a lasso, the last step leads back to the state before `steps[loop_from]`.
    pub loop_from: Option<usize>,
}

/// A name from the model, shared between the steps that mention it.
pub type Name = Arc<str>;

/// A path from the initial state, each step of which the reference semantics has confirmed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The initial state.
    pub initial: Values,
    /// The steps.
    pub steps: Vec<TraceStep>,
    /// In a lasso, the index of the first step that repeats. It is the number of steps if a deadlock repeats.
    pub loop_from: Option<usize>,
    /// The name of the model's property, if that runs along.
    pub automaton: Option<Name>,
    /// Why nothing can move at the end, if nothing can.
    pub deadlock: Option<Box<Deadlock>>,
    /// The processes that are enabled all along the loop and never move in it. In a net, the transitions.
    pub starved: Vec<Name>,
    /// The named transitions that could change the state somewhere in the loop, and never do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub starved_actions: Vec<StarvedAction>,
}

/// An action that a loop puts off for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StarvedAction {
    /// Its process and its name, as in `P.Send(2)`.
    pub action: Name,
    /// Whether it is enabled all along the loop, so that weak fairness would rule that out. Otherwise it takes strong.
    pub always_enabled: bool,
}

/// One step of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TraceStep {
    /// The label of the command, or the name of the property where that moves alone.
    pub label: Name,
    /// The source line, or 0.
    pub line: u32,
    /// The processes that move; a sender comes before its receiver.
    pub movers: Arc<[Mover]>,
    /// The values that are sent or received.
    pub message: Option<Vec<i64>>,
    /// Those as they are written, if one of them has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_text: Option<String>,
    /// The values that changed.
    pub changes: Values,
    #[serde(skip)]
    command: Option<CommandId>,
    #[serde(skip)]
    binding: Binding,
}

impl TraceStep {
    /// What is sent or received, as it is written.
    pub fn spell_message(&self) -> String {
        self.message_text.clone().unwrap_or_else(|| Value::message(self.message.as_deref().unwrap_or_default()))
    }
}

/// The part of one process in a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mover {
    /// The process.
    pub process: Name,
    /// The name of its transition with the values of the parameters, if that has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Name>,
    /// The location that it leaves.
    pub from: Name,
    /// The location that it enters.
    pub to: Name,
    /// The source line of its transition, or 0.
    pub line: u32,
    /// The channel on which it sends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sends: Option<Name>,
    /// The channel from which it receives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receives: Option<Name>,
}

/// A run-time fault of the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FaultReport {
    /// What went wrong, and in which command.
    pub fault: Fault,
    /// A path to the state in which it does, unless the limits did not allow finding one. A search gives a shortest.
    pub trace: Option<Trace>,
}

impl FaultReport {
    /// A fault, and the way to it.
    #[doc(hidden)]
    pub fn new(fault: Fault, trace: Option<Trace>) -> Self {
        Self { fault, trace }
    }
}

impl Trace {
    /// The state after its last step.
    pub fn last_values(&self) -> Values {
        let mut values: indexmap::IndexMap<_, _> = self.initial.0.iter().cloned().collect();
        values.extend(self.steps.iter().flat_map(|step| step.changes.0.iter().cloned()));
        Values(values.into_iter().collect())
    }

    /// Replays `path` on `model`. A lasso is cut to the fewest steps that spell the same run.
    ///
    /// The model's property shows in the trace, if it has one. To hide an automaton that came from a formula, pass the
    /// model without it: the variables that a product adds at the end of each state are projected away.
    ///
    /// # Panics
    /// If the path is not one of the model, which means that a search has a bug.
    #[doc(hidden)]
    pub fn of(model: &Model, path: &Path) -> Self {
        let mut walk = Walk::new(model);
        path.steps.iter().for_each(|step| walk.follow(step));
        // Without a property, a deadlock that repeats leaves no steps.
        walk.into_trace(path.loop_from)
    }

    /// The same for a path without a loop, whose steps need not be in memory all at once.
    #[doc(hidden)]
    pub fn of_steps(model: &Model, steps: impl Iterator<Item = Step>) -> Self {
        let mut walk = Walk::new(model);
        steps.for_each(|step| walk.follow(&step));
        walk.trace()
    }

    /// A path of a model that has neither names nor reference semantics: the number of each command, and the words of
    /// the state after it.
    #[doc(hidden)]
    pub fn of_words<'a>(initial: &'a [u64], hops: impl Iterator<Item = (u32, &'a [u64])> + Clone) -> Self {
        let words = |state: &[u64], before: &[u64]| {
            let changed = state.iter().enumerate().filter(|&(index, word)| before.get(index) != Some(word));
            Values(
                changed.map(|(index, &word)| (format!("state[{index}]").into(), Value::Number(word as i64))).collect(),
            )
        };
        let sources = [initial].into_iter().chain(hops.clone().map(|(_, target)| target));
        let steps = hops.zip(sources).map(|((command, target), source)| TraceStep {
            label: format!("command {command}").into(),
            line: 0,
            movers: Arc::default(),
            message: None,
            message_text: None,
            changes: words(target, source),
            command: None,
            binding: Binding::default(),
        });
        let (initial, steps) = (words(initial, &[]), steps.collect());
        Self {
            initial,
            steps,
            loop_from: None,
            automaton: None,
            deadlock: None,
            starved: Vec::new(),
            starved_actions: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests;
