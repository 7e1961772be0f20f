//! The states that wait to be expanded: chunks of handles, in one work-stealing deque per thread and level.
//!
//! There is no barrier. A thread takes a ticket for each chunk, and retires its tickets once it finds no more and has
//! handed in what it produced. Whoever retires the last ticket of a level opens the next. So an idle or descheduled
//! thread holds nobody up, and a thread with a ticket knows that the level cannot change under it.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crossbeam_deque::Injector;
#[cfg(not(all(test, loom)))]
use crossbeam_deque::{Stealer, Worker as Deque};
use crossbeam_utils::CachePadded;
use spelunk_platform::cpu::atomic::{AtomicBool, AtomicUsize};

#[cfg(all(test, loom))]
use self::loom_tests::{Deque, Stealer};
use super::worker::Pause;
use super::{Ending, Order};
use crate::memory::{Budget, Lease, OutOfMemory};

/// Fewer states than this are not worth handing to another thread.
const LEAST_SHARE: usize = 128;

/// Handles of states at one depth, each with the command that led to it.
#[derive(Debug)]
pub(super) struct Chunk {
    pub handles: Vec<u64>,
    pub via: Vec<u32>,
    pub depth: u64,
    _lease: Lease,
}

/// Makes chunks of one size. Spent ones are used again, so a level takes over the memory of the one before.
#[derive(Debug)]
struct Pool {
    entries: usize,
    handle_words: usize,
    spare: Injector<Chunk>,
    made: AtomicUsize,
    budget: Budget,
}

impl Pool {
    fn chunk_bytes(&self) -> usize {
        const BOOKKEEPING: usize = 4 * size_of::<Chunk>();
        self.entries * (8 * self.handle_words + 4) + BOOKKEEPING
    }

    fn take(&self) -> Result<Chunk, OutOfMemory> {
        if let Some(chunk) = self.spare.steal().success() {
            return Ok(chunk);
        }
        let mut lease = self.budget.lease();
        lease.resize(self.chunk_bytes())?;
        let (mut handles, mut via) = (Vec::new(), Vec::new());
        handles.try_reserve_exact(self.entries * self.handle_words).map_err(|_| OutOfMemory)?;
        via.try_reserve_exact(self.entries).map_err(|_| OutOfMemory)?;
        self.made.fetch_add(1, Relaxed);
        Ok(Chunk { handles, via, depth: 0, _lease: lease })
    }
}

/// The waiting states between two epochs.
#[derive(Debug)]
pub(super) struct Queue {
    order: Order,
    /// The rest of this level, and the start of the next. A depth-first search has only the first, deepest last.
    pub levels: [Vec<Chunk>; 2],
    /// Whether there has been no room for states that the store has, so that the search cannot go on.
    pub has_lost_states: bool,
    pool: Arc<Pool>,
}

impl Queue {
    pub fn new(order: Order, handle_words: usize, budget: &Budget) -> Self {
        let most = if order == Order::DepthFirst { 32 } else { 1024 };
        let entries = (4096 / handle_words).clamp(1, most);
        let (spare, made) = (Injector::new(), AtomicUsize::new(0));
        let pool = Pool { entries, handle_words, spare, made, budget: budget.clone() };
        Self { order, levels: Default::default(), has_lost_states: false, pool: Arc::new(pool) }
    }

    /// Adds states at the depth of the first that were added, or at the next.
    pub fn push(&mut self, depth: u64, handles: &[u64], via: impl Iterator<Item = u32>) -> Result<(), OutOfMemory> {
        let is_next = self.levels[0].first().is_some_and(|chunk| chunk.depth != depth);
        let level = &mut self.levels[usize::from(is_next)];
        for (handle, via) in handles.chunks_exact(self.pool.handle_words).zip(via) {
            if level.last().is_none_or(|chunk| chunk.via.len() == self.pool.entries) {
                level.push(Chunk { depth, ..self.pool.take()? });
            }
            let chunk = level.last_mut().expect("there is one now");
            chunk.handles.extend_from_slice(handle);
            chunk.via.push(via);
        }
        Ok(())
    }

    pub fn handles(&mut self) -> Vec<&mut Vec<u64>> {
        self.levels.iter_mut().flatten().map(|chunk| &mut chunk.handles).collect()
    }
}

/// The counters that threads meet at, once per chunk.
#[derive(Debug, Default)]
struct Tickets {
    /// Chunks of this level that no thread has a ticket for.
    available: AtomicUsize,
    /// Chunks of this level whose ticket has not been retired.
    unretired: AtomicUsize,
    /// Which of each thread's two deques holds this level.
    side: AtomicUsize,
    /// States in this level.
    width: AtomicUsize,
    next_chunks: AtomicUsize,
    next_width: AtomicUsize,
}

