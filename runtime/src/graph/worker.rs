//! One thread's part in building a graph: expand a batch, give the successors ids, write the rows.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use spelunk_platform::cpu::atomic::AtomicU64;

use super::builder::{Draft, Source};
use super::edges::{Means, Row, Sheet};
use super::level::{Claim, Level};
use crate::batch::{Batch, NO_COMMAND, Status};
use crate::memory::{Array, OutOfMemory};
use crate::search::Counts;
use crate::store::code::Coder;
use crate::store::{Full, IndexedAccess, IndexedSet, StateId};
use crate::{BatchSize, Cutoff, Expander, Stopwatch, System};

/// The effort between two reports of progress and checks of the limits.
const REPORT_EVERY: u64 = 8192;

/// Why a worker cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    Grow,
    Cutoff(Cutoff),
}

impl From<Cutoff> for Pause {
    fn from(cutoff: Cutoff) -> Self {
        Self::Cutoff(cutoff)
    }
}

impl From<OutOfMemory> for Pause {
    fn from(_: OutOfMemory) -> Self {
        Self::Cutoff(Cutoff::Memory)
    }
}

/// A state that cannot be expanded. Of several, the least is reported, so that threads make no difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Culprit {
    Fault(Vec<u64>),
    Outgrown(Vec<u64>),
}

/// What a thread keeps while the set of states grows.
#[repr(align(128))]
pub(super) struct Lane<'a> {
    pub expander: Expander<'a>,
    /// What was written down of the last expansion.
    pub draft: Draft,
    /// The new states, the effort and the culprit since the builder last took them.
    pub found: Array<StateId>,
    pub effort: u64,
    pub culprit: Option<Culprit>,
    /// The states of the level that it has claimed and not yet expanded.
    claimed: Claim,
    batch_size: BatchSize,
    states: Vec<u64>,
    keys: Vec<u64>,
    fresh: Vec<u32>,
    counts: Counts,
    unreported: u64,
}

impl<'a> Lane<'a> {
    pub fn new(system: &'a dyn System, means: &Means) -> Result<Self, OutOfMemory> {
        Ok(Self {
            expander: Expander::new(system, &means.resources.budget),
            draft: Draft::default(),
            found: means.array(0)?,
            effort: 0,
            culprit: None,
            claimed: Claim::default(),
            batch_size: BatchSize::new(system.shape().words()),
            states: Vec::new(),
            keys: Vec::new(),
            fresh: Vec::new(),
            counts: Counts::default(),
            unreported: 0,
        })
    }
}

/// A lane with its way into the set and the graph.
pub(super) struct Worker<'w, 'a> {
    pub source: &'w Source<'a>,
    pub means: &'w Means,
    pub lane: &'w mut Lane<'a>,
    pub set: &'w IndexedSet,
    pub access: IndexedAccess<'w>,
    pub coder: Option<Box<dyn Coder + Send + 'w>>,
    pub rows: &'w [AtomicU64],
    pub sheet: &'w mut Sheet,
    pub sheet_number: usize,
}

impl Worker<'_, '_> {
    pub fn is_expanded(&self, state: StateId) -> bool {
        Row(self.rows[state as usize].load(Relaxed)).is_expanded()
    }

    /// Expands states of `level`, which it claims `chunk` at a time, until none are left.
    pub fn share(&mut self, level: &Level, chunk: usize) -> Result<(), Pause> {
        loop {
            while !self.lane.claimed.positions.is_empty() {
                self.lane.claimed.positions.start += self.expand(level.states(&self.lane.claimed))?;
            }
            let Some(claim) = level.claim(self.sheet_number, chunk) else { return Ok(()) };
            self.lane.claimed = claim;
        }
    }

