//! The explicit state graph, and algorithms on it that take linear time.
//!
//! States are numbered from 0 without gaps. The numbers depend on how threads met, but each state's successors are in
//! the order of their commands. So whatever follows edges from the initial state does the same on every run.
//!
//! The search for accepting cycles builds, stores and examines its partial graphs with the same parts.
//!
//! All memory is charged to the search's budget, and every pass ends early when its control says so.

mod backward;
mod builder;
mod components;
mod edges;
mod labels;
mod level;
mod listing;
mod paths;
mod set;
mod worker;

use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use builder::{Builder, Draft, Scribe, Source};
use bytemuck::Pod;
pub use components::{Components, Members};
pub(crate) use edges::{Edges, Means, Role};
pub use labels::{Labelling, Rereader};
pub use listing::{Entry, list};
pub(crate) use paths::{Arc, Walker};
pub use set::StateSet;

use self::backward::Predecessors;
use crate::memory::{Array, OutOfMemory};
use crate::search::{Ending, Search};
use crate::store::{Resources, StateId};
use crate::{Cutoff, Expander, System};

/// The id of the initial state.
pub const INITIAL: StateId = 0;

/// Every reachable state of a system, with its edges. Self-loops and parallel edges are kept.
pub struct Graph<'a> {
    system: &'a dyn System,
    states: Array<u64>,
    edges: Edges,
    predecessors: OnceLock<Predecessors>,
}

/// Keeps every step, in the order of the commands.
struct ByCommand;

impl Scribe for ByCommand {
    fn edit(&self, expander: &Expander<'_>, draft: &mut Draft) {
        draft.rows.extend(expander.degrees().iter().map(|&degree| (Role::Recurrent, degree)));
        if !expander.edges().is_sorted_by_key(|edge| (edge.parent, edge.command)) {
            let mut steps = Vec::from_iter(expander.edges().iter().zip(draft.targets.drain(..)));
            let siblings = steps.chunk_by_mut(|one, other| one.0.parent == other.0.parent);
            siblings.for_each(|steps| steps.sort_by_key(|step| step.0.command));
            draft.targets.extend(steps.iter().map(|step| step.1));
        }
    }
}

impl<'a> Graph<'a> {
    /// Visits the states of `search` breadth first, within its limits. The error is how that ended before the last.
    pub fn build(search: &Search<'a>, resources: &Resources) -> Result<Self, Ending> {
        let Search { system, threads, max_states, progress, .. } = *search;
        let (resources, control) = (resources.clone(), search.control.clone());
        let mut edges = Edges::new(Means { resources, control, threads, grain: Means::USUAL_GRAIN })?;
        progress.reset();
        let source = Source { system, scribe: &ByCommand, max_states, progress, keeps_states: true };
        let mut builder = Builder::new(source, &mut edges)?;
        builder.spread(u64::MAX, u64::MAX)?;
        let (mut states, words) = (builder.into_states(), system.shape().words());
        let count = edges.close_gaps(|old, new| states.copy_within(old * words..(old + 1) * words, new * words));
        states.truncate(count * words);
        Ok(Self { system, states, edges, predecessors: OnceLock::new() })
    }

    /// The number of states; at least one.
    pub fn state_count(&self) -> usize {
        self.edges.ids()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edges.steps()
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
        self.edges.targets(state)
    }

    /// An array of `len` zeros, charged to the graph's budget.
    pub fn array<T: Pod>(&self, len: usize) -> Result<Array<T>, OutOfMemory> {
        self.means().array(len)
    }

    /// A set of no states.
    pub fn empty_set(&self) -> Result<StateSet, OutOfMemory> {
        self.edges.empty_set()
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
        self.edges.select(|state, (): &mut ()| test(state))
    }

    /// The components of the subgraph `within`.
    pub fn components(&self, within: &StateSet) -> Result<Components<'_>, Cutoff> {
        self.edges.components(within, within)
    }

    fn means(&self) -> &Means {
        &self.edges.means
    }
}

#[cfg(test)]
mod tests;
