//! The colours that places could get if no token were ever used up, and the modes on those.
//!
//! A cell is *closed* once it has been matched with all that are closed before it, as in a Rete network. Python is never
//! called here, since these modes may not be reachable.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use spelunk_ir::Id;

use super::cases::{Reach, cases};
use super::discovery::Discovery;
use super::ground::{Ground, Step, Test};
use super::modes::{Modes, Next, NodeId, Outcome};
use super::{Budget, Unfinished};
use crate::net::PlaceId;
use crate::python::{Cell, Operand};

pub struct Closure<'a> {
    modes: &'a mut Modes,
    discovery: &'a Discovery,
    budget: Budget<'a>,
    ground: Ground,
    included: HashSet<Cell>,
    pending: VecDeque<Cell>,
    /// For each place its closed cells, and how many more it may get.
    closed: Vec<(Vec<Cell>, usize)>,
    is_closed: HashSet<Cell>,
    /// The nodes, by what their next pattern may match.
    waiting: HashMap<Next, Vec<NodeId>>,
    flushing: Vec<NodeId>,
}

/// With `spare`, a place has no more closed cells than twice those that have been met, and so many. Also says whether all are closed.
pub fn close(
    modes: &mut Modes,
    discovery: &Discovery,
    budget: Budget<'_>,
    spare: Option<usize>,
) -> Result<(Ground, bool), Unfinished> {
    modes.machine.may_call = false;
    let (ground, closed) =
        (Ground::new(modes), vec![(Vec::new(), spare.unwrap_or(usize::MAX / 2)); modes.net.places.len()]);
    let (included, pending, is_closed, waiting, flushing) = Default::default();
    let mut closure =
        Closure { modes, discovery, budget, ground, included, pending, closed, is_closed, waiting, flushing };
    for &cell in &discovery.met {
        closure.include(cell);
        closure.closed[closure.modes.cells[cell].0.index()].1 += 2;
    }
    closure.grow(closure.modes.roots.clone())?;
    let flushes = loop {
        closure.close_pending()?;
        let (before, flushes) = (closure.included.len(), closure.flushes(spare.unwrap_or(0))?);
        if closure.included.len() == before || !budget.lasts(closure.modes)? {
            break flushes;
        }
    };
    let is_whole = closure.included.len() == closure.is_closed.len();
    Ok((closure.finish(flushes), is_whole))
}

