//! Where searches run: in this process alone, or shared among several.
//!
//! Every process of a shared run makes the same calls in the same order, and each gets the results of all.

use std::ops::ControlFlow;

use crate::cycle::{CycleSearch, Emptiness};
use crate::search::{Archive, Ending, Hop, Observer, Search, Visit};
use crate::store::{Kind, Resources, Statistics, Tuning};
use crate::{Control, Cutoff};

/// Spells out what all processes must have in common. It is called only where there are several.
pub type Fingerprint<'a> = &'a (dyn Fn() -> String + Sync);

/// Runs searches.
pub trait Executor: std::fmt::Debug + Send + Sync {
    /// The number of this process, from 0.
    fn rank(&self) -> usize;

    /// How many processes there are.
    fn ranks(&self) -> usize;

    /// If it can only search level by level, a phrase for how it runs, such as "on several processes".
    fn restriction(&self) -> Option<&'static str>;

    /// Waits for the other processes. The error says why this one is turned away. Only the first call does anything.
    fn join(&self, subject: Fingerprint<'_>, control: &Control) -> Result<(), String>;

    /// Visits every reachable state.
    fn sweep(&self, search: &Search<'_>, sweep: &Sweep<'_>) -> Swept;

    /// As [`Search::routes`], in a lossless store.
    fn routes(&self, search: &Search<'_>, task: &Task<'_>, picker: &mut dyn Picker<'_>) -> (Ending, Vec<Vec<Hop>>);

    /// As [`CycleSearch::run`]. `search` is of the same product, and `accepts` judges its states.
    fn find_cycle(
        &self,
        cycles: &CycleSearch<'_>,
        search: &Search<'_>,
        task: &Task<'_>,
        accepts: Acceptance<'_>,
    ) -> Emptiness;

    /// Adds to each of `counts` those of the other processes, unless a limit of `search` comes first.
    fn sum(&self, search: &Search<'_>, counts: &mut [u64]) -> Result<(), Cutoff>;
}

/// Tells whether a state of a product is accepting.
pub type Acceptance<'a> = &'a (dyn Fn(&[u64]) -> bool + Sync);

/// What every kind of search needs, beyond what a [`Search`] says.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// All that processes must have in common for their states to mean the same.
    pub fingerprint: Fingerprint<'a>,
    /// The optimisations of the stores.
    pub tuning: Tuning,
}

/// A search of all states.
pub struct Sweep<'a> {
    /// What the states mean, and how to store them.
    pub task: Task<'a>,
    /// The kind of store.
    pub store: &'a Kind,
    /// They see this process's states.
    pub observers: &'a [&'a dyn Observer],
    /// What speaks for this process when the search pauses.
    pub host: &'a dyn Host,
    /// This process's part of an earlier search to carry on, and where to save its part of this one.
    pub archive: Option<&'a dyn Archive>,
}

/// One process's voice at the pauses of a [`Sweep`].
pub trait Host: Sync {
    /// What all should know. If the pause `saves`, the archive has just been given this process's waiting states.
    fn report(&self, saves: bool) -> Vec<u8>;

    /// Hears the reports of all processes. That of the first decides.
    fn confer(&self, reports: &[Vec<u8>], saves: bool) -> Decision;
}

/// What comes of a pause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Whether to stop.
    pub has_enough: bool,
    /// States that were expanded in the present level, and that paths are wanted to.
    pub picks: Vec<u64>,
}

/// The result of a [`Sweep`], which is the same for all processes unless one is lost.
#[derive(Clone, Debug, PartialEq)]
pub struct Swept {
    /// How it ended.
    pub ending: Ending,
    /// All stores as one.
    pub store: Option<Statistics>,
    /// The part of each process, if there are several.
    pub shares: Vec<Share>,
    /// The threads of each process.
    pub threads: usize,
}

/// One process's part in a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// The states that it owns.
    pub states: u64,
    /// The memory of its stores.
    pub store_bytes: u64,
    /// What it has written to the others.
    pub sent_bytes: u64,
}

/// Chooses the states that paths are wanted to.
pub trait Picker<'p>: Send {
    /// Appends the positions in `visit` of the states that it picks, and says whether it has had enough.
    fn pick(&mut self, visit: &Visit<'_>, positions: &mut Vec<usize>) -> ControlFlow<()>;

    /// The search has found so many states, of which this has seen only some.
    fn hear_of(&mut self, _states: u64) {}

    /// A copy, which sees some of the states and only makes suggestions. Where that picks nothing, this must not either.
    fn fork(&self) -> Box<dyn Picker<'p> + 'p>;
}

/// Picks nothing, so that the search goes on to the first fault or overflow.
impl<'p> Picker<'p> for () {
    fn pick(&mut self, _: &Visit<'_>, _: &mut Vec<usize>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn fork(&self) -> Box<dyn Picker<'p> + 'p> {
        Box::new(())
    }
}

impl Swept {
    /// The result of a search that did not get as far as having a store.
    pub fn cut_short(cutoff: Cutoff, threads: usize) -> Self {
        Self { ending: cutoff.into(), store: None, shares: Vec::new(), threads }
    }
}

/// This process alone.
#[derive(Clone, Copy, Debug)]
pub struct Local;

impl Executor for Local {
    fn rank(&self) -> usize {
        0
    }

    fn ranks(&self) -> usize {
        1
    }

    fn restriction(&self) -> Option<&'static str> {
        None
    }

    fn join(&self, _: Fingerprint<'_>, _: &Control) -> Result<(), String> {
        Ok(())
    }

    fn sweep(&self, search: &Search<'_>, sweep: &Sweep<'_>) -> Swept {
        let resources = Resources { budget: search.budget.clone(), tuning: sweep.task.tuning };
        let Ok(mut store) = sweep.store.create(search.system.shape(), &resources) else {
            return Swept::cut_short(Cutoff::Memory, search.threads);
        };
        let save = || drop(sweep.host.confer(&[sweep.host.report(true)], true));
        let ending = match sweep.archive {
            Some(archive) => search.run_with(&mut store, sweep.observers, archive, save),
            None => search.run(&mut store, sweep.observers),
        };
        Swept { ending, store: Some(store.statistics()), shares: Vec::new(), threads: search.threads }
    }

    fn routes(&self, search: &Search<'_>, task: &Task<'_>, picker: &mut dyn Picker<'_>) -> (Ending, Vec<Vec<Hop>>) {
        let resources = Resources { budget: search.budget.clone(), tuning: task.tuning };
        match Kind::Auto.create(search.system.shape(), &resources) {
            Ok(mut store) => search.routes(&mut store, picker),
            Err(out_of_memory) => (out_of_memory.into(), Vec::new()),
        }
    }

    fn find_cycle(&self, cycles: &CycleSearch<'_>, _: &Search<'_>, _: &Task<'_>, _: Acceptance<'_>) -> Emptiness {
        cycles.run()
    }

    fn sum(&self, _: &Search<'_>, _: &mut [u64]) -> Result<(), Cutoff> {
        Ok(())
    }
}
