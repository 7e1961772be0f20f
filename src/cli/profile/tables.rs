//! The tables that the text and the page both show.

use std::cmp::Reverse;

use indicatif::{HumanBytes, HumanCount};
use spelunk::store::Statistics;
use spelunk::{Exploration, Profile, WallTime};
use spelunk_lab::page::{Cell, Table, counted};

use super::compare::{Comparison, Row};
use super::traffic::Traffic;
use super::{Report, limits, ratio, setup};
use spelunk::laboratory::split::{Slice, split};

/// So many commands are listed, unless all are asked for.
const TOP_COMMANDS: usize = 10;
/// In a search shorter than this, starting threads and touching first pages outweigh the work.
const NOISY_SECONDS: f64 = 0.01;

pub fn tables(report: &Report, all_commands: bool) -> Vec<Table> {
    let Report { profile, comparison, .. } = report;
    let tables = [
        time(report),
        Traffic::of(&profile.exploration).map(|traffic| processes(&traffic, &profile.exploration)),
        profile.exploration.store.as_ref().map(|statistics| store(statistics, report)),
        profile.exploration.store.as_ref().map(|_| commands(profile, all_commands)),
        comparison.as_ref().map(compared),
        comparison.as_ref().and_then(switches),
        Some(setup::table(report)),
    ];
    tables.into_iter().flatten().collect()
}

fn time(report: &Report) -> Option<Table> {
    let Exploration { counts, phases, usage, .. } = &report.profile.exploration;
    let times = phases.unwrap_or_default();
    let measured = Some(times.total()).filter(|total| !total.is_zero())?;
    let row = |name: Cell, slice: &Slice| {
        vec![
            name,
            Cell::percent(Some(slice.share)),
            Cell::figure(slice.nanos_per(counts.states), 1),
            Cell::figure(slice.nanos_per(counts.transitions), 1),
            Cell::Bar(slice.share),
        ]
    };
    let mut rows = Vec::new();
    for (part, phases) in split(&times, 1000) {
        rows.push(row(Cell::Text(part.name.into()), &part));
        let phases = phases.iter().filter(|phase| phase.name != "exchanging" || !usage.ranks.is_empty());
        rows.extend(phases.map(|phase| row(Cell::Detail(phase.name.into()), phase)));
    }
    let mut total = row(Cell::Text("total".into()), &Slice { name: "total", time: measured, share: 1.0 });
    total[4] = Cell::Bar(0.0);
    rows.push(total);
    let [load, compile, search] = [usage.load_time, usage.compile_time, usage.search_time];
    let mut notes =
        vec![format!("Beside {search:.1?} of searching, reading took {load:.1?} and compiling {compile:.1?}.")];
    let threads = report.run.options().get_threads() * usage.ranks.len().max(1);
    if threads > 1 {
        notes.push(format!("Nanoseconds are summed over {threads} threads."));
    }
    notes.extend(report.profile.wall.and_then(|wall| serial(wall, usage.threads)));
    Some(Table::new("Search time", &["", "share", "ns/state", "ns/edge", ""], rows).with_notes(notes))
}

fn serial(wall: WallTime, threads: usize) -> Option<String> {
    let (percent, most) = (100.0 * limits::serial_share(wall)?, limits::most_speedup(wall)?);
    let threads = counted(threads, "thread");
    Some(format!(
        "Serial share: {percent:.1} %. No number of threads can be more than {most:.1} times as fast as {threads}."
    ))
}

fn processes(traffic: &Traffic, exploration: &Exploration) -> Table {
    let bytes = |bytes: u64| Cell::Number(HumanBytes(bytes).to_string());
    let ranks = (0..).zip(&exploration.usage.ranks);
    let rows = ranks.map(|(rank, part)| {
        vec![Cell::count(rank), Cell::count(part.states), bytes(part.store_bytes), bytes(part.sent_bytes)]
    });
    let figure = |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.2}"));
    let notes = vec![
        format!(
            "Communication, which is exchanging and waiting, takes {}.",
            traffic.communication.map_or("-".into(), |share| format!("{:.1} %", 100.0 * share))
        ),
        format!("{} were sent, {} bytes an edge.", HumanBytes(traffic.sent_bytes), figure(traffic.bytes_per_edge)),
        format!("The fullest rank has {} times the mean of the states.", figure(traffic.balance)),
    ];
    Table::new("Processes", &["rank", "states", "store", "sent"], rows).with_notes(notes)
}

