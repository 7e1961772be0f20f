//! A search that can be carried on by another.
//!
//! Whenever a search pauses, each successor of an expanded state is expanded or waits, or lies behind a skipped step
//! and follows from one that waits. So those two lists are all that the next search needs. Neither comes from a table,
//! which may be in pieces when memory has run out: an observer sees each expanded state once, and the queue has the rest.

use std::sync::Mutex;
use std::time::Instant;

use super::frontier::Queue;
use super::{Counts, Ending, Observer, Order, Search};
use crate::store::{Fresh, Store};
use crate::{Crew, Cutoff, Stopwatch};

/// Where a breadth-first search leaves its states, and finds those of an earlier one.
pub trait Archive: Sync {
    /// How far the earlier search got, if there was one.
    fn origin(&self) -> Option<&Origin>;

    /// Sets `load` to more states of the earlier search, unless all have been read: those that wait at `depth`, or
    /// without one those that were expanded. A state may come again at a later depth, and then does not count.
    fn read(&self, depth: Option<u64>, load: &mut Load) -> Result<bool, Cutoff>;

    /// When the search should next be saved.
    fn due(&self) -> Instant;

    /// Takes states that wait at `depth`, each with the command that led to it, for the next save.
    fn keep(&self, depth: u64, states: &[u64], via: &[u32]);
}

/// How far an earlier search got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// What it had counted.
    pub counts: Counts,
    /// The depths at which its states wait: none, one, or one and the next.
    pub depths: Vec<u64>,
}

/// Some states from an [`Archive`].
#[derive(Clone, Debug, Default)]
pub struct Load {
    /// The states, one after the other.
    pub states: Vec<u64>,
    /// For waiting states, the command that led to each.
    pub via: Vec<u32>,
}

impl Search<'_> {
    /// Like [`Search::run`], from where `archive` has an earlier search. Whenever that is due, and at the end, it gives
    /// the archive the waiting states and then calls `save`. One of `observers` has to record the expanded states.
    pub fn run_with(
        &self,
        store: &mut Box<dyn Store + '_>,
        observers: &[&dyn Observer],
        archive: &dyn Archive,
        mut save: impl FnMut(),
    ) -> Ending {
        assert_eq!(self.order, Order::BreadthFirst, "an archive has at most two depths");
        self.progress.reset();
        let mut queue = Queue::new(self.order, store.handle_words(), &self.budget);
        let ready = match archive.origin() {
            Some(origin) => self.restore(store, &mut queue, archive, origin),
            None => self.start(&mut **store, &mut queue),
        };
        if let Err(cutoff) = ready {
            return Ending::Cutoff(cutoff);
        }
        loop {
            let ending = self.proceed(store, &mut queue, observers, Some(archive.due()));
            let (mut access, mut states) = (store.access(), Vec::new());
            for chunk in queue.levels.iter().flatten() {
                states.resize(chunk.via.len() * self.system.shape().words(), 0);
                access.fetch(&chunk.handles, &mut states);
                archive.keep(chunk.depth, &states, &chunk.via);
            }
            save();
            if let Some(ending) = ending {
                return ending;
            }
        }
    }

    fn restore(
        &self,
        store: &mut Box<dyn Store + '_>,
        queue: &mut Queue,
        archive: &dyn Archive,
        origin: &Origin,
    ) -> Result<(), Cutoff> {
        self.progress.add(&origin.counts);
        if origin.depths.is_empty() {
            return Ok(());
        }
        let mut lists = [None].into_iter().chain(origin.depths.iter().copied().map(Some));
        let states =
            lists.try_fold(0, |sum, depth| self.admit(store, queue, archive, depth).map(|admitted| sum + admitted))?;
        self.progress.reset();
        self.progress.add(&Counts { states, ..origin.counts });
        Ok(())
    }

    /// Inserts one list of the archive on all threads, and returns how many of its states were new.
    fn admit(
        &self,
        store: &mut Box<dyn Store + '_>,
        queue: &mut Queue,
        archive: &dyn Archive,
        depth: Option<u64>,
    ) -> Result<u64, Cutoff> {
        let mut porters = vec![Porter::default(); self.threads.max(1)];
        loop {
            let shared = Mutex::new(&mut *queue);
            let finished = Crew::each(&mut porters, |porter| porter.carry(self, &**store, &shared, archive, depth));
            if finished.into_iter().collect::<Result<Vec<_>, Cutoff>>()?.into_iter().all(|finished| finished) {
                return Ok(porters.iter().map(|porter| porter.admitted).sum());
            }
            self.make_room(store, &mut queue.handles())?;
        }
    }
}

/// One thread's part in restoring a list.
#[derive(Clone, Default)]
struct Porter {
    load: Load,
    /// The states of the load that are in the store.
    done: usize,
    admitted: u64,
}

impl Porter {
    /// Returns `false` if the store is full before the list ends.
    fn carry(
        &mut self,
        search: &Search<'_>,
        store: &dyn Store,
        queue: &Mutex<&mut Queue>,
        archive: &dyn Archive,
        depth: Option<u64>,
    ) -> Result<bool, Cutoff> {
        let (words, mut access, mut fresh) = (search.system.shape().words(), store.access(), Fresh::default());
        loop {
            for batch in self.load.states[self.done * words..].chunks(words * (2048 / words).max(1)) {
                fresh.clear();
                let outcome = access.insert(batch, &[], &mut fresh, &mut Stopwatch::default());
                self.admitted += fresh.positions.len() as u64;
                if let Some(depth) = depth {
                    let via = fresh.positions.iter().map(|&position| self.load.via[self.done + position as usize]);
                    queue.lock().expect("no panic").push(depth, &fresh.handles, via)?;
                }
                if outcome.is_err() {
                    return Ok(false);
                }
                self.done += batch.len() / words;
            }
            search.control.check()?;
            self.done = 0;
            if !archive.read(depth, &mut self.load)? {
                self.load.states.clear();
                return Ok(true);
            }
        }
    }
}
