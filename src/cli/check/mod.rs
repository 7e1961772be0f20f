//! `spelunk check`: verdicts and traces.

mod chart;
mod early;
mod json;
mod questions;
mod reading;
mod text;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;
use spelunk_checker::trace::file::{Entry, Failure};
use spelunk_checker::{Doubt, FaultReport, Monitor, Outcome, Property, Report, Request, Status, Stop};
use spelunk_ir::Model;
use spelunk_load::Loaded;
use spelunk_logic::{Budget, hoa};
use spelunk_runtime::Cutoff;

use self::early::Early;
use self::questions::Questions;
pub(super) use self::reading::claims_of;
pub(super) use self::text::reason;
use super::draft::{Draft, Product};
use super::flags::{ModelFlags, SearchFlags, TechniqueFlags};
use super::large::{self, CheckpointFlags, ClusterFlags};
use super::supervisor::{Line, supervise};
use super::{Exit, Failed, messages, output, trace_file};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    meaning: MeaningFlags,
    #[command(flatten)]
    showing: TraceFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    techniques: TechniqueFlags,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

const AFTER_HELP: &str = "\
Without a property, those of a BEEM description are checked, or the model's property process, or else deadlock freedom. \
Assertions always are. If no property is named, the first violation ends the run.";

#[derive(Args, Clone)]
#[command(next_help_heading = "What properties mean")]
struct MeaningFlags {
    /// Name an expression in the model's own language; may be repeated
    #[arg(long, value_name = "NAME=EXPR")]
    define: Vec<String>,
    /// The states in which --deadlock-free accepts a stop
    #[arg(long = "final", value_name = "F", allow_hyphen_values = true)]
    finals: Option<String>,
    /// Count only weakly fair runs: no process, or transition of a net, stays enabled for ever without moving
    #[arg(long)]
    fair: bool,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Traces and automata")]
struct TraceFlags {
    /// Guarantee that each trace is a shortest one
    #[arg(long)]
    shortest: bool,
    /// Give up to N traces that end differently, for a deadlock, --reach, --invariant, --safe or an assertion; 0 gives verdicts alone
    #[arg(long, value_name = "N", default_value_t = 1)]
    traces: u16,
    /// Save the traces, for `replay` and `simulate`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the first counterexample, or else the first other trace, as a message sequence chart in SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Check nothing, and print the automaton for the violations of each --ltl in HOA
    #[arg(long, conflicts_with_all = ["json", "trace", "chart", "processes", "hosts"])]
    print_hoa: bool,
}

/// A run, as far as it has got.
#[derive(Clone)]
struct Checked {
    model: Arc<Model>,
    request: Arc<Request>,
    report: Report,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model: flags, json, questions, meaning, mut showing, search, techniques, checkpoints, cluster } =
        arguments;
    let (monitor, mut options) = (Monitor::default(), search.options());
    techniques.apply(&mut options);
    checkpoints.apply(&mut options)?;
    let party = cluster.start(&flags.path, &search, &mut options)?;
    if !party.speaks() {
        (showing.trace, showing.chart) = (None, None);
    }
    let open = |path: &Option<PathBuf>, product| path.as_ref().map(|path| Draft::new(path, product, &flags.path));
    let draft = open(&showing.trace, Product::Traces).transpose()?;
    let picture = open(&showing.chart, Product::Chart).transpose()?;
    if draft.as_ref().zip(picture.as_ref()).is_some_and(|(draft, picture)| draft.collides_with(picture)) {
        return Err(messages::error("--trace and --chart name the same file"));
    }
    let so_far = Arc::new(Mutex::new(None::<Checked>));
    let (watched, mut own, kept, showing) = (monitor.clone(), options.clone(), so_far.clone(), showing.clone());
    let work = move || {
        let Loaded { model, described, .. } = flags.load(&mut own)?;
        let described = described.as_deref().map(|described| (&*flags.path, described));
        let mut request = reading::request(&model, described, &questions, &meaning, &own.control)?;
        (request.shortest, request.traces) = (showing.shortest, showing.traces.into());
        if showing.print_hoa {
            return print_automata(&request).map(|()| None);
        }
        let request = Arc::new(request);
        let with = |report| Checked { model: model.clone(), request: request.clone(), report };
        let kept = || kept.lock().unwrap_or_else(PoisonError::into_inner);
        *kept() = Some(with(Report::new(&request)));
        let keep = |report: &Report, news: &[usize]| kept().iter_mut().for_each(|it| it.report.catch_up(report, news));
        Ok(Some(with(spelunk_checker::check(&model, &request, &own, &watched, keep).map_err(messages::error)?)))
    };
    let (mut early, is_aloud) = (Early::new(), party.speaks() && !json);
    let sample = |_: &Status, line: &Line| {
        if is_aloud {
            let news =
                so_far.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(|checked| early.news(checked));
            news.into_iter().filter(|news| !news.is_empty()).for_each(|news| line.suspend(|| news.print()));
        }
    };
    let checked = match supervise(&options, &monitor, sample, work) {
        Ok(outcome) => outcome?,
        Err(cutoff) => match so_far.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(checked) => Some(checked.cut_short(cutoff)),
            None if !party.speaks() => return Ok(Exit::NoAnswer),
            None => return nothing_read(cutoff, json),
        },
    };
    let Some(checked) = checked else { return Ok(Exit::Finished) };
    if !party.speaks() {
        return Ok(checked.exit());
    } else if json {
        let mut report = json::report(&checked, &monitor.status());
        large::extend_json(&mut report, &monitor.status(), &options);
        output::print_json(&report)?;
    } else {
        output::print(text::report(&checked, |claim| early.has_shown(claim, &checked.report.outcomes[claim])))?;
    }
    checked.report.warnings.iter().for_each(messages::warning);
    if checked.doubts().any(|doubt| matches!(doubt, Doubt::Stopped(Stop::Cutoff(_)))) {
        large::advise(&monitor.status(), &options);
    }
    draft.map(|draft| trace_file::save(draft, &checked.model, &checked.traces())).transpose()?;
    picture.map(|picture| chart::save(picture, &checked)).transpose()?;
    Ok(checked.exit())
}

