//! The edges of a graph, as ids. Each thread appends to a sheet of its own, so edges are written once and never moved.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use crossbeam_utils::CachePadded;
use spelunk_platform::cpu;

use super::StateSet;
use crate::memory::{Array, OutOfMemory, Region};
use crate::store::{Resources, StateId};
use crate::{Control, Crew, Cutoff};

/// What the work on a graph may use.
#[derive(Clone, Debug)]
pub(crate) struct Means {
    pub resources: Resources,
    pub control: Control,
    pub threads: usize,
    /// The work, roughly in steps, that it takes to make another thread worth starting.
    pub grain: u64,
}

impl Means {
    pub const USUAL_GRAIN: u64 = 1 << 14;

    /// An array of `len` zeros.
    pub fn array<T: Pod>(&self, len: usize) -> Result<Array<T>, OutOfMemory> {
        Array::zeros(len, &self.resources)
    }

    /// The threads that are worth starting for `work`.
    pub fn threads_for(&self, work: u64) -> usize {
        (work / self.grain.max(1)).clamp(1, self.threads.max(1) as u64) as usize
    }

    pub fn crew_for(&self, work: u64) -> Crew<'_> {
        Crew::new(self.threads_for(work), &self.control)
    }

    /// Looks at the control in one of every so many rounds of a loop.
    #[inline(always)]
    pub fn pace(&self, round: usize) -> Result<(), Cutoff> {
        if round.is_multiple_of(4096) { self.control.check() } else { Ok(()) }
    }
}

/// What a state can be to an accepting cycle. In a graph that is no product, every state is `Recurrent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// It is on none.
    Transient = 1,
    /// It may be on one.
    Recurrent = 2,
    /// Every cycle through it is one.
    Accepting = 3,
}

/// A state's role and where its steps are, in one word. Zero stands for a state that has not been expanded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row(pub(super) u64);

impl Row {
    const SHEETS: usize = 1 << 8;
    const STEPS: usize = 1 << 20;
    const STARTS: usize = 1 << 34;

    #[inline(always)]
    pub(super) fn new(role: Role, sheet: usize, start: usize, steps: usize) -> Result<Self, OutOfMemory> {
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
    fn place(self) -> (usize, Range<usize>) {
        let packed = (self.0 >> 2) as usize;
        let start = packed / Self::SHEETS / Self::STEPS;
        (packed % Self::SHEETS, start..start + packed / Self::SHEETS % Self::STEPS)
    }
}

/// The steps that one thread has written.
#[derive(Debug)]
pub(super) struct Sheet {
    pub targets: Array<StateId>,
    /// Empty where commands are not kept.
    pub commands: Array<u32>,
}

/// States with their steps. Ids that no state has, and states that have not been expanded, have none.
#[derive(Debug)]
pub(crate) struct Edges {
    pub means: Means,
    /// The [`Row`] of each id.
    pub(super) rows: Region,
    pub(super) sheets: Vec<CachePadded<Sheet>>,
    /// All ids are below this.
    pub(super) ids: usize,
}

impl Edges {
    /// No states yet.
    pub fn new(means: Means) -> Result<Self, OutOfMemory> {
        let sheet = |_| Ok(Sheet { targets: means.array(0)?, commands: means.array(0)? }.into());
        let sheets = (0..means.threads.clamp(1, Row::SHEETS)).map(sheet).collect::<Result<_, _>>()?;
        Ok(Self { rows: means.resources.region(0)?, sheets, ids: 0, means })
    }

    /// The graph with the successors that `lists` has for each id.
    pub fn of_lists(lists: &[Vec<StateId>], means: Means) -> Result<Self, OutOfMemory> {
        let mut edges = Self::new(means)?;
        edges.make_room(lists.len())?;
        for (row, list) in edges.rows.exclusive().iter_mut().zip(lists) {
            let targets = &mut edges.sheets[0].targets;
            *row = Row::new(Role::Recurrent, 0, targets.len(), list.len())?.0;
            targets.extend(list.iter().copied())?;
        }
        Ok(edges)
    }

    pub(super) fn make_room(&mut self, ids: usize) -> Result<(), OutOfMemory> {
        self.rows.grow(ids).map(|()| self.ids = ids)
    }

    /// All ids are below this.
    pub fn ids(&self) -> usize {
        self.ids
    }

    /// The number of all steps.
    pub fn steps(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.targets.len()).sum()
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

    pub fn empty_set(&self) -> Result<StateSet, OutOfMemory> {
        Ok(StateSet::new(self.means.array(self.ids.div_ceil(64))?, self.ids))
    }

    /// The ids that pass `test`. It runs on all threads, and each has a `Scratch` of its own.
    pub fn select<Scratch: Default>(
        &self,
        test: impl Fn(StateId, &mut Scratch) -> bool + Sync,
    ) -> Result<StateSet, Cutoff> {
        let mut set = self.empty_set()?;
        let crew = self.means.crew_for(self.ids as u64);
        crew.share(set.blocks(), |mut block, scratch| block.fill(|state| test(state, scratch)))?;
        Ok(set)
    }

    /// Threads leave a few ids unused. Once all states are expanded, this gives those to the last states, tells
    /// `renamed` the old and the new id of each, and returns the number of states.
    pub(super) fn close_gaps(&mut self, mut renamed: impl FnMut(usize, usize)) -> usize {
        let (rows, is_used) = (self.rows.exclusive(), |row: &u64| Row(*row).is_expanded());
        let count = rows.iter().filter(|row| is_used(row)).count();
        let end = rows.iter().rposition(is_used).map_or(0, |last| last + 1);
        let (kept, rest) = rows[..end].split_at_mut(count);
        let gaps = kept.iter_mut().enumerate().filter(|(_, row)| !is_used(row));
        for ((gap, vacant), (old, row)) in gaps.zip((count..).zip(&mut *rest).filter(|(_, row)| is_used(row))) {
            renamed(old, gap);
            // The old entry now tells where the state has gone.
            *vacant = std::mem::replace(row, gap as u64);
        }
        for sheet in self.sheets.iter_mut().filter(|_| end > count) {
            let stale = sheet.targets.iter_mut().filter(|target| **target as usize >= count);
            stale.for_each(|target| *target = rest[*target as usize - count] as StateId);
        }
        self.ids = count;
        count
    }
}
