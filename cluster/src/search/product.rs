//! One worker's states of a product, with what OWCTY knows about each. A state's handle is its id.

use spelunk_runtime::batch::{Edge, NO_COMMAND};
use spelunk_runtime::executor::Acceptance;
use spelunk_runtime::memory::{Array, OutOfMemory};
use spelunk_runtime::search::Search;
use spelunk_runtime::store::{IndexedSet, Resources, StateId, Tuning};
use spelunk_runtime::{Crew, Cutoff, Stopwatch};

use super::queue::Queue;
use super::wave::Keeper;

/// A state is in a level that has been expanded whole. Any other counts as having no successors, and is left out.
const EXPANDED: u64 = 1 << 63;
const ACCEPTING: u64 = 1 << 62;
/// It may still be on an accepting cycle.
const ALIVE: u64 = 1 << 61;
/// The edges into it from states that are alive.
const EDGES: u64 = ALIVE - 1;

/// What a wave does with a state that it comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Goes on from it if it is new.
    Discover,
    /// Counts the edge, and brings it to life.
    Count,
    /// Takes the edge away, and with the last its life.
    Peel,
    /// Takes its life.
    Drop,
}

pub struct Product<'a> {
    pub pass: Pass,
    search: &'a Search<'a>,
    accepts: Acceptance<'a>,
    set: IndexedSet,
    marks: Array<u64>,
    /// The positions in the first wave's queue whose states are marked as expanded.
    expanded: usize,
    ids: Vec<StateId>,
    handles: Vec<u64>,
}

impl<'a> Product<'a> {
    pub fn new(search: &'a Search<'a>, tuning: Tuning, accepts: Acceptance<'a>) -> Result<Self, Cutoff> {
        let resources = Resources { budget: search.budget.clone(), tuning };
        let (set, marks) = (IndexedSet::new(search.system.shape().words(), &resources)?, Array::zeros(0, &resources)?);
        Ok(Self {
            pass: Pass::Discover,
            search,
            accepts,
            set,
            marks,
            expanded: 0,
            ids: Vec::new(),
            handles: Vec::new(),
        })
    }

    /// Brings to life all states of the levels that `queue` has left behind.
    pub fn revive(&mut self, queue: &Queue) {
        let (shape, mut states) = (self.search.system.shape(), Vec::new());
        for (handles, _) in queue.runs(self.expanded..queue.level_start()) {
            states.resize(handles.len() * shape.words(), 0);
            self.fetch(handles, &mut states);
            for (&handle, state) in handles.iter().zip(states.chunks(shape.words())) {
                self.marks[handle as usize] = if (self.accepts)(state) { EXPANDED | ACCEPTING } else { EXPANDED };
            }
        }
        self.expanded = queue.level_start();
        self.marks.iter_mut().filter(|mark| **mark & EXPANDED != 0).for_each(|mark| *mark |= ALIVE);
    }

    /// Queues the states at which `pass` starts: to count, the accepting ones, and to peel, those that no edge enters.
    pub fn begin(&mut self, pass: Pass, queue: &mut Queue) -> Result<(), OutOfMemory> {
        self.pass = pass;
        for (id, mark) in (0..).zip(self.marks.iter_mut()) {
            let starts = if pass == Pass::Count {
                let starts = *mark & (ALIVE | ACCEPTING) == ALIVE | ACCEPTING;
                *mark &= if starts { !EDGES } else { !(EDGES | ALIVE) };
                starts
            } else {
                let starts = *mark & (ALIVE | EDGES) == ALIVE;
                *mark &= if starts { !ALIVE } else { !0 };
                starts
            };
            if starts {
                queue.push(&[id], [NO_COMMAND].into_iter())?;
            }
        }
        Ok(())
    }

    /// Moves `position` on to the next state in `queue` that is alive and accepts, and returns its handle.
    pub fn next_accepting(&self, queue: &Queue, position: &mut usize) -> Option<u64> {
        let mut handles = queue.runs(*position..self.expanded).flat_map(|(handles, _)| handles.iter().copied());
        handles.find(|&handle| {
            let is_wanted = self.marks[handle as usize] & (ALIVE | ACCEPTING) == ALIVE | ACCEPTING;
            *position += usize::from(!is_wanted);
            is_wanted
        })
    }

    pub fn drop_state(&mut self, handle: u64) {
        self.marks[handle as usize] &= !ALIVE;
    }

    /// Sets the ids to those of `states`, and appends the positions of the new ones to `fresh`.
    fn intern(&mut self, states: &[u64], fresh: &mut Vec<u32>, clock: &mut Stopwatch) -> Result<(), Cutoff> {
        loop {
            let mut access = self.set.access();
            let outcome = access.intern(states, &mut self.ids, fresh, clock);
            access.leave();
            if outcome.is_ok() {
                return Ok(());
            }
            self.set.grow(Crew::new(1, &self.search.control))?;
        }
    }
}

impl Keeper for Product<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.set.get_all(handles.iter().map(|&handle| handle as StateId), states);
    }

    fn admit(
        &mut self,
        states: &[u64],
        edges: Option<&[Edge]>,
        queue: &mut Queue,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Cutoff> {
        self.intern(states, fresh, clock)?;
        if self.pass == Pass::Discover {
            let highest = fresh.iter().map(|&position| self.ids[position as usize] as usize + 1).max().unwrap_or(0);
            (self.marks.len()..highest).try_for_each(|_| self.marks.push(0))?;
        } else {
            assert!(fresh.is_empty(), "the successors of expanded states are known");
            let (pass, marks) = (self.pass, &mut *self.marks);
            fresh.extend((0..).zip(&self.ids).filter(|&(_, &id)| pass.meet(&mut marks[id as usize])).map(|it| it.0));
        }
        let Some(edges) = edges else { return Ok(()) };
        self.handles.clear();
        self.handles.extend(fresh.iter().map(|&position| u64::from(self.ids[position as usize])));
        let via = fresh.iter().map(|&position| edges[position as usize].command);
        Ok(queue.push(&self.handles, via)?)
    }
}

impl Pass {
    /// Returns whether the wave goes on from the state, which is when its life begins or ends.
    fn meet(self, mark: &mut u64) -> bool {
        let before = *mark;
        *mark = match self {
            _ if before & EXPANDED == 0 => before,
            Self::Count => (before + 1) | ALIVE,
            Self::Peel if before & EDGES > 1 => before - 1,
            _ => before & !(ALIVE | EDGES),
        };
        (before ^ *mark) & ALIVE != 0
    }
}
