//! The rows that a comparison is to have: those that the user has chosen, or else all that apply to the model.

use clap::Parser;
use spelunk::store::Kind;
use spelunk::{Backend, Model, Optimisation, Options, Profile};

use crate::cli::flags::{self, BackendFlag, LossyFlags, OrderFlag, StoreFlag};

/// Optimisations that have nothing to do while another is at work, each with that other.
const HIDDEN: [(Optimisation, Optimisation); 2] =
    [(Optimisation::Index, Optimisation::Sieve), (Optimisation::Quotient, Optimisation::Bitmap)];

const DEFAULT: &str = "default";

#[derive(Clone)]
pub struct Variant {
    /// The flags that set it apart from the default.
    pub name: String,
    /// The row that differs from it in one thing only, if that is not the default.
    pub against: Option<String>,
    pub options: Options,
}

/// What `--row` takes.
#[derive(Clone)]
pub struct Choice {
    name: String,
    flags: RowFlags,
}

#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct RowFlags {
    #[arg(long, value_name = "N", value_parser = flags::parse_threads)]
    threads: Option<usize>,
    #[arg(long)]
    backend: Option<BackendFlag>,
    #[arg(long)]
    store: Option<StoreFlag>,
    #[arg(long)]
    order: Option<OrderFlag>,
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = flags::optimisations())]
    disable: Vec<Optimisation>,
    #[command(flatten)]
    lossy: LossyFlags,
}

impl Choice {
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split_whitespace().filter(|_| text.trim() != DEFAULT));
        let flags = RowFlags::try_parse_from(&words).map_err(|error| {
            let message = error.to_string();
            let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ").trim_end();
            format!(
                "{cause}\n  A row takes --threads, --backend, --store, --store-size, --hashes, --order and --disable."
            )
        })?;
        Ok(Self { name: if words.is_empty() { DEFAULT.into() } else { words.join(" ") }, flags })
    }

    pub fn variant(&self, base: &Options) -> Variant {
        let RowFlags { threads, backend, store, order, disable, lossy } = &self.flags;
        let mut options = store.map_or_else(|| base.clone(), |store| with_store(base, store.into()));
        if let Some(threads) = *threads {
            options = options.threads(threads);
        }
        if let Some(backend) = *backend {
            options = options.backend(backend.into());
        }
        if let Some(order) = *order {
            options = options.order(order.into());
        }
        Variant::new(&self.name, lossy.apply(disable.iter().copied().fold(options, Options::disable)))
    }
}

impl Variant {
    fn new(name: impl Into<String>, options: Options) -> Self {
        Self { name: name.into(), against: None, options }
    }
}

/// The default, and then each of `choices` once.
pub fn chosen(base: &Options, choices: &[Choice]) -> Vec<Variant> {
    let mut variants = vec![Variant::new(DEFAULT, base.clone())];
    for choice in choices {
        if variants.iter().all(|variant| variant.name != choice.name) {
            variants.push(choice.variant(base));
        }
    }
    variants
}

/// The default, the other back ends and stores, and each optimisation that `profile` can depend on.
pub fn applicable(base: &Options, model: &Model, profile: &Profile) -> Vec<Variant> {
    let mut variants = vec![Variant::new(DEFAULT, base.clone())];
    // A comparison on the interpreter never calls rustc.
    if base.get_backend() == Backend::Native {
        for (name, backend) in [("interpret", Backend::Interpret), ("auto", Backend::Auto)] {
            variants.push(Variant::new(format!("--backend {name}"), base.clone().backend(backend)));
        }
    }
    for store in [Kind::Auto, Kind::Exact, Kind::Compact, Kind::Hash, Kind::Bitstate] {
        if store.name() != base.get_store().name() {
            variants.push(Variant::new(format!("--store {}", store.name()), with_store(base, store)));
        }
    }
    let matters = |&optimisation: &Optimisation| profile.can_depend_on(optimisation, model, base);
    for optimisation in Optimisation::ALL.iter().copied().filter(matters) {
        let cover = HIDDEN.iter().find(|(hidden, _)| *hidden == optimisation).map(|&(_, cover)| cover).filter(matters);
        let off = Vec::from_iter(cover.into_iter().chain([optimisation]));
        let row = Variant::new(disabling(&off), off.iter().copied().fold(base.clone(), Options::disable));
        variants.push(Variant { against: cover.map(|cover| disabling(&[cover])), ..row });
    }
    variants
}

/// `base` with another store, and without the sizes that this one does not have.
fn with_store(base: &Options, store: Kind) -> Options {
    let options = base.clone().store(store);
    match options.get_store() {
        Kind::Bitstate => options,
        Kind::Hash => options.hashes(None),
        _ => options.hashes(None).store_size(None),
    }
}

fn disabling(optimisations: &[Optimisation]) -> String {
    format!("--disable {}", Vec::from_iter(optimisations.iter().map(|off| off.name())).join(","))
}
