//! The search for paths in breadth-first order, in which any number of threads find states in the order that one would.
//!
//! A level is taken in rounds, each of a few consecutive shares. Threads expand a share each, then sift the successors
//! through the store, and then put the new ones of each share back in order. At last the picker is shown the states in
//! order, in windows that depend on the level alone. So what it picks, and whether a pick, a fault or the limit on states
//! comes first, does not depend on the threads. A narrow level is left to one thread, which wakes no other.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;

use super::Trail;
use super::share::{Run, Share};
use super::sifter::Sifter;
use crate::batch::NO_COMMAND;
use crate::executor::Picker;
use crate::search::{Counts, Ending, Search};
use crate::store::{Access, Full, Store};
use crate::{Crew, Cutoff};

/// A thread is woken for no fewer windows than this.
const LEAST_WINDOWS: usize = 4;
/// The buffers of a share should take about so many bytes, if the budget has plenty. That repays waking a thread.
const SHARE_BYTES: usize = 4 << 20;

pub(super) fn search(
    search: &Search<'_>,
    store: &mut Box<dyn Store>,
    picker: &mut dyn Picker<'_>,
    trail: &mut Trail,
) -> Ending {
    let (shape, threads) = (search.system.shape(), search.threads.max(1));
    let mut levels = Levels {
        search,
        picker,
        trail,
        handle_words: store.handle_words(),
        window: (4096 / shape.words()).min((1 << 16) / shape.commands.max(1)).clamp(1, 256),
        share_windows: LEAST_WINDOWS,
        waiting: VecDeque::new(),
        taken: 0,
        level: 0..1,
        depth: 0,
        shares: (0..threads).map(|_| Share::new(search)).collect(),
        sifters: (0..threads).map(|_| Sifter::default()).collect(),
        busy: 0,
    };
    let Err(ending) = levels.run(store);
    ending
}

struct Levels<'a, 'p> {
    search: &'a Search<'a>,
    picker: &'a mut dyn Picker<'p>,
    trail: &'a mut Trail,
    handle_words: usize,
    /// The states that the picker sees at once, and the windows in a full share.
    window: usize,
    share_windows: usize,
    /// The states that are in no share yet, but for so many of the first run.
    waiting: VecDeque<Run>,
    taken: usize,
    /// The numbers of those in the present level.
    level: Range<u64>,
    depth: u64,
    shares: Vec<Share<'a>>,
    sifters: Vec<Sifter>,
    /// How many of each are at work in this round.
    busy: usize,
}

impl Levels<'_, '_> {
    fn run(&mut self, store: &mut Box<dyn Store>) -> Result<Infallible, Ending> {
        self.start(&mut **store)?;
        loop {
            let sifted = if self.threads_wanted() > 1 {
                self.expand_together(&**store);
                self.sift_together(&**store)
            } else {
                match self.rounds_alone(&mut *store.sole_access())? {
                    Ok(()) => continue,
                    Err(Full) => Err(Full),
                }
            };
            let sifted = sifted.or_else(|Full| self.grow_and_sift(store));
            self.conclude(sifted)?;
        }
    }

    fn start(&mut self, store: &mut dyn Store) -> Result<(), Cutoff> {
        let search = self.search;
        search.progress.reset();
        let fresh = search.insert_initial(store)?;
        self.waiting.push_back(Run { handles: fresh.handles, via: vec![NO_COMMAND], _lease: search.budget.lease() });
        Ok(())
    }

    fn windows_left(&self) -> usize {
        ((self.level.end - self.level.start) as usize).div_ceil(self.window)
    }

    fn threads_wanted(&self) -> usize {
        (self.windows_left() / LEAST_WINDOWS).clamp(1, self.shares.len())
    }

    /// Fills the shares for a round.
    fn deal(&mut self) {
        self.busy = self.threads_wanted();
        let size = self.window * self.windows_left().div_ceil(self.busy).min(self.share_windows);
        for share in &mut self.shares[..self.busy] {
            let count = size.min((self.level.end - self.level.start) as usize);
            share.first = self.level.start;
            self.level.start += count as u64;
            share.handles.clear();
            share.via.clear();
            while share.via.len() < count {
                let run = &self.waiting[0];
                let end = run.via.len().min(self.taken + count - share.via.len());
                share.handles.extend(&run.handles[self.taken * self.handle_words..end * self.handle_words]);
                share.via.extend(&run.via[self.taken..end]);
                self.taken = end;
                if end == run.via.len() {
                    self.waiting.pop_front();
                    self.taken = 0;
                }
            }
        }
        self.sifters[..self.busy].iter_mut().for_each(|sifter| sifter.reset(self.busy));
    }

