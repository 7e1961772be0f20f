//! How a model is to be run.

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use spelunk_load::Format;
use spelunk_platform::machine;
use spelunk_runtime::Control;

use crate::{Backend, Checkpoints, Model, Optimisation, Order, Progress, Technique, store};

/// How a model is to be run. Verdicts, and the numbers of states, transitions and deadlocks, depend on none of it but
/// [fairness](Self::fair) and [reduction](Self::reduce), unless a limit is reached or the store is lossy.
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
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) time_limit: Option<Duration>,
    max_states: Option<u64>,
    pub(crate) backend: Backend,
    pub(crate) store: store::Kind,
    order: Order,
    seed: u64,
    disabled: Vec<Optimisation>,
    techniques: Vec<Technique>,
    pub(crate) fair: bool,
    pub(crate) shortest: bool,
    pub(crate) reduce: bool,
    pub(crate) checkpoints: Option<Checkpoints>,
    #[cfg(feature = "cluster")]
    pub(crate) cluster: Option<crate::cluster::Cluster>,
    pub(crate) listener: Option<Listener>,
}

type Callback = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Listener(pub Arc<Callback>);

impl fmt::Debug for Listener {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Listener")
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: machine::usable_memory(),
            time_limit: None,
            max_states: None,
            backend: Backend::default(),
            store: store::Kind::default(),
            order: Order::default(),
            seed: 0,
            disabled: Vec::new(),
            techniques: Technique::switches().collect(),
            fair: false,
            shortest: false,
            reduce: false,
            checkpoints: None,
            #[cfg(feature = "cluster")]
            cluster: None,
            listener: None,
        }
    }
}

impl Options {
    /// The most threads that a search can have.
    pub const MOST_THREADS: usize = spelunk_checker::Options::MOST_THREADS;

    /// All cores, most of the memory, and no other limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many threads search, from 1 to 1,024. rustc may run beside them.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, Self::MOST_THREADS);
        self
    }

    /// The bytes that the whole process may have resident, the caller's own included.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes.min(machine::available_memory());
        self
    }

    /// The time for each run. One step of an analysis is not interrupted, which takes seconds on the largest nets.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// A search stops when it finds more states than this.
    pub fn max_states(mut self, states: u64) -> Self {
        self.max_states = Some(states);
        self
    }

    /// What runs the successor function.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// What keeps the visited states. Searches that need edges, as LTL and CTL do, have a store of their own.
    pub fn store(mut self, store: store::Kind) -> Self {
        self.store = store;
        self
    }

    /// Which states are expanded first.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Decides the choices of random walks.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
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
    pub fn checkpoints(self, folder: impl Into<PathBuf>, interval: Duration) -> Self {
        let mut checkpoints = Checkpoints::new(folder);
        checkpoints.interval = interval;
        self.checkpoints_with(checkpoints)
    }

    /// The same, with a say in whether the folder may be new and whether it may have a checkpoint.
    pub fn checkpoints_with(mut self, checkpoints: Checkpoints) -> Self {
        self.checkpoints = Some(checkpoints);
        self
    }

    /// Splits the states among the processes of `cluster`.
    #[cfg(feature = "cluster")]
    pub fn cluster(mut self, cluster: crate::cluster::Cluster) -> Self {
        self.cluster = Some(cluster);
        self
    }

    /// Whether exploring leaves out orders of independent steps, by stubborn sets. Then only deadlocks are counted in full.
    pub fn reduce(mut self, reduce: bool) -> Self {
        self.reduce = reduce;
        self
    }

    /// Switches an optimisation off, to measure what it is worth.
    pub fn disable(mut self, optimisation: Optimisation) -> Self {
        self.disabled.push(optimisation);
        self
    }

    /// Switches a technique off.
    pub fn without(mut self, technique: Technique) -> Self {
        self.techniques.retain(|&other| other != technique);
        self
    }

    /// Switches off every technique but these, and those that they build on.
    pub fn only(mut self, chosen: &[Technique]) -> Self {
        self.techniques.retain(|&other| chosen.iter().any(|&technique| technique == other || technique.needs(other)));
        self
    }

    /// Has `listener` called on the caller's thread about every 20 ms, and so never in a shorter run. When it breaks,
    /// the run is cancelled, and returns what it has with [`Cutoff::Interrupt`](crate::Cutoff::Interrupt).
    pub fn on_progress(mut self, listener: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.listener = Some(Listener(Arc::new(listener)));
        self
    }

    /// What [`Self::threads`] has set.
    pub fn get_threads(&self) -> usize {
        self.threads
    }

    /// What [`Self::memory`] has set.
    pub fn get_memory(&self) -> usize {
        self.memory
    }

    /// What [`Self::max_states`] has set.
    pub fn get_max_states(&self) -> Option<u64> {
        self.max_states
    }

    /// What [`Self::backend`] has set.
    pub fn get_backend(&self) -> Backend {
        self.backend
    }

    /// What [`Self::store`] has set.
    pub fn get_store(&self) -> &store::Kind {
        &self.store
    }

    /// What [`Self::cluster`] has set.
    #[cfg(feature = "cluster")]
    pub fn get_cluster(&self) -> Option<&crate::cluster::Cluster> {
        self.cluster.as_ref()
    }

    /// Whether `optimisation` has not been [disabled](Self::disable).
    pub fn uses(&self, optimisation: Optimisation) -> bool {
        !self.disabled.contains(&optimisation)
    }

    /// The checker's options for work on `model` under `control`.
    pub(crate) fn for_checker(&self, model: Option<&Model>, control: &Control) -> spelunk_checker::Options {
        let mut options = spelunk_checker::Options::default();
        (options.threads, options.memory, options.max_states) = (self.threads, self.memory, self.max_states);
        (options.backend, options.store, options.order) = (self.backend, self.store.clone(), self.order);
        options.seed = self.seed;
        options.disabled.clone_from(&self.disabled);
        options.techniques = self.techniques.iter().map(|technique| technique.0).collect();
        options.checkpoints.clone_from(&self.checkpoints);
        options.control = control.clone();
        if let Some(Format::Library(library)) = model.map(|model| &model.loaded.format) {
            options.precompiled = Some(library.clone());
        }
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            options.cluster = Some(cluster.0.clone());
        }
        options
    }
}
