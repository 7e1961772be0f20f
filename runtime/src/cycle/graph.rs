//! The expanded part of a product, as ids.

use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use crate::cpu;
use crate::memory::{Array, OutOfMemory, Region};
use crate::store::{Resources, StateId};

/// The initial state is the first to get an id.
pub(super) const INITIAL: StateId = 0;

/// What a state can be to an accepting cycle, going by the automaton's location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It is on none.
    Transient = 1,
    /// It may be on one.
    Recurrent = 2,
    /// Every cycle through it is one.
    Accepting = 3,
}

/// A state's role and where its steps are, in one word. Zero stands for a state that has not been expanded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row(pub u64);

impl Row {
    const SHEETS: usize = 1 << 8;
    const STEPS: usize = 1 << 20;
    const STARTS: usize = 1 << 34;

    #[inline(always)]
    pub fn new(role: Role, sheet: usize, start: usize, steps: usize) -> Result<Self, OutOfMemory> {
        let packed = ((start * Self::STEPS + steps) * Self::SHEETS + sheet) as u64;
        (steps < Self::STEPS && start < Self::STARTS).then_some(Self(packed << 2 | role as u64)).ok_or(OutOfMemory)
    }

    pub fn is_expanded(self) -> bool {
        self.0 != 0
    }

    pub fn is_accepting(self) -> bool {
        self.0 & 3 == Role::Accepting as u64
    }

    pub fn may_recur(self) -> bool {
        self.0 & 3 >= Role::Recurrent as u64
    }

    #[inline(always)]
    fn place(self) -> (usize, std::ops::Range<usize>) {
        let packed = (self.0 >> 2) as usize;
        let start = packed / Self::SHEETS / Self::STEPS;
        (packed % Self::SHEETS, start..start + packed / Self::SHEETS % Self::STEPS)
    }
}

/// The steps that one thread has written.
#[derive(Debug)]
pub(super) struct Sheet {
    pub targets: Array<StateId>,
    /// Kept only where fairness asks for them.
    pub commands: Array<u32>,
}

/// States with their steps, which are in the order in which the system gives them.
#[derive(Debug)]
pub(super) struct Graph {
    /// The [`Row`] of each id.
    pub rows: Region,
    pub sheets: Vec<CachePadded<Sheet>>,
}

impl Graph {
    /// An empty graph that up to `threads` threads can write at once.
    pub fn new(threads: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let sheet = |_| Ok(Sheet { targets: Array::new(resources)?, commands: Array::new(resources)? }.into());
        let sheets = (0..threads.clamp(1, Row::SHEETS)).map(sheet).collect::<Result<_, _>>()?;
        Ok(Self { rows: resources.region(0)?, sheets })
    }

    /// All ids are below this.
    pub fn ids(&self) -> usize {
        self.rows.shared().len()
    }

    #[inline(always)]
    pub fn row(&self, state: StateId) -> Row {
        Row(self.rows.shared()[state as usize].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch_row(&self, state: StateId) {
        cpu::prefetch(self.rows.shared(), state as usize);
    }

    #[inline(always)]
    pub fn targets(&self, state: StateId) -> &[StateId] {
        let (sheet, steps) = self.row(state).place();
        &self.sheets[sheet].targets[steps]
    }

    /// The command of each step, or nothing where commands are not kept.
    pub fn commands(&self, state: StateId) -> &[u32] {
        let (sheet, steps) = self.row(state).place();
        self.sheets[sheet].commands.get(steps).unwrap_or(&[])
    }
}
