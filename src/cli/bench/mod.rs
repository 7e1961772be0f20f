//! `spelunk bench`: runs a suite or takes files of results, and reports the scores.

mod host;
mod progress;
mod report;
pub mod watchdog;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use spelunk::{Examination, laboratory};
use spelunk_lab::campaign::{self, Shard};
use spelunk_lab::compare::Comparison;
use spelunk_lab::export::{Export, Rows};
use spelunk_lab::results::{self, Database, Results};
use spelunk_lab::score::Scores;
use spelunk_lab::suite::{self, Suite};
use spelunk_platform::machine;

pub(super) use self::host::Spelunk;
use self::progress::Progress;
use super::stream::Stream;
use super::{Exit, Failed, messages, signals};

#[derive(Args)]
pub struct Arguments {
    /// A suite to run, or files of results to report or to merge
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The file of results to complete or to merge into [default: the suite's name with .db, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    running: RunFlags,
    #[command(flatten)]
    report: ReportFlags,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Running a suite")]
struct RunFlags {
    /// Runs at once [default: 1]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Run only part I of N, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// First drop the runs of this tool, instance or examination; may be repeated
    #[arg(long, value_name = "NAME")]
    redo: Vec<String>,
    /// First drop all runs
    #[arg(long, conflicts_with = "redo")]
    fresh: bool,
    /// Keep the folder of each run
    #[arg(long)]
    keep: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Report")]
struct ReportFlags {
    /// Show what got slower or changed its answer since these results
    #[arg(long, value_name = "OLD", conflicts_with = "csv")]
    against: Option<PathBuf>,
    /// By how much a time must differ for --against
    #[arg(long, value_name = "PERCENT", default_value_t = 20)]
    tolerance: u32,
    /// Show the median and the spread of each tool on each instance
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    details: bool,
    /// Print everything as one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print one table as CSV
    #[arg(long, value_name = "ROWS")]
    csv: Option<CsvFlag>,
}

#[derive(Clone, Copy, ValueEnum)]
enum CsvFlag {
    /// Each run
    Runs,
    /// Each value of each tool
    Answers,
    /// Each tool on each instance and examination, over its repeats
    Entries,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { files, output, running, report } = arguments;
    // It is read first: a mistake should not show after hours, and it may be the file that is about to change.
    let old = report.against.as_ref().map(|path| Results::load(path).map_err(about(path))).transpose()?;
    let path = match (&files[..], output) {
        ([suite], output) if !Database::recognises(suite) => {
            let shard = running.shard.map_or(String::new(), |shard| format!(".{shard}"));
            let stem = suite.file_stem().unwrap_or_default().to_string_lossy();
            let path = output.unwrap_or_else(|| format!("{stem}{shard}.db").into());
            if !run_suite(suite, &path, running)? {
                messages::note(format!(
                    "interrupted; {} has the finished runs, and the campaign resumes from there",
                    path.display()
                ));
                return Ok(Exit::NoAnswer);
            }
            path
        }
        _ if running != RunFlags::default() => {
            return Err(messages::error("--jobs, --shard, --redo, --fresh and --keep are for running one suite"));
        }
        ([results], None) => results.clone(),
        (_, None) => return Err(messages::error("name one suite, or merge files of results with -o FILE")),
        (parts, Some(path)) => merge(parts, &path).map(|()| path)?,
    };
    show(&path, old.as_ref(), &report)
}

/// Says whether the campaign came to its end.
fn run_suite(file: &Path, path: &Path, flags: RunFlags) -> Result<bool, Failed> {
    let host = Spelunk::new()?;
    let suite = Suite::read(file, &host).map_err(|error| match error {
        suite::Error::Mistake { path, text, diagnostic } => {
            messages::show(&laboratory::diagnostic(&diagnostic, &text, &path));
            Failed
        }
        suite::Error::Io(cause) => messages::unreadable(file, &cause),
        other => about(file)(other),
    })?;
    let is_stored = |name: &String| Results::load(path).is_ok_and(|results| results.has(name));
    if let Some(name) =
        flags.redo.iter().find(|name| !suite.has(name) && Examination::named(name).is_none() && !is_stored(name))
    {
        return Err(messages::error(format!("--redo: no tool, instance or examination is called `{name}`")));
    }
    let mut options = campaign::Options::default();
    options.jobs = flags.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())).unwrap_or(options.jobs);
    (options.shard, options.redo, options.fresh, options.keep) = (flags.shard, flags.redo, flags.fresh, flags.keep);
    let needed = (suite.memory_bytes() as u64).saturating_mul(options.jobs.get() as u64);
    if needed > machine::total_memory() {
        messages::warning(format!(
            "the runs may take {} at once, which is more than this machine has",
            HumanBytes(needed)
        ));
    }
    let progress = Progress::new(path);
    let control = options.control.clone();
    signals::on_ending(move || control.interrupt());
    let outcome = campaign::run(&suite, &host, path, &options, &|event| progress.show(event));
    drop(progress);
    match outcome {
        Ok(()) => Ok(true),
        Err(campaign::Error::Interrupted) => Ok(false),
        Err(error @ campaign::Error::Results(results::Error::Conflict { .. })) => {
            Err(about(path)(format!("{error}; drop them with --redo NAME or --fresh, or name another file with -o")))
        }
        Err(error) => Err(about(path)(error)),
    }
}

fn merge(parts: &[PathBuf], path: &Path) -> Result<(), Failed> {
    parts.iter().try_for_each(|part| Database::open(part).map(drop).map_err(about(part)))?;
    let mut whole = Database::create(path).map_err(about(path))?;
    for part in parts.iter().filter(|part| part.canonicalize().ok() != path.canonicalize().ok()) {
        let refuse = |cause| about(path)(format!("cannot add {}: {cause}", part.display()));
        Database::open(part).and_then(|database| whole.merge(&database)).map_err(refuse)?;
    }
    Ok(())
}

fn show(path: &Path, old: Option<&Results>, flags: &ReportFlags) -> Result<Exit, Failed> {
    let database = Database::open(path).map_err(about(path))?;
    let results = &database.results().map_err(about(path))?;
    let (scores, tolerance) = (&Scores::new(results), f64::from(flags.tolerance) / 100.0);
    let comparison = old.map(|old| Comparison::new((old, &Scores::new(old)), (results, scores), tolerance));
    let (export, out) = (Export { results, scores }, &mut BufWriter::new(Stream(io::stdout().lock())));
    let written = match flags.csv {
        Some(CsvFlag::Runs) => export.csv(Rows::Runs, out),
        Some(CsvFlag::Answers) => export.csv(Rows::Answers, out),
        Some(CsvFlag::Entries) => export.csv(Rows::Entries, out),
        None if flags.json => export.json(&database, comparison.as_ref(), out),
        None => out.write_all(report::text(export, comparison.as_ref(), flags.details).as_bytes()),
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(messages::error(format!("cannot print: {error}")))
        }
        _ if comparison.is_some_and(|comparison| comparison.has_contradiction()) => Ok(Exit::Violated),
        _ => Ok(Exit::Finished),
    }
}

fn about<E: Display>(path: &Path) -> impl Fn(E) -> Failed {
    move |cause| messages::error(format!("{}: {cause}", path.display()))
}
