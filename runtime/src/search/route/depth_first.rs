//! The search for paths in depth-first order, as an observer of a search on one thread.
//!
//! States are not expanded in the order in which they were found, so it remembers the number of each that waits.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard};

use super::Trail;
use crate::Cutoff;
use crate::executor::Picker;
use crate::memory::{Lease, OutOfMemory};
use crate::search::{Ending, Insertion, Observer, Search, Visit, Watcher};
use crate::store::Store;

/// What a waiting state takes beside its words: a slot of a table that is doubling, and the allocator's header.
const OVERHEAD: usize = 112;

pub(super) fn search(
    search: &Search<'_>,
    store: &mut Box<dyn Store>,
    picker: &mut dyn Picker<'_>,
    trail: &mut Trail,
) -> Ending {
    let (initial, budget) = (&search.system.shape().initial, search.budget.clone());
    let (waiting, words) = ([(initial[..].into(), 0)].into(), initial.len());
    let logger = Mutex::new(Logger { trail, picker, waiting, words, is_full: false, lease: budget.lease() });
    let ending = Search { threads: 1, budget, control: search.control.clone(), ..*search }.run(store, &[&logger]);
    let logger = logger.into_inner().expect("a panic has ended the search");
    if let Ending::Fault(culprit) | Ending::Outgrown(culprit) = &ending {
        logger.trail.ends.push(logger.waiting[&culprit[..]]);
    }
    if logger.is_full { Cutoff::Memory.into() } else { ending }
}

struct Logger<'a, 'p> {
    trail: &'a mut Trail,
    picker: &'a mut dyn Picker<'p>,
    waiting: HashMap<Box<[u64]>, u64>,
    words: usize,
    is_full: bool,
    lease: Lease,
}

impl Logger<'_, '_> {
    fn number_of(&self, states: &[u64], position: usize) -> u64 {
        self.waiting[&states[position * self.words..][..self.words]]
    }

    fn found(&mut self, insertion: &Insertion<'_>, position: usize) -> Result<(), OutOfMemory> {
        let parent = insertion.edges[position].parent;
        let first = insertion.edges[..position].partition_point(|edge| edge.parent < parent);
        self.lease.resize((self.waiting.len() + 1).next_multiple_of(1024) * (8 * self.words + OVERHEAD))?;
        self.waiting.insert(insertion.targets[position * self.words..][..self.words].into(), self.trail.log.states());
        self.trail.log.push(self.number_of(insertion.sources, parent as usize), (position - first) as u32)
    }
}

impl Observer for Mutex<Logger<'_, '_>> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(self.lock().expect("a panic has ended the search"))
    }
}

impl Watcher for MutexGuard<'_, Logger<'_, '_>> {
    fn inserted(&mut self, insertion: &Insertion<'_>) -> ControlFlow<()> {
        self.is_full = insertion.fresh.iter().any(|&position| self.found(insertion, position as usize).is_err());
        if self.is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let mut positions = Vec::new();
        let flow = self.picker.pick(visit, &mut positions);
        for position in positions {
            let number = self.number_of(visit.states, position);
            self.trail.ends.push(number);
        }
        for state in visit.states.chunks(self.words) {
            self.waiting.remove(state);
        }
        flow
    }
}
