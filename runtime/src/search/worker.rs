//! One thread of a search: fetch a batch, expand it, insert the successors, queue the new ones.

use std::time::{Duration, Instant};

use super::frontier::{Chunk, Frontier, Lane};
use super::{Counts, Ending, Insertion, Observer, Order, Search, Visit, Watchers};
use crate::batch::{Batch, Status};
use crate::memory::OutOfMemory;
use crate::store::{Access, Fresh, Full};
use crate::{BatchSize, Cutoff, Expander, Phase, Stopwatch};

/// Work between two reports of progress and checks of the limits, in states and successors of one word.
const REPORT_EVERY: usize = 8192;
/// Reading the clock would slow down chunks smaller than this, so only one in so many of them is timed.
const SMALL_CHUNK: usize = 61;

/// Why an epoch ends.
#[derive(Debug)]
pub(super) enum Pause {
    Rest,
    Grow,
    End(Ending),
}

impl From<Cutoff> for Pause {
    fn from(cutoff: Cutoff) -> Self {
        Self::End(Ending::Cutoff(cutoff))
    }
}

impl From<OutOfMemory> for Pause {
    fn from(_: OutOfMemory) -> Self {
        Cutoff::Memory.into()
    }
}

pub(super) struct Worker<'a> {
    search: &'a Search<'a>,
    frontier: &'a Frontier,
    lane: Lane,
    access: Box<dyn Access + 'a>,
    watchers: Watchers<'a>,
    expander: Expander<'a>,
    words: usize,
    handle_words: usize,
    batch_size: BatchSize,
    states: Vec<u64>,
    fresh: Fresh,
    counts: Counts,
    unreported: usize,
    /// How many more states were allowed at the last report.
    states_left: u64,
    small_chunks: usize,
    clock: Stopwatch,
    /// Since when it has had the only work that there is.
    serial_since: Option<Instant>,
}

