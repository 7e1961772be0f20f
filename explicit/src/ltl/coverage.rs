//! Whether a search of a whole product has taken every step of the model, and so has met any fault.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use spelunk_ir::Model;
use spelunk_ir::semantics::Semantics;
use spelunk_runtime::batch::{Batch, Expansion, Query, Status, Successors};
use spelunk_runtime::{Shape, System};

use crate::engine::Engine;

/// Dead ends of more words than this are not looked into.
const MOST_WORDS: usize = 1 << 14;

/// A product that remembers its states without a step, while they are few.
pub(super) struct DeadEnds<'a> {
    product: &'a dyn System,
    states: Mutex<Vec<u64>>,
    are_many: AtomicBool,
}

/// It has if the automaton can always stay at its start, or if it got stuck only where the model is stuck too.
pub(super) fn is_whole(engine: &Engine<'_>, dead_ends: &DeadEnds<'_>) -> bool {
    let product = engine.model;
    let automaton = product.property.as_ref().expect("it is a product");
    let start = product.variables[automaton.location].initial[0] as u32;
    let can_stay = automaton.edges.iter().any(|edge| edge.from == start && edge.to == start && edge.guard.is_empty());
    // Other processes have seen other dead ends.
    product.is_only_watched() && (can_stay || engine.context.restriction().is_none() && dead_ends.are_deadlocks(engine))
}

impl<'a> DeadEnds<'a> {
    pub fn new(product: &'a dyn System) -> Self {
        Self { product, states: Mutex::default(), are_many: AtomicBool::default() }
    }

    fn are_deadlocks(&self, engine: &Engine<'_>) -> bool {
        let model = Model { property: None, ..Model::clone(engine.model) };
        let (semantics, states) = (Semantics::new(&model), self.states.lock().expect("nothing panics with the lock"));
        let is_deadlock = |state| {
            engine.context.control.check().is_ok()
                && semantics.successors(&engine.layout.unpack(state)).is_ok_and(|steps| steps.is_empty())
        };
        !self.are_many.load(Relaxed) && states.chunks_exact(self.shape().words()).all(is_deadlock)
    }
}

impl System for DeadEnds<'_> {
    fn shape(&self) -> &Shape {
        self.product.shape()
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = out;
        let expansion = self.product.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        let degrees = &degrees[..expansion.states as usize];
        if matches!(expansion.status, Status::Done | Status::Full)
            && !self.are_many.load(Relaxed)
            && degrees.contains(&0)
        {
            let dead = batch.states.chunks_exact(self.shape().words()).zip(degrees).filter(|(_, degree)| **degree == 0);
            let mut states = self.states.lock().expect("nothing panics with the lock");
            states.extend(dead.flat_map(|(state, _)| state));
            self.are_many.fetch_or(states.len() > MOST_WORDS, Relaxed);
        }
        expansion
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.product.evaluate(states, queries, scratch);
    }
}
