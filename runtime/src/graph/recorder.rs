//! A store that writes down the edges as a search inserts their targets.
//!
//! Each batch claims a stretch of one shared array, and each state notes its [`Span`] in that. So edges are written once
//! and never moved, whatever the order in which threads expand the states.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

use crate::batch::Edge;
use crate::memory::{Array, OutOfMemory, Region};
use crate::store::{Access, Fresh, Full, IndexedAccess, IndexedSet, Resources, StateId, Statistics, Store};
use crate::{Crew, Cutoff, Stopwatch};

/// Where the successors of a state are: 40 bits for the start, and 24 for their number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span(pub u64);

impl Span {
    const LENGTH_BITS: u32 = 24;
    const MOST_LENGTH: usize = (1 << Self::LENGTH_BITS) - 1;
    const MOST_START: usize = (u64::MAX >> Self::LENGTH_BITS) as usize;
    /// Of an id that no state has. Only `NO_EDGES` has a length of zero besides.
    const UNUSED: Self = Self(0);
    const NO_EDGES: Self = Self(1 << Self::LENGTH_BITS);

    fn new(start: usize, length: usize) -> Self {
        Self((start as u64) << Self::LENGTH_BITS | length as u64)
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        let (start, length) = ((self.0 >> Self::LENGTH_BITS) as usize, self.0 as usize & Self::MOST_LENGTH);
        if length == 0 { 0..0 } else { start..start + length }
    }
}

pub(super) struct Recording {
    words: usize,
    set: IndexedSet,
    spans: Region,
    targets: Region,
    /// The entries of `targets` that are taken.
    claimed: CachePadded<AtomicUsize>,
    /// The largest claim that did not fit since the last growth.
    refused: AtomicUsize,
}

impl Recording {
    pub fn new(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let set = IndexedSet::new(words, resources)?;
        let (spans, targets) = (resources.region(set.capacity())?, resources.region(8 << 10)?);
        Ok(Self { words, set, spans, targets, claimed: CachePadded::default(), refused: AtomicUsize::new(0) })
    }

    /// The start of room for `count` targets.
    fn claim(&self, count: usize) -> Result<usize, Full> {
        let room = self.targets.shared_halves().len();
        let fits = |claimed: usize| Some(claimed + count).filter(|&end| end <= room && count <= Span::MOST_LENGTH);
        self.claimed.fetch_update(Relaxed, Relaxed, fits).map_err(|_| {
            self.refused.fetch_max(count, Relaxed);
            Full
        })
    }

    /// Makes room for `count` more targets at least. Steps are small, and smaller still when memory is short.
    fn lengthen_targets(&mut self, count: usize) -> Result<(), OutOfMemory> {
        let words = self.targets.exclusive().len();
        let step = if self.targets.bytes() < 1 << 20 { words } else { words / 8 };
        let mut lengths = [step, step / 8].into_iter().map(|step| words + step.max(count));
        let granted = count <= Span::MOST_LENGTH
            && lengths.any(|words| 2 * words <= Span::MOST_START && self.targets.grow(words).is_ok());
        if granted { self.targets.grow(self.targets.bytes() / 8) } else { Err(OutOfMemory) }
    }

    /// The states, their spans and the targets. Threads leave a few ids unused, which the last states take over.
    pub fn finish(self) -> (Array<u64>, Array<u64>, Array<StateId>) {
        let (words, capacity) = (self.words, self.set.capacity());
        let mut states = Array::<u64>::in_region(self.set.into_records(), capacity * words);
        let mut spans = Array::<u64>::in_region(self.spans, capacity);
        let mut targets = Array::<StateId>::in_region(self.targets, self.claimed.load(Relaxed));

        let is_used = |span: &u64| Span(*span) != Span::UNUSED;
        let count = spans.iter().filter(|span| is_used(span)).count();
        let end = spans.iter().rposition(is_used).map_or(0, |last| last + 1);
        let (kept, rest) = spans[..end].split_at_mut(count);
        let gaps = kept.iter_mut().enumerate().filter(|(_, span)| !is_used(span));
        for ((gap, vacant), (old, span)) in gaps.zip((count..).zip(&mut *rest).filter(|(_, span)| is_used(span))) {
            states.copy_within(old * words..(old + 1) * words, gap * words);
            // The old entry now tells where the state has gone.
            *vacant = std::mem::replace(span, gap as u64);
        }
        for target in targets.iter_mut().filter(|target| **target as usize >= count) {
            *target = rest[*target as usize - count] as StateId;
        }
        states.truncate(count * words);
        spans.truncate(count);
        (states, spans, targets)
    }
}

/// A state's id is its handle.
impl Store for &mut Recording {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        let (parents, ids, steps) = Default::default();
        Box::new(Recorder { recording: self, access: self.set.access(), parents, ids, steps })
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.set.grow(crew)?;
        self.spans.grow(self.set.capacity())?;
        match std::mem::take(self.refused.get_mut()) {
            0 => Ok(()),
            count => Ok(self.lengthen_targets(count)?),
        }
    }

    fn statistics(&self) -> Statistics {
        let mut statistics = Statistics { name: "exact", ..self.set.statistics() };
        statistics.allocated_bytes += self.spans.bytes() + self.targets.bytes();
        statistics
    }
}

/// One thread's way into a [`Recording`].
struct Recorder<'a> {
    recording: &'a Recording,
    access: IndexedAccess<'a>,
    /// The ids of the last fetch.
    parents: Vec<StateId>,
    /// The ids of the last insertion.
    ids: Vec<StateId>,
    /// The commands and targets of one state, while they are sorted.
    steps: Vec<(u32, StateId)>,
}

impl Recorder<'_> {
    fn record(&mut self, edges: &[Edge]) -> Result<(), Full> {
        let Recording { spans, targets, .. } = self.recording;
        let (start, mut done) = (self.recording.claim(edges.len())?, 0);
        for siblings in edges.chunk_by(|one, other| one.parent == other.parent) {
            if !siblings.is_sorted_by_key(|edge| edge.command) {
                let ids = &mut self.ids[done..][..siblings.len()];
                self.steps.clear();
                self.steps.extend(siblings.iter().map(|edge| edge.command).zip(ids.iter().copied()));
                self.steps.sort_by_key(|&(command, _)| command);
                ids.iter_mut().zip(&self.steps).for_each(|(id, &(_, target))| *id = target);
            }
            let parent = self.parents[siblings[0].parent as usize];
            spans.shared()[parent as usize].store(Span::new(start + done, siblings.len()).0, Relaxed);
            done += siblings.len();
        }
        let slots = &targets.shared_halves()[start..][..edges.len()];
        slots.iter().zip(&self.ids).for_each(|(slot, &id)| slot.store(id, Relaxed));
        Ok(())
    }
}

impl Access for Recorder<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.parents.clear();
        self.parents.extend(handles.iter().map(|&handle| handle as StateId));
        self.recording.set.get_all(self.parents.iter().copied(), states);
        let spans = self.recording.spans.shared();
        self.parents.iter().for_each(|&parent| spans[parent as usize].store(Span::NO_EDGES.0, Relaxed));
    }

    fn insert(&mut self, states: &[u64], edges: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let outcome = self.access.intern(states, &mut self.ids, &mut fresh.positions, clock);
        let added = &fresh.positions[fresh.handles.len()..];
        fresh.handles.extend(added.iter().map(|&position| u64::from(self.ids[position as usize])));
        outcome.and_then(|()| self.record(edges))
    }
}
