//! Paths, made step by step on the reference semantics, which so confirms them.

use spelunk_ir::semantics::{Semantics, State, Step};
use spelunk_ir::{CommandId, Model};
use spelunk_petri::scout::Pump;
use spelunk_runtime::memory::{Budget, Lease};
use spelunk_runtime::{Control, Cutoff};

use crate::Context;
use spelunk_trace::Path;

/// A path from the initial state that can be made longer.
pub(super) struct Walker<'a> {
    semantics: Semantics<'a>,
    initial: State,
    steps: Vec<Step>,
    control: &'a Control,
    lease: Lease,
}

impl<'a> Walker<'a> {
    pub fn new(model: &'a Model, budget: &Budget, control: &'a Control) -> Self {
        let semantics = Semantics::new(model);
        Self { initial: semantics.initial(), semantics, steps: Vec::new(), control, lease: budget.lease() }
    }

    /// Fires `commands`, or as many of them as it can: a place may hold no more.
    pub fn along(
        model: &'a Model,
        commands: impl IntoIterator<Item = CommandId>,
        context: &'a Context,
    ) -> Result<Self, Cutoff> {
        let mut walker = Self::new(model, &Budget::new(context.settings.memory / 2), &context.control);
        for command in commands {
            if !walker.advance(|step| step.command == Some(command))? {
                break;
            }
        }
        Ok(walker)
    }

    /// Goes through the prefix of `pump` and then round its cycle, for `length` steps at most.
    pub fn pumping(model: &'a Model, pump: &Pump, length: usize, context: &'a Context) -> Result<Self, Cutoff> {
        Self::along(model, pump.prefix.iter().chain(pump.cycle.iter().cycle()).take(length).copied(), context)
    }

    /// Takes the first step that is `wanted`, and returns whether there is one.
    pub fn advance(&mut self, wanted: impl Fn(&Step) -> bool) -> Result<bool, Cutoff> {
        self.control.check()?;
        // A vector that doubles has up to twice the room that it needs.
        self.lease.resize((self.steps.len() + 1) * (2 * size_of::<Step>() + 16 + size_of_val(&*self.initial.0)))?;
        let here = self.steps.last().map_or(&self.initial, |step| &step.target);
        let step = self.semantics.successors(here).unwrap_or_default().into_iter().find(wanted);
        Ok(step.map(|step| self.steps.push(step)).is_some())
    }

    pub fn into_path(self, loop_from: Option<usize>) -> Path {
        Path { steps: self.steps, loop_from }
    }
}
