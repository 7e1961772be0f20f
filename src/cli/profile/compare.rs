//! The same exploration under other flags, several times each.
//!
//! The profile that comes first is the warm-up: it fills the cache and wakes the processor, and is not among the rows.
//! The base runs on one back end throughout, so no search time includes a wait for rustc.

use std::io::IsTerminal;

use indicatif::HumanCount;
use spelunk::{Backend, Cutoff, Error, Exploration, Model, Optimisation, Options, Run, Stop};
use spelunk_lab::score::Spread;

use super::Report;
use super::variants::{self, Choice, Variant};
use crate::cli::messages;
use crate::cli::watchdog::watch;

/// Unless the user says how often, a row is repeated until this many seconds are spent, or this often.
const ENOUGH_SECONDS: f64 = 0.3;
const MOST_RUNS: usize = 5;

#[derive(Default)]
pub struct Comparison {
    /// The default comes first.
    pub rows: Vec<Row>,
    /// The limit that left rows or repeats out.
    pub stopped: Option<Cutoff>,
}

pub struct Row {
    pub variant: Variant,
    /// At least one, in a finished comparison.
    pub runs: Result<Vec<Exploration>, Error>,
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
    /// Follows the profile in `report`. A fault or a pump in that leaves nothing to compare.
    pub fn run(report: &Report, choices: &[Choice], repeats: Option<usize>) -> Self {
        let (warm_up, base) = (&report.profile.exploration, report.run.options());
        let model = match (&report.model, &warm_up.stopped) {
            (_, Some(Stop::Cutoff(cutoff))) if warm_up.store.is_none() => {
                return Self { stopped: Some(*cutoff), ..Self::default() };
            }
            (None, _) | (_, Some(Stop::Fault(_) | Stop::Unbounded(_))) => return Self::default(),
            (Some(model), _) => model,
        };
        let variants = match choices {
            [] => variants::applicable(base, model, &report.profile),
            _ => variants::chosen(base, choices),
        };
        let mut rows = Vec::from_iter(variants.into_iter().map(|variant| Row { variant, runs: Ok(Vec::new()) }));
        let stopped = take_turns(&mut rows, repeats, |options| explore(report, model, options)).err();
        rows.retain(|row| !row.runs.as_ref().is_ok_and(Vec::is_empty));
        Self { rows, stopped }
    }

    /// Why rows are missing, if they are.
    pub fn shortfall(&self) -> Option<String> {
        match self.stopped {
            Some(cutoff) => Some(format!("Incomplete: {cutoff}. These are the rows so far.")),
            None if self.rows.is_empty() => Some("A fault or an unbounded net leaves nothing to compare.".into()),
            None => None,
        }
    }

    /// The optimisations that some row has off, and the default has on.
    pub fn switches(&self) -> Vec<Optimisation> {
        let differs = |switch: &Optimisation| {
            let mut uses = self.rows.iter().map(|row| row.variant.options.uses(*switch));
            uses.next() == Some(true) && uses.any(|is_used| !is_used)
        };
        Optimisation::ALL.iter().copied().filter(differs).collect()
    }

    /// Whether all searches that claim to be complete have the same counts.
    pub fn agrees(&self) -> bool {
        !self.rows.iter().any(|row| self.disagrees(row))
    }

    pub fn disagrees(&self, row: &Row) -> bool {
        let counts = |Exploration { counts, .. }: &Exploration| (counts.states, counts.transitions, counts.deadlocks);
        self.reference().is_some_and(|reference| row.complete().any(|own| counts(own) != counts(reference)))
    }

    fn reference(&self) -> Option<&Exploration> {
        self.rows.iter().flat_map(Row::complete).next()
    }

    /// The median time of `row` over the default's.
    pub fn ratio(&self, row: &Row) -> Option<f64> {
        row.time_over(self.rows.first()?)
    }

    /// The time of `row` over that of the row that it is to be held against.
    pub fn fair_ratio(&self, row: &Row) -> Option<f64> {
        row.time_over(self.rows.iter().find(|other| Some(&other.variant.name) == row.variant.against.as_ref())?)
    }

    /// What a reader has to know about the figures of `row`.
    pub fn remark(&self, row: &Row) -> String {
        let exploration = match row.outcome() {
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
        let fair =
            self.fair_ratio(row).zip(row.variant.against.as_ref()).map(|(ratio, name)| format!("{ratio:.2} of {name}"));
        Vec::from_iter(ending.into_iter().chain(fair)).join("; ")
    }
}

impl Row {
    /// The run whose counts and memory are shown. If only some were cut short, it is one of those.
    pub fn outcome(&self) -> Result<&Exploration, &Error> {
        self.runs.as_ref().map(|runs| runs.iter().find(|run| run.stopped.is_some()).unwrap_or(&runs[0]))
    }

    pub fn repeats(&self) -> usize {
        self.runs.as_ref().map_or(0, Vec::len)
    }

    /// The seconds of its searches.
    pub fn wall(&self) -> Option<Spread> {
        Some(Spread::of(self.runs.as_ref().ok()?.iter().map(seconds)))
    }

