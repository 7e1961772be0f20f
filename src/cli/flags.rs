//! The flags that several commands share.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use spelunk_checker::{Backend, Examination, Optimisation, Options, Technique};
use spelunk_dve::{Overflow, Setting};
use spelunk_lab::quantity;
use spelunk_load::{Format, LoadOptions, Loaded};
use spelunk_runtime::search::Order;
use spelunk_runtime::{Control, store};

use super::initial::{self, Initial};
use super::{Failed, messages};

/// The model, and how to read and pack it.
#[derive(Args, Clone)]
pub struct ModelFlags {
    /// A DVE file or template, a BEEM description, a net (.net, .ndr, .lola, or PNML, plain or gzipped), a contest instance (folder or .tgz), or a compiled library
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// Set a parameter of a template, or a global const of a DVE file; may be repeated
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub settings: Vec<Setting>,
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

#[derive(Clone, Copy, ValueEnum)]
pub enum OverflowFlag {
    /// It is a fault of the model
    Error,
    /// It wraps around, as in C
    Wrap,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum BackendFlag {
    /// Start on the interpreter, and switch when rustc is done
    #[default]
    Auto,
    /// Wait for compiled code
    Native,
    /// Never call rustc
    Interpret,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum StoreFlag {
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
enum OrderFlag {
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

impl ModelFlags {
    /// Reads the model and prints the reader's remarks. `options` are told of a library's code.
    pub fn load(&self, options: &mut Options) -> Result<Loaded, Failed> {
        let mut how = LoadOptions::default();
        how.settings.clone_from(&self.settings);
        how.instance.clone_from(&self.instance);
        how.initial = self.initial.iter().flat_map(|initial| initial.0.clone()).collect();
        how.overflow = self.overflow.map(Overflow::from);
        how.keep_folded = self.disable.contains(&Switch::Optimisation(Optimisation::Unfolding));
        let loaded = spelunk_load::load(&self.path, &how).map_err(|error| messages::load_error(&self.path, &error))?;
        loaded.warnings.iter().for_each(|warning| messages::remark(&self.path, warning));
        if let Some(reason) = &loaded.not_unfolded {
            messages::note(format!("the net stays folded, which is slower and leaves fewer techniques: {reason}"));
        }
        let has_instances = loaded.described.as_ref().is_some_and(|it| !it.description.instances.is_empty());
        if has_instances && self.instance.is_none() && self.settings.is_empty() {
            messages::note("without --instance, the parameters have the template's defaults");
        }
        if let Format::Library(library) = &loaded.format {
            options.precompiled = Some(library.clone());
        }
        self.switch_off(options);
        Ok(loaded)
    }

    /// Whether a flag other than `-D` says how the model is to be read.
    pub fn has_choices_for_readers(&self) -> bool {
        self.instance.is_some() || !self.initial.is_empty() || self.overflow.is_some()
    }

    pub fn switch_off(&self, options: &mut Options) {
        for &switch in &self.disable {
            match switch {
                Switch::Optimisation(optimisation) => options.disabled.push(optimisation),
                Switch::Technique(technique) => options.techniques.retain(|&other| other != technique),
            }
        }
    }
}

impl TechniqueFlags {
    pub fn apply(&self, options: &mut Options) {
        let refines = self.only.iter().any(|it| matches!(it, Technique::Traps | Technique::Induction));
        let is_named = |it: &Technique| self.only.contains(it) || refines && *it == Technique::StateEquation;
        options.techniques.retain(|technique| self.only.is_empty() || is_named(technique));
    }
}

impl LimitFlags {
    /// Options whose clock starts now.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.control = Control::until(self.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
        // A limit above what there is would let the system end the run.
        options.memory =
            self.memory.map_or(options.memory, |asked| asked.min(spelunk_platform::machine::available_memory()));
        options
    }
}

impl SearchFlags {
    /// Leaves `options` their share of what no flag has set.
    pub fn divide_defaults(&self, processes: usize, options: &mut Options) {
        options.threads = self.threads.unwrap_or((options.threads / processes).max(1));
        options.memory = match self.limits.memory {
            Some(_) => options.memory.min(spelunk_platform::machine::available_share(processes)),
            None => spelunk_platform::machine::usable_share(processes),
        };
    }

    /// Options whose clock starts now.
    pub fn options(&self) -> Options {
        let mut options = self.limits.options();
        (options.threads, options.max_states) =
            (self.threads.unwrap_or(options.threads), self.max_states.map(u64::from));
        options.seed = self.seed.unwrap_or_default();
        options.backend = match self.backend {
            BackendFlag::Auto => Backend::Auto,
            BackendFlag::Native => Backend::Native,
            BackendFlag::Interpret => Backend::Interpret,
        };
        options.store = match self.store {
            StoreFlag::Auto => store::Kind::Auto,
            StoreFlag::Exact => store::Kind::Exact,
            StoreFlag::Compact => store::Kind::Compact,
            StoreFlag::Hash => store::Kind::Hash,
            StoreFlag::Bitstate => store::Kind::Bitstate,
        };
        options.order = match self.order {
            OrderFlag::Bfs => Order::BreadthFirst,
            OrderFlag::Dfs => Order::DepthFirst,
        };
        options
    }
}

pub fn examinations() -> impl TypedValueParser<Value = Examination> {
    PossibleValuesParser::new(Examination::ALL.map(|(_, name)| name))
        .try_map(|name| Examination::named(&name).ok_or("no such name"))
}

fn switches() -> impl TypedValueParser<Value = Switch> {
    let optimisations = Optimisation::ALL.iter().map(|&it| (it.name(), it.description(), Switch::Optimisation(it)));
    let techniques = Technique::SWITCHES.iter().map(|&it| (it.name(), it.description(), Switch::Technique(it)));
    one_of(optimisations.chain(techniques).collect())
}

fn techniques() -> impl TypedValueParser<Value = Technique> {
    one_of(Technique::SWITCHES.iter().map(|&it| (it.name(), it.description(), it)).collect())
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

fn parse_threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|threads| (1..=Options::MOST_THREADS).contains(threads));
    threads.ok_or(format!("expected a number from 1 to {}", Options::MOST_THREADS))
}
