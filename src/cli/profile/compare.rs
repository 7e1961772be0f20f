//! The same exploration on each back end and store, and with each optimisation off.
//!
//! The profile that comes first is the warm-up: it fills the cache and wakes the processor, and is not among the rows.
//! The base runs on one back end throughout, so no search time includes a wait for rustc.

use std::io::IsTerminal;
use std::sync::Arc;

use indicatif::HumanCount;
use spelunk_checker::{Backend, Error, Exploration, Monitor, Optimisation, Options, Stop};
use spelunk_ir::Model;
use spelunk_runtime::{Cutoff, store::Kind};

use crate::cli::messages;
use crate::cli::supervisor::supervise;

/// A short search is repeated until this many seconds are spent, or this often, and its best time counts.
const ENOUGH_SECONDS: f64 = 0.3;
const MOST_RUNS: usize = 5;

/// Optimisations that have nothing to do while another is at work, each with that other.
const HIDDEN: [(Optimisation, Optimisation); 2] =
    [(Optimisation::Index, Optimisation::Sieve), (Optimisation::Quotient, Optimisation::Bitmap)];

const DEFAULT: &str = "default";

pub struct Comparison {
    /// The default comes first.
    pub rows: Vec<Row>,
    /// The limit that left rows out.
    pub stopped: Option<Cutoff>,
}

pub struct Row {
    /// The flags that set it apart from the default.
    pub name: String,
    /// The row that differs from it in one thing only, if that is not the default.
    pub against: Option<String>,
    pub outcome: Result<Exploration, Error>,
}

struct Variant {
    name: String,
    against: Option<String>,
    options: Options,
}

/// Runs natively or, if rustc cannot serve, on the interpreter. `options` are left with the back end that ran.
pub fn on_fastest_backend<R>(options: &mut Options, run: impl Fn(&Options) -> Result<R, Error>) -> Result<R, Error> {
    options.backend = Backend::Native;
    match run(options) {
        Err(Error::Build(cause)) => {
            messages::note(format!("comparing on the interpreter, because {cause}"));
            options.backend = Backend::Interpret;
            run(options)
        }
        outcome => outcome,
    }
}

impl Comparison {
    /// `warm_up` is the exploration under `base`. A fault or a pump in it leaves nothing to compare.
    pub fn run(model: &Arc<Model>, base: &Options, warm_up: &Exploration) -> Self {
        let mut rows = Vec::new();
        let variants = match warm_up.stopped {
            Some(Stop::Fault(_) | Stop::Unbounded(_)) => Vec::new(),
            Some(Stop::Cutoff(cutoff)) if warm_up.store.is_none() => return Self { rows, stopped: Some(cutoff) },
            _ => variants(base),
        };
        let count = variants.len();
        let ran = variants.into_iter().try_for_each(|Variant { name, against, options }| {
            if std::io::stderr().is_terminal() {
                messages::note(format!("comparing, {} of {count}: {name}", rows.len() + 1));
            }
            rows.push(Row { name, against, outcome: best_run(model, &options)? });
            Ok(())
        });
        Self { rows, stopped: ran.err() }
    }

    /// Whether all searches that claim to be complete have the same counts.
    pub fn agrees(&self) -> bool {
        !self.rows.iter().any(|row| self.disagrees(row))
    }

    pub fn disagrees(&self, row: &Row) -> bool {
        let counts = |it: &Exploration| (it.counts.states, it.counts.transitions, it.counts.deadlocks);
        row.complete().zip(self.reference()).is_some_and(|(own, reference)| counts(own) != counts(reference))
    }

    fn reference(&self) -> Option<&Exploration> {
        self.rows.iter().find_map(Row::complete)
    }

    /// The time of `row` over the default's.
    pub fn ratio(&self, row: &Row) -> Option<f64> {
        row.time_over(self.rows.first()?)
    }

    /// The time of `row` over that of the row that it is to be held against.
    pub fn fair_ratio(&self, row: &Row) -> Option<f64> {
        row.time_over(self.rows.iter().find(|other| Some(&other.name) == row.against.as_ref())?)
    }

    /// What a reader has to know about the figures of `row`.
    pub fn remark(&self, row: &Row) -> String {
        let exploration = match &row.outcome {
            Ok(exploration) => exploration,
            Err(error) => return error.to_string(),
        };
        let [states, transitions, deadlocks] =
            [exploration.counts.states, exploration.counts.transitions, exploration.counts.deadlocks].map(HumanCount);
        let ending = match (&exploration.stopped, self.reference()) {
            (None, _) if self.disagrees(row) => {
                Some(format!("DISAGREES: {states} states, {transitions} transitions, {deadlocks} deadlocks"))
            }
            (None, _) => None,
            (Some(Stop::Lossy), Some(all)) => {
                Some(format!("lossy, missed {}", HumanCount(all.counts.states.saturating_sub(states.0))))
            }
            (Some(Stop::Lossy), None) => Some("lossy".into()),
            (Some(Stop::Cutoff(cutoff)), _) => Some(cutoff.to_string()),
            (Some(Stop::Fault(_)), _) => Some("met a fault".into()),
            (Some(_), _) => Some("found the net unbounded".into()),
        };
        let fair = self.fair_ratio(row).zip(row.against.as_ref()).map(|(ratio, it)| format!("{ratio:.2} of {it}"));
        Vec::from_iter(ending.into_iter().chain(fair)).join("; ")
    }
}