impl Closure<'_> {
    fn include(&mut self, cell: Cell) {
        if self.included.insert(cell) {
            self.ground.cells[self.modes.cells[cell].0.index()].push(cell);
            self.pending.push_back(cell);
        }
    }

    fn include_outputs(&mut self, outcome: &Outcome) {
        if let Outcome::Fires(given) = outcome {
            given.iter().for_each(|(cell, _)| self.include(*cell));
        }
    }

    fn close_pending(&mut self) -> Result<(), Unfinished> {
        while self.budget.lasts(self.modes)? {
            let Some(cell) = self.pending.pop_front() else { break };
            let place = self.modes.cells[cell].0;
            let (closed, room) = &mut self.closed[place.index()];
            if closed.len() < *room {
                closed.push(cell);
                self.is_closed.insert(cell);
                let waiting =
                    [Next::Only(cell), Next::Any(place)].into_iter().filter_map(|next| self.waiting.get(&next));
                let children = waiting.flatten().filter_map(|&node| self.modes.step(node, cell)).collect();
                if !self.grow(children)? {
                    self.is_closed.remove(&cell);
                }
            }
        }
        Ok(())
    }

    /// Matches new `nodes` with the closed cells, and so on down to the leaves. Says whether the budget was enough.
    fn grow(&mut self, mut nodes: Vec<NodeId>) -> Result<bool, Unfinished> {
        while let Some(node) = nodes.pop() {
            let next = self.modes.nodes[node].next;
            self.waiting.entry(next).or_default().push(node);
            match next {
                Next::Leaf if self.modes.transition(node).flushes().next().is_some() => self.flushing.push(node),
                Next::Leaf => {
                    let outcome = self.modes.outcome(node);
                    self.include_outputs(&outcome);
                    self.ground.steps.push(Step::of(self.modes, node, outcome));
                }
                Next::Only(cell) => {
                    nodes.extend(self.is_closed.contains(&cell).then(|| self.modes.step(node, cell)).flatten())
                }
                Next::Any(place) => {
                    nodes.extend(self.closed[place.index()].0.iter().filter_map(|&cell| self.modes.step(node, cell)))
                }
            }
            // Roots come before any cell, and so nothing else could stand for what is missing of them.
            if !self.budget.lasts(self.modes)? && !self.is_closed.is_empty() {
                return Ok(nodes.is_empty());
            }
        }
        Ok(true)
    }

    fn closed_of(&self, place: PlaceId) -> Vec<Cell> {
        self.ground.of(place).iter().copied().filter(|cell| self.is_closed.contains(cell)).collect()
    }

    /// The steps of the modes that flush, on the cells that are closed by now.
    fn flushes(&mut self, spare: usize) -> Result<Vec<Step>, Unfinished> {
        let (mut steps, mut met) = (Vec::new(), HashMap::<NodeId, Vec<_>>::default());
        self.discovery.modes.iter().for_each(|(leaf, flushed)| met.entry(*leaf).or_default().push(flushed));
        let work = self.budget.end.saturating_sub(self.modes.work) / (4 * self.flushing.len().max(1) as u64);
        for leaf in self.flushing.clone() {
            self.budget.lasts(self.modes)?;
            let (mut variables, mut resets) = (Vec::new(), Vec::new());
            for (place, name, keeps) in self.modes.transition(leaf).flushes() {
                let cells = self.closed_of(place);
                variables.push((
                    name.clone(),
                    Operand::flushed(cells.iter().map(|&cell| (self.modes.cells[cell].1.clone(), cell))),
                ));
                resets.extend(cells.into_iter().filter(|_| !keeps));
            }
            let (met, reach) = (met.remove(&leaf).unwrap_or_default(), Reach { work, questions: 2 + spare });
            let (found, work) = cases(&met, reach, |marking| self.modes.evaluate(leaf, variables.clone(), marking));
            self.modes.work += work;
            for (tests, outcome) in found {
                let mut step = Step {
                    resets: resets.clone(),
                    ..Step::of(self.modes, leaf, outcome.unwrap_or(Outcome::Postponed))
                };
                self.include_outputs(&step.outcome);
                step.tests.extend(tests);
                steps.push(step);
            }
        }
        Ok(steps)
    }

    /// A token in a cell that is not closed takes a marking beyond the horizon, if any transition looks there.
    fn finish(mut self, flushes: Vec<Step>) -> Ground {
        let open =
            |place| Vec::from_iter(self.ground.of(place).iter().copied().filter(|cell| !self.is_closed.contains(cell)));
        let mut steps = Vec::new();
        for mut step in flushes {
            let cells = Vec::from_iter(
                self.modes.net.transitions[step.transition].flushes().flat_map(|(place, ..)| open(place)),
            );
            step.tests.extend((!cells.is_empty()).then_some(Test { cells, least: 1, holds: false }));
            steps.push(step);
        }
        for &root in &self.modes.roots {
            let transition = self.modes.transition(root);
            let places =
                transition.patterns().map(|(place, _)| place).chain(transition.flushes().map(|(place, ..)| place));
            let cells = Vec::from_iter(std::collections::BTreeSet::from_iter(places).into_iter().flat_map(open));
            let test = (!cells.is_empty()).then_some(Test { cells, least: 1, holds: true });
            steps.extend(test.map(|test| Step::trouble(self.modes.nodes[root].transition, test, Outcome::Postponed)));
        }
        self.ground.steps.extend(steps);
        self.ground.finish(self.modes, false)
    }
}