    /// Rounds on this thread, until one is worth sharing or the store is full in the middle of one.
    fn rounds_alone(&mut self, access: &mut dyn Access) -> Result<Result<(), Full>, Ending> {
        while self.threads_wanted() == 1 {
            self.deal();
            self.shares[0].expand(access, 1);
            if self.sifters[0].sift(self.shares[0].bins.iter(), access, self.handle_words).is_err() {
                return Ok(Err(Full));
            }
            self.conclude(Ok(()))?;
        }
        Ok(Ok(()))
    }

    fn expand_together(&mut self, store: &dyn Store) {
        self.deal();
        let (busy, window) = (self.busy, self.window);
        Crew::each(self.shares[..busy].iter_mut().map(|share| (share, self.picker.fork())), |(share, mut fork)| {
            share.expand(&mut *store.access(), busy);
            share.preview(&mut *fork, window);
        });
    }

    fn sift_together(&mut self, store: &dyn Store) -> Result<(), Full> {
        let shares = &self.shares[..self.busy];
        let outcomes = Crew::each(self.sifters[..self.busy].iter_mut().enumerate(), |(bin, sifter)| {
            sifter.sift(shares.iter().map(|share| &share.bins[bin]), &mut *store.access(), store.handle_words())
        });
        outcomes.into_iter().collect()
    }

    fn grow_and_sift(&mut self, store: &mut Box<dyn Store>) -> Result<(), Cutoff> {
        if let Some(run) = self.waiting.front_mut() {
            run.handles.drain(..self.taken * self.handle_words);
            run.via.drain(..std::mem::take(&mut self.taken));
        }
        loop {
            let found = self.sifters[..self.busy].iter_mut().flat_map(|sifter| &mut sifter.found);
            let waiting = self.waiting.iter_mut().map(|run| &mut run.handles);
            self.search.make_room(store, &mut Vec::from_iter(waiting.chain(found.map(|found| &mut found.handles))))?;
            if self.sift_together(&**store).is_ok() {
                return Ok(());
            }
        }
    }

    /// Ends a round. Its states are judged even if there was no room for their successors.
    fn conclude(&mut self, sifted: Result<(), Cutoff>) -> Result<(), Ending> {
        let collected = sifted.and_then(|()| self.collect());
        (0..self.busy).try_for_each(|share| self.judge(share))?;
        collected?;
        self.adjust_shares();
        if self.level.is_empty() {
            (self.level.end, self.depth) = (self.trail.log.states(), self.depth + 1);
        }
        if self.level.is_empty() { Err(Ending::Exhausted) } else { Ok(()) }
    }

    fn collect(&mut self) -> Result<(), Cutoff> {
        let (sifters, handle_words) = (&self.sifters[..self.busy], self.handle_words);
        let outcomes = Crew::each(self.shares[..self.busy].iter_mut().enumerate(), |(number, share)| {
            share.collect(sifters.iter().map(|sifter| &sifter.found[number]), handle_words)
        });
        outcomes.into_iter().collect()
    }

    /// Shows a share to the picker, and logs and queues its new states.
    fn judge(&mut self, share: usize) -> Result<(), Ending> {
        let (share, Trail { log, ends }) = (&mut self.shares[share], &mut *self.trail);
        let mut positions = Vec::new();
        for window in share.windows(self.window) {
            let shown = if window.end <= share.dull { window.end..window.end } else { window.clone() };
            let first = share.first + shown.start as u64;
            self.picker.hear_of(first);
            let flow = self.picker.pick(&share.visit(shown), &mut positions);
            ends.extend(positions.drain(..).map(|position| first + position as u64));
            let found = share.entries.partition_point(|entry| (entry.parent as usize) < window.end);
            if flow.is_break() {
                return Err(Ending::Satisfied);
            } else if log.states() + found as u64 > self.search.max_states {
                return Err(Cutoff::States.into());
            }
        }
        if let Some(ending) = share.halt.take() {
            if !matches!(ending, Ending::Cutoff(_)) {
                ends.push(share.first + share.degrees.len() as u64);
            }
            return Err(ending);
        }
        self.search.progress.add(&Counts { depth: self.depth, ..std::mem::take(&mut share.counts) });
        self.waiting.extend(share.run.take());
        Ok(log.append(share.first, &mut share.entries)?)
    }

    /// Lets the size of the next shares follow what the states of the last have needed.
    fn adjust_shares(&mut self) {
        let (share, budget) = (&self.shares[0], &self.search.budget);
        let bytes = SHARE_BYTES.min(budget.limit() / self.shares.len() / 32);
        let per_window = share.bytes_for(share.edges.len() + share.via.len()) * self.window / share.via.len();
        self.share_windows = (bytes / per_window).clamp(1, 2 * self.share_windows);
    }
}
