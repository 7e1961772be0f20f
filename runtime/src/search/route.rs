//! Paths, found by searching again, so that stores need not keep a parent for each state.
//!
//! A breadth-first search on one thread expands states in the order in which it finds them. So a log of how each was
//! found is enough to walk back, with any store, and the result is the same on every run. A depth-first search also has to
//! remember which entry of the log belongs to each waiting state.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard};

use super::{Ending, Insertion, Observer, Order, Search, Visit, Watcher};
use crate::batch::{Batch, NO_COMMAND};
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

impl Hop {
    /// The step by `command` to `target`.
    pub fn new(command: u32, target: Vec<u64>) -> Self {
        Self { command, target }
    }
}

/// How a state was found.
#[derive(Clone, Copy)]
struct Entry {
    parent: u32,
    /// The position of the step among those that were built from the parent.
    step: u32,
}

const BLOCK: usize = 1 << 14;

/// Which entry of the log is that of a state that is being expanded.
enum Numbering {
    /// The next after so many.
    InOrder { expanded: usize },
    /// The one that was noted when it was found.
    ByState { waiting: HashMap<Box<[u64]>, usize>, words: usize, lease: Lease },
}

impl Numbering {
    fn new(order: Order, initial: &[u64], lease: Lease) -> Self {
        match order {
            Order::BreadthFirst => Self::InOrder { expanded: 0 },
            Order::DepthFirst => Self::ByState { waiting: [(initial.into(), 0)].into(), words: initial.len(), lease },
        }
    }

    /// The number of the state at `position` in the batch that is being expanded.
    fn of(&self, batch: &[u64], position: usize) -> usize {
        match self {
            Self::InOrder { expanded } => expanded + position,
            Self::ByState { waiting, words, .. } => waiting[&batch[position * words..][..*words]],
        }
    }

    fn found(&mut self, targets: &[u64], position: usize, number: usize) -> Result<(), OutOfMemory> {
        /// A slot of the table, in a table that is doubling, and the allocator's header.
        const OVERHEAD: usize = 112;
        if let Self::ByState { waiting, words, lease } = self {
            lease.resize((waiting.len() + 1).next_multiple_of(1024) * (8 * *words + OVERHEAD))?;
            waiting.insert(targets[position * *words..][..*words].into(), number);
        }
        Ok(())
    }

    fn retire(&mut self, visit: &Visit<'_>) {
        match self {
            Self::InOrder { expanded } => *expanded += visit.via.len(),
            Self::ByState { waiting, words, .. } => {
                for state in visit.states.chunks(*words) {
                    waiting.remove(state);
                }
            }
        }
    }
}

struct Log<Goal> {
    blocks: Vec<Vec<Entry>>,
    numbering: Numbering,
    goal: Goal,
    /// The numbers of the states that the goal has picked.
    picked: Vec<usize>,
    is_full: bool,
    lease: Lease,
}

impl<Goal> Log<Goal> {
    fn push(&mut self, parent: usize, step: u32) -> Result<(), OutOfMemory> {
        let entry = Entry { parent: parent.try_into().map_err(|_| OutOfMemory)?, step };
        match self.blocks.last_mut() {
            Some(block) if block.len() < BLOCK => block.push(entry),
            _ => {
                self.lease.resize((self.blocks.len() + 1) * BLOCK * size_of::<Entry>())?;
                self.blocks.push(Vec::with_capacity(BLOCK));
                return self.push(parent, step);
            }
        }
        Ok(())
    }

    fn len(&self) -> usize {
        self.blocks.last().map_or(0, |last| (self.blocks.len() - 1) * BLOCK + last.len())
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
            let parent = insertion.edges[position].parent;
            let first = insertion.edges[..position].partition_point(|edge| edge.parent < parent);
            log.numbering.found(insertion.targets, position, log.len())?;
            log.push(log.numbering.of(insertion.sources, parent as usize), (position - first) as u32)
        });
        log.is_full = logged.is_err();
        if log.is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let log = &mut **self;
        let earlier = log.picked.len();
        let flow = (log.goal)(visit, &mut log.picked);
        log.picked[earlier..].iter_mut().for_each(|position| *position = log.numbering.of(visit.states, *position));
        log.numbering.retire(visit);
        flow
    }
}

impl Search<'_> {
    /// Finds paths to all the states whose positions in a visit `goal` appends, until it has had enough. It searches on
    /// one thread in this search's order, and only breadth first are the paths shortest.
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
        let numbering = Numbering::new(self.order, &self.system.shape().initial, budget.lease());
        let mut log =
            Log { blocks: Vec::new(), numbering, goal, picked: Vec::new(), is_full: false, lease: budget.lease() };
        log.push(0, 0)?;
        let log = Mutex::new(log);
        let ending = Search { threads: 1, budget, control, ..*self }.run(store, &[&log]);
        let log = log.into_inner().expect("a panic has ended the search");
        let culprit = match &ending {
            Ending::Fault(state) | Ending::Outgrown(state) => Some(log.numbering.of(state, 0)),
            _ => None,
        };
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
        let skip_sets = if self.order == Order::BreadthFirst { self.skip_sets } else { &[] };
        for entry in way {
            // A short path is still given when the search that found it has run out of time.
            if hops.len() >= BLOCK {
                self.control.check()?;
            }
            let state = hops.last().map_or(&self.system.shape().initial, |hop| &hop.target);
            expander.expand(Batch { states: state, skip_rows: &[via], skip_sets })?;
            let target = &expander.targets()[entry.step as usize * state.len()..][..state.len()];
            via = expander.edges()[entry.step as usize].command;
            hops.push(Hop { command: via, target: target.to_vec() });
        }
        Ok(hops)
    }
}
