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
    found: Result<Option<usize>, OutOfMemory>,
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

impl<Goal: FnMut(&Visit<'_>) -> Option<usize> + Send> Observer for Mutex<Log<Goal>> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(self.lock().expect("a panic has ended the search"))
    }
}

impl<Goal: FnMut(&Visit<'_>) -> Option<usize>> Watcher for MutexGuard<'_, Log<Goal>> {
    fn inserted(&mut self, insertion: &Insertion<'_>) -> ControlFlow<()> {
        let (log, mut fresh) = (&mut **self, insertion.fresh.iter().map(|&position| position as usize));
        let logged = fresh.try_for_each(|position| {
            let Edge { parent, command } = insertion.edges[position];
            log.push(log.expanded + parent as usize, command, insertion.bindings[position])
        });
        log.found = logged.map(|()| None);
        if logged.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let log = &mut **self;
        log.found = Ok((log.goal)(visit).map(|position| log.expanded + position));
        log.expanded += visit.via.len();
        if log.found == Ok(None) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Search<'_> {
    /// Finds a shortest path to the first state that `goal` picks from a visit, or that faults or overflows.
    /// It searches breadth first on one thread, whatever this search's settings are.
    pub fn route(&self, store: &mut Box<dyn Store>, goal: impl FnMut(&Visit<'_>) -> Option<usize> + Send) -> Route {
        self.try_route(store, goal).unwrap_or_else(Route::cut_short)
    }

    fn try_route(
        &self,
        store: &mut Box<dyn Store>,
        goal: impl FnMut(&Visit<'_>) -> Option<usize> + Send,
    ) -> Result<Route, Cutoff> {
        let (budget, control) = (self.budget.clone(), self.control.clone());
        let mut log = Log { blocks: Vec::new(), expanded: 0, goal, found: Ok(None), lease: budget.lease() };
        log.push(0, NO_COMMAND, 0)?;
        let log = Mutex::new(log);
        let ending = Search { order: Order::BreadthFirst, threads: 1, budget, control, ..*self }.run(store, &[&log]);
        let log = log.into_inner().expect("a panic has ended the search");
        let hops = match (&ending, log.found?) {
            (Ending::Satisfied, Some(state)) => self.replay(&log.way_to(state))?,
            (Ending::Fault(_) | Ending::Overflow(_), _) => self.replay(&log.way_to(log.expanded))?,
            _ => Vec::new(),
        };
        Ok(Route { ending, hops })
    }

    fn replay(&self, way: &[Entry]) -> Result<Vec<Hop>, Cutoff> {
        let mut expander = Expander::new(self.system, &self.budget);
        let mut lease = self.budget.lease();
        lease.resize(way.len() * (size_of::<Hop>() + 16 + 8 * self.system.shape().words()))?;
        let (mut hops, mut via) = (Vec::<Hop>::with_capacity(way.len()), NO_COMMAND);
        for entry in way {
            self.control.check()?;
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
