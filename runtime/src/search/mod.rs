//! Visiting every reachable state, on any number of threads.
//!
//! A search runs in epochs. Within one, threads share the store and the queue without locks. It ends when the store is
//! full; then the search has both to itself, to grow the store or to change over to another.

mod archive;
mod changeover;
mod frontier;
mod progress;
mod route;
mod worker;

use std::ops::ControlFlow;
use std::time::Instant;

pub use archive::{Archive, Load, Origin};
pub use progress::{Counts, Progress, Snapshot, WallTime};
pub use route::Hop;

use self::frontier::{Frontier, Lane, Queue};
use self::worker::{Pause, Worker};
use crate::batch::{Edge, NO_COMMAND};
use crate::crew::{divisible, divisible_time};
use crate::memory::Budget;
use crate::store::{Access, Fresh, Store};
use crate::{Control, Crew, Cutoff, Phase, Stopwatch, System};

/// Which states are expanded first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Level by level. With one thread, states are expanded in the order in which they were found.
    #[default]
    BreadthFirst,
    /// The most recently found, a small batch at a time.
    DepthFirst,
}

/// A search and its limits.
#[non_exhaustive]
pub struct Search<'a> {
    /// What is searched.
    pub system: &'a dyn System,
    /// Which states are expanded first.
    pub order: Order,
    /// How many threads search.
    pub threads: usize,
    /// For each command t, the commands u < t that move left over it: after t, their successors are found on another
    /// path, and so are not built. Rows as in [`Batch::skip_sets`](crate::batch::Batch), or empty.
    ///
    /// Of the steps into a state from the level before, the one with the highest number is never skipped, since t would
    /// be a higher one. That needs whole levels in order, so only a breadth-first search uses the table.
    pub skip_sets: &'a [u64],
    /// The search stops when it has found more states than this.
    pub max_states: u64,
    /// Whether to measure the time of each [`Phase`].
    pub timed: bool,
    /// The memory for the queue and the buffers; usually the store's too.
    pub budget: Budget,
    /// The deadline and the interrupt.
    pub control: Control,
    /// Where the search reports its counts as it goes.
    pub progress: &'a Progress,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every state that the store told from the others has been expanded.
    Exhausted,
    /// An observer had seen enough.
    Satisfied,
    /// A limit was reached.
    Cutoff(Cutoff),
    /// A step from this state faults.
    Fault(Vec<u64>),
    /// A step from this state outgrows a guessed width.
    Outgrown(Vec<u64>),
}

/// Sees a search go by.
pub trait Observer: Sync {
    /// What one thread tells, until the search next pauses.
    fn watcher(&self) -> Box<dyn Watcher + '_>;
}

/// One thread's share of an [`Observer`].
pub trait Watcher {
    /// Called after each insertion, also one that a full store cut short and that will be repeated.
    fn inserted(&mut self, _insertion: &Insertion<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called exactly once for each state, after its successors were inserted.
    fn expanded(&mut self, _visit: &Visit<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// The watchers of one thread.
#[derive(Default)]
pub struct Watchers<'a>(Vec<Box<dyn Watcher + 'a>>);

impl<'a> Watchers<'a> {
    /// One for each of `observers`.
    pub fn of(observers: &[&'a dyn Observer]) -> Self {
        Self(observers.iter().map(|observer| observer.watcher()).collect())
    }

    /// Adds one that no observer has made.
    pub fn push(&mut self, watcher: impl Watcher + 'a) {
        self.0.push(Box::new(watcher));
    }

    /// Tells each of them of an event, even after one has asked for the end of the search.
    pub fn tell(
        &mut self,
        clock: &mut Stopwatch,
        mut event: impl FnMut(&mut (dyn Watcher + 'a)) -> ControlFlow<()>,
    ) -> Result<(), Ending> {
        let satisfied = self.0.iter_mut().map(|watcher| event(&mut **watcher)).filter(ControlFlow::is_break).count();
        clock.lap(Phase::Observing);
        if satisfied > 0 { Err(Ending::Satisfied) } else { Ok(()) }
    }
}

/// Successors that were offered to the store.
#[derive(Debug)]
#[non_exhaustive]
pub struct Insertion<'a> {
    /// The states that were expanded.
    pub sources: &'a [u64],
    /// The successors. Skipped ones are absent.
    pub targets: &'a [u64],
    /// Where each came from, among the sources.
    pub edges: &'a [Edge],
    /// The positions of the new ones.
    pub fresh: &'a [u32],
}

/// A batch of expanded states.
#[derive(Debug)]
#[non_exhaustive]
pub struct Visit<'a> {
    /// The states.
    pub states: &'a [u64],
    /// The command that first led to each.
    pub via: &'a [u32],
    /// The number of steps of each.
    pub degrees: &'a [u32],
    /// The successors that were built.
    pub targets: &'a [u64],
    /// Where each of those came from.
    pub edges: &'a [Edge],
}

/// A search that has begun.
pub(crate) struct Ongoing<'a> {
    search: &'a Search<'a>,
    store: Box<dyn Store>,
    queue: Queue,
}

impl Ongoing<'_> {
    /// After [`Ending::Satisfied`] it can go on again.
    pub fn go_on(&mut self, observer: &dyn Observer) -> Ending {
        // Only the first ending of an epoch counts, so the observer's may have hidden that of another thread.
        if self.queue.has_lost_states {
            return Ending::Cutoff(Cutoff::Memory);
        }
        self.search.proceed(&mut self.store, &mut self.queue, &[observer], None).expect("it has no time to rest at")
    }
}

impl<'a> Insertion<'a> {
    /// Successors that come from elsewhere, without their sources.
    pub fn new(targets: &'a [u64], edges: &'a [Edge], fresh: &'a [u32]) -> Self {
        Self { sources: &[], targets, edges, fresh }
    }
}

impl<'a> Visit<'a> {
    /// States without their successors.
    pub fn new(states: &'a [u64], via: &'a [u32], degrees: &'a [u32]) -> Self {
        Self { states, via, degrees, targets: &[], edges: &[] }
    }
}

impl<'a> Search<'a> {
    /// A breadth-first search on one thread, limited by `budget` alone.
    pub fn new(system: &'a dyn System, budget: &Budget, progress: &'a Progress) -> Self {
        Self {
            system,
            order: Order::default(),
            threads: 1,
            skip_sets: &[],
            max_states: u64::MAX,
            timed: false,
            budget: budget.clone(),
            control: Control::default(),
            progress,
        }
    }

