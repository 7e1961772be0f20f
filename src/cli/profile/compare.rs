//! The same exploration on each back end and store, and with each optimisation off.
//!
//! The profile that comes first is the warm-up: it fills the cache and wakes the processor, and is not among the rows.
//! The base runs on one back end throughout, so no search time includes a wait for rustc.

use std::io::IsTerminal;

use indicatif::HumanCount;
use spelunk::store::Kind;
use spelunk::{Backend, Cutoff, Error, Exploration, Model, Optimisation, Options, Run, Stop};

use crate::cli::messages;
use crate::cli::watchdog::watch;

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

/// Works natively or, if rustc cannot serve, on the interpreter. The run that is returned has the back end that ran.
pub fn on_fastest_backend<R>(run: &Run, work: impl Fn(&Run) -> Result<R, Error>) -> Result<(R, Run), Error> {
    let on = |backend| {
        let run = run.with(&run.options().clone().backend(backend));
        Ok((work(&run)?, run))
    };
    match on(Backend::Native) {
        Err(cause @ (Error::NoRustc { .. } | Error::Native { .. })) => {
            messages::note(format!("comparing on the interpreter, because {cause}"));
            on(Backend::Interpret)
        }
        result => result,
    }
}

impl Comparison {
    /// `warm_up` is the exploration under `base`. A fault or a pump in it leaves nothing to compare.
    pub fn run(model: Option<&Model>, base: &Run, warm_up: &Exploration) -> Self {
        let mut rows = Vec::new();
        let (model, variants) = match (model, &warm_up.stopped) {
            (_, Some(Stop::Cutoff(cutoff))) if warm_up.store.is_none() => return Self { rows, stopped: Some(*cutoff) },
            (None, _) | (_, Some(Stop::Fault(_) | Stop::Unbounded(_))) => return Self { rows, stopped: None },
            (Some(model), _) => (model, variants(base.options())),
        };
        let count = variants.len();
        let ran = variants.into_iter().try_for_each(|Variant { name, against, options }| {
            if std::io::stderr().is_terminal() {
                messages::note(format!("comparing, {} of {count}: {name}", rows.len() + 1));
            }
            rows.push(Row { name, against, outcome: best_run(model, base, &options)? });
            Ok(())
        });
        Self { rows, stopped: ran.err() }
    }

    /// Whether all searches that claim to be complete have the same counts.
    pub fn agrees(&self) -> bool {
        !self.rows.iter().any(|row| self.disagrees(row))
    }

    pub fn disagrees(&self, row: &Row) -> bool {
        let counts = |Exploration { counts, .. }: &Exploration| (counts.states, counts.transitions, counts.deadlocks);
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
        let fair = self.fair_ratio(row).zip(row.against.as_ref()).map(|(ratio, name)| format!("{ratio:.2} of {name}"));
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
    exploration.search_time.as_secs_f64()
}

fn variants(base: &Options) -> Vec<Variant> {
    let variant = |name: String, options: Options| Variant { name, against: None, options };
    let mut variants = vec![variant(DEFAULT.into(), base.clone())];
    // A comparison on the interpreter never calls rustc.
    if base.get_backend() == Backend::Native {
        for (name, backend) in [("interpret", Backend::Interpret), ("auto", Backend::Auto)] {
            variants.push(variant(format!("--backend {name}"), base.clone().backend(backend)));
        }
    }
    for store in [Kind::Auto, Kind::Exact, Kind::Compact, Kind::Hash, Kind::Bitstate] {
        if store.name() != base.get_store().name() {
            variants.push(variant(format!("--store {}", store.name()), base.clone().store(store)));
        }
    }
    // Exploring has no formulas that could share anything.
    let matters = |&optimisation: &Optimisation| base.uses(optimisation) && optimisation != Optimisation::Sharing;
    for optimisation in Optimisation::ALL.iter().copied().filter(matters) {
        let cover = HIDDEN.iter().find(|(hidden, _)| *hidden == optimisation).map(|&(_, cover)| cover).filter(matters);
        let off = Vec::from_iter(cover.into_iter().chain([optimisation]));
        let row = variant(disabling(&off), off.iter().copied().fold(base.clone(), Options::disable));
        variants.push(Variant { against: cover.map(|cover| disabling(&[cover])), ..row });
    }
    variants
}

fn disabling(optimisations: &[Optimisation]) -> String {
    format!("--disable {}", Vec::from_iter(optimisations.iter().map(|off| off.name())).join(","))
}

/// The outer error is a limit that ends the whole comparison.
fn best_run(model: &Model, base: &Run, options: &Options) -> Result<Result<Exploration, Error>, Cutoff> {
    let mut runs = Vec::new();
    while runs.len() < MOST_RUNS && runs.iter().map(seconds).sum::<f64>() < ENOUGH_SECONDS {
        base.cutoff().map_or(Ok(()), Err)?;
        let model = model.clone();
        match watch(&base.part(options), move |run| Ok(run.explore(&model))).expect("its errors are results")? {
            Err(Error::Cutoff(cutoff)) => return Err(cutoff),
            Ok(Exploration { stopped: Some(Stop::Cutoff(cutoff @ (Cutoff::Time | Cutoff::Interrupt))), .. }) => {
                return Err(cutoff);
            }
            Ok(exploration) => runs.push(exploration),
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(runs.into_iter().min_by_key(|run| run.search_time).expect("there is at least one run")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(states: u64, stopped: Option<Stop>) -> Row {
        let mut exploration = Exploration::cut_short(&Options::new().start(), Cutoff::Time);
        (exploration.counts.states, exploration.stopped) = (states, stopped);
        exploration.search_time = std::time::Duration::from_secs(states);
        Row { name: String::new(), against: None, outcome: Ok(exploration) }
    }

    #[test]
    fn only_complete_searches_disagree_and_only_equal_work_has_a_ratio() {
        let rows = vec![row(10, None), row(5, Some(Stop::Lossy)), row(4, Some(Stop::Cutoff(Cutoff::Memory)))];
        let mut comparison = Comparison { rows, stopped: None };
        assert!(comparison.agrees());
        assert_eq!(comparison.remark(&comparison.rows[1]), "lossy, missed 5");
        assert_eq!(
            Vec::from_iter(comparison.rows.iter().map(|row| comparison.ratio(row))),
            [Some(1.0), Some(0.5), None]
        );
        comparison.rows.push(row(9, None));
        assert!(!comparison.agrees());
        assert!(comparison.remark(&comparison.rows[3]).starts_with("DISAGREES: 9 states"));
    }
}
