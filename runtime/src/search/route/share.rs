//! One thread's run of consecutive states in a round, and their successors.

use std::ops::Range;

use super::log::Entry;
use super::sifter::Found;
use crate::batch::{Batch, Edge, Status};
use crate::executor::Picker;
use crate::memory::{Lease, OutOfMemory};
use crate::search::{Counts, Ending, Search, Visit};
use crate::store::Access;
use crate::{BatchSize, Cutoff, Expander};

/// Consecutive states of a level: their handles, and the commands that led to them.
pub(super) struct Run {
    pub handles: Vec<u64>,
    pub via: Vec<u32>,
    pub _lease: Lease,
}

/// The successors that are one sifter's to insert, and their positions among all of the share.
#[derive(Default)]
pub(super) struct Bin {
    pub states: Vec<u64>,
    pub positions: Vec<u32>,
}

pub(super) struct Share<'a> {
    search: &'a Search<'a>,
    words: usize,
    /// The number of its first state.
    pub first: u64,
    pub handles: Vec<u64>,
    pub via: Vec<u32>,
    states: Vec<u64>,
    /// Those of the states before the first that could not be expanded, and why that could not.
    pub degrees: Vec<u32>,
    pub halt: Option<Ending>,
    /// The picker would pick nothing among so many of its first states.
    pub dull: usize,
    /// The parents are positions in the share.
    pub edges: Vec<Edge>,
    pub bins: Vec<Bin>,
    /// The successors that were new, in order, and how each was found.
    pub run: Option<Run>,
    pub entries: Vec<Entry>,
    pub counts: Counts,
    /// For each edge, whether its target was new, and then its handle.
    is_fresh: Vec<bool>,
    fresh_handles: Vec<u64>,
    expander: Expander<'a>,
    lease: Lease,
}