    /// Searches from the initial state, with the empty `store`, which it may replace by one that the store offers.
    pub fn run(&self, store: &mut Box<dyn Store + '_>, observers: &[&dyn Observer]) -> Ending {
        self.progress.reset();
        let (started, divisible_before) = (Instant::now(), divisible_time());
        let mut queue = Queue::new(self.order, store.handle_words(), &self.budget);
        let ending = match self.start(&mut **store, &mut queue) {
            Ok(()) => self.proceed(store, &mut queue, observers, None).expect("it has no time to rest at"),
            Err(cutoff) => Ending::Cutoff(cutoff),
        };
        if self.timed {
            let total = started.elapsed();
            self.progress.add_wall_time(total);
            self.progress.add_serial_time(total.saturating_sub(divisible_time() - divisible_before));
        }
        ending
    }

    /// Starts a search in `store`, which its observers may interrupt any number of times.
    pub(crate) fn begin(&'a self, mut store: Box<dyn Store>) -> Result<Ongoing<'a>, Cutoff> {
        let mut queue = Queue::new(self.order, store.handle_words(), &self.budget);
        self.start(&mut *store, &mut queue).map(|()| Ongoing { search: self, store, queue })
    }

    /// Searches up to an ending, or until it is time to rest.
    fn proceed(
        &self,
        store: &mut Box<dyn Store + '_>,
        queue: &mut Queue,
        observers: &[&dyn Observer],
        rest_at: Option<Instant>,
    ) -> Option<Ending> {
        loop {
            let (frontier, lanes) = Frontier::open(queue, self.threads.max(1), rest_at);
            let work = |access: Box<dyn Access + '_>, lane| Worker::new(self, access, observers, &frontier, lane).run();
            let lanes = divisible(|| match <[Lane; 1]>::try_from(lanes) {
                Ok([lane]) => vec![work(store.sole_access(), lane)],
                Err(lanes) => Crew::each(lanes, |lane| work(store.access(), lane)),
            });
            match frontier.close(lanes, queue) {
                // Threads report now and then, so they may finish before any sees that together they are past the limit.
                Pause::End(Ending::Exhausted) if self.progress.snapshot().counts.states > self.max_states => {
                    return Some(Ending::Cutoff(Cutoff::States));
                }
                Pause::End(ending) => return Some(ending),
                Pause::Rest => return None,
                Pause::Grow => {
                    if let Err(cutoff) = self.make_room(store, &mut queue.handles()) {
                        return Some(Ending::Cutoff(cutoff));
                    }
                }
            }
        }
    }

    fn crew(&self) -> Crew<'_> {
        Crew::new(self.threads, &self.control)
    }

    fn start(&self, store: &mut dyn Store, queue: &mut Queue) -> Result<(), Cutoff> {
        let fresh = self.insert_initial(store)?;
        Ok(queue.push(0, fresh.whole_handles(store.handle_words()), [NO_COMMAND].into_iter())?)
    }

    /// Puts the initial state into an empty `store`, and counts it.
    fn insert_initial(&self, store: &mut dyn Store) -> Result<Fresh, Cutoff> {
        let mut fresh = Fresh::default();
        while store.access().insert(&self.system.shape().initial, &[], &mut fresh, &mut Stopwatch::default()).is_err() {
            store.grow(self.crew())?;
        }
        self.progress.add(&Counts { states: 1, ..Counts::default() });
        assert_eq!(fresh.positions, [0], "an empty store finds the first state fresh");
        Ok(fresh)
    }

    /// Grows a full `store`, or changes over to one that it offers. `handles` are lists of the handles that are still
    /// needed, none of them twice, and are replaced by those of the new store.
    pub fn make_room(&self, store: &mut Box<dyn Store + '_>, handles: &mut [&mut Vec<u64>]) -> Result<(), Cutoff> {
        let started = Instant::now();
        let outcome = self.change_over(store, handles).and_then(|has_changed| match has_changed {
            true => Ok(()),
            false => store.grow(self.crew()),
        });
        self.progress.add_time(Phase::Growth, started.elapsed() * self.threads.max(1) as u32);
        outcome
    }

    /// Changes over to the first store that is offered and proves good enough, and says whether one did.
    fn change_over(&self, store: &mut Box<dyn Store + '_>, handles: &mut [&mut Vec<u64>]) -> Result<bool, Cutoff> {
        while let Some(offer) = store.replacement() {
            if let Some(other) = changeover::attempt(self, &**store, offer, handles)? {
                *store = other;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests;
