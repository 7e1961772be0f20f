//! How a model is to be run.

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use spelunk_explicit::Settings;
use spelunk_load::Format;
use spelunk_platform::machine;
use spelunk_runtime::executor::{Executor, Local};
use spelunk_runtime::store::Tuning;

use crate::{Backend, Checkpoints, Error, Model, Optimisation, Order, Progress, Technique, store};

/// How a model is to be run. Verdicts, and the numbers of states, transitions and deadlocks, depend on none of it but
/// [fairness](Self::fair), [reduction](Self::reduce) and [symmetry](Self::symmetry), unless a limit is reached or the store is lossy.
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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) settings: Settings,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) switched_off: Vec<Technique>,
    pub(crate) chosen: Vec<Technique>,
    pub(crate) fair: bool,
    pub(crate) shortest: bool,
    pub(crate) reduce: bool,
    pub(crate) symmetry: bool,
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

impl Options {
    /// The most threads that a search can have.
    pub const MOST_THREADS: usize = Settings::MOST_THREADS;

    /// The most [hash functions](Self::hashes) that a Bloom filter can have.
    pub const MOST_HASHES: u32 = Tuning::MOST_HASHES;

    /// All cores, most of the memory, and no other limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many threads search, from 1 to 1,024. rustc may run beside them.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads.clamp(1, Self::MOST_THREADS);
        self
    }

    /// The bytes that the whole process may have resident, the caller's own included.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.settings.memory = bytes.min(machine::available_memory());
        self
    }

    /// The time for each run. One step of an analysis is not interrupted, which takes seconds on the largest nets.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// A search stops when it finds more states than this.
    pub fn max_states(mut self, states: u64) -> Self {
        self.settings.max_states = Some(states);
        self
    }

    /// What runs the successor function.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.backend = backend;
        self
    }

    /// What keeps the visited states. Searches that need edges, as LTL and CTL do, have a store of their own.
    pub fn store(mut self, store: store::Kind) -> Self {
        self.settings.store = store;
        self
    }

    /// The bytes of the Bloom filter of the store `bitstate`, or of the table that the fingerprints of `hash` are cut
    /// to fit. With `None` they follow from the memory. Other stores refuse a size.
    pub fn store_size(mut self, bytes: impl Into<Option<usize>>) -> Self {
        self.settings.lossy_bytes = bytes.into();
        self
    }

    /// How many bits a state sets in the Bloom filter of the store `bitstate`, from 1 to [`Self::MOST_HASHES`]. With
    /// `None` they are four. Other stores refuse a number.
    pub fn hashes(mut self, count: impl Into<Option<u32>>) -> Self {
        self.settings.hashes = count.into();
        self
    }

    /// Which states are expanded first.
    pub fn order(mut self, order: Order) -> Self {
        self.settings.order = order;
        self
    }

    /// Decides the choices of random walks.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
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
        self.settings.checkpoints = Some(checkpoints);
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

    /// Whether exploring keeps one state of each orbit of the model's symmetries, and so counts orbits.
    pub fn symmetry(mut self, symmetry: bool) -> Self {
        self.symmetry = symmetry;
        self
    }

    /// Switches an optimisation off, to measure what it is worth.
    pub fn disable(mut self, optimisation: Optimisation) -> Self {
        self.settings.disabled.push(optimisation);
        self
    }

    /// Switches a technique off.
    pub fn without(mut self, technique: Technique) -> Self {
        self.switched_off.push(technique);
        self
    }

    /// Switches off every technique but these, and those that they build on. Those with a SAT solver run only if they are chosen here.
    pub fn only(mut self, chosen: &[Technique]) -> Self {
        let is_needed =
            |other: Technique| chosen.iter().any(|&technique| technique == other || technique.0.refines(other.0));
        self.switched_off.extend(Technique::switches().filter(|&other| !is_needed(other)));
        self.chosen.extend(chosen);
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
        self.settings.threads
    }

    /// What [`Self::memory`] has set.
    pub fn get_memory(&self) -> usize {
        self.settings.memory
    }

    /// What [`Self::time_limit`] has set.
    pub fn get_time_limit(&self) -> Option<Duration> {
        self.time_limit
    }

    /// What [`Self::max_states`] has set.
    pub fn get_max_states(&self) -> Option<u64> {
        self.settings.max_states
    }

    /// What [`Self::backend`] has set.
    pub fn get_backend(&self) -> Backend {
        self.settings.backend
    }

    /// What [`Self::store`] has set.
    pub fn get_store(&self) -> &store::Kind {
        &self.settings.store
    }

    /// What [`Self::store_size`] has set.
    pub fn get_store_size(&self) -> Option<usize> {
        self.settings.lossy_bytes
    }

    /// What [`Self::hashes`] has set.
    pub fn get_hashes(&self) -> Option<u32> {
        self.settings.hashes
    }

    /// What [`Self::order`] has set.
    pub fn get_order(&self) -> Order {
        self.settings.order
    }

    /// What [`Self::cluster`] has set.
    #[cfg(feature = "cluster")]
    pub fn get_cluster(&self) -> Option<&crate::cluster::Cluster> {
        self.cluster.as_ref()
    }

    /// Whether `optimisation` has not been [disabled](Self::disable).
    pub fn uses(&self, optimisation: Optimisation) -> bool {
        !self.settings.disabled.contains(&optimisation)
    }

    /// Refuses a size or a number of hash functions that the store cannot have. Every search starts with this.
    pub fn validate(&self) -> Result<(), Error> {
        let Settings { store, lossy_bytes, hashes, memory, .. } = &self.settings;
        let (name, is_bitstate) = (store.name(), matches!(store, store::Kind::Bitstate));
        let mistake = match (*lossy_bytes, *hashes) {
            (Some(_), _) if !is_bitstate && !matches!(store, store::Kind::Hash) => {
                format!("only the stores `hash` and `bitstate` can be given a size, and the store is `{name}`")
            }
            (_, Some(_)) if !is_bitstate => {
                format!("only the store `bitstate` has a number of hash functions, and the store is `{name}`")
            }
            (_, Some(count)) if !(1..=Self::MOST_HASHES).contains(&count) => {
                format!("the number of hash functions must be from 1 to {}, not {count}", Self::MOST_HASHES)
            }
            (Some(0), _) => "the size of the store must be more than 0".into(),
            (Some(bytes), _) if bytes >= *memory => {
                format!("a store of {} MiB does not fit the memory limit of {} MiB", bytes >> 20, memory >> 20)
            }
            _ => return Ok(()),
        };
        Err(Error::unsupported(mistake))
    }

    /// The settings of a search of `model`.
    pub(crate) fn settings(&self, model: Option<&Model>) -> Settings {
        let precompiled = model.and_then(|model| match &model.loaded.format {
            Format::Library(library) => Some(library.clone()),
            _ => None,
        });
        Settings { precompiled, ..self.settings.clone() }
    }

    /// Where searches run.
    pub(crate) fn executor(&self) -> Arc<dyn Executor> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            return cluster.0.clone();
        }
        Arc::new(Local)
    }
}