impl<'a> Worker<'a> {
    pub fn new(
        search: &'a Search<'a>,
        access: Box<dyn Access + 'a>,
        observers: &[&'a dyn Observer],
        frontier: &'a Frontier,
        lane: Lane,
    ) -> Self {
        Self {
            search,
            frontier,
            lane,
            access,
            watchers: Watchers::of(observers),
            expander: Expander::new(search.system, &search.budget),
            words: search.system.shape().words(),
            handle_words: frontier.handle_words(),
            batch_size: BatchSize::new(search.system.shape().words()),
            states: Vec::new(),
            fresh: Fresh::default(),
            counts: Counts::default(),
            unreported: 0,
            states_left: 0,
            small_chunks: 0,
            clock: Stopwatch::default(),
            serial_since: None,
        }
    }

    /// Works until the epoch ends.
    pub fn run(mut self) -> Lane {
        let _guard = PauseOnPanic(self.frontier);
        while let Some(mut chunk) = self.next_chunk() {
            let mut done = 0;
            while done < chunk.via.len() && !self.frontier.is_paused() {
                match self.expand(&chunk, done) {
                    Ok(count) => done += count,
                    Err(pause) => self.frontier.pause(pause),
                }
                if self.unreported >= REPORT_EVERY {
                    self.report();
                }
            }
            if done == chunk.via.len() {
                self.frontier.recycle(&mut self.lane, chunk);
            } else {
                chunk.via.drain(..done);
                chunk.handles.drain(..done * self.handle_words);
                self.lane.unfinished = Some(chunk);
            }
        }
        self.note_serial(false);
        self.report();
        self.lane
    }

    fn next_chunk(&mut self) -> Option<Chunk> {
        if self.frontier.is_paused() {
            return None;
        }
        let chunk = self.frontier.take(&mut self.lane);
        self.clock.lap(Phase::Queueing);
        let chunk = chunk.or_else(|| self.wait())?;
        if self.search.timed {
            self.note_serial(self.frontier.is_serial(&self.lane, &chunk));
            let small = chunk.via.len() < SMALL_CHUNK && self.counts.depth >= SMALL_CHUNK as u64;
            self.small_chunks += usize::from(small);
            let sampled = if self.small_chunks.is_multiple_of(SMALL_CHUNK) { SMALL_CHUNK as u32 } else { 0 };
            self.clock.start(if small { sampled } else { 1 });
        }
        Some(chunk)
    }

    /// Reads the clock only at a change, since a search may have millions of narrow levels in a row.
    fn note_serial(&mut self, is_serial: bool) {
        if is_serial {
            self.serial_since.get_or_insert_with(Instant::now);
        } else if let Some(since) = self.serial_since.take() {
            self.search.progress.add_serial_time(since.elapsed());
        }
    }

    /// Spins for the short wait at the end of a level, then gives way to other threads, and at last sleeps.
    fn wait(&mut self) -> Option<Chunk> {
        self.note_serial(false);
        let started = Instant::now();
        self.clock.start(self.search.timed.into());
        let mut chunk = None;
        while chunk.is_none() && !self.frontier.is_paused() {
            match started.elapsed().as_micros() {
                0..30 => std::hint::spin_loop(),
                30..1000 => std::thread::yield_now(),
                _ => std::thread::sleep(Duration::from_micros(100)),
            }
            chunk = self.frontier.take(&mut self.lane);
        }
        self.clock.lap(Phase::Waiting);
        chunk
    }

    /// Expands states of `chunk` from position `start`, and returns how many. After an error none count as expanded.
    fn expand(&mut self, chunk: &Chunk, start: usize) -> Result<usize, Pause> {
        let count = self.batch_size.get().min(chunk.via.len() - start);
        let via = &chunk.via[start..][..count];
        self.states.resize(count * self.words, 0);
        self.access.fetch(&chunk.handles[start * self.handle_words..][..count * self.handle_words], &mut self.states);
        self.clock.lap(Phase::Hashing);

        let skip_sets = if self.search.order == Order::BreadthFirst { self.search.skip_sets } else { &[] };
        let expansion = self.expander.attempt(Batch { states: &self.states, skip_rows: via, skip_sets })?;
        let count = expansion.states as usize;
        let culprit = || self.states.clone();
        self.batch_size.follow(expansion);
        match expansion.status {
            // Go on one state at a time, so that observers see every state before the first culprit.
            Status::Fault | Status::Outgrown if via.len() > 1 => return Ok(0),
            Status::Fault => return Err(Pause::End(Ending::Fault(culprit()))),
            Status::Outgrown => return Err(Pause::End(Ending::Outgrown(culprit()))),
            Status::Full | Status::Done => {}
        }
        self.clock.lap(Phase::Generating);

        self.insert(chunk.depth + 1)?;
        if self.expander.is_stuck() {
            // One state of a coloured net may have billions of successors, and the limits must hold meanwhile.
            self.unreported = REPORT_EVERY;
            return Ok(0);
        }
        self.count(chunk.depth);
        let Self { expander, states, .. } = self;
        let (states, via) = (&states[..count * self.words], &via[..count]);
        let visit =
            Visit { states, via, degrees: expander.degrees(), targets: expander.targets(), edges: expander.edges() };
        if let Err(ending) = self.watchers.tell(&mut self.clock, |watcher| watcher.expanded(&visit)) {
            self.frontier.pause(Pause::End(ending));
        }
        Ok(count)
    }

    fn insert(&mut self, depth: u64) -> Result<(), Pause> {
        let (targets, edges) = (self.expander.targets(), self.expander.edges());
        self.fresh.clear();
        let outcome = self.access.insert(targets, edges, &mut self.fresh, &mut self.clock);
        self.clock.lap(Phase::Probing);
        let fresh = &self.fresh.positions;
        self.counts.states += fresh.len() as u64;
        let via = fresh.iter().map(|&position| edges[position as usize].command);
        let queued = self.frontier.put(&mut self.lane, self.fresh.whole_handles(self.handle_words), via, depth);
        self.lane.has_lost_states |= queued.is_err();
        queued?;
        self.clock.lap(Phase::Queueing);
        let insertion = Insertion { sources: &self.states, targets, edges, fresh };
        self.watchers.tell(&mut self.clock, |watcher| watcher.inserted(&insertion)).map_err(Pause::End)?;
        outcome.map_err(|Full| Pause::Grow)
    }

    fn count(&mut self, depth: u64) {
        let degrees = self.expander.degrees();
        self.counts.transitions += degrees.iter().map(|&degree| u64::from(degree)).sum::<u64>();
        self.counts.deadlocks += degrees.iter().filter(|&&degree| degree == 0).count() as u64;
        self.counts.depth = self.counts.depth.max(depth);
        // A state of a model with many commands can take long without having many successors.
        let effort = self.words + self.search.system.shape().commands / 64;
        self.unreported += degrees.len() * effort + self.expander.targets().len();
        if self.counts.states > self.states_left {
            self.unreported = REPORT_EVERY;
        }
    }

    /// Publishes the counts, and ends the search at a limit.
    fn report(&mut self) {
        let progress = self.search.progress;
        let states = progress.add(&self.counts);
        (self.counts, self.unreported) = (Counts { depth: self.counts.depth, ..Counts::default() }, 0);
        self.states_left = self.search.max_states.saturating_sub(states);
        progress.note_queue_bytes(self.frontier.bytes());
        if self.search.timed {
            let times = self.clock.take();
            Phase::ALL.iter().for_each(|&phase| progress.add_time(phase, times[phase]));
        }
        let too_many = (states > self.search.max_states).then_some(Cutoff::States);
        if let Some(cutoff) = too_many.or(self.search.control.check().err()) {
            self.frontier.pause(cutoff.into());
        } else if self.frontier.rest_at.is_some_and(|time| Instant::now() >= time) {
            self.frontier.pause(Pause::Rest);
        }
    }
}

/// After a panic, as in a store of the user's, the other threads would wait for the rest of the level for ever.
struct PauseOnPanic<'a>(&'a Frontier);

impl Drop for PauseOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.pause(Cutoff::Interrupt.into());
        }
    }
}