impl<'a> Share<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            words: search.system.shape().words(),
            first: 0,
            handles: Vec::new(),
            via: Vec::new(),
            states: Vec::new(),
            degrees: Vec::new(),
            halt: None,
            dull: 0,
            edges: Vec::new(),
            bins: Vec::new(),
            run: None,
            entries: Vec::new(),
            counts: Counts::default(),
            is_fresh: Vec::new(),
            fresh_handles: Vec::new(),
            expander: Expander::new(search.system, &search.budget),
            lease: search.budget.lease(),
        }
    }

    /// Expands its states, and sorts their successors into so many `bins`.
    pub fn expand(&mut self, access: &mut dyn Access, bins: usize) {
        self.states.resize(self.via.len() * self.words, 0);
        access.fetch(&self.handles, &mut self.states);
        self.bins.resize_with(bins, Bin::default);
        for bin in &mut self.bins {
            bin.states.clear();
            bin.positions.clear();
        }
        self.degrees.clear();
        self.edges.clear();
        self.dull = 0;
        self.halt = self.expand_batches().err();
    }

    fn expand_batches(&mut self) -> Result<(), Ending> {
        let mut batch_size = BatchSize::new(self.words);
        while self.degrees.len() < self.via.len() {
            self.search.control.check()?;
            let start = self.degrees.len();
            let skip_rows = &self.via[start..self.via.len().min(start + batch_size.get())];
            let states = &self.states[start * self.words..][..skip_rows.len() * self.words];
            let expansion = self.expander.attempt(Batch { states, skip_rows, skip_sets: self.search.skip_sets })?;
            batch_size.follow(expansion);
            match expansion.status {
                // Go on one state at a time, so that the picker sees every state before the first culprit.
                Status::Fault | Status::Outgrown if skip_rows.len() > 1 => {}
                Status::Fault => return Err(Ending::Fault(states.into())),
                Status::Outgrown => return Err(Ending::Outgrown(states.into())),
                Status::Full if expansion.states == 0 => {}
                Status::Full | Status::Done => self.keep_successors()?,
            }
        }
        Ok(())
    }

    fn keep_successors(&mut self) -> Result<(), OutOfMemory> {
        let (start, edges, targets) = (self.edges.len() as u32, self.expander.edges(), self.expander.targets());
        let end = u32::try_from(self.edges.len() + edges.len()).map_err(|_| OutOfMemory)?;
        self.lease.resize(self.lease.bytes().max(self.bytes_for(end as usize)))?;
        let parents = self.degrees.len() as u32;
        self.edges.extend(edges.iter().map(|edge| Edge { parent: parents + edge.parent, ..*edge }));
        self.degrees.extend(self.expander.degrees());
        match (&mut self.bins[..], self.words) {
            ([bin], _) => {
                bin.states.extend(targets);
                bin.positions.extend(start..end);
            }
            (bins, 1) => sort(1, targets, start, bins),
            (bins, 2) => sort(2, targets, start, bins),
            (bins, words) => sort(words, targets, start, bins),
        }
        Ok(())
    }

    /// An edge has room in a bin, in a sifter and here: for its target, and at worst two handles that are as long.
    pub fn bytes_for(&self, edges: usize) -> usize {
        edges * (24 * self.words + 32)
    }

    /// The expanded states in windows of `size`.
    pub fn windows(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.degrees.len();
        (0..count).step_by(size).map(move |start| start..count.min(start + size))
    }

    pub fn visit(&self, window: Range<usize>) -> Visit<'_> {
        let states = &self.states[window.start * self.words..window.end * self.words];
        Visit::new(states, &self.via[window.clone()], &self.degrees[window])
    }

    /// Has a copy of the picker look for the first window that is worth showing to the picker itself.
    pub fn preview(&mut self, fork: &mut dyn Picker<'_>, window_size: usize) {
        let mut positions = Vec::new();
        for window in self.windows(window_size) {
            let _ = fork.pick(&self.visit(window.clone()), &mut positions);
            if !positions.is_empty() {
                return;
            }
            self.dull = window.end;
        }
    }

    /// Puts what the sifters have `found` new among its successors back in order, as its run and its entries.
    pub fn collect<'f>(&mut self, found: impl Iterator<Item = &'f Found>, handle_words: usize) -> Result<(), Cutoff> {
        let count = self.mark(found, handle_words);
        let mut lease = self.search.budget.lease();
        lease.resize(count * (8 * handle_words + 4) + 2 * size_of::<Run>())?;
        let (mut handles, mut via) = (Vec::with_capacity(count * handle_words), Vec::with_capacity(count));
        self.entries.reserve_exact(count);
        let (mut parent, mut first_of_parent) = (0, 0);
        for (position, (edge, &is_fresh)) in self.edges.iter().zip(&self.is_fresh).enumerate() {
            if edge.parent != parent {
                (parent, first_of_parent) = (edge.parent, position);
            }
            if is_fresh {
                handles.extend(self.fresh_handles[position * handle_words..][..handle_words].iter().copied());
                via.push(edge.command);
                self.entries.push(Entry { parent, step: (position - first_of_parent) as u32 });
            }
        }
        self.counts = Counts {
            states: count as u64,
            transitions: self.degrees.iter().map(|&degree| u64::from(degree)).sum(),
            deadlocks: self.degrees.iter().filter(|&&degree| degree == 0).count() as u64,
            depth: 0,
        };
        self.run = (count > 0).then_some(Run { handles, via, _lease: lease });
        Ok(())
    }

    /// Returns how many successors were new.
    fn mark<'f>(&mut self, found: impl Iterator<Item = &'f Found>, handle_words: usize) -> usize {
        self.is_fresh.clear();
        self.is_fresh.resize(self.edges.len(), false);
        self.fresh_handles.resize(self.edges.len() * handle_words, 0);
        let mut count = 0;
        for found in found {
            count += found.positions.len();
            for (&position, handle) in found.positions.iter().zip(found.handles.chunks_exact(handle_words)) {
                self.is_fresh[position as usize] = true;
                match *handle {
                    [word] => self.fresh_handles[position as usize] = word,
                    _ => self.fresh_handles[position as usize * handle_words..][..handle_words].copy_from_slice(handle),
                }
            }
        }
        count
    }
}

/// Each call is compiled for its own width. Equal states come into the same bin.
#[inline(always)]
fn sort(words: usize, states: &[u64], first_position: u32, bins: &mut [Bin]) {
    const FACTOR: u64 = 0xd6e8_feb8_6659_fd93;
    for (state, position) in states.chunks_exact(words).zip(first_position..) {
        let hash = state.iter().fold(0u64, |hash, word| (hash.rotate_left(32) ^ word).wrapping_mul(FACTOR));
        let bin = &mut bins[(((hash >> 32) * bins.len() as u64) >> 32) as usize];
        bin.states.extend_from_slice(state);
        bin.positions.push(position);
    }
}
