//! Edges the other way round, and the two fixpoints that follow them, after Clarke, Emerson and Sistla (TOPLAS 1986).
//!
//! Unlike the paper, which looks for components, the greatest fixpoint counts each state's successors down.

use super::{Graph, StateSet};
use crate::Cutoff;
use crate::memory::Array;
use crate::store::StateId;

/// The sources of all edges, grouped by target.
pub(super) struct Predecessors {
    /// For each state, where its group starts; then where the last one ends.
    starts: Array<usize>,
    sources: Array<StateId>,
}

impl Predecessors {
    /// A counting sort, which fills each group from its end.
    fn new(graph: &Graph<'_>) -> Result<Self, Cutoff> {
        let mut all = Self { starts: graph.array(graph.state_count() + 1)?, sources: graph.array(graph.edge_count())? };
        let (starts, sources) = (&mut *all.starts, &mut *all.sources);
        for targets in graph.edges.sheets.iter().flat_map(|sheet| sheet.targets.chunks(1 << 16)) {
            graph.means().control.check()?;
            targets.iter().for_each(|&target| starts[target as usize] += 1);
        }
        let mut end = 0;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        for source in graph.ids().rev() {
            graph.means().pace(source as usize)?;
            for &target in graph.successors(source) {
                starts[target as usize] -= 1;
                sources[starts[target as usize]] = source;
            }
        }
        Ok(all)
    }

    #[inline(always)]
    fn of(&self, state: StateId) -> &[StateId] {
        &self.sources[self.starts[state as usize]..self.starts[state as usize + 1]]
    }
}

impl Graph<'_> {
    /// The states with a successor in `goal`.
    pub fn preceding(&self, goal: &StateSet) -> Result<StateSet, Cutoff> {
        self.select(|state| self.successors(state).iter().any(|&next| goal.contains(next)))
    }

    /// The states that start a path to `goal` on which all earlier states are in `through`.
    pub fn reaching(&self, through: &StateSet, goal: &StateSet) -> Result<StateSet, Cutoff> {
        let mut open = !self.copy(goal)?;
        open &= through;
        let mut reached = self.copy(goal)?;
        if !open.is_empty() {
            self.spread(goal.iter(), |source| {
                let is_new = open.contains(source);
                if is_new {
                    open.remove(source);
                    reached.insert(source);
                }
                is_new
            })?;
        }
        Ok(reached)
    }

    /// The states that start a path inside `within` which goes on for ever, or ends in a deadlock.
    pub fn staying(&self, within: &StateSet) -> Result<StateSet, Cutoff> {
        let mut options = self.array::<u32>(self.state_count())?;
        let options = &mut *options;
        for (round, state) in within.iter().enumerate() {
            self.means().pace(round)?;
            options[state as usize] = self.successors(state).len() as u32;
        }
        let (mut kept, outside) = (self.copy(within)?, !self.copy(within)?);
        self.spread(outside.iter(), |source| {
            if !within.contains(source) {
                return false;
            }
            options[source as usize] -= 1;
            let is_lost = options[source as usize] == 0;
            if is_lost {
                kept.remove(source);
            }
            is_lost
        })?;
        Ok(kept)
    }

    /// Offers `take` the source of each edge into a seed, or into a state that it has taken. It takes a state only once.
    ///
    /// States wait in a queue, so the next ones are known early and the processor can overlap their cache misses.
    fn spread(
        &self,
        seeds: impl Iterator<Item = StateId>,
        mut take: impl FnMut(StateId) -> bool,
    ) -> Result<(), Cutoff> {
        let mut seeds = seeds.peekable();
        if seeds.peek().is_none() {
            return Ok(());
        }
        let (predecessors, mut queue) = (self.predecessors()?, self.array::<StateId>(0)?);
        let mut done = 0;
        for round in 0.. {
            self.means().pace(round)?;
            let Some(state) = seeds.next().or_else(|| queue.get(done).copied().inspect(|_| done += 1)) else { break };
            predecessors.of(state).iter().filter(|&&source| take(source)).try_for_each(|&source| queue.push(source))?;
        }
        Ok(())
    }

    /// Made when first needed, and then kept.
    fn predecessors(&self) -> Result<&Predecessors, Cutoff> {
        match self.predecessors.get() {
            Some(predecessors) => Ok(predecessors),
            None => Predecessors::new(self).map(|new| self.predecessors.get_or_init(|| new)),
        }
    }
}