    /// Deals with the first few of `ids`, and returns how many. After [`Pause::Grow`] none count as expanded.
    pub fn expand(&mut self, ids: &[StateId]) -> Result<usize, Pause> {
        let (lane, words) = (&mut *self.lane, self.source.system.shape().words());
        let count = ids.len().min(lane.batch_size.get());
        lane.states.resize(count * words, 0);
        if let Some(coder) = &mut self.coder {
            lane.keys.resize(count, 0);
            self.set.get_all(ids.iter().copied(), &mut lane.keys);
            coder.decode(&lane.keys, &mut lane.states);
        } else {
            self.set.get_all(ids.iter().copied(), &mut lane.states);
        }
        let batch = Batch { states: &lane.states, skip_rows: &[NO_COMMAND; BatchSize::MOST][..count], skip_sets: &[] };
        let mut expansion = lane.expander.attempt(batch)?;
        while lane.expander.is_stuck() {
            // One state may have billions of successors, and the limits must hold meanwhile.
            self.means.control.check()?;
            expansion = lane.expander.attempt(batch)?;
        }
        let done = expansion.states as usize;
        lane.batch_size.follow(expansion);
        match expansion.status {
            Status::Done | Status::Full => {}
            Status::Fault | Status::Outgrown if count > 1 => return Ok(0),
            status => {
                let state = lane.states[..words].to_vec();
                let culprit = if status == Status::Fault { Culprit::Fault(state) } else { Culprit::Outgrown(state) };
                lane.culprit = lane.culprit.take().into_iter().chain([culprit]).min();
                return Ok(1);
            }
        }
        self.intern(None)?;
        self.write_rows(&ids[..done])?;
        self.count()?;
        Ok(done)
    }

    /// Takes batches until none are left, and adds their new states to those that it has found.
    pub fn admit(&mut self, batches: &Mutex<Vec<Vec<u64>>>) -> Result<(), Pause> {
        let lock = || batches.lock().expect("nothing panics with the lock");
        for batch in std::iter::from_fn(|| lock().pop()) {
            self.intern(Some(&batch)).inspect_err(|_| lock().push(batch))?;
        }
        Ok(())
    }

    /// Gives ids to `strangers`, or else to the targets of the last expansion.
    fn intern(&mut self, strangers: Option<&[u64]>) -> Result<(), Pause> {
        let Lane { expander, draft: Draft { targets, .. }, found, fresh, counts, keys, .. } = self.lane;
        let (mut records, edges) = strangers.map_or((expander.targets(), expander.edges()), |states| (states, &[]));
        if let Some(coder) = &mut self.coder {
            let parents = &mut |parents: &mut Vec<u32>| parents.extend(edges.iter().map(|edge| edge.parent));
            coder.encode(records, parents, keys).map_err(|Full| Pause::Grow)?;
            records = keys;
        }
        fresh.clear();
        let outcome = self.access.intern(records, targets, fresh, &mut Stopwatch::default());
        counts.states += fresh.len() as u64;
        found.extend(fresh.iter().map(|&position| targets[position as usize]))?;
        outcome.map_err(|Full| Pause::Grow)
    }

    fn write_rows(&mut self, sources: &[StateId]) -> Result<(), OutOfMemory> {
        let Lane { expander, draft, .. } = self.lane;
        draft.rows.clear();
        draft.commands.clear();
        self.source.scribe.edit(expander, draft);
        let mut start = self.sheet.targets.len();
        self.sheet.targets.extend(draft.targets.iter().copied())?;
        self.sheet.commands.extend(draft.commands.iter().copied())?;
        for (&source, &(role, steps)) in sources.iter().zip(&draft.rows) {
            self.rows[source as usize].store(Row::new(role, self.sheet_number, start, steps as usize)?.0, Relaxed);
            start += steps as usize;
        }
        Ok(())
    }

    fn count(&mut self) -> Result<(), Cutoff> {
        let (lane, shape) = (&mut *self.lane, self.source.system.shape());
        let (states, steps) = (lane.expander.degrees().len(), lane.expander.edges().len());
        lane.counts.transitions += steps as u64;
        lane.counts.deadlocks += lane.expander.degrees().iter().filter(|&&degree| degree == 0).count() as u64;
        let effort = (states * (1 + shape.commands / 256) + steps * (1 + shape.words() / 4)) as u64;
        lane.effort += effort;
        lane.unreported += effort;
        if lane.unreported >= REPORT_EVERY || self.source.max_states != u64::MAX { self.report() } else { Ok(()) }
    }

    /// Publishes the counts, and checks the limits.
    pub fn report(&mut self) -> Result<(), Cutoff> {
        self.lane.unreported = 0;
        match self.source.progress.add(&std::mem::take(&mut self.lane.counts)) > self.source.max_states {
            true => Err(Cutoff::States),
            false => self.means.control.check(),
        }
    }
}
