//! The explicit state graph, and algorithms on it that take linear time.
//!
//! States are numbered from 0 without gaps. The numbers depend on how threads met, but each state's successors are in
//! the order of their commands. So whatever follows edges from the initial state does the same on every run.
//!
//! All memory is charged to the search's budget, and every pass ends early when its control says so.

mod backward;
mod components;
mod labels;
mod paths;
mod recorder;
mod set;

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Pod;
pub use components::Component;
pub use labels::{Labelling, Rereader};
pub use set::StateSet;

use self::backward::Predecessors;
use self::recorder::{Recording, Span};
use crate::memory::{Array, OutOfMemory};
use crate::search::{Ending, Search};
use crate::store::{Resources, StateId, Store};
use crate::{Control, Crew, Cutoff, System};

/// The id of the initial state.
pub const INITIAL: StateId = 0;

/// Every reachable state of a system, with its edges. Self-loops and parallel edges are kept.
pub struct Graph<'a> {
    system: &'a dyn System,
    states: Array<u64>,
    /// For each state, the [`Span`] of its successors in `targets`.
    spans: Array<u64>,
    targets: Array<StateId>,
    predecessors: OnceLock<Predecessors>,
    resources: Resources,
    control: Control,
    threads: usize,
}

impl<'a> Graph<'a> {
    /// Runs `search` without skipping any edge. The error is how it ended before it had seen every state.
    pub fn build(search: &Search<'a>, resources: &Resources) -> Result<Self, Ending> {
        let search =
            Search { skip_sets: &[], budget: search.budget.clone(), control: search.control.clone(), ..*search };
        let mut recording =
            Recording::new(search.system.shape().words(), resources).map_err(|it| Ending::Cutoff(it.into()))?;
        let ending = search.run(&mut (Box::new(&mut recording) as Box<dyn Store + '_>), &[]);
        if ending != Ending::Exhausted {
            return Err(ending);
        }
        let (states, spans, targets) = recording.finish();
        let Search { system, control, threads, .. } = search;
        let (predecessors, resources) = (OnceLock::new(), resources.clone());
        Ok(Self { system, states, spans, targets, predecessors, resources, control, threads })
    }

    /// This graph, with `control` in place of its search's.
    #[must_use]
    pub fn under(self, control: Control) -> Self {
        Self { control, ..self }
    }

    /// The number of states; at least one.
    pub fn state_count(&self) -> usize {
        self.spans.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// Every state's id.
    pub fn ids(&self) -> Range<StateId> {
        0..self.state_count() as StateId
    }

    /// The packed words of `state`.
    pub fn state(&self, state: StateId) -> &[u64] {
        let words = self.system.shape().words();
        &self.states[state as usize * words..][..words]
    }

    /// The target of each step from `state`, in the order of their commands.
    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        &self.targets[Span(self.spans[state as usize]).range()]
    }

    /// An array of `len` zeros, charged to the graph's budget.
    pub fn array<T: Pod>(&self, len: usize) -> Result<Array<T>, OutOfMemory> {
        Array::zeros(len, &self.resources)
    }

    /// A set of no states.
    pub fn empty_set(&self) -> Result<StateSet, OutOfMemory> {
        Ok(StateSet::new(self.array(self.state_count().div_ceil(64))?, self.state_count()))
    }

    /// The set of all states.
    pub fn full_set(&self) -> Result<StateSet, OutOfMemory> {
        Ok(!self.empty_set()?)
    }

    /// A copy of `set`.
    pub fn copy(&self, set: &StateSet) -> Result<StateSet, OutOfMemory> {
        let mut copy = self.full_set()?;
        copy &= set;
        Ok(copy)
    }

    /// The states that pass `test`, which runs on all threads.
    pub fn select(&self, test: impl Fn(StateId) -> bool + Sync) -> Result<StateSet, Cutoff> {
        let mut set = self.empty_set()?;
        self.crew().share(set.blocks(), |mut block, (): &mut ()| {
            block.states().filter(|&state| test(state)).for_each(|state| block.insert(state));
        })?;
        Ok(set)
    }

    fn crew(&self) -> Crew<'_> {
        Crew::new(self.threads, &self.control)
    }

    /// Looks at the control in one of every so many rounds of a loop.
    #[inline(always)]
    fn pace(&self, round: usize) -> Result<(), Cutoff> {
        if round.is_multiple_of(4096) { self.control.check() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests;
