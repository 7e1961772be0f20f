//! A state graph, together with the model that gives it its meaning.

use spelunk_ir::semantics::{Fault, Semantics};
use spelunk_logic::Atom;
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::graph::{Graph, INITIAL, StateSet};
use spelunk_runtime::memory::Array;
use spelunk_runtime::search::Hop;
use spelunk_runtime::store::StateId;
use spelunk_runtime::{Control, Cutoff};

use super::walk::Walker;
use crate::engine::Engine;
use spelunk_trace::Path;
use spelunk_trace::{FaultReport, Trace};

pub(super) struct Space<'a> {
    pub graph: Graph<'a>,
    pub engine: &'a Engine<'a>,
    pub control: &'a Control,
    /// Whether a verdict is worth further passes for its path.
    pub wants_paths: bool,
}

impl Space<'_> {
    /// A shortest path from `start`, which must have one, through `passable` states to a `goal`. It may have no step.
    pub fn approach(
        &self,
        start: StateId,
        passable: impl Fn(StateId) -> bool,
        goal: impl Fn(StateId) -> bool,
    ) -> Result<Array<StateId>, Cutoff> {
        if goal(start) {
            return Ok(self.graph.array(0)?);
        }
        Ok(self.graph.path(start, passable, goal)?.expect("a fixpoint has shown that there is a path"))
    }

    /// A shortest path from the initial state to one of `goal`, which is not empty.
    pub fn path_to(&self, goal: &StateSet) -> Result<Path, Cutoff> {
        self.confirm(&self.approach(INITIAL, |_| true, |state| goal.contains(state))?, None)
    }

    /// The path from the initial state through `states` or their orbits, by the lowest commands.
    pub fn confirm(&self, states: &[StateId], loop_from: Option<usize>) -> Result<Path, Cutoff> {
        let Engine { model, layout, budget, quotient, .. } = self.engine;
        let hops = states.iter().map(|&state| Hop::new(NO_COMMAND, self.graph.state(state).to_vec()));
        let (hops, loop_from): (Box<dyn Iterator<Item = Hop>>, _) = match quotient {
            Some(quotient) => {
                let (run, loop_from) = quotient.lift(&Vec::from_iter(hops), loop_from, budget).ok_or(Cutoff::Memory)?;
                (Box::new(run.into_iter()), loop_from)
            }
            None => (Box::new(hops), loop_from),
        };
        let mut walker = Walker::new(model, budget, self.control);
        for target in hops.map(|hop| layout.unpack(&hop.target)) {
            assert!(walker.advance(|step| step.target == target)?, "a path must replay");
        }
        Ok(walker.into_path(loop_from))
    }

    /// The states that have no path to `goal`.
    pub fn cut_off_from(&self, goal: &StateSet) -> Result<StateSet, Cutoff> {
        Ok(!self.graph.reaching(&self.graph.full_set()?, goal)?)
    }

    /// The fault of `atom` in the nearest of `faults`. If the limits do not allow finding that, in any of them.
    pub fn explain_fault(&self, atom: &Atom, faults: &StateSet) -> FaultReport {
        let (semantics, path) = (Semantics::new(self.engine.model), self.path_to(faults).ok());
        let state = match &path {
            Some(path) => path.steps.last().map_or_else(|| semantics.initial(), |step| step.target.clone()),
            None => self.engine.layout.unpack(self.graph.state(faults.iter().next().expect("the atom faults"))),
        };
        let kind = semantics.evaluate(&atom.expr, &state).expect_err("back ends fault as the reference does");
        FaultReport::new(Fault::new(kind, &atom.text, 0), path.map(|path| Trace::of(self.engine.model, &path)))
    }
}
