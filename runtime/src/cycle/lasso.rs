//! A short lasso: a shortest path to a component with a fair accepting cycle, and a greedy round through that.

use super::CycleSearch;
use super::components::Components;
use super::fairness::Ledger;
use super::graph::{Graph, INITIAL};
use crate::memory::Array;
use crate::store::StateId;
use crate::{Control, Cutoff};

/// A lasso as the position of each step among those of its state. It does not depend on ids.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    pub positions: Vec<u32>,
    pub loop_from: usize,
    pub is_shortest: bool,
}

/// A step in a graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arc {
    pub source: StateId,
    pub position: u32,
    pub target: StateId,
}

impl Arc {
    pub fn all_from(graph: &Graph, source: StateId) -> impl Iterator<Item = Self> {
        (0..).zip(graph.targets(source)).map(move |(position, &target)| Self { source, position, target })
    }

    /// Notes whom this step passes over: the parties that it does not move, and that are enabled after it.
    pub fn note(self, graph: &Graph, ledger: &mut Ledger<'_>) {
        ledger.note(graph.commands(self.target), graph.commands(self.source).get(self.position as usize).copied());
    }
}

/// From the nearest state of any component, goes each time to the nearest step that pays a debt, and then back.
/// The debts are a visit to an accepting state, and a turn for each party that is enabled where the cycle starts.
pub(super) fn find(search: &CycleSearch<'_>, graph: &Graph, components: &Components) -> Result<Trail, Cutoff> {
    let (mut walker, mut ledger) = (Walker::new(search, graph)?, Ledger::new(search.fairness));
    let mut arcs = match components.of(INITIAL) {
        Some(_) => Vec::new(),
        None => walker.path(INITIAL, |_| true, |arc| components.of(arc.target).is_some())?,
    };
    let end = |arcs: &[Arc]| arcs.last().map_or(INITIAL, |arc| arc.target);
    let (knot, loop_from) = (end(&arcs), arcs.len());
    let inside = |state| components.of(state) == components.of(knot);
    let (mut owed, mut accepts) = (ledger.enabled(graph.commands(knot)), graph.row(knot).is_accepting());
    while !accepts || !owed.is_empty() {
        arcs.extend(walker.path(end(&arcs), inside, |arc| {
            let before = (accepts, owed.len());
            arc.note(graph, &mut ledger);
            owed.retain(|&party| ledger.passed_over(party));
            accepts |= graph.row(arc.target).is_accepting();
            before != (accepts, owed.len())
        })?);
    }
    if arcs.len() == loop_from || end(&arcs) != knot {
        arcs.extend(walker.path(end(&arcs), inside, |arc| arc.target == knot)?);
    }
    Ok(Trail { positions: arcs.iter().map(|arc| arc.position).collect(), loop_from, is_shortest: false })
}

/// Breadth-first searches in a graph, each of which costs only as much as it visits.
pub(super) struct Walker<'a> {
    graph: &'a Graph,
    control: &'a Control,
    /// For each state that the last search has seen, its parent plus one.
    parents: Array<u32>,
    /// Those states, in the order in which it saw them.
    pub seen: Array<StateId>,
}

impl<'a> Walker<'a> {
    pub fn new(search: &'a CycleSearch<'_>, graph: &'a Graph) -> Result<Self, Cutoff> {
        let (parents, seen) = (Array::zeros(graph.ids(), &search.resources)?, Array::new(&search.resources)?);
        Ok(Self { graph, control: &search.control, parents, seen })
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
            if next.is_multiple_of(1024) {
                self.control.check()?;
            }
            for arc in Arc::all_from(self.graph, state).filter(|arc| inside(arc.target)) {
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
        let into = |target: StateId| {
            let source = Some(self.parents[target as usize] - 1).filter(|&source| source != target)?;
            Arc::all_from(self.graph, source).find(|arc| arc.target == target)
        };
        let mut way: Vec<Arc> = std::iter::successors(into(state), |arc| into(arc.source)).collect();
        way.reverse();
        way
    }

    fn path(
        &mut self,
        start: StateId,
        inside: impl Fn(StateId) -> bool,
        is_goal: impl FnMut(Arc) -> bool,
    ) -> Result<Vec<Arc>, Cutoff> {
        let last = self.search(start, inside, is_goal)?.expect("a component is reachable, connected and fair");
        Ok(self.way_to(last.source).into_iter().chain([last]).collect())
    }

    fn see(&mut self, state: StateId, parent: StateId) -> Result<(), Cutoff> {
        if self.parents[state as usize] == 0 {
            self.seen.push(state)?;
            self.parents[state as usize] = parent + 1;
        }
        Ok(())
    }
}
