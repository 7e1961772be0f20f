//! How a model is to be run.

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use spelunk_checker::Checkpoints;
use spelunk_platform::machine;
use spelunk_runtime::Control;

use crate::{Backend, Counts, Model, Order, Stage, store};

type Listener = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

/// How a model is to be run. Verdicts, and the numbers of states, transitions and deadlocks, depend on none of it but
/// [fairness](Self::fair), unless a limit is reached or the store is lossy.
///
/// ```
/// use std::ops::ControlFlow;
/// use spelunk::{Cutoff, Model, Options, Stop};
///
/// let options = Options::new().threads(1).on_progress(|progress| {
///     println!("{} states", progress.counts.states);
///     if progress.counts.states < 1000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// });
/// let exploration = Model::load("models/philosophers.dve")?.explore(&options)?;
/// assert_eq!(exploration.stopped, Some(Stop::Cutoff(Cutoff::Interrupt)));
/// # Ok::<(), spelunk::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    search: spelunk_checker::Options,
    time_limit: Option<Duration>,
    pub(crate) fair: bool,
    pub(crate) shortest: bool,
    pub(crate) listener: Option<Arc<Listener>>,
}

/// A run at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is busy with.
    pub stage: Stage,
    /// The counts of its latest search.
    pub counts: Counts,
    /// The time since it started.
    pub elapsed: Duration,
}

impl Options {
    /// All cores, most of the memory, and no other limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many threads search, from 1 to 1,024. rustc may run beside them.
    pub fn threads(mut self, threads: usize) -> Self {
        self.search.threads = threads.clamp(1, spelunk_checker::Options::MOST_THREADS);
        self
    }

    /// The bytes that the whole process may have resident, the caller's own included.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.search.memory = bytes.min(machine::available_memory());
        self
    }

    /// The time for each run. The analysis before a search is not interrupted, which takes seconds on the largest nets.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// A search stops when it finds more states than this.
    pub fn max_states(mut self, states: u64) -> Self {
        self.search.max_states = Some(states);
        self
    }

    /// What runs the successor function.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.search.backend = backend;
        self
    }

    /// What keeps the visited states. Searches that need edges, as LTL and CTL do, have a store of their own.
    pub fn store(mut self, store: store::Kind) -> Self {
        self.search.store = store;
        self
    }

    /// Which states are expanded first.
    pub fn order(mut self, order: Order) -> Self {
        self.search.order = order;
        self
    }

    /// Decides the choices of random walks.
    pub fn seed(mut self, seed: u64) -> Self {
        self.search.seed = seed;
        self
    }

    /// Whether only weakly fair runs count, for LTL and for a property process.
    pub fn fair(mut self, fair: bool) -> Self {
        self.fair = fair;
        self
    }

    /// Whether every finite trace has to be a shortest one.
    pub fn shortest(mut self, shortest: bool) -> Self {
        self.shortest = shortest;
        self
    }

    /// Saves the search in `folder` at an `interval` and whenever it stops, and carries on from what is there.
    pub fn checkpoints(mut self, folder: impl Into<PathBuf>, interval: Duration) -> Self {
        self.search.checkpoints.insert(Checkpoints::new(folder)).interval = interval;
        self
    }

    /// Has `listener` called on the caller's thread about every 20 ms, and so never in a shorter run. When it breaks,
    /// the run is cancelled, and returns what it has with [`Cutoff::Interrupt`](crate::Cutoff::Interrupt).
    pub fn on_progress(mut self, listener: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// The checker's options for a run of `model` that starts now.
    pub(crate) fn start(&self, model: &Model) -> spelunk_checker::Options {
        let mut options = self.search.clone();
        options.control = Control::until(self.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
        options.precompiled.clone_from(&model.precompiled);
        options
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { search, time_limit, fair, shortest, .. } = self;
        let mut fields = out.debug_struct("Options");
        fields.field("search", search).field("time_limit", time_limit).field("fair", fair).field("shortest", shortest);
        fields.finish_non_exhaustive()
    }
}
