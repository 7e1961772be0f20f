//! How a model is to be run.

use std::path::PathBuf;
use std::time::Duration;

use spelunk_compiler::native::Cache;
use spelunk_compiler::native::package::Precompiled;
use spelunk_platform::machine;
use spelunk_runtime::search::Order;
use spelunk_runtime::store;

/// What runs the successor function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Start on the interpreter, compile meanwhile, and switch if the search is still running.
    #[default]
    Auto,
    /// Wait for compiled code.
    Native,
    /// Never call rustc.
    Interpret,
}

macro_rules! optimisations {
    ($($variant:ident $name:literal $description:literal,)*) => {
        /// Something that makes a search faster or smaller, and that can be switched off to measure by how much.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Optimisation {
            $(#[doc = $description] $variant,)*
        }

        impl Optimisation {
            /// Every optimisation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it does.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }
        }
    };
}

optimisations! {
    Unfolding "unfolding" "Give each binding of a coloured transition a command of its own",
    Packing "packing" "Give a variable the bits that it needs, not whole bytes",
    Ranges "ranges" "Narrow variables by range analysis, and leave out those that never change",
    Invariants "invariants" "Leave out the places that invariants determine",
    Units "units" "Let places with one token between them share a field",
    Ordering "ordering" "Put variables that are used together next to each other",
    Sieve "sieve" "Find enabled commands by table lookups and vector instructions",
    Index "index" "Without a sieve, try only the commands that locations and marked places can enable",
    Moves "moves" "Apply simple effects as masks and additions from a table",
    Skipping "skipping" "Count commuting edges without looking up their targets",
    Prefetch "prefetch" "Ask for the store's cache lines ahead of their use",
    HugePages "huge-pages" "Put the store on huge pages",
    Quotient "quotient" "Leave out of a slot the bits that picked it",
    Recent "recent" "Answer duplicates from a small table of the states that were inserted lately",
    Numbering "numbering" "Number the values of many small parts of a state, so that it takes one word",
    Grouping "grouping" "Let states that differ in a few bits share a slot",
    Bitmap "bitmap" "Store one bit per possible state where that is smaller than a table",

    Sharing "sharing" "Decide several LTL formulas on one state graph, if that can be built",
}

/// Where and when a search is saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoints {
    /// The folder. All processes of a run must see the same one.
    pub folder: PathBuf,
    /// The time from one checkpoint to the next. One is also saved whenever the search stops.
    pub interval: Duration,
    /// Whether the search may carry on from a checkpoint in the folder. If not, a folder with one is refused.
    pub resumes: bool,
    /// Whether it may use a folder in which no search has been.
    pub starts: bool,
}

impl Checkpoints {
    /// Every ten minutes, carrying on from what `folder` has, if anything.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), interval: Duration::from_secs(600), resumes: true, starts: true }
    }
}

/// How a model is to be run. Counts and verdicts depend on none of it, unless a limit is reached or the store is lossy.
#[derive(Clone, Debug)]
pub struct Settings {
    /// What runs the successor function.
    pub backend: Backend,
    /// What keeps the visited states.
    pub store: store::Kind,
    /// The bytes that a lossy store is to fill, if not what the memory allows.
    pub lossy_bytes: Option<usize>,
    /// How many bits a state sets in the store `bitstate`, if not the usual number.
    pub hashes: Option<u32>,
    /// Which states are expanded first.
    pub order: Order,
    /// How many threads search. rustc may run beside them.
    pub threads: usize,
    /// The bytes that the whole process may have resident.
    pub memory: usize,
    /// A search stops when it finds more states than this.
    pub max_states: Option<u64>,
    /// The optimisations that are switched off.
    pub disabled: Vec<Optimisation>,
    /// Decides the random choices of techniques that look for witnesses.
    pub seed: u64,
    /// Where compiled libraries are kept between runs.
    pub cache: Option<Cache>,
    /// A library that may already have the model's code.
    pub precompiled: Option<Precompiled>,
    /// Where an exploration, or the search for claims about single states, is saved.
    pub checkpoints: Option<Checkpoints>,
}

impl Default for Settings {
    /// All cores, most of the memory, no other limit, and the user's cache.
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            store: store::Kind::default(),
            lossy_bytes: None,
            hashes: None,
            order: Order::default(),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: machine::usable_memory(),
            max_states: None,
            disabled: Vec::new(),
            seed: 0,
            cache: Cache::of_user(),
            precompiled: None,
            checkpoints: None,
        }
    }
}

impl Settings {
    /// The most threads that may be asked for.
    pub const MOST_THREADS: usize = 1024;

    /// For tests: any lossless store, order and number of threads, with a quarter of the optimisations off.
    #[doc(hidden)]
    pub fn random(seed: u64, backend: Backend) -> Self {
        let mut dice = fastrand::Rng::with_seed(!seed);
        let store = [store::Kind::Auto, store::Kind::Exact, store::Kind::Compact][dice.usize(..3)].clone();
        let (order, threads) = ([Order::BreadthFirst, Order::DepthFirst][dice.usize(..2)], [1, 2, 7][dice.usize(..3)]);
        let disabled = Optimisation::ALL.iter().copied().filter(|_| dice.u8(..4) == 0).collect();
        Self { backend, store, order, threads, disabled, cache: None, ..Self::default() }
    }

    /// Whether `optimisation` is switched on.
    pub fn uses(&self, optimisation: Optimisation) -> bool {
        let mut off_in_library = self.precompiled.iter().flat_map(|library| &library.disabled);
        !self.disabled.contains(&optimisation) && !off_in_library.any(|name| name == optimisation.name())
    }

    pub(crate) fn compiler_tuning(&self) -> spelunk_compiler::Tuning {
        let mut tuning = spelunk_compiler::Tuning::default();
        tuning.packing = self.uses(Optimisation::Packing);
        tuning.ranges = self.uses(Optimisation::Ranges);
        tuning.invariants = self.uses(Optimisation::Invariants);
        tuning.units = self.uses(Optimisation::Units);
        tuning.ordering = self.uses(Optimisation::Ordering);
        tuning.sieve = self.uses(Optimisation::Sieve);
        tuning.index = self.uses(Optimisation::Index);
        tuning.moves = self.uses(Optimisation::Moves);
        tuning
    }

    pub(crate) fn store_tuning(&self) -> store::Tuning {
        let mut tuning = store::Tuning::default();
        tuning.prefetch = self.uses(Optimisation::Prefetch);
        tuning.huge_pages = self.uses(Optimisation::HugePages);
        tuning.quotient = self.uses(Optimisation::Quotient);
        tuning.bitmap = self.uses(Optimisation::Bitmap);
        tuning.recent = self.uses(Optimisation::Recent);
        tuning.numbering = self.uses(Optimisation::Numbering);
        tuning.grouping = self.uses(Optimisation::Grouping);
        tuning.lossy_bytes = self.lossy_bytes;
        tuning.hashes = self.hashes.unwrap_or(tuning.hashes);
        tuning
    }
}
