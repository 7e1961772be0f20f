//! `spelunk profile`: where the time of an exploration goes.

mod compare;
mod json;
mod page;
mod split;
mod tables;
mod text;
mod timeline;
mod traffic;

use std::fs::File;
use std::path::PathBuf;

use clap::Args;
use spelunk::{Backend, Model, Profile, ProfileOptions, Run};

use self::compare::Comparison;
pub(super) use self::split::shares;
use self::timeline::Timeline;
use super::draft::{Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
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
    /// Also run each back end, each store, and each optimisation switched off
    #[arg(long)]
    compare: bool,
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
    cluster: ClusterFlags,
}

/// All that the text, the JSON and the page show.
struct Report {
    /// Under the options that were used.
    run: Run,
    /// There is none if a limit has left the run without a result.
    model: Option<Model>,
    profile: Profile,
    timeline: Timeline,
    comparison: Option<Comparison>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model, html, dump, .. } = &arguments;
    if arguments.cluster.are_used() && (arguments.compare || dump.is_some()) {
        return Err(messages::error("--compare and --dump are not possible on several processes"));
    }
    let party = arguments.cluster.start(&model.path, &arguments.search, model.apply(arguments.search.options()))?;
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
    if arguments.compare {
        report.comparison = Some(Comparison::run(report.model.as_ref(), &report.run, &report.profile.exploration));
    }
    if arguments.json {
        output::print_json(&json::report(&report))?;
    } else {
        output::print(text::report(&report, arguments.all_commands))?;
    }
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
    let (flags, compare, exact_counts) = (arguments.model.clone(), arguments.compare, arguments.exact_counts);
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
    Ok(Report { run, model, profile, timeline, comparison: None })
}

/// One amount divided by another, unless that is nothing.
fn ratio(amount: f64, base: f64) -> Option<f64> {
    (base > 0.0).then(|| amount / base)
}
