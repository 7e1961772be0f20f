//! A model without its faulty steps, for a witness that lies beyond the nearest fault.
//!
//! A back end gives up on a state in which any step faults, so the reference semantics expands those states.

use std::sync::Arc;

use spelunk_compiler::Layout;
use spelunk_ir::Model;
use spelunk_ir::semantics::{Semantics, State, Step};
use spelunk_runtime::batch::{Batch, Edge, Expansion, Query, Status, Successors};
use spelunk_runtime::{Shape, System};

/// The successor function of a model without a property, in which a step that faults changes nothing.
pub(crate) struct PastFaults {
    system: Arc<dyn System>,
    model: Arc<Model>,
    layout: Layout,
}

/// The steps from `state`. One that faults stays where it is, so that the state does not pass for a deadlock.
pub(crate) fn steps(semantics: &Semantics<'_>, state: &State) -> Vec<Step> {
    let mut steps = Vec::new();
    for (id, command) in semantics.model().commands.entries() {
        for binding in semantics.bindings(command, state) {
            let target = binding.and_then(|binding| semantics.fire_under(command, binding, state));
            steps.push(Step { command: Some(id), target: target.unwrap_or_else(|_| state.clone()) });
        }
    }
    steps
}

impl PastFaults {
    pub fn new(system: Arc<dyn System>, model: Arc<Model>, layout: Layout) -> Self {
        Self { system, model, layout }
    }

    /// Expands the first state of `batch` alone.
    fn expand_faulty(&self, batch: Batch<'_>, out: Successors<'_>) -> Expansion {
        let refuse = |status| Expansion { status, states: 0, edges: 0 };
        let steps = steps(&Semantics::new(&self.model), &self.layout.unpack(batch.states));
        if steps.len() > out.edges.len() {
            return refuse(Status::Full);
        }
        let room = out.targets.chunks_mut(self.layout.words()).zip(out.edges);
        for (step, (target, edge)) in steps.iter().zip(room) {
            let Ok(packed) = self.layout.pack(&step.target) else { return refuse(Status::Outgrown) };
            target.copy_from_slice(&packed);
            *edge = Edge { parent: 0, command: step.command.expect("there is no property").0 };
        }
        out.degrees[0] = steps.len() as u32;
        let status = if batch.skip_rows.len() == 1 { Status::Done } else { Status::Full };
        Expansion { status, states: 1, edges: steps.len() as u32 }
    }
}

impl System for PastFaults {
    fn shape(&self) -> &Shape {
        self.system.shape()
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = out;
        let whole = self.system.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        match (whole.status, whole.states as usize) {
            (Status::Done | Status::Full, _) => whole,
            (_, 0) => self.expand_faulty(batch, Successors { targets, edges, bindings, degrees }),
            (_, sound) => {
                let states = &batch.states[..sound * self.layout.words()];
                let front = Batch { states, skip_rows: &batch.skip_rows[..sound], ..batch };
                let out = Successors { targets, edges, bindings, degrees: &mut degrees[..sound] };
                Expansion { status: Status::Full, ..self.system.successors(front, out, scratch) }
            }
        }
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.system.evaluate(states, queries, scratch);
    }
}