/// The waiting states during an epoch.
pub(super) struct Frontier {
    order: Order,
    stealers: Vec<[Stealer<Chunk>; 2]>,
    tickets: CachePadded<Tickets>,
    paused: CachePadded<AtomicBool>,
    ending: OnceLock<Ending>,
    is_full: AtomicBool,
    pub rest_at: Option<Instant>,
    pool: Arc<Pool>,
}

/// One thread's end of the [`Frontier`].
pub(super) struct Lane {
    index: usize,
    deques: [Deque<Chunk>; 2],
    side: usize,
    /// Tickets taken and not yet retired.
    held: usize,
    /// The chunk that it is filling, and at how many entries to hand that in.
    filling: Option<Chunk>,
    limit: usize,
    /// Chunks and states that it has added to the next level.
    produced: (usize, usize),
    spare: Vec<Chunk>,
    /// What was left of its chunk when the epoch ended.
    pub unfinished: Option<Chunk>,
    /// As in a [`Queue`].
    pub has_lost_states: bool,
}

impl Frontier {
    /// Takes over the states of `queue`.
    pub fn open(queue: &mut Queue, threads: usize, rest_at: Option<Instant>) -> (Self, Vec<Lane>) {
        if queue.levels[0].is_empty() {
            queue.levels.swap(0, 1);
        }
        let deque = || if queue.order == Order::DepthFirst { Deque::new_lifo() } else { Deque::new_fifo() };
        let lane = |index| Lane {
            index,
            deques: [deque(), deque()],
            side: 0,
            held: 0,
            filling: None,
            limit: 0,
            produced: (0, 0),
            spare: Vec::new(),
            unfinished: None,
            has_lost_states: false,
        };
        let lanes: Vec<Lane> = (0..threads).map(lane).collect();
        let [chunks, next_chunks] = queue.levels.each_ref().map(Vec::len);
        let [width, next_width] =
            queue.levels.each_ref().map(|level| level.iter().map(|chunk| chunk.via.len()).sum::<usize>());
        for (side, level) in std::mem::take(&mut queue.levels).into_iter().enumerate() {
            let share = level.len().div_ceil(threads);
            level.into_iter().enumerate().for_each(|(index, chunk)| lanes[index / share].deques[side].push(chunk));
        }
        let tickets = Tickets {
            available: chunks.into(),
            unretired: chunks.into(),
            side: 0.into(),
            width: width.into(),
            next_chunks: next_chunks.into(),
            next_width: next_width.into(),
        };
        let frontier = Self {
            order: queue.order,
            stealers: lanes.iter().map(|lane| lane.deques.each_ref().map(Deque::stealer)).collect(),
            tickets: tickets.into(),
            paused: CachePadded::default(),
            ending: OnceLock::new(),
            is_full: false.into(),
            rest_at,
            pool: queue.pool.clone(),
        };
        if chunks == 0 {
            frontier.pause(Pause::End(Ending::Exhausted));
        }
        (frontier, lanes)
    }

    /// Gives `queue` what is left, in the order in which one thread would have gone on.
    pub fn close(self, lanes: Vec<Lane>, queue: &mut Queue) -> Pause {
        let side = self.tickets.side.load(Relaxed);
        queue.has_lost_states |= lanes.iter().any(|lane| lane.has_lost_states);
        let levels = &mut queue.levels;
        for lane in lanes {
            let drain = |side: usize| std::iter::from_fn(|| lane.deques[side].pop()).collect::<Vec<_>>();
            let (mut rest, next) = (drain(side), drain(side ^ 1));
            rest.splice(0..0, lane.unfinished);
            if self.order == Order::DepthFirst {
                rest.reverse();
            }
            levels[0].extend(rest);
            levels[1].extend(next);
            levels[usize::from(self.order == Order::BreadthFirst)].extend(lane.filling);
            lane.spare.into_iter().for_each(|chunk| self.pool.spare.push(chunk));
        }
        self.ending.into_inner().map_or(if self.is_full.into_inner() { Pause::Grow } else { Pause::Rest }, Pause::End)
    }

