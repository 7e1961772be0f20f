//! `spelunk portal`: models and results as a static site.

mod findings;
mod sources;
mod survey;
mod timing;
mod verdicts;

use std::path::{Path, PathBuf};

use clap::Args;
use spelunk::Cutoff;
use spelunk_lab::portal::{Folder, Gap, Model, Portal};
use spelunk_lab::results::{Database, Results};

use self::sources::Source;
use super::flags::SearchFlags;
use super::output::{self, counted};
use super::{Exit, Failed, messages};

/// Of so many models that cannot be read, each gets a warning.
const MOST_WARNINGS: usize = 5;

#[derive(Args)]
#[command(mut_arg("store", |flag| flag.hide(true)), mut_arg("order", |flag| flag.hide(true)))]
#[command(mut_arg("seed", |flag| flag.help("For the random walks")))]
#[command(mut_arg("threads", |flag| flag.help("Instances that are measured at once [default: all cores]")))]
#[command(mut_arg("backend", |flag| flag.help("What runs the timed searches; `auto` is native code if there is rustc")))]
#[command(mut_arg("max_states", |flag| flag.default_value("100000").help("Of an instance with more states, only count and check what is quick")))]
#[command(mut_arg("time_limit", |flag| flag.default_value("40s").help("For measuring; the rest are listed without figures")))]
pub struct Arguments {
    /// Models, folders of models, and at most one file of results, which brings its own models
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder to write: a new or empty one, or that of an earlier portal
    #[arg(short, long, value_name = "FOLDER", default_value = "portal")]
    output: PathBuf,
    /// The name above each page [default: that of the suite]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { inputs, output: path, title, search } = arguments;
    let run = search.options().start();
    let cannot_write = |error| messages::error(format!("cannot write {}: {error}", path.display()));
    let folder = Folder::new(&path).map_err(cannot_write)?;
    let (files, paths): (Vec<_>, Vec<_>) =
        inputs.iter().map(PathBuf::as_path).partition(|input| Database::recognises(input));
    if let Some(suite) = paths.iter().find(|path| path.extension().is_some_and(|ending| ending == "toml")) {
        let advice = "a portal takes the results of a suite, which `spelunk bench` writes";
        return Err(messages::error(format!("{}: {advice}", suite.display())));
    }
    let mut results = read_results(&files)?;
    results.name = title.unwrap_or(results.name);
    let portal = Portal::new(results);
    let sources = sources::gather(&paths, &portal)?;
    let (models, cutoff) = survey::run(sources.clone(), &run);
    if cutoff == Some(Cutoff::Interrupt) {
        messages::error("nothing was written: the run was interrupted");
        return Ok(Exit::NoAnswer);
    }
    refuse_unreadable(&sources, &models)?;
    let pages = portal.write(&models, folder).map_err(cannot_write)?;
    warn_of_gaps(&models, cutoff);
    let instances = counted(models.iter().map(|model| model.instances.len()).sum(), "instance");
    let [models, runs] = [counted(models.len(), "model"), counted(portal.results().runs.len(), "run")];
    let start = path.join("index.html");
    output::print(format!(
        "{models}, {instances} and {runs} on {}. Open {}\n",
        counted(pages, "page"),
        start.display()
    ))?;
    Ok(Exit::Finished)
}

fn read_results(files: &[&Path]) -> Result<Results, Failed> {
    match files {
        [] => Ok(Results::default()),
        [file] => Results::load(file).map_err(|error| messages::error(format!("{}: {error}", file.display()))),
        _ => Err(messages::error("a portal takes one file of results; `spelunk bench` can merge several")),
    }
}

/// A model that was named itself is read once more, to show its mistakes in full.
fn refuse_unreadable(sources: &[Vec<Source>], models: &[Model]) -> Result<(), Failed> {
    let pairs = sources.iter().flatten().zip(models.iter().flat_map(|model| &model.instances));
    let mut unreadable = pairs
        .filter(|(source, instance)| source.is_named && matches!(instance.findings.stats, Err(Gap::Unreadable(_))));
    unreadable.try_for_each(|(source, _)| source.load().map(drop).map_err(messages::failure))
}

fn warn_of_gaps(models: &[Model], cutoff: Option<Cutoff>) {
    let instances = models.iter().flat_map(|model| &model.instances);
    let gaps = instances.filter_map(|instance| Some((&instance.name, instance.findings.stats.as_ref().err()?)));
    let mut unreadable = gaps.clone().filter(|(_, gap)| matches!(gap, Gap::Unreadable(_)));
    unreadable.by_ref().take(MOST_WARNINGS).for_each(|(name, gap)| messages::warning(format!("{name}: {gap}")));
    if let rest @ 1.. = unreadable.count() {
        messages::warning(format!("{} cannot be read either", counted(rest, "other instance")));
    }
    match (gaps.filter(|(_, gap)| **gap == Gap::Skipped).count(), cutoff) {
        (0, None) => {}
        (0, Some(cutoff)) => messages::warning(format!("not every search was timed: {cutoff}")),
        (skipped, _) => {
            let skipped = counted(skipped, "instance");
            messages::warning(format!("{skipped} went unmeasured; a higher --time-limit or --memory would help"));
        }
    }
}