fn nothing_read(cutoff: Cutoff, json: bool) -> Result<Exit, Failed> {
    if json {
        output::print_json(&json::nothing(cutoff))?;
    } else {
        output::print(format!("No answer: {cutoff} before the model and the properties were read.\n"))?;
    }
    Ok(Exit::NoAnswer)
}

fn print_automata(request: &Request) -> Result<(), Failed> {
    let mut text = String::new();
    for claim in &request.claims {
        let Property::Ltl(formula) = &claim.property else { continue };
        let refuse = |refusal| messages::error(format!("{}: {refusal}", text::title(claim)));
        let automaton = formula.violations(Budget::default()).map_err(refuse)?;
        text += &hoa::write(&automaton, &formula.atoms.iter().map(|atom| atom.text.clone()).collect());
    }
    if text.is_empty() { Err(messages::error("--print-hoa needs an LTL formula")) } else { output::print(text) }
}

impl Checked {
    fn cut_short(mut self, cutoff: Cutoff) -> Self {
        self.report.cut_short(cutoff);
        self
    }

    fn results(&self) -> impl Iterator<Item = (&spelunk_checker::Claim, &Outcome)> {
        self.request.claims.iter().zip(&self.report.outcomes)
    }

    fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.report.outcomes.iter().filter_map(Outcome::doubt)
    }

    /// The faults that searches have met, each once.
    fn faults(&self) -> Vec<&FaultReport> {
        let met = self.doubts().filter_map(|it| if let Doubt::Stopped(Stop::Fault(it)) = it { Some(it) } else { None });
        let mut faults: Vec<&FaultReport> = Vec::new();
        for report in self.report.fault.iter().chain(met) {
            if faults.iter().all(|known| known.fault != report.fault) {
                faults.push(report);
            }
        }
        faults
    }

    fn has_fault(&self) -> bool {
        !self.faults().is_empty() || self.doubts().any(|doubt| matches!(doubt, Doubt::Undefined(_)))
    }

    fn traces(&self) -> Vec<Entry<'_>> {
        let of_claims = self.results().flat_map(|(claim, outcome)| {
            let (name, formula) = (&claim.name, claim.formula.as_deref());
            let ends_in = matches!(claim.property, Property::Assertion(_)).then_some(Failure::Assertion);
            outcome.traces.iter().map(move |trace| Entry { name, ends_in, formula, trace })
        });
        let of_faults = self.faults().into_iter().filter_map(|fault| fault.trace.as_ref());
        let of_fault = |trace| Entry { name: "fault", ends_in: Some(Failure::Fault), formula: None, trace };
        of_claims.chain(of_faults.map(of_fault)).collect()
    }

    fn exit(&self) -> Exit {
        if self.has_fault() || self.report.outcomes.iter().any(|outcome| outcome.holds() == Some(false)) {
            Exit::Violated
        } else if self.doubts().next().is_some() {
            Exit::NoAnswer
        } else {
            Exit::Finished
        }
    }
}