    /// The processor's seconds during them.
    pub fn processor(&self) -> Option<Spread> {
        Some(Spread::of(self.runs.as_ref().ok()?.iter().map(|run| run.usage.search_processor_time.as_secs_f64())))
    }

    fn complete(&self) -> impl Iterator<Item = &Exploration> {
        self.runs.iter().flatten().filter(|exploration| exploration.stopped.is_none())
    }

    fn is_due(&self, repeats: Option<usize>) -> bool {
        self.runs.as_ref().is_ok_and(|runs| match repeats {
            Some(repeats) => runs.len() < repeats,
            None => runs.len() < MOST_RUNS && runs.iter().map(seconds).sum::<f64>() < ENOUGH_SECONDS,
        })
    }

    /// Only searches that did the same work compare: both to the end, or both to the limit on states.
    fn time_over(&self, other: &Self) -> Option<f64> {
        let same_work = match (&self.outcome().ok()?.stopped, &other.outcome().ok()?.stopped) {
            (None | Some(Stop::Lossy), None | Some(Stop::Lossy)) => true,
            (own, other) => own == other && *own == Some(Stop::Cutoff(Cutoff::States)),
        };
        super::ratio(self.wall()?.median, other.wall()?.median).filter(|_| same_work)
    }
}

fn seconds(exploration: &Exploration) -> f64 {
    exploration.search_time.as_secs_f64()
}

/// Each round runs every row once, so that a machine whose speed drifts favours none of them.
fn take_turns(
    rows: &mut [Row],
    repeats: Option<usize>,
    mut explore: impl FnMut(&Options) -> Result<Result<Exploration, Error>, Cutoff>,
) -> Result<(), Cutoff> {
    let count = rows.len();
    for round in 1..=repeats.unwrap_or(MOST_RUNS) {
        for (number, row) in (1..).zip(rows.iter_mut()).filter(|(_, row)| row.is_due(repeats)) {
            if std::io::stderr().is_terminal() && (round == 1 || repeats.is_some()) {
                messages::note(format!("comparing, round {round}, {number} of {count}: {}", row.variant.name));
            }
            match (explore(&row.variant.options)?, &mut row.runs) {
                (Ok(exploration), Ok(runs)) => runs.push(exploration),
                (outcome, runs) => *runs = outcome.map(|exploration| vec![exploration]),
            }
        }
    }
    Ok(())
}

/// The outer error is a limit that ends the whole comparison.
fn explore(report: &Report, model: &Model, options: &Options) -> Result<Result<Exploration, Error>, Cutoff> {
    report.run.cutoff().map_or(Ok(()), Err)?;
    // A net is unfolded as it is read.
    let reads_again = options.uses(Optimisation::Unfolding) != report.run.options().uses(Optimisation::Unfolding);
    let (model, reading) = (model.clone(), report.reading.clone());
    let work = move |run: &Run| {
        let model = if reads_again { run.load(&reading.path, &reading.load_options())?.stripped() } else { model };
        run.explore(&model)
    };
    match watch(&report.run.part(options), move |run| Ok(work(run))).expect("its errors are results")? {
        Err(Error::Cutoff(cutoff))
        | Ok(Exploration { stopped: Some(Stop::Cutoff(cutoff @ (Cutoff::Time | Cutoff::Interrupt))), .. }) => {
            Err(cutoff)
        }
        outcome => Ok(outcome),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It takes a second for each state.
    fn run(states: u64, stopped: Option<Stop>) -> Exploration {
        let mut exploration = Exploration::cut_short(&Options::new().start(), Cutoff::Time);
        (exploration.counts.states, exploration.stopped) = (states, stopped);
        exploration.search_time = std::time::Duration::from_secs(states);
        exploration
    }

    fn row_of(options: Options, runs: impl IntoIterator<Item = Exploration>) -> Row {
        Row { variant: Variant { name: String::new(), against: None, options }, runs: Ok(Vec::from_iter(runs)) }
    }

    fn row(states: u64, stopped: Option<Stop>) -> Row {
        row_of(Options::new(), [run(states, stopped)])
    }

    #[test]
    fn a_ratio_is_of_medians_and_every_repeat_has_to_agree() {
        let repeated = row_of(Options::new(), [10, 90, 20].map(|states| run(states, None)));
        assert_eq!(repeated.wall(), Some(Spread { median: 20.0, least: 10.0, most: 90.0 }));
        let comparison = Comparison { rows: vec![row(10, None), repeated], stopped: None };
        assert_eq!(comparison.ratio(&comparison.rows[1]), Some(2.0));
        assert!(!comparison.agrees());
    }

    #[test]
    fn rows_take_turns() {
        let (mut rows, mut turns) = ([1, 2].map(|threads| row_of(Options::new().threads(threads), [])), Vec::new());
        let explore = |options: &Options| {
            turns.push(options.get_threads());
            Ok(Ok(run(1, None)))
        };
        assert_eq!(take_turns(&mut rows, Some(3), explore), Ok(()));
        assert_eq!(turns, [1, 2, 1, 2, 1, 2]);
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
