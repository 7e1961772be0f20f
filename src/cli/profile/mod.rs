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
use std::sync::Arc;

use clap::Args;
use spelunk_checker::{Backend, Exploration, Monitor, Options, Profile, ProfileOptions, Stop};
use spelunk_ir::Model;

use self::compare::Comparison;
pub(super) use self::split::shares;
use self::timeline::Timeline;
use super::draft::{Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
use super::large::ClusterFlags;
use super::supervisor::supervise;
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
    model: Arc<Model>,
    options: Options,
    profile: Profile,
    timeline: Timeline,
    comparison: Option<Comparison>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model, html, dump, .. } = &arguments;
    if arguments.cluster.are_used() && (arguments.compare || dump.is_some()) {
        return Err(messages::error("--compare and --dump are not possible on several processes"));
    }
    let mut options = arguments.search.options();
    let party = arguments.cluster.start(&model.path, &arguments.search, &mut options)?;
    if !party.speaks() {
        return Ok(explore::exit(&measure(&arguments, options, None)?.profile.exploration));
    }
    // A file that cannot be written is refused before the search, not after it.
    let open = |path: &Option<PathBuf>, product| path.as_ref().map(|path| Draft::new(path, product, &model.path));
    let (html, dump) = (open(html, Product::Page).transpose()?, open(dump, Product::Dump).transpose()?);
    if html.as_ref().zip(dump.as_ref()).is_some_and(|(html, dump)| html.collides_with(dump)) {
        return Err(messages::error("--html and --dump name the same file"));
    }
    let file = dump.as_ref().map(|draft| draft.file().try_clone()).transpose().map_err(messages::error)?;
    let mut report = measure(&arguments, options, file)?;
    match dump {
        Some(draft) if report.profile.exploration.store.is_some() => draft.finish(&[])?,
        Some(_) => messages::note("no dump is written, since no search came to an end"),
        None => {}
    }
    if arguments.compare {
        report.comparison = Some(Comparison::run(&report.model, &report.options, &report.profile.exploration));
    }
    if arguments.json {
        output::print_json(&json::report(&report))?;
    } else {
        output::print(text::report(&report, arguments.all_commands))?;
    }
    html.map_or(Ok(()), |draft| draft.finish(page::report(&report, arguments.all_commands).as_bytes()))?;
    Ok(match explore::exit(&report.profile.exploration) {
        Exit::Finished if report.comparison.is_some_and(|it| it.stopped.is_some() || !it.agrees()) => Exit::NoAnswer,
        exit => exit,
    })
}

fn measure(arguments: &Arguments, options: Options, dump: Option<File>) -> Result<Report, Failed> {
    let monitor = Monitor::default();
    let (flags, watched, mut own) = (arguments.model.clone(), monitor.clone(), options.clone());
    let (compare, count_all) = (arguments.compare, arguments.exact_counts);
    let work = move || {
        let model = flags.load(&mut own)?.model;
        let mut what = ProfileOptions::default();
        (what.count_all, what.dump) = (count_all, dump.as_ref());
        let profile = |options: &Options| spelunk_checker::profile(&model, options, what, &watched);
        let profile = if compare && own.backend == Backend::Auto {
            compare::on_fastest_backend(&mut own, profile)
        } else {
            profile(&own)
        };
        Ok((profile.map_err(messages::error)?, model, own))
    };
    let mut timeline = Timeline::default();
    let outcome = supervise(&options, &monitor, |status, _| timeline.record(status), work);
    let left_behind =
        |cutoff| Ok((Exploration::cut_short(&monitor, Stop::Cutoff(cutoff)).into(), Arc::default(), options));
    let (profile, model, options) = outcome.unwrap_or_else(left_behind)?;
    timeline.finish(&profile.exploration);
    Ok(Report { model, options, profile, timeline, comparison: None })
}

/// One amount divided by another, unless that is nothing.
fn ratio(amount: f64, base: f64) -> Option<f64> {
    (base > 0.0).then(|| amount / base)
}
