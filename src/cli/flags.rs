//! The flags that several commands share.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use spelunk::dve::{Overflow, Setting};
use spelunk::{Backend, Error, Examination, LoadOptions, Model, Optimisation, Options, Order, Run, Technique, store};
use spelunk_lab::quantity;

use super::initial::{self, Initial};
use super::messages;

/// The model, and how to read and pack it.
#[derive(Args, Clone)]
pub struct ModelFlags {
    /// A DVE file or template, a BEEM description, ABCD, a net (.net, .ndr, .lola, or PNML, plain or gzipped), a contest instance (folder or .tgz), or a compiled library
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// Set a parameter of a template, or a global const of DVE or ABCD; may be repeated
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    /// Take the parameters of this instance of a BEEM description
    #[arg(long, value_name = "ID")]
    instance: Option<String>,
    /// Start these places of a net with these tokens, as in source,buffer=3; may be repeated
    #[arg(long, value_name = "PLACE[=N],...", value_parser = initial::parse)]
    initial: Vec<Initial>,
    /// What an out-of-range DVE value does [default: error]
    #[arg(long, value_name = "WHAT")]
    overflow: Option<OverflowFlag>,
    /// Turn an optimisation or a technique off, to measure what it is worth; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = switches(), hide_short_help = true)]
    disable: Vec<Switch>,
}

/// What `--disable` takes.
#[derive(Clone, Copy, PartialEq)]
enum Switch {
    Optimisation(Optimisation),
    Technique(Technique),
}

/// Which techniques may give verdicts.
#[derive(Args, Clone)]
#[command(next_help_heading = "Search")]
pub struct TechniqueFlags {
    /// Turn off every technique but these; `--disable` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = techniques(), hide_possible_values = true)]
    only: Vec<Technique>,
}

/// The limits on a whole run.
#[derive(Args, Clone)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// For the whole run, loading and compiling too: 90, 500ms, 60s, 5m, 2h
    #[arg(long, value_name = "TIME", value_parser = quantity::time)]
    time_limit: Option<Duration>,
    /// For the whole process: 512M, 4G [default: most of what the machine or its cgroup allows]
    #[arg(long, value_name = "SIZE", value_parser = quantity::size)]
    memory: Option<usize>,
}

/// How to search.
#[derive(Args, Clone)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// Search threads; rustc may run beside them [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,
    /// What runs the successor function
    #[arg(long, value_enum, default_value_t)]
    backend: BackendFlag,
    /// What keeps the visited states
    #[arg(long, value_enum, default_value_t)]
    store: StoreFlag,
    /// Which states are expanded first
    #[arg(long, value_enum, default_value_t)]
    order: OrderFlag,
    /// For random choices; an exhaustive search makes none
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    limits: LimitFlags,
    /// Stop when there are more states than this
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_states: Option<NonZeroU64>,
}

