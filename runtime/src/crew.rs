//! Work on several threads.
//!
//! A search shares out work at every growth and every level, far too often to start threads each time. So the thread that
//! shares it out keeps its helpers until it ends itself, and joins them then.

use std::cell::Cell;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use spelunk_platform::shortage;

use crate::{Control, Cutoff};

thread_local! {
    /// Absent while they are at work, so that work within that work gets helpers of its own.
    static HELPERS: Cell<Option<Helpers>> = const { Cell::new(None) };
    static DIVISIBLE_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Does `work` that threads could divide among them, even if there is only one now.
pub(crate) fn divisible<R>(work: impl FnOnce() -> R) -> R {
    let (before, started) = (divisible_time(), Instant::now());
    let result = work();
    DIVISIBLE_TIME.set(before + started.elapsed());
    result
}

/// The time that this thread has spent in [`divisible`] work. All its other time is serial.
pub(crate) fn divisible_time() -> Duration {
    DIVISIBLE_TIME.get()
}

struct Helpers {
    pool: ThreadPool,
    /// Dropped after the pool, which tells the threads to end.
    threads: Threads,
}

struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        // A panic in their work has already been passed on.
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Helpers {
    fn start(count: usize) -> Self {
        let mut threads = Threads(Vec::new());
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|helper| {
            threads.0.push(shortage::needed(thread::Builder::new().spawn(|| helper.run())));
            Ok(())
        });
        Self { pool: builder.build().expect("every thread has started"), threads }
    }
}

/// The threads of a search, for work that is shared out while the search pauses.
#[derive(Clone, Copy, Debug)]
pub struct Crew<'a> {
    threads: usize,
    control: &'a Control,
}

impl<'a> Crew<'a> {
    /// `threads` threads, of which the caller is one.
    #[doc(hidden)]
    pub fn new(threads: usize, control: &'a Control) -> Self {
        Self { threads: threads.max(1), control }
    }

    /// Runs `work` on all `inputs` at once, with a thread for each, and returns the results in order.
    #[doc(hidden)]
    pub fn each<I: Send, R: Send>(inputs: impl IntoIterator<Item = I>, work: impl Fn(I) -> R + Sync) -> Vec<R> {
        let mut inputs = inputs.into_iter();
        let (own, others) = (inputs.next(), Vec::from_iter(inputs));
        if others.is_empty() {
            return own.map(work).into_iter().collect();
        }
        let enough = HELPERS.take().filter(|helpers| helpers.threads.0.len() >= others.len());
        let helpers = enough.unwrap_or_else(|| Helpers::start(others.len()));
        let (mut results, work) = (Vec::from_iter(others.iter().map(|_| None)), &work);
        let own = helpers.pool.in_place_scope(|scope| {
            for (input, result) in others.into_iter().zip(&mut results) {
                scope.spawn(move |_| *result = Some(work(input)));
            }
            own.map(work)
        });
        HELPERS.set(Some(helpers));
        own.into_iter().chain(results.into_iter().flatten()).collect()
    }

    /// Shares out `items`, each of which should take between a microsecond and a fraction of a second.
    /// Every thread has a `Scratch` of its own.
    pub fn share<T, Scratch: Default>(
        self,
        items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T, &mut Scratch) + Sync,
    ) -> Result<(), Cutoff> {
        let (threads, is_divisible) = (self.threads.min(items.len()), items.len() > 1);
        let items = Mutex::new(items);
        let next = || items.lock().expect("taking an item does not panic").next();
        let work_all = || {
            Self::each(0..threads, |_| {
                let mut scratch = Scratch::default();
                std::iter::from_fn(next).try_for_each(|item| self.control.check().map(|()| work(item, &mut scratch)))
            })
        };
        let outcomes = if is_divisible { divisible(work_all) } else { work_all() };
        outcomes.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn all_inputs_are_at_work_at_once_and_on_the_same_threads_each_time() {
        let threads = || {
            let all = Barrier::new(9);
            let ids = Crew::each(0..9, |input| (input, all.wait(), thread::current().id()));
            assert!(ids.iter().map(|result| result.0).eq(0..9));
            HashSet::<_>::from_iter(ids.into_iter().map(|result| result.2))
        };
        let first = threads();
        assert!(first.len() == 9 && (0..200).all(|_| threads() == first));
    }

    #[test]
    fn work_can_share_out_work_of_its_own() {
        let all = Barrier::new(9);
        let leaders = Crew::each(0..3, |_| Crew::each(0..3, |_| all.wait().is_leader())).concat();
        assert_eq!((leaders.len(), leaders.iter().filter(|&&leads| leads).count()), (9, 1));
    }
}
