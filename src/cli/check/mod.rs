//! `spelunk check`: verdicts and traces.

mod chart;
mod early;
mod questions;
mod text;

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use spelunk::{Claims, Cutoff, Doubt, Model, Outcome, Progress, Report, Request, Run, Stop};

use self::early::Early;
use self::questions::{Question, Questions};
use super::draft::{Draft, Product};
use super::flags::{LossyFlags, ModelFlags, SearchFlags, TechniqueFlags};
use super::large::{CheckpointFlags, ClusterFlags};
use super::progress::Line;
use super::watchdog::{Setback, watch_with};
use super::{Exit, Failed, messages, output, trace_file};

#[derive(Args, Clone)]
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
    lossy: LossyFlags,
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

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let party = arguments.cluster.start(&arguments.model.path, &arguments.search, arguments.options()?)?;
    let (traces, chart) = if party.speaks() { arguments.drafts()? } else { (None, None) };
    let (mut early, is_aloud) = (Early::new(), party.speaks() && !arguments.json);
    let sample = |_: &Progress, line: &Line| {
        let news = party.run.report().filter(|_| is_aloud).map(|report| early.news(&report));
        news.into_iter().filter(|news| !news.is_empty()).for_each(|news| line.suspend(|| news.print()));
    };
    let own = arguments.clone();
    let report = match watch_with(&party.run, sample, move |run| own.check(run))? {
        Ok(Some(report)) => report,
        Ok(None) => return Ok(Exit::Finished),
        Err(cutoff) => match Report::cut_short(&party.run, cutoff) {
            Some(report) => report,
            None if !party.speaks() => return Ok(Exit::NoAnswer),
            None => return nothing_read(cutoff, arguments.json),
        },
    };
    if party.speaks() {
        arguments.print(&report, &early)?;
        traces.map(|draft| trace_file::save(draft, &report.source, &report.traces())).transpose()?;
        chart.map(|draft| chart::save(draft, &report, &arguments.model.path)).transpose()?;
    }
    Ok(exit(&report))
}

impl Arguments {
    fn options(&self) -> Result<spelunk::Options, Failed> {
        let options = self.lossy.apply(self.search.options()).fair(self.meaning.fair).shortest(self.showing.shortest);
        self.checkpoints.apply(self.model.apply(self.techniques.apply(options)))
    }

    fn request(&self) -> Request<'_> {
        let mut request = Request::new(self.questions.0.iter().map(Question::property));
        for definition in &self.meaning.define {
            request = request.define(definition);
        }
        if let Some(finals) = &self.meaning.finals {
            request = request.finals(finals);
        }
        request.traces(self.showing.traces.into())
    }

    /// For the traces and for the chart.
    fn drafts(&self) -> Result<(Option<Draft>, Option<Draft>), Failed> {
        let open =
            |path: &Option<PathBuf>, product| path.as_ref().map(|path| Draft::new(path, product, &self.model.path));
        let traces = open(&self.showing.trace, Product::Traces).transpose()?;
        let chart = open(&self.showing.chart, Product::Chart).transpose()?;
        if traces.as_ref().zip(chart.as_ref()).is_some_and(|(traces, chart)| traces.collides_with(chart)) {
            return Err(messages::error("--trace and --chart name the same file"));
        }
        Ok((traces, chart))
    }

    /// There is no report if only automata were asked for.
    fn check(&self, run: &Run) -> Result<Option<Report>, Setback> {
        let model = self.model.load(run)?;
        let claims = run.prepare(&model, &self.request())?;
        claims.warnings().iter().for_each(messages::show);
        self.meaning.remark_on(&model, &claims);
        if self.showing.print_hoa {
            print_automata(&claims)?;
            return Ok(None);
        }
        Ok(Some(run.check(&claims, |_| {})?))
    }

    fn print(&self, report: &Report, early: &Early) -> Result<(), Failed> {
        if self.json {
            output::print_json(&report.to_json())?;
        } else {
            output::print(text::report(report, |claim| early.has_shown(claim, &report.results[claim])))?;
        }
        report.warnings.iter().for_each(messages::show);
        let mut doubts = report.results.iter().filter_map(Outcome::doubt);
        if doubts.any(|doubt| matches!(doubt, Doubt::Stopped(Stop::Cutoff(_)))) {
            self.checkpoints.advise(&report.usage);
        }
        Ok(())
    }
}

impl MeaningFlags {
    /// Points out a flag that has no effect, and one that might be missed.
    fn remark_on(&self, model: &Model, claims: &Claims) {
        let asked = claims.undecided().results;
        let asks = |kind| asked.iter().any(|outcome| outcome.kind == kind);
        if self.finals.is_some() && !asks("deadlock-free") {
            messages::warning("--final has no effect without --deadlock-free");
        }
        if self.fair && asks("ctl") {
            messages::warning("--fair has no effect on CTL, which ranges over all paths");
        }
        if model.has_fairness() && asks("ctl") && !asks("ltl") {
            messages::note("the model's fairness has no effect on CTL, which ranges over all paths");
        }
        if self.finals.is_none() && model.has_final_markings() && model.is_net() && asks("deadlock-free") {
            messages::note(
                "a stop in a final marking that the net declares is no deadlock; `--final false` makes it one",
            );
        }
    }
}

fn nothing_read(cutoff: Cutoff, json: bool) -> Result<Exit, Failed> {
    if json {
        output::print_json(&json!({"stopped": cutoff.name(), "results": []}))?;
    } else {
        output::print(format!("No answer: {cutoff} before the model and the properties were read.\n"))?;
    }
    Ok(Exit::NoAnswer)
}

fn print_automata(claims: &Claims) -> Result<(), Failed> {
    let (asked, mut text) = (claims.undecided().results, String::new());
    for (claim, automaton) in claims.automata() {
        text += &automaton.map_err(|refusal| messages::error(format!("{}: {refusal}", text::title(&asked[claim]))))?;
    }
    if text.is_empty() { Err(messages::error("--print-hoa needs an LTL formula")) } else { output::print(text) }
}

fn exit(report: &Report) -> Exit {
    if report.has_fault() || report.results.iter().any(|outcome| outcome.holds() == Some(false)) {
        Exit::Violated
    } else if report.all_hold() {
        Exit::Finished
    } else {
        Exit::NoAnswer
    }
}
