//! Breadth-first search on the reference semantics.

use std::collections::HashSet;

use crate::semantics::{Fault, Semantics, State};

/// All that a model can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateSpace {
    /// The states in breadth-first order.
    pub states: Vec<State>,
    /// The steps from all states, self-loops and parallel edges included.
    pub transitions: u64,
    /// The states without a step.
    pub deadlocks: u64,
}

/// Why a search has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The first fault in breadth-first order.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// There are more states than allowed.
    #[error("too many states")]
    TooManyStates,
}

impl Semantics<'_> {
    /// Visits every reachable state, if there are at most `max_states`.
    pub fn explore(&self, max_states: usize) -> Result<StateSpace, Halt> {
        let mut space = StateSpace { states: vec![self.initial()], transitions: 0, deadlocks: 0 };
        let mut seen = HashSet::from([self.initial()]);
        let mut next = 0;
        while let Some(state) = space.states.get(next) {
            if seen.len() > max_states {
                return Err(Halt::TooManyStates);
            }
            let steps = self.successors(state)?;
            space.transitions += steps.len() as u64;
            space.deadlocks += u64::from(steps.is_empty());
            for step in steps {
                if !seen.contains(&step.target) {
                    seen.insert(step.target.clone());
                    space.states.push(step.target);
                }
            }
            next += 1;
        }
        Ok(space)
    }
}
