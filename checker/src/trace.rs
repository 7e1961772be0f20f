//! Paths in the model's own names.

use spelunk_compiler::Layout;
use spelunk_ir::semantics::{Fault, Semantics, State, Step};
use spelunk_ir::{CommandId, Model, Role};
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::search::Hop;

use crate::finding::Path;

/// A path from the initial state, each step of which the reference semantics has confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// Every element of every variable with its initial value. A location is given by its name.
    pub initial: Vec<(String, String)>,
    /// The steps.
    pub steps: Vec<TraceStep>,
}

/// One step of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceStep {
    /// The label of the command, or the name of the property where that moves alone.
    pub label: String,
    /// The command's source line, or 0.
    pub line: u32,
    /// The values that changed.
    pub changes: Vec<(String, String)>,
}

/// A run-time fault of the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FaultReport {
    /// What went wrong, and in which command.
    pub fault: Fault,
    /// A shortest path to the state in which it does, unless the limits did not allow finding one.
    pub trace: Option<Trace>,
}

impl Trace {
    pub(crate) fn replay(semantics: &Semantics<'_>, layout: &Layout, hops: &[Hop]) -> Self {
        let command = |hop: &Hop| (hop.command != NO_COMMAND).then_some(CommandId(hop.command));
        let steps = hops.iter().map(|hop| Step { command: command(hop), target: layout.unpack(&hop.target) });
        Self::of(semantics.model(), &Path { steps: steps.collect(), loop_from: None })
    }

    pub(crate) fn of(model: &Model, path: &Path) -> Self {
        let semantics = Semantics::new(model);
        let mut state = semantics.initial();
        let initial = values(model, &state, None);
        let step = |step: &Step| {
            assert!(semantics.successors(&state).is_ok_and(|steps| steps.contains(step)), "a path must replay");
            let changes = values(model, &step.target, Some(&state));
            state.clone_from(&step.target);
            match (step.command.map(|command| &model.commands[command]), &model.property) {
                (Some(command), _) => TraceStep { label: command.label.clone(), line: command.line, changes },
                (None, property) => {
                    TraceStep { label: property.iter().map(|it| &it.name[..]).collect(), line: 0, changes }
                }
            }
        };
        Self { initial, steps: path.steps.iter().map(step).collect() }
    }
}

/// The values in `state` that differ from those `before`.
fn values(model: &Model, state: &State, before: Option<&State>) -> Vec<(String, String)> {
    let cells = model.variables.iter().flat_map(|it| (0..it.initial.len()).map(move |element| (it, element)));
    let changed =
        cells.zip(&state.0).enumerate().filter(|(cell, (_, value))| before.is_none_or(|it| it.0[*cell] != **value));
    let named = changed.map(|(_, ((variable, element), &value))| match &variable.role {
        Role::Location(names) => (variable.name.clone(), names[value as usize].clone()),
        Role::Data | Role::Tokens => (variable.element_name(element), value.to_string()),
    });
    named.collect()
}