impl Row {
    fn complete(&self) -> Option<&Exploration> {
        self.outcome.as_ref().ok().filter(|exploration| exploration.stopped.is_none())
    }

    /// Only searches that did the same work compare: both to the end, or both to the limit on states.
    fn time_over(&self, other: &Self) -> Option<f64> {
        let (own, other) = (self.outcome.as_ref().ok()?, other.outcome.as_ref().ok()?);
        let same_work = match (&own.stopped, &other.stopped) {
            (None | Some(Stop::Lossy), None | Some(Stop::Lossy)) => true,
            (own, other) => own == other && *own == Some(Stop::Cutoff(Cutoff::States)),
        };
        super::ratio(seconds(own), seconds(other)).filter(|_| same_work)
    }
}

pub fn seconds(exploration: &Exploration) -> f64 {
    exploration.status.seconds.search.as_secs_f64()
}

fn variants(base: &Options) -> Vec<Variant> {
    let variant = |name: String, change: &dyn Fn(&mut Options)| {
        let mut options = base.clone();
        change(&mut options);
        Variant { name, against: None, options }
    };
    let mut variants = vec![variant(DEFAULT.into(), &|_| {})];
    // A comparison on the interpreter never calls rustc.
    if base.backend == Backend::Native {
        for (name, backend) in [("interpret", Backend::Interpret), ("auto", Backend::Auto)] {
            variants.push(variant(format!("--backend {name}"), &|it| it.backend = backend));
        }
    }
    for store in [Kind::Auto, Kind::Exact, Kind::Compact, Kind::Hash, Kind::Bitstate] {
        if store.name() != base.store.name() {
            variants.push(variant(format!("--store {}", store.name()), &|it| it.store = store.clone()));
        }
    }
    let is_on = |optimisation: &Optimisation| !base.disabled.contains(optimisation);
    // Exploring has no formulas that could share anything.
    for optimisation in Optimisation::ALL.iter().copied().filter(|it| is_on(it) && *it != Optimisation::Sharing) {
        let cover = HIDDEN.iter().find(|(hidden, _)| *hidden == optimisation).map(|it| it.1).filter(is_on);
        let off = Vec::from_iter(cover.into_iter().chain([optimisation]));
        let row = variant(disabling(&off), &|it| it.disabled.extend(&off));
        variants.push(Variant { against: cover.map(|cover| disabling(&[cover])), ..row });
    }
    variants
}

fn disabling(optimisations: &[Optimisation]) -> String {
    format!("--disable {}", Vec::from_iter(optimisations.iter().map(|it| it.name())).join(","))
}

/// The outer error is a limit that ends the whole comparison.
fn best_run(model: &Arc<Model>, options: &Options) -> Result<Result<Exploration, Error>, Cutoff> {
    let mut runs = Vec::new();
    while runs.len() < MOST_RUNS && runs.iter().map(seconds).sum::<f64>() < ENOUGH_SECONDS {
        options.control.check()?;
        let monitor = Monitor::default();
        let (model, own, watched) = (model.clone(), options.clone(), monitor.clone());
        match supervise(options, &monitor, |_, _| {}, move || spelunk_checker::explore(&model, &own, &watched))? {
            Ok(Exploration { stopped: Some(Stop::Cutoff(cutoff @ (Cutoff::Time | Cutoff::Interrupt))), .. }) => {
                return Err(cutoff);
            }
            Ok(exploration) => runs.push(exploration),
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(runs.into_iter().min_by_key(|run| run.status.seconds.search).expect("there is at least one run")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(states: u64, stopped: Option<Stop>) -> Row {
        let mut exploration = Exploration::cut_short(&Monitor::default(), Stop::Lossy);
        (exploration.counts.states, exploration.stopped) = (states, stopped);
        exploration.status.seconds.search = std::time::Duration::from_secs(states);
        Row { name: String::new(), against: None, outcome: Ok(exploration) }
    }

    #[test]
    fn only_complete_searches_disagree_and_only_equal_work_has_a_ratio() {
        let rows = vec![row(10, None), row(5, Some(Stop::Lossy)), row(4, Some(Stop::Cutoff(Cutoff::Memory)))];
        let mut comparison = Comparison { rows, stopped: None };
        assert!(comparison.agrees());
        assert_eq!(comparison.remark(&comparison.rows[1]), "lossy, missed 5");
        assert_eq!(Vec::from_iter(comparison.rows.iter().map(|it| comparison.ratio(it))), [Some(1.0), Some(0.5), None]);
        comparison.rows.push(row(9, None));
        assert!(!comparison.agrees());
        assert!(comparison.remark(&comparison.rows[3]).starts_with("DISAGREES: 9 states"));
    }
}