fn store(store: &Statistics, report: &Report) -> Table {
    let profile = &report.profile;
    let Exploration { counts, usage, .. } = &profile.exploration;
    let per_state = |bytes: u64| Cell::figure(ratio(bytes as f64, counts.states as f64), 2);
    let rows = [
        ("bytes per state, used", per_state(store.used_bytes as u64)),
        ("bytes per state, allocated", per_state(store.allocated_bytes as u64)),
        ("bytes per state in the queue", per_state(usage.queue_bytes)),
        ("load", Cell::percent(Some(store.load))),
        ("probes per insert", Cell::figure(ratio(store.probes as f64, store.inserts as f64), 2)),
        ("ns per probe", Cell::figure(limits::store_probe(&profile.exploration), 1)),
        ("ns per bare probe, the limit here", Cell::figure(report.bare_probe, 1)),
        ("growths", Cell::count(store.growths)),
        ("edges with their probe skipped", Cell::percent(ratio(profile.skipped as f64, counts.transitions as f64))),
    ];
    Table::facts(format!("Store: {} ({})", store.name, store.structure), rows)
}

fn commands(profile: &Profile, all: bool) -> Table {
    let mut commands = Vec::from_iter(&profile.commands);
    commands.sort_by_key(|command| Reverse((command.fired, command.tried)));
    let shown = if all { commands.len() } else { commands.len().min(TOP_COMMANDS) };
    let mark = if profile.estimated { "~" } else { "" };
    let sampled = |count: u64| Cell::Number(format!("{mark}{}", HumanCount(count)));
    let rows = commands[..shown].iter().map(|command| {
        let line = if command.line == 0 { String::new() } else { format!(" (line {})", command.line) };
        vec![
            sampled(command.tried),
            sampled(command.fired),
            Cell::count(command.new),
            Cell::Text(format!("{}{line}", command.label)),
        ]
    });
    let mut notes = Vec::new();
    if shown < commands.len() {
        notes.push(format!("--all-commands lists {} more.", HumanCount((commands.len() - shown) as u64)));
    }
    let idle = commands.iter().filter(|command| command.fired == 0).count();
    if profile.estimated {
        notes.push(
            "~ is an estimate from a sample of the states. For a whole search, --exact-counts gives counts.".into(),
        );
    } else if idle > 0 {
        notes.push(format!("{} never fired.", counted(idle, "command")));
    }
    Table::new("Commands", &["tried", "fired", "new", "command"], rows).with_notes(notes)
}

fn compared(comparison: &Comparison) -> Table {
    let slowest = comparison.rows.iter().filter_map(|row| comparison.ratio(row)).fold(1.0, f64::max);
    let row = |row: &Row| {
        let (run, ratio) = (row.outcome().ok(), comparison.ratio(row));
        let range = row.wall().map(|wall| format!("{:.1}-{:.1}", 1e3 * wall.least, 1e3 * wall.most));
        let bytes = |bytes: Option<u64>| Cell::Number(bytes.map_or("-".into(), |bytes| HumanBytes(bytes).to_string()));
        vec![
            Cell::Text(row.variant.name.clone()),
            Cell::count(row.repeats() as u64),
            Cell::figure(row.wall().map(|wall| 1e3 * wall.median), 1),
            Cell::Number(range.unwrap_or("-".into())),
            Cell::figure(row.processor().map(|processor| 1e3 * processor.median), 1),
            Cell::figure(ratio, 2),
            Cell::Bar(ratio.unwrap_or(0.0) / slowest),
            bytes(run.and_then(|run| run.store.as_ref()).map(|store| store.allocated_bytes as u64)),
            bytes(run.map(|run| run.usage.queue_bytes)),
            Cell::Text(comparison.remark(row)),
        ]
    };
    let headings = ["", "runs", "search, ms", "spread, ms", "cpu, ms", "ratio", "", "store", "queue", ""];
    Table::new("Comparison", &headings, comparison.rows.iter().map(row)).with_notes(comparison_notes(comparison))
}

fn comparison_notes(comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::from_iter(comparison.shortfall());
    if !comparison.rows.is_empty() {
        notes.push("Times are medians, and the spread is from the fastest run to the slowest.".into());
        notes.push(
            "A ratio is a row's time over the default's: at 2.00, the row's flags make the search take twice as long."
                .into(),
        );
    }
    if comparison.rows.first().and_then(Row::wall).is_some_and(|wall| wall.median < NOISY_SECONDS) {
        notes.push("The searches are so short that their ratios are mostly noise.".into());
    }
    if !comparison.agrees() {
        notes.push("Complete searches disagree about the counts. That is a bug in spelunk: trust none of them.".into());
    }
    notes
}

/// What each optimisation does that a row has switched off.
fn switches(comparison: &Comparison) -> Option<Table> {
    let switches = comparison.switches();
    let lines = switches.iter().map(|switch| (switch.name(), Cell::Text(switch.description().into())));
    (!switches.is_empty()).then(|| Table::facts("Optimisations", lines))
}
