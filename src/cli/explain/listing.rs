//! A trace as a numbered list, and what its end means. Every line is indented by two spaces.

use spelunk::Fault;
use spelunk::trace::{Blocked, Deadlock, Mover, Name, Trace, TraceStep, Value, Values};

use super::ENDS;
use super::columns::{Row, aligned, wrapped};
use crate::cli::output::counted;

/// So many values of one state or step, or names in a sentence, are printed. JSON has them all.
pub const LISTED: usize = 60;
/// Those that a loop starves stand in one sentence, so fewer are named.
const STARVED: usize = 8;

/// The initial state, the steps, and the loop or the deadlock at the end.
pub fn trace(trace: &Trace) -> String {
    state("Initially", &trace.initial, LISTED) + &steps(&trace.steps, 1, trace.loop_from) + &ending(trace)
}

/// What the loop or the deadlock at the end means, below an empty line.
pub fn ending(trace: &Trace) -> String {
    let (mut text, notes) = (String::new(), loop_notes(trace));
    if !notes.is_empty() {
        text += &format!("\n{}", aligned(&notes));
    }
    if let Some(stop) = &trace.deadlock {
        text += &format!("\n{}", deadlock(stop, trace.loop_from.is_some()));
    }
    text
}

/// The first `most` values that are not 0 or empty.
pub fn state(title: &str, values: &Values, most: usize) -> String {
    let items = Vec::from_iter(values.0.iter().filter(|(_, value)| !value.is_blank()).map(assignment));
    let mut lines = wrapped(&items, most);
    let blank = if values.0.iter().any(|(_, value)| *value == Value::Truth(false)) { "0 or false" } else { "0" };
    match lines.last_mut() {
        None => lines.push(format!("everything is {blank}")),
        Some(last) if items.len() < values.0.len() => last.push_str(&format!("; all else is {blank}")),
        Some(_) => {}
    }
    let titles = [title].into_iter().chain(std::iter::repeat(""));
    aligned(&Vec::from_iter(titles.zip(lines).map(|(title, line)| Row::Cells(vec![title.into(), line]))))
}

/// `steps`, numbered from `first`. The one with index `loop_from` and those after it are marked as a loop.
pub fn steps(steps: &[TraceStep], first: usize, loop_from: Option<usize>) -> String {
    let digits = (first + steps.len()).saturating_sub(1).to_string().len();
    let start = loop_from.filter(|&start| start < steps.len());
    let is_shown = |&index: &usize| {
        index < ENDS || index + ENDS >= steps.len() || start.is_some_and(|start| index.abs_diff(start) < ENDS / 10)
    };
    let (mut rows, mut next) = (Vec::new(), 0);
    for index in (0..steps.len()).filter(is_shown) {
        if index > next {
            rows.push(Row::Across(format!("... {} ...", counted(index - next, "more step"))));
        }
        if start == Some(index) {
            rows.push(Row::Across("-- the loop starts here --".into()));
        }
        rows.extend(step_rows(format!("{:digits$}.", first + index), &steps[index]));
        next = index + 1;
    }
    aligned(&rows)
}

/// Steps to choose from, each with the number that picks it.
pub fn choices(previews: impl Iterator<Item = Result<TraceStep, Fault>>, count: usize) -> String {
    let digits = count.to_string().len() + 2;
    let rows = |(index, preview): (usize, Result<TraceStep, Fault>)| {
        let number = format!("{:>digits$}", format!("[{}]", index + 1));
        match preview {
            Ok(step) => step_rows(number, &step),
            Err(fault) => vec![Row::Across(format!("{number}  {} faults: {fault}", fault.label))],
        }
    };
    aligned(&Vec::from_iter(previews.enumerate().flat_map(rows)))
}

/// A row for each mover, and as many more as the changes need.
fn step_rows(number: String, step: &TraceStep) -> Vec<Row> {
    let mut heads: Vec<[String; 4]> = step.movers.iter().map(|mover| mover_cells(mover, step)).collect();
    if heads.is_empty() {
        heads.push([step.label.to_string(), String::new(), String::new(), String::new()]);
    }
    // Where a mover goes has a column of its own.
    let changes = changes(step, |name| step.movers.iter().any(|mover| *mover.process == *name));
    let row = |index: usize| {
        let number = if index == 0 { number.clone() } else { String::new() };
        let head = heads.get(index).cloned().unwrap_or_default();
        Row::Cells([number].into_iter().chain(head).chain(changes.get(index).cloned()).collect())
    };
    (0..heads.len().max(changes.len())).map(row).collect()
}