/// The shape of a lossy store, for the commands that can use one.
#[derive(Args, Clone)]
#[command(next_help_heading = "Search")]
pub struct LossyFlags {
    /// The Bloom filter of `--store bitstate`, or the table that `--store hash` cuts its fingerprints for [default: by the memory]
    #[arg(long, value_name = "SIZE", value_parser = quantity::size, hide_short_help = true)]
    store_size: Option<usize>,
    /// The bits that a state sets in the Bloom filter of `--store bitstate` [default: 4]
    #[arg(long, value_name = "N", hide_short_help = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MOST_HASHES)))]
    hashes: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OverflowFlag {
    /// It is a fault of the model
    Error,
    /// It wraps around, as in C
    Wrap,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum BackendFlag {
    /// Start on the interpreter, and switch when rustc is done
    #[default]
    Auto,
    /// Wait for compiled code
    Native,
    /// Never call rustc
    Interpret,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum StoreFlag {
    /// The fastest lossless store that fits
    #[default]
    Auto,
    /// Packed states
    Exact,
    /// States compressed without loss
    Compact,
    /// Fingerprints; lossy, and never a proof
    Hash,
    /// Fingerprints, changing over to a Bloom filter when they are many; lossy, and never a proof
    Bitstate,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum OrderFlag {
    /// Breadth first
    #[default]
    Bfs,
    /// Depth first, a small batch at a time
    Dfs,
}

impl From<OverflowFlag> for Overflow {
    fn from(flag: OverflowFlag) -> Self {
        match flag {
            OverflowFlag::Error => Self::Error,
            OverflowFlag::Wrap => Self::Wrap,
        }
    }
}

impl From<BackendFlag> for Backend {
    fn from(flag: BackendFlag) -> Self {
        match flag {
            BackendFlag::Auto => Self::Auto,
            BackendFlag::Native => Self::Native,
            BackendFlag::Interpret => Self::Interpret,
        }
    }
}

impl From<StoreFlag> for store::Kind {
    fn from(flag: StoreFlag) -> Self {
        match flag {
            StoreFlag::Auto => Self::Auto,
            StoreFlag::Exact => Self::Exact,
            StoreFlag::Compact => Self::Compact,
            StoreFlag::Hash => Self::Hash,
            StoreFlag::Bitstate => Self::Bitstate,
        }
    }
}

impl From<OrderFlag> for Order {
    fn from(flag: OrderFlag) -> Self {
        match flag {
            OrderFlag::Bfs => Self::BreadthFirst,
            OrderFlag::Dfs => Self::DepthFirst,
        }
    }
}

impl ModelFlags {
    /// Reads the model for searching it, and prints the reader's remarks.
    pub fn load(&self, run: &Run) -> Result<Model, Error> {
        self.load_whole(run).map(Model::stripped)
    }

    /// The same, and keeps the net or the DVE that it was made from.
    pub fn load_whole(&self, run: &Run) -> Result<Model, Error> {
        let model = run.load(&self.path, &self.load_options())?;
        model.warnings().iter().chain(model.notes()).for_each(messages::show);
        Ok(model)
    }

    pub fn load_options(&self) -> LoadOptions {
        let mut how = parameters(&self.settings);
        for (place, tokens) in self.initial.iter().flat_map(|initial| &initial.0) {
            how = how.initial(place, *tokens);
        }
        if let Some(id) = &self.instance {
            how = how.instance(id);
        }
        if let Some(overflow) = self.overflow {
            how = how.overflow(overflow.into());
        }
        how
    }

    /// The flags that change how the model is read, as they could be typed.
    pub fn spell(&self) -> Vec<String> {
        let settings = self.settings.iter().map(|setting| format!("-D {}={}", setting.name, setting.value));
        let instance = self.instance.iter().map(|id| format!("--instance {id}"));
        let marked = self.initial.iter().flat_map(|initial| &initial.0);
        let initial = marked.map(|(place, tokens)| format!("--initial {place}={tokens}"));
        let overflow = self.overflow.and_then(|overflow| overflow.to_possible_value());
        let overflow = overflow.map(|value| format!("--overflow {}", value.get_name()));
        settings.chain(instance).chain(initial).chain(overflow).collect()
    }

    pub fn apply(&self, options: Options) -> Options {
        self.disable.iter().fold(options, |options, &switch| match switch {
            Switch::Optimisation(optimisation) => options.disable(optimisation),
            Switch::Technique(technique) => options.without(technique),
        })
    }
}

impl TechniqueFlags {
    pub fn apply(&self, options: Options) -> Options {
        if self.only.is_empty() { options } else { options.only(&self.only) }
    }
}

impl LossyFlags {
    pub fn apply(&self, options: Options) -> Options {
        let (size, hashes) = (self.store_size.or(options.get_store_size()), self.hashes.or(options.get_hashes()));
        options.store_size(size).hashes(hashes)
    }
}

impl LimitFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::new();
        if let Some(limit) = self.time_limit {
            options = options.time_limit(limit);
        }
        if let Some(bytes) = self.memory {
            options = options.memory(bytes);
        }
        options
    }
}

impl SearchFlags {
    /// Leaves `options` their share of what no flag has set.
    pub fn divide_defaults(&self, processes: usize, options: Options) -> Options {
        let threads = self.threads.unwrap_or(options.get_threads() / processes);
        let memory = match self.limits.memory {
            Some(_) => options.get_memory().min(spelunk_platform::machine::available_share(processes)),
            None => spelunk_platform::machine::usable_share(processes),
        };
        options.threads(threads).memory(memory)
    }

    pub fn options(&self) -> Options {
        let mut options = self.limits.options().backend(self.backend.into()).store(self.store.into());
        options = options.order(self.order.into()).seed(self.seed.unwrap_or(0));
        if let Some(threads) = self.threads {
            options = options.threads(threads);
        }
        if let Some(states) = self.max_states {
            options = options.max_states(states.into());
        }
        options
    }
}

pub fn parameters(settings: &[Setting]) -> LoadOptions {
    settings.iter().fold(LoadOptions::new(), |how, setting| how.parameter(&setting.name, &setting.value))
}

pub fn examinations() -> impl TypedValueParser<Value = Examination> {
    PossibleValuesParser::new(Examination::ALL.map(|(_, name)| name))
        .try_map(|name| Examination::named(&name).ok_or("no such name"))
}

fn switches() -> impl TypedValueParser<Value = Switch> {
    let optimisations = Optimisation::ALL
        .iter()
        .map(|&optimisation| (optimisation.name(), optimisation.description(), Switch::Optimisation(optimisation)));
    let techniques = Technique::switches()
        .map(|technique| (technique.name(), technique.description(), Switch::Technique(technique)));
    one_of(optimisations.chain(techniques).collect())
}

pub fn optimisations() -> impl TypedValueParser<Value = Optimisation> {
    one_of(Optimisation::ALL.iter().map(|&switch| (switch.name(), switch.description(), switch)).collect())
}

fn techniques() -> impl TypedValueParser<Value = Technique> {
    one_of(Technique::switches().map(|technique| (technique.name(), technique.description(), technique)).collect())
}

/// Each choice has a name, a description and a value.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: Vec<(&'static str, &'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let parser = PossibleValuesParser::new(choices.iter().map(|&(name, help, _)| PossibleValue::new(name).help(help)));
    parser.try_map(move |name| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.2).ok_or("no such name")
    })
}

pub fn parse_threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|threads| (1..=Options::MOST_THREADS).contains(threads));
    threads.ok_or(format!("expected a number from 1 to {}", Options::MOST_THREADS))
}
