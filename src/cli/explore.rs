//! `spelunk explore`: counts a state space.

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use spelunk::{Backend, Cutoff, Exploration, Run, Stop, files};
use spelunk_lab::page::{Cell, Page, Table};

use super::flags::{LossyFlags, ModelFlags, SearchFlags};
use super::large::{CheckpointFlags, ClusterFlags};
use super::watchdog::watch;
use super::{Exit, Failed, explain, messages, output};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Leave out orders of independent steps, by stubborn sets. Every deadlock is still found
    #[arg(long)]
    reduce: bool,
    /// Keep one of the states that differ only by a symmetry of the model, and so count orbits
    #[arg(long, conflicts_with = "reduce")]
    symmetry: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    lossy: LossyFlags,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model: flags, json, reduce, symmetry, search, lossy, checkpoints, cluster } = arguments;
    let options = checkpoints.apply(flags.apply(lossy.apply(search.options())).reduce(reduce).symmetry(symmetry))?;
    let party = cluster.start(&flags.path, &search, options)?;
    let may_count = !files::is_handwritten(&flags.path);
    let work = move |run: &Run| match files::is_handwritten(&flags.path) {
        true => Ok(run.explore_handwritten(&flags.path, &flags.load_options())?),
        false => Ok(run.explore(&flags.load(run)?)?),
    };
    let exploration = watch(&party.run, work)?.unwrap_or_else(|cutoff| Exploration::cut_short(&party.run, cutoff));
    if !party.speaks() {
        return Ok(exit(&exploration));
    } else if json {
        let mut report = exploration.to_json();
        report["reduced"] = (reduce || symmetry).into();
        output::print_json(&report)?;
    } else {
        let caveat = match (reduce, symmetry) {
            (true, _) => "Reduced: only the deadlocks are counted in full.\n\n",
            (_, true) => "Reduced: one state of each orbit is counted.\n\n",
            _ => "",
        };
        output::print(format!("{caveat}{}", to_text(&exploration)))?;
    }
    if matches!(exploration.stopped, Some(Stop::Cutoff(_))) {
        checkpoints.advise(&exploration.usage);
    }
    if may_count && !json && matches!(exploration.stopped, Some(Stop::Cutoff(Cutoff::Time | Cutoff::Memory))) {
        messages::note("`spelunk count` can often give the exact size of a state space that is too large to explore");
    }
    Ok(exit(&exploration))
}

pub fn exit(exploration: &Exploration) -> Exit {
    match exploration.stopped {
        None => Exit::Finished,
        Some(Stop::Fault(_)) => Exit::Violated,
        Some(_) => Exit::NoAnswer,
    }
}

pub fn to_text(exploration: &Exploration) -> String {
    match exploration.stopped {
        Some(Stop::Unbounded(_)) => verdict(exploration),
        _ => verdict(exploration) + &output::table(&rows(exploration)),
    }
}

/// The start of a page about `topic`.
pub fn to_page(topic: &str, exploration: &Exploration) -> Page {
    let name = exploration.source.name();
    let mut page = Page::new(if name.is_empty() { topic.into() } else { format!("{topic} of {name}") });
    let parameters = exploration.source.spell_parameters().map(|values| ("parameters", values));
    let facts = parameters.into_iter().chain(rows(exploration)).map(|(name, value)| (name, Cell::Prose(value)));
    page.verbatim(&verdict(exploration)).table(&Table::facts("", facts));
    page
}

/// Why the counts are not those of the whole state space, if they are not.
pub fn verdict(exploration: &Exploration) -> String {
    let missed = exploration.store.as_ref().and_then(|store| store.expected_missed).unwrap_or(0.0);
    match &exploration.stopped {
        None => String::new(),
        Some(Stop::Unbounded(proof)) => explain::unbounded(proof),
        Some(Stop::Fault(fault)) => explain::fault(fault, &exploration.source) + "\n",
        Some(Stop::Cutoff(cutoff)) => format!("Incomplete: {cutoff}. These are the counts so far.\n\n"),
        Some(_) => format!(
            "No proof: the store is lossy. It is expected to have missed {} states, and any that only they lead to.\n\n",
            if (0.01..1e6).contains(&missed) { format!("{missed:.2}") } else { format!("{missed:.1e}") }
        ),
    }
}

pub fn rows(exploration: &Exploration) -> Vec<(&'static str, String)> {
    let Exploration { counts, store, usage, .. } = exploration;
    let numbers = [
        ("states", counts.states),
        ("transitions", counts.transitions),
        ("deadlocks", counts.deadlocks),
        ("depth", counts.depth),
    ];
    let mut rows = Vec::from(numbers.map(|(name, count)| (name, HumanCount(count).to_string())));
    if let Some((in_place, per_marking)) = exploration.max_token_in_place.zip(exploration.max_token_per_marking) {
        rows.push(("most tokens", format!("{in_place} in a place, {per_marking} in a marking")));
    }
    let [load, compile, search] =
        [usage.load_time, usage.compile_time, usage.search_time].map(|time| time.as_secs_f64());
    rows.push((
        "time",
        format!("{:.2} s: {load:.2} reading, {compile:.2} compiling, {search:.2} searching", load + compile + search),
    ));
    if usage.widenings > 0 {
        rows.push(("restarts", format!("{}, each after a place outgrew the width guessed for it", usage.widenings)));
    }
    rows.extend(usage.resumed_from.map(|states| ("resumed", format!("at {} states", HumanCount(states)))));
    let Some(store) = store else { return rows };
    let rate = output::roughly(counts.states.saturating_sub(usage.resumed_from.unwrap_or(0)) as f64 / search);
    let mut threads = output::counted(usage.threads, "thread");
    let (mut peak, mut stores) = (format!("{} at most", HumanBytes(usage.peak_bytes)), "store");
    if usage.ranks.len() > 1 {
        threads += &format!(" in each of {} processes", usage.ranks.len());
        (peak, stores) = (peak + " in rank 0", "stores");
    }
    let code = if exploration.backend == Backend::Native { "native code" } else { "interpreted" };
    rows.push(("speed", format!("{rate} states a second on {threads}, {code}")));
    let (bytes, bits) = (HumanBytes(store.allocated_bytes as u64), output::counted(exploration.state_bits, "bit"));
    rows.push(("memory", format!("{peak}; {bytes} in the {} {stores}, for states of {bits}", store.name)));
    rows
}