/// Lines with what `step` changes, but for the names that are shown elsewhere.
pub fn changes(step: &TraceStep, is_shown: impl Fn(&str) -> bool) -> Vec<String> {
    wrapped(&Vec::from_iter(step.changes.0.iter().filter(|(name, _)| !is_shown(name)).map(assignment)), LISTED)
}

fn mover_cells(mover: &Mover, step: &TraceStep) -> [String; 4] {
    let message = step.spell_message();
    let port = match (&mover.sends, &mover.receives) {
        (Some(channel), _) => format!("{channel}!{message}"),
        (_, Some(channel)) => format!("{channel}?{message}"),
        _ => String::new(),
    };
    let way = format!("{} -> {}", mover.from, mover.to);
    match &mover.action {
        Some(action) if mover.from == mover.to => {
            [format!("{}.{action}", mover.process), line(mover.line), String::new(), port]
        }
        Some(action) => [format!("{}.{action}", mover.process), line(mover.line), way, port],
        None => [mover.process.to_string(), line(mover.line), way, port],
    }
}

fn loop_notes(trace: &Trace) -> Vec<Row> {
    let (Some(start), None, end) = (trace.loop_from, &trace.deadlock, trace.steps.len()) else { return Vec::new() };
    let mut notes = vec![match start + 1 {
        only if only == end => format!("Step {only} repeats for ever."),
        first => format!("Steps {first} to {end} repeat for ever."),
    }];
    if !trace.starved.is_empty() {
        let names = wrapped(&Vec::from_iter(trace.starved.iter().map(Name::to_string)), STARVED).join(" ");
        let who = if trace.starved.len() == 1 { "it" } else { "each" };
        notes.push(format!("The loop starves {names}: {who} is enabled all along and never moves."));
    }
    for (always_enabled, how, remedy) in [(true, "all along", "fair"), (false, "again and again", "strong fair")] {
        let starved = trace.starved_actions.iter().filter(|it| it.always_enabled == always_enabled);
        let names = Vec::from_iter(starved.map(|it| it.action.to_string()));
        if !names.is_empty() {
            let names = wrapped(&names, STARVED).join(" ");
            notes.push(format!("Enabled {how} and never taken, which `{remedy}` would rule out: {names}."));
        }
    }
    notes.into_iter().map(Row::Across).collect()
}

/// What everything waits for. `repeats` says that the run is taken to stay there.
pub fn deadlock(deadlock: &Deadlock, repeats: bool) -> String {
    let ending = if repeats { ", and the run stays in this state for ever" } else { "" };
    let mut rows = vec![Row::Across(format!("Deadlock: nothing can move{ending}."))];
    for waiting in &deadlock.processes {
        let (process, location) = (&waiting.process, &waiting.location);
        let verb = if waiting.transitions.is_empty() { "has ended" } else { "waits" };
        rows.push(Row::Across(format!("  {process} {verb} at {location}")));
        let row = |blocked: &Blocked| {
            Row::Cells(vec![format!("    {}", line(blocked.line)), blocked.label.to_string(), reasons(blocked)])
        };
        rows.extend(waiting.transitions.iter().map(row));
    }
    rows.extend(
        deadlock.transitions.iter().map(|blocked| Row::Cells(vec![format!("  {}", blocked.label), reasons(blocked)])),
    );
    if deadlock.omitted > 0 {
        rows.push(Row::Across(format!("  and {}, no nearer to firing", counted(deadlock.omitted, "more transition"))));
    }
    aligned(&rows)
}

fn reasons(blocked: &Blocked) -> String {
    wrapped(&Vec::from_iter(blocked.obstacles.iter().map(ToString::to_string)), 6).join(" ")
}

fn assignment((name, value): &(Name, Value)) -> String {
    format!("{name} = {value}")
}

fn line(number: u32) -> String {
    if number == 0 { String::new() } else { format!("line {number}") }
}
