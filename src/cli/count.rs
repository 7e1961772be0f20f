//! `spelunk count`: the exact size of a state space, however large.

use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;
use indicatif::HumanBytes;
use spelunk::{BigUint, Count, Counted, Doubt, Figure, Run, Stop, reason};

use super::flags::{ModelFlags, SearchFlags, TechniqueFlags};
use super::watchdog::watch_with;
use super::{Exit, Failed, explain, output};

/// Of a number with more digits, the order of magnitude is given too.
const LEGIBLE_DIGITS: usize = 15;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    techniques: TechniqueFlags,
}

/// The figures that are known, and how many of them have been printed.
#[derive(Default)]
struct Figures {
    known: Arc<Mutex<Vec<Counted>>>,
    printed: usize,
    has_failed: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model: flags, json, search, techniques } = arguments;
    let (run, mut figures) = (flags.apply(techniques.apply(search.options())).start(), Figures::default());
    let known = figures.known.clone();
    let keep = move |counted: &Counted| known.lock().unwrap_or_else(PoisonError::into_inner).push(counted.clone());
    let work = move |run: &Run| Ok(run.count(&flags.load(run)?, keep)?);
    let show_news = |_: &_, line: &super::progress::Line| {
        let known = figures.known.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if !json && known.len() > figures.printed {
            line.suspend(|| figures.print(&known));
        }
    };
    let count = watch_with(&run, show_news, work)?.unwrap_or_else(|cutoff| Count::cut_short(&run, cutoff));
    if json {
        output::print_json(&count.to_json())?;
    } else {
        figures.print(&count.figures);
        if figures.has_failed {
            return Err(Failed);
        }
        output::print(ending(&count))?;
    }
    Ok(match count.stopped {
        None => Exit::Finished,
        Some(Doubt::Stopped(Stop::Fault(_))) => Exit::Violated,
        Some(_) => Exit::NoAnswer,
    })
}

impl Figures {
    /// Prints those of `known` that are new.
    fn print(&mut self, known: &[Counted]) {
        let mut news = Vec::from_iter(known.iter().skip(self.printed));
        news.sort_by_key(|counted| counted.figure as usize);
        let lines = news.into_iter().map(|counted| row(name(counted.figure), &spell(&counted.value)));
        self.has_failed = self.has_failed || output::print(String::from_iter(lines)).is_err();
        self.printed = self.printed.max(known.len());
    }
}

fn name(figure: Figure) -> &'static str {
    match figure {
        Figure::States => "states",
        Figure::Transitions => "transitions",
        Figure::Deadlocks => "deadlocks",
        Figure::MaxTokenInPlace => "most in a place",
        Figure::MaxTokenPerMarking => "most in a marking",
    }
}

/// The width is fixed, since a row is printed before the others are known.
fn row(name: &str, value: &str) -> String {
    format!("{name:17}  {value}\n")
}

/// All digits, in groups of three.
fn spell(value: &BigUint) -> String {
    let digits = value.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    let grouped = Vec::from_iter(groups).join(",");
    match digits.len() {
        ..=LEGIBLE_DIGITS => grouped,
        length => format!("{}.{}e{} = {grouped}", &digits[..1], &digits[1..3], length - 1),
    }
}

fn ending(count: &Count) -> String {
    let usage = &count.usage;
    let seconds = (usage.load_time + usage.compile_time + usage.search_time).as_secs_f64();
    let costs =
        row("time", &format!("{seconds:.2} s")) + &row("memory", &format!("{} at most", HumanBytes(usage.peak_bytes)));
    match &count.stopped {
        None => String::from_iter(count.technique.map(|technique| row("technique", technique.name()))) + &costs,
        Some(Doubt::Stopped(Stop::Unbounded(proof))) => explain::unbounded(proof),
        Some(Doubt::Stopped(Stop::Fault(fault))) => explain::fault(fault, &count.source),
        Some(doubt) => format!("{costs}\nIncomplete: {}.\n", reason(doubt)),
    }
}
