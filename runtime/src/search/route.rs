//! Shortest paths, found by searching again, so that stores need not keep a parent for each state.
//!
//! A breadth-first search on one thread expands states in the order in which it finds them. So a log of how each was
//! found is enough to walk back, with any store, and the result is the same on every run.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard};

use super::{Ending, Insertion, Observer, Order, Search, Visit, Watcher};
use crate::batch::{Batch, Edge, NO_COMMAND};
use crate::memory::{Lease, OutOfMemory};
use crate::store::Store;
use crate::{Cutoff, Expander};

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hop {
    /// The command that fires, or [`NO_COMMAND`].
    pub command: u32,
    /// The state after it.
    pub target: Vec<u64>,
}

/// The result of a search for a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// How the search ended.
    pub ending: Ending,
    /// A shortest path from the initial state to the goal, or to the state that faults or overflows. Otherwise empty.
    pub hops: Vec<Hop>,
}

impl Route {
    /// The result of a search that reached a limit.
    pub fn cut_short(cutoff: Cutoff) -> Self {
        Self { ending: Ending::Cutoff(cutoff), hops: Vec::new() }
    }
}

/// How a state was found.
#[derive(Clone, Copy)]
struct Entry {
    parent: u32,
    command: u32,
    binding: u32,
}

const BLOCK: usize = 1 << 14;

struct Log<Goal> {
    blocks: Vec<Vec<Entry>>,
    expanded: usize,
    goal: Goal,
    /// The numbers of the states that the goal has picked.
    picked: Vec<usize>,
    is_full: bool,
    lease: Lease,
}

impl<Goal> Log<Goal> {
    fn push(&mut self, parent: usize, command: u32, binding: u32) -> Result<(), OutOfMemory> {
        let entry = Entry { parent: parent.try_into().map_err(|_| OutOfMemory)?, command, binding };
        match self.blocks.last_mut() {
            Some(block) if block.len() < BLOCK => block.push(entry),
            _ => {
                self.lease.resize((self.blocks.len() + 1) * BLOCK * size_of::<Entry>())?;
                self.blocks.push(Vec::with_capacity(BLOCK));
                return self.push(parent, command, binding);
            }
        }
        Ok(())
    }

    /// The entries on the way to the state that was found as number `state`.
    fn way_to(&self, state: usize) -> Vec<Entry> {
        let entry = |state: usize| self.blocks.get(state / BLOCK)?.get(state % BLOCK).copied().filter(|_| state > 0);
        let mut way: Vec<_> = std::iter::successors(entry(state), |last| entry(last.parent as usize)).collect();
        way.reverse();
        way
    }
}

impl<Goal: FnMut(&Visit<'_>, &mut Vec<usize>) -> ControlFlow<()> + Send> Observer for Mutex<Log<Goal>> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(self.lock().expect("a panic has ended the search"))
    }
}

impl<Goal: FnMut(&Visit<'_>, &mut Vec<usize>) -> ControlFlow<()>> Watcher for MutexGuard<'_, Log<Goal>> {
    fn inserted(&mut self, insertion: &Insertion<'_>) -> ControlFlow<()> {
        let (log, mut fresh) = (&mut **self, insertion.fresh.iter().map(|&position| position as usize));
        let logged = fresh.try_for_each(|position| {
            let Edge { parent, command } = insertion.edges[position];
            log.push(log.expanded + parent as usize, command, insertion.bindings[position])
        });
        log.is_full = logged.is_err();
        if log.is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let log = &mut **self;
        let earlier = log.picked.len();
        let flow = (log.goal)(visit, &mut log.picked);
        log.picked[earlier..].iter_mut().for_each(|position| *position += log.expanded);
        log.expanded += visit.via.len();
        flow
    }
}

impl Search<'_> {
    /// Finds a shortest path to the first state that `goal` picks from a visit, or that faults or overflows.
    /// It searches breadth first on one thread, whatever this search's settings are.
    pub fn route(&self, store: &mut Box<dyn Store>, mut goal: impl FnMut(&Visit<'_>) -> Option<usize> + Send) -> Route {
        let (ending, mut paths) = self.routes(store, |visit, picks| {
            picks.extend(goal(visit));
            if picks.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Route { ending, hops: paths.pop().unwrap_or_default() }
    }

    /// Like [`Search::route`], for all the states whose positions in a visit `goal` appends, until it has had enough.
    ///
    /// The paths are in the order of the picks, and the one to a state that faults or overflows comes last. After a
    /// cutoff the last picks may have none.
    pub fn routes(
        &self,
        store: &mut Box<dyn Store>,
        goal: impl FnMut(&Visit<'_>, &mut Vec<usize>) -> ControlFlow<()> + Send,
    ) -> (Ending, Vec<Vec<Hop>>) {
        let mut paths = Vec::new();
        (self.try_routes(store, goal, &mut paths).unwrap_or_else(Ending::Cutoff), paths)
    }

    fn try_routes(
        &self,
        store: &mut Box<dyn Store>,
        goal: impl FnMut(&Visit<'_>, &mut Vec<usize>) -> ControlFlow<()> + Send,
        paths: &mut Vec<Vec<Hop>>,
    ) -> Result<Ending, Cutoff> {
        let (budget, control) = (self.budget.clone(), self.control.clone());
        let mut log =
            Log { blocks: Vec::new(), expanded: 0, goal, picked: Vec::new(), is_full: false, lease: budget.lease() };
        log.push(0, NO_COMMAND, 0)?;
        let log = Mutex::new(log);
        let ending = Search { order: Order::BreadthFirst, threads: 1, budget, control, ..*self }.run(store, &[&log]);
        let log = log.into_inner().expect("a panic has ended the search");
        let culprit = matches!(ending, Ending::Fault(_) | Ending::Overflow(_)).then_some(log.expanded);
        for &state in log.picked.iter().chain(&culprit) {
            paths.push(self.replay(&log.way_to(state))?);
        }
        if log.is_full { Err(Cutoff::Memory) } else { Ok(ending) }
    }

    fn replay(&self, way: &[Entry]) -> Result<Vec<Hop>, Cutoff> {
        let mut expander = Expander::new(self.system, &self.budget);
        let mut lease = self.budget.lease();
        lease.resize(way.len() * (size_of::<Hop>() + 16 + 8 * self.system.shape().words()))?;
        let (mut hops, mut via) = (Vec::<Hop>::with_capacity(way.len()), NO_COMMAND);
        for entry in way {
            // A short path is still given when the search that found it has run out of time.
            if hops.len() >= BLOCK {
                self.control.check()?;
            }
            let state = hops.last().map_or(&self.system.shape().initial, |hop| &hop.target);
            expander.expand(Batch { states: state, skip_rows: &[via], skip_sets: self.skip_sets })?;
            let mut steps = expander.edges().iter().zip(expander.bindings());
            let position = steps.position(|(edge, &binding)| (edge.command, binding) == (entry.command, entry.binding));
            let target =
                &expander.targets()[position.expect("the search took this step") * state.len()..][..state.len()];
            via = entry.command;
            hops.push(Hop { command: via, target: target.to_vec() });
        }
        Ok(hops)
    }
}
