//! `spelunk explore`: counts a state space.

use std::sync::Arc;

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Value, json};
use spelunk_checker::{Backend, Exploration, Handwritten, Monitor, Options, Stop};
use spelunk_ir::Model;
use spelunk_lab::page::{Cell, Page, Table};

use super::flags::{ModelFlags, SearchFlags};
use super::large::{self, CheckpointFlags, ClusterFlags};
use super::supervisor::supervise;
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
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    checkpoints: CheckpointFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let (monitor, mut options) = (Monitor::default(), arguments.search.options());
    arguments.checkpoints.apply(&mut options)?;
    let party = arguments.cluster.start(&arguments.model.path, &arguments.search, &mut options)?;
    let (flags, watched, mut own) = (arguments.model, monitor.clone(), options.clone());
    let explore = if arguments.reduce { spelunk_checker::explore_reduced } else { spelunk_checker::explore };
    let reduce = arguments.reduce;
    let work = move || {
        if spelunk_load::is_handwritten(&flags.path) {
            return handwritten(&flags, reduce, own, &watched);
        }
        let model = flags.load(&mut own)?.model;
        Ok((explore(&model, &own, &watched).map_err(messages::error)?, model))
    };
    let left_behind = |cutoff| Ok((Exploration::cut_short(&monitor, Stop::Cutoff(cutoff)), Arc::default()));
    let (exploration, model) = supervise(&options, &monitor, |_, _| {}, work).unwrap_or_else(left_behind)?;
    if !party.speaks() {
        return Ok(exit(&exploration));
    } else if arguments.json {
        let mut report = to_json(&exploration, &model, &options);
        report["reduced"] = arguments.reduce.into();
        output::print_json(&report)?;
    } else {
        let caveat = if arguments.reduce { "Reduced: only the deadlocks are counted in full.\n\n" } else { "" };
        output::print(format!("{caveat}{}", to_text(&exploration, &model)))?;
    }
    if matches!(exploration.stopped, Some(Stop::Cutoff(_))) {
        large::advise(&exploration.status, &options);
    }
    Ok(exit(&exploration))
}

/// The model that it returns has only a name.
fn handwritten(
    flags: &ModelFlags,
    reduce: bool,
    mut options: Options,
    monitor: &Monitor,
) -> Result<(Exploration, Arc<Model>), Failed> {
    let refuse = |cause: &dyn std::fmt::Display| messages::error(format!("{}: {cause}", flags.path.display()));
    let (macros, is_source) = (
        Vec::from_iter(flags.settings.iter().map(|it| (&*it.name, &*it.value))),
        spelunk_load::is_c_source(&flags.path),
    );
    if reduce || options.backend == Backend::Interpret {
        return Err(refuse(&"a model that is written in C cannot be reduced or interpreted"));
    } else if flags.has_choices_for_readers() || !is_source && !macros.is_empty() {
        return Err(refuse(&"a model that is written in C is changed only by -D, and only as source"));
    }
    flags.switch_off(&mut options);
    let code = if is_source { Handwritten::Source(&flags.path, &macros) } else { Handwritten::Library(&flags.path) };
    let exploration = spelunk_checker::explore_handwritten(code, &options, monitor).map_err(|error| refuse(&error))?;
    let mut model = Model::default();
    model.source.name = flags.path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok((exploration, model.into()))
}

pub fn exit(exploration: &Exploration) -> Exit {
    match exploration.stopped {
        None => Exit::Finished,
        Some(Stop::Fault(_)) => Exit::Violated,
        Some(_) => Exit::NoAnswer,
    }
}

fn backend_name(exploration: &Exploration) -> &'static str {
    if exploration.status.native { "native" } else { "interpret" }
}

pub fn to_json(exploration: &Exploration, model: &Model, options: &Options) -> Value {
    let Exploration { counts, stopped, tokens, store, status, peak_bytes, .. } = exploration;
    let mut report = json!({
        "states": counts.states,
        "transitions": counts.transitions,
        "deadlocks": counts.deadlocks,
        "depth": counts.depth,
        "complete": stopped.is_none(),
        "stopped": stopped.as_ref().map(Stop::name),
        "max_token_in_place": tokens.map(|it| it.in_place),
        "max_token_per_marking": tokens.map(|it| it.per_marking),
        "backend": backend_name(exploration),
        "store": store.as_ref().map_or(options.store.name(), |store| store.name),
        "threads": if status.threads == 0 { options.threads } else { status.threads },
        "state_bits": status.state_bits,
        "widenings": status.widenings,
        "store_bytes": store.as_ref().map_or(0, |store| store.allocated_bytes),
        "queue_bytes": status.search.queue_bytes,
        "peak_bytes": peak_bytes,
        "expected_missed": store.as_ref().and_then(|store| store.expected_missed),
        "seconds": {
            "load": status.seconds.load.as_secs_f64(),
            "compile": status.seconds.compile.as_secs_f64(),
            "search": status.seconds.search.as_secs_f64(),
        },
    });
    large::extend_json(&mut report, status, options);
    match stopped {
        Some(Stop::Fault(fault)) => report["fault"] = explain::fault_json(fault, model),
        Some(Stop::Unbounded(it)) => {
            report["unbounded"] = json!({"place": it.place, "prefix": it.prefix, "cycle": it.cycle})
        }
        _ => {}
    }
    report
}

