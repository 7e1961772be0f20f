//! Shortest paths. Of equally short ones, that with the earliest steps wins, so ids do not show in the result.

use super::{Edges, Graph};
use crate::Cutoff;
use crate::memory::Array;
use crate::store::StateId;

/// A step in a graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub source: StateId,
    /// Its position among the steps of the source.
    pub position: u32,
    pub target: StateId,
}

impl Arc {
    pub fn all_from(edges: &Edges, source: StateId) -> impl Iterator<Item = Self> {
        (0..).zip(edges.targets(source)).map(move |(position, &target)| Self { source, position, target })
    }
}

impl Graph<'_> {
    /// A shortest path of at least one step from `start` to a `goal`, with only states that are `passable` in between.
    /// It is given as the state after each step.
    pub fn path(
        &self,
        start: StateId,
        passable: impl Fn(StateId) -> bool,
        goal: impl Fn(StateId) -> bool,
    ) -> Result<Option<Array<StateId>>, Cutoff> {
        let mut walker = Walker::new(&self.edges)?;
        let Some(last) = walker.search(start, |state| goal(state) || passable(state), |arc| goal(arc.target))? else {
            return Ok(None);
        };
        let mut path = self.array(0)?;
        walker.way_back(last).try_for_each(|arc| path.push(arc.target))?;
        path.reverse();
        Ok(Some(path))
    }
}

/// Breadth-first searches in a graph, each of which costs only as much as it visits.
pub(crate) struct Walker<'a> {
    edges: &'a Edges,
    /// For each state that the last search has seen, its parent plus one.
    parents: Array<StateId>,
    /// Those states, in the order in which it saw them.
    pub seen: Array<StateId>,
}

impl<'a> Walker<'a> {
    pub fn new(edges: &'a Edges) -> Result<Self, Cutoff> {
        Ok(Self { edges, parents: edges.means.array(edges.ids())?, seen: edges.means.array(0)? })
    }

    /// The nearest step that `is_goal`, among those to states that are `inside`.
    pub fn search(
        &mut self,
        start: StateId,
        inside: impl Fn(StateId) -> bool,
        mut is_goal: impl FnMut(Arc) -> bool,
    ) -> Result<Option<Arc>, Cutoff> {
        self.seen.iter().for_each(|&state| self.parents[state as usize] = 0);
        self.seen.truncate(0);
        self.see(start, start)?;
        let mut next = 0;
        while let Some(&state) = self.seen.get(next) {
            self.edges.means.pace(next)?;
            for arc in Arc::all_from(self.edges, state).filter(|arc| inside(arc.target)) {
                if is_goal(arc) {
                    return Ok(Some(arc));
                }
                self.see(arc.target, state)?;
            }
            next += 1;
        }
        Ok(None)
    }

    /// The steps by which the last search reached `state`.
    pub fn way_to(&self, state: StateId) -> Vec<Arc> {
        let mut way = Vec::from_iter(self.step_into(state).into_iter().flat_map(|last| self.way_back(last)));
        way.reverse();
        way
    }

    fn way_back(&self, last: Arc) -> impl Iterator<Item = Arc> {
        std::iter::successors(Some(last), |arc| self.step_into(arc.source))
    }

    fn step_into(&self, target: StateId) -> Option<Arc> {
        let source = Some(self.parents[target as usize] - 1).filter(|&source| source != target)?;
        Arc::all_from(self.edges, source).find(|arc| arc.target == target)
    }

    fn see(&mut self, state: StateId, parent: StateId) -> Result<(), Cutoff> {
        if self.parents[state as usize] == 0 {
            self.seen.push(state)?;
            self.parents[state as usize] = parent + 1;
        }
        Ok(())
    }
}
