//! `spelunk profile`: where the time of an exploration goes.

mod compare;
mod csv;
mod json;
mod limits;
mod page;
mod setup;
mod tables;
mod text;
mod timeline;
mod traffic;
mod variants;

use std::fs::File;
use std::path::PathBuf;

use clap::Args;
use spelunk::{Backend, Model, Options, Profile, ProfileOptions, Run};

use self::compare::Comparison;
use self::timeline::Timeline;
use self::variants::Choice;
use super::draft::{Draft, Product};
use super::flags::{LossyFlags, ModelFlags, SearchFlags};
use super::large::ClusterFlags;
use super::watchdog::watch_with;
use super::{Exit, Failed, explore, messages, output};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also run each back end, each store, and each optimisation that applies switched off
    #[arg(long)]
    compare: bool,
    /// Compare the default with these flags only, as in --row '--store compact --threads 2'; may be repeated
    #[arg(long = "row", value_name = "FLAGS", value_parser = Choice::parse, allow_hyphen_values = true)]
    rows: Vec<Choice>,
    /// Compare, and run each row so often [default: up to 5 times, until it has searched for 0.3 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeats: Option<u16>,
    /// Compare, and print only the rows, as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write a self-contained page, with plots over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the stream of inserted states, for experiments on stores
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// List every command, not only those that fired most
    #[arg(long)]
    all_commands: bool,
    /// Count commands in a second search, rather than estimate them, however large the state space is
    #[arg(long)]
    exact_counts: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    lossy: LossyFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Arguments {
    fn compares(&self) -> bool {
        self.compare || !self.rows.is_empty() || self.repeats.is_some() || self.csv
    }

    /// A mistake in a row is refused before the first search, not after it.
    fn options(&self) -> Result<Options, Failed> {
        let options = self.model.apply(self.lossy.apply(self.search.options()));
        options.validate().map_err(messages::error)?;
        for row in self.rows.iter().map(|choice| choice.variant(&options)) {
            row.options.validate().map_err(|error| messages::error(format!("in the row `{}`: {error}", row.name)))?;
        }
        Ok(options)
    }

    fn print(&self, report: &Report) -> Result<(), Failed> {
        if self.json {
            output::print_json(&json::report(report))
        } else if self.csv {
            if let Some(remark) = report.comparison.as_ref().and_then(Comparison::shortfall) {
                messages::note(remark);
            }
            output::print(csv::report(report).map_err(messages::error)?)
        } else {
            output::print(text::report(report, self.all_commands))
        }
    }
}

/// All that the text, the JSON and the page show.
struct Report {
    /// Under the options that were used.
    run: Run,
    reading: ModelFlags,
    /// There is none if a limit has left the run without a result.
    model: Option<Model>,
    profile: Profile,
    timeline: Timeline,
    /// The nanoseconds of a bare probe in a table of the store's size.
    bare_probe: Option<f64>,
    comparison: Option<Comparison>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model, html, dump, .. } = &arguments;
    if arguments.cluster.are_used() && (arguments.compares() || dump.is_some()) {
        return Err(messages::error("comparing and --dump are not possible on several processes"));
    }
    let party = arguments.cluster.start(&model.path, &arguments.search, arguments.options()?)?;
    if !party.speaks() {
        return Ok(explore::exit(&measure(&arguments, &party.run, None)?.profile.exploration));
    }
    // A file that cannot be written is refused before the search, not after it.
    let open = |path: &Option<PathBuf>, product| path.as_ref().map(|path| Draft::new(path, product, &model.path));
    let (html, dump) = (open(html, Product::Page).transpose()?, open(dump, Product::Dump).transpose()?);
    if html.as_ref().zip(dump.as_ref()).is_some_and(|(html, dump)| html.collides_with(dump)) {
        return Err(messages::error("--html and --dump name the same file"));
    }
    let file = dump.as_ref().map(|draft| draft.file().try_clone()).transpose().map_err(messages::error)?;
    let mut report = measure(&arguments, &party.run, file)?;
    match dump {
        Some(draft) if report.profile.exploration.store.is_some() => draft.finish(&[])?,
        Some(_) => messages::note("no dump is written, since no search came to an end"),
        None => {}
    }
    report.bare_probe = limits::bare_probe(&report.run, &report.profile.exploration);
    if arguments.compares() {
        report.comparison = Some(Comparison::run(&report, &arguments.rows, arguments.repeats.map(usize::from)));
    }
    arguments.print(&report)?;
    html.map_or(Ok(()), |draft| draft.finish(page::report(&report, arguments.all_commands).as_bytes()))?;
    Ok(match explore::exit(&report.profile.exploration) {
        Exit::Finished
            if report.comparison.is_some_and(|comparison| comparison.stopped.is_some() || !comparison.agrees()) =>
        {
            Exit::NoAnswer
        }
        exit => exit,
    })
}

fn measure(arguments: &Arguments, run: &Run, dump: Option<File>) -> Result<Report, Failed> {
    let (flags, compare, exact_counts) = (arguments.model.clone(), arguments.compares(), arguments.exact_counts);
    let work = move |run: &Run| {
        let (model, mut what) = (flags.load(run)?, ProfileOptions::default());
        (what.exact_counts, what.dump) = (exact_counts, dump.as_ref());
        let (profile, run) = if compare && run.options().get_backend() == Backend::Auto {
            compare::on_fastest_backend(run, |run| run.profile(&model, what))?
        } else {
            (run.profile(&model, what)?, run.clone())
        };
        Ok((profile, Some(model), run))
    };
    let mut timeline = Timeline::default();
    let measured = watch_with(run, |progress, _| timeline.record(progress), work)?;
    let (profile, model, run) = measured.unwrap_or_else(|cutoff| (Profile::cut_short(run, cutoff), None, run.clone()));
    timeline.finish(&profile.exploration);
    Ok(Report { run, reading: arguments.model.clone(), model, profile, timeline, bare_probe: None, comparison: None })
}

/// One amount divided by another, unless that is nothing.
fn ratio(amount: f64, base: f64) -> Option<f64> {
    (base > 0.0).then(|| amount / base)
}
