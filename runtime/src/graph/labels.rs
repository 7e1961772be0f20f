//! What the graph does not keep, and asks the system for again: the values of probes, and the commands of edges.

use std::ops::ControlFlow;

use super::{Graph, StateSet};
use crate::batch::{Batch, NO_COMMAND, Query};
use crate::store::StateId;
use crate::{Cutoff, Expander};

/// What a probe says about each state.
#[derive(Debug)]
#[non_exhaustive]
pub struct Labelling {
    /// Where its value is not zero.
    pub holds: StateSet,
    /// Where it has no value.
    pub faults: StateSet,
}

/// Expands states of a graph once more, to tell their commands.
pub struct Rereader<'g> {
    graph: &'g Graph<'g>,
    expander: Expander<'g>,
    ids: Vec<StateId>,
    states: Vec<u64>,
}

impl Graph<'_> {
    /// Evaluates `probe` in every state, on all threads.
    pub fn label(&self, probe: u32) -> Result<Labelling, Cutoff> {
        let (mut holds, mut faults) = (self.empty_set()?, self.empty_set()?);
        let shape = self.system.shape();
        let blocks = holds.blocks().zip(faults.blocks());
        self.means().crew_for(self.state_count() as u64).share(
            blocks,
            |(mut holds, mut faults), (queries, scratch): &mut (Vec<Query>, Vec<u64>)| {
                let ids = holds.states();
                let deadlock = |id| self.successors(id).is_empty().into();
                let query = |(state, id)| Query { state, probe, deadlock: deadlock(id), ..Query::default() };
                queries.clear();
                queries.extend((0..).zip(ids.clone()).map(query));
                scratch.resize(shape.scratch_words, 0);
                let states = &self.states[ids.start as usize * shape.words()..ids.end as usize * shape.words()];
                self.system.evaluate(states, queries, scratch);
                for (id, query) in ids.zip(queries) {
                    if query.fault != 0 {
                        faults.insert(id);
                    } else if query.value != 0 {
                        holds.insert(id);
                    }
                }
            },
        )?;
        Ok(Labelling { holds, faults })
    }

    /// A way to learn the commands of edges.
    pub fn rereader(&self) -> Rereader<'_> {
        let expander = Expander::new(self.system, &self.means().resources.budget);
        Rereader { graph: self, expander, ids: Vec::new(), states: Vec::new() }
    }
}

impl Rereader<'_> {
    /// Shows `visit` the source and the command of each edge out of `sources`, until it has seen enough.
    pub fn commands(
        &mut self,
        sources: impl IntoIterator<Item = StateId>,
        mut visit: impl FnMut(StateId, u32) -> ControlFlow<()>,
    ) -> Result<(), Cutoff> {
        const SKIP_NOTHING: [u32; 128] = [NO_COMMAND; _];
        let Self { graph, expander, ids, states } = self;
        let mut sources = sources.into_iter();
        ids.clear();
        loop {
            ids.extend(sources.by_ref().take(SKIP_NOTHING.len() - ids.len()));
            if ids.is_empty() {
                return Ok(());
            }
            graph.means().control.check()?;
            states.clear();
            ids.iter().for_each(|&id| states.extend_from_slice(graph.state(id)));
            let expansion = expander.expand(Batch { states, skip_rows: &SKIP_NOTHING[..ids.len()], skip_sets: &[] })?;
            if expander.edges().iter().try_for_each(|edge| visit(ids[edge.parent as usize], edge.command)).is_break() {
                return Ok(());
            }
            ids.drain(..expansion.states as usize);
        }
    }
}