    /// Ends the epoch. The first ending counts, any ending outranks growth, and that outranks a rest.
    pub fn pause(&self, pause: Pause) {
        match pause {
            Pause::End(ending) => drop(self.ending.set(ending)),
            Pause::Grow => self.is_full.store(true, Relaxed),
            Pause::Rest => {}
        }
        self.paused.store(true, Relaxed);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    pub fn handle_words(&self) -> usize {
        self.pool.handle_words
    }

    pub fn bytes(&self) -> usize {
        self.pool.made.load(Relaxed) * self.pool.chunk_bytes()
    }

    /// The next chunk for `lane`, or `None` while there is none.
    pub fn take(&self, lane: &mut Lane) -> Option<Chunk> {
        if self.order == Order::DepthFirst {
            self.hand_in(lane);
        }
        while !self.take_ticket() {
            if !self.retire(lane) {
                return None;
            }
        }
        lane.held += 1;
        lane.side = self.tickets.side.load(Relaxed);
        // Small chunks keep threads busy up to the end of a narrow level; full ones keep a wide level small.
        let width = self.tickets.width.load(Relaxed).max(lane.produced.1) / (8 * self.stealers.len());
        lane.limit = if self.stealers.len() == 1 { usize::MAX } else { width.max(LEAST_SHARE) }.min(self.pool.entries);
        // The ticket proves that some deque has a chunk for this thread.
        let mut victims = self.stealers.iter().cycle().skip(lane.index + 1);
        lane.deques[lane.side].pop().or_else(|| victims.find_map(|victim| victim[lane.side].steal().success()))
    }

    /// Whether `chunk`, which `lane` has just taken, is all the work that there is, and too little to divide.
    pub fn is_serial(&self, lane: &Lane, chunk: &Chunk) -> bool {
        chunk.via.len() <= LEAST_SHARE && self.tickets.unretired.load(Relaxed) == lane.held
    }

    fn take_ticket(&self) -> bool {
        self.tickets.available.fetch_update(Acquire, Relaxed, |available| available.checked_sub(1)).is_ok()
    }

    /// Returns whether that opened another level.
    fn retire(&self, lane: &mut Lane) -> bool {
        let tickets = &self.tickets;
        let held = std::mem::take(&mut lane.held);
        if held == 0 {
            return false;
        }
        self.hand_in(lane);
        let (chunks, width) = std::mem::take(&mut lane.produced);
        tickets.next_chunks.fetch_add(chunks, Relaxed);
        tickets.next_width.fetch_add(width, Relaxed);
        if tickets.unretired.fetch_sub(held, AcqRel) > held {
            return false;
        }
        let chunks = tickets.next_chunks.swap(0, Relaxed);
        if chunks == 0 {
            self.pause(Pause::End(Ending::Exhausted));
            return false;
        }
        tickets.width.store(tickets.next_width.swap(0, Relaxed), Relaxed);
        tickets.side.store(lane.side ^ 1, Relaxed);
        tickets.unretired.store(chunks, Relaxed);
        tickets.available.store(chunks, Release);
        true
    }

    /// Adds states that `lane` found while it holds a ticket.
    pub fn put(
        &self,
        lane: &mut Lane,
        mut handles: &[u64],
        mut via: impl ExactSizeIterator<Item = u32>,
        depth: u64,
    ) -> Result<(), OutOfMemory> {
        while via.len() > 0 {
            let chunk = match &mut lane.filling {
                Some(chunk) => chunk,
                empty => empty.insert(lane.spare.pop().map_or_else(|| self.pool.take(), Ok)?),
            };
            let count = via.len().min(lane.limit.saturating_sub(chunk.via.len()));
            let (now, later) = handles.split_at(count * self.pool.handle_words);
            chunk.handles.extend_from_slice(now);
            chunk.via.extend(via.by_ref().take(count));
            (chunk.depth, handles) = (depth, later);
            if chunk.via.len() >= lane.limit {
                self.hand_in(lane);
            }
        }
        Ok(())
    }

    fn hand_in(&self, lane: &mut Lane) {
        let Some(chunk) = lane.filling.take() else { return };
        if self.order == Order::DepthFirst {
            lane.deques[lane.side].push(chunk);
            self.tickets.unretired.fetch_add(1, Relaxed);
            self.tickets.available.fetch_add(1, Release);
        } else {
            lane.produced = (lane.produced.0 + 1, lane.produced.1 + chunk.via.len());
            lane.deques[lane.side ^ 1].push(chunk);
        }
    }

    /// Takes back a chunk whose states have all been expanded.
    pub fn recycle(&self, lane: &mut Lane, mut chunk: Chunk) {
        chunk.handles.clear();
        chunk.via.clear();
        if lane.spare.len() < 8 { lane.spare.push(chunk) } else { self.pool.spare.push(chunk) }
    }
}

#[cfg(all(test, loom))]
mod loom_tests;