pub fn to_text(exploration: &Exploration, model: &Model) -> String {
    match exploration.stopped {
        Some(Stop::Unbounded(_)) => verdict(exploration, model),
        _ => verdict(exploration, model) + &output::table(&rows(exploration)),
    }
}

/// The start of a page about `topic`.
pub fn to_page(topic: &str, exploration: &Exploration, model: &Model) -> Page {
    let name = &model.source.name;
    let mut page = Page::new(if name.is_empty() { topic.into() } else { format!("{topic} of {name}") });
    let parameters = model.source.spell_parameters().map(|values| ("parameters", values));
    let facts = parameters.into_iter().chain(rows(exploration)).map(|(name, value)| (name, Cell::Prose(value)));
    page.verbatim(&verdict(exploration, model)).table(&Table::facts("", facts));
    page
}

/// Why the counts are not those of the whole state space, if they are not.
pub fn verdict(exploration: &Exploration, model: &Model) -> String {
    let missed = exploration.store.as_ref().and_then(|store| store.expected_missed).unwrap_or(0.0);
    match &exploration.stopped {
        None => String::new(),
        Some(Stop::Unbounded(proof)) => explain::unbounded(proof),
        Some(Stop::Fault(fault)) => explain::fault(fault, model) + "\n",
        Some(Stop::Cutoff(cutoff)) => format!("Incomplete: {cutoff}. These are the counts so far.\n\n"),
        Some(_) => format!(
            "No proof: the store is lossy. It is expected to have missed {} states, and any that only they lead to.\n\n",
            if (0.01..1e6).contains(&missed) { format!("{missed:.2}") } else { format!("{missed:.1e}") }
        ),
    }
}

pub fn rows(exploration: &Exploration) -> Vec<(&'static str, String)> {
    let Exploration { counts, tokens, store, status, peak_bytes, .. } = exploration;
    let numbers = [
        ("states", counts.states),
        ("transitions", counts.transitions),
        ("deadlocks", counts.deadlocks),
        ("depth", counts.depth),
    ];
    let mut rows = Vec::from(numbers.map(|(name, count)| (name, HumanCount(count).to_string())));
    rows.extend(
        tokens.map(|it| ("most tokens", format!("{} in a place, {} in a marking", it.in_place, it.per_marking))),
    );
    let [load, compile, search] =
        [status.seconds.load, status.seconds.compile, status.seconds.search].map(|it| it.as_secs_f64());
    rows.push((
        "time",
        format!("{:.2} s: {load:.2} reading, {compile:.2} compiling, {search:.2} searching", load + compile + search),
    ));
    if status.widenings > 0 {
        rows.push(("restarts", format!("{}, each after a place outgrew the width guessed for it", status.widenings)));
    }
    rows.extend(status.resumed.map(|states| ("resumed", format!("at {} states", HumanCount(states)))));
    let Some(store) = store else { return rows };
    let rate = output::roughly(counts.states.saturating_sub(status.resumed.unwrap_or(0)) as f64 / search);
    let mut threads = output::counted(status.threads, "thread");
    let (mut peak, mut stores) = (format!("{} at most", HumanBytes(*peak_bytes)), "store");
    if status.ranks.len() > 1 {
        threads += &format!(" in each of {} processes", status.ranks.len());
        (peak, stores) = (peak + " in rank 0", "stores");
    }
    let code = if status.native { "native code" } else { "interpreted" };
    rows.push(("speed", format!("{rate} states a second on {threads}, {code}")));
    let (bytes, bits) = (HumanBytes(store.allocated_bytes as u64), output::counted(status.state_bits, "bit"));
    rows.push(("memory", format!("{peak}; {bytes} in the {} {stores}, for states of {bits}", store.name)));
    rows
}
