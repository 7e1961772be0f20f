//! Where things go: a column for each process, and a row for each step that is drawn.

use std::collections::{HashMap, HashSet};

use spelunk::trace::{Trace, TraceStep, Value};

use super::arrows::Arrow;
use super::canvas::{LINE, MARGIN, box_width, text_width};
use crate::cli::explain;

/// Of a longer trace, only so many steps at each end are drawn.
const ENDS: usize = 250;
/// In a model with more processes, those that never move get no column.
const FEW_PROCESSES: usize = 8;
/// The height of a row with one line of changes.
pub const ROW: i32 = 32;
/// The room above the first step of a loop.
const LOOP_TITLE: i32 = 24;
/// The one column of a model without processes.
const WHOLE_MODEL: &str = "the net";

/// A box on a lifeline: the location that a process enters, or the step's label where no process moves.
pub struct Station<'t> {
    pub process: &'t str,
    pub text: &'t str,
    pub hint: String,
}

pub struct Row<'t> {
    /// The index of its step. `None` stands for those that are left out.
    pub step: Option<usize>,
    pub top: i32,
    pub bottom: i32,
    pub stations: Vec<Station<'t>>,
    pub changes: Vec<String>,
}

pub struct Grid<'t> {
    /// Each lifeline with its first location.
    pub processes: Vec<(&'t str, Option<&'t str>)>,
    /// How many processes have none.
    pub omitted: usize,
    pub rows: Vec<Row<'t>>,
    /// How many steps have none.
    pub skipped: usize,
    /// Where the frame of a loop starts.
    pub loop_top: Option<i32>,
    /// Where the changes start.
    pub right: i32,
    columns: HashMap<&'t str, i32>,
}

impl Row<'_> {
    pub fn middle(&self) -> i32 {
        self.top + ROW / 2 + 2
    }
}

impl<'t> Grid<'t> {
    /// The rows start at `top`.
    pub fn new(trace: &'t Trace, arrows: &[Arrow<'_>], top: i32) -> Self {
        let (processes, omitted) = lifelines(trace);
        let skipped = trace.steps.len().saturating_sub(2 * ENDS);
        let mut grid =
            Self { processes, omitted, rows: Vec::new(), skipped, loop_top: None, right: 0, columns: HashMap::new() };
        grid.add_rows(trace, top);
        grid.add_columns(trace, arrows);
        grid
    }

    fn add_rows(&mut self, trace: &'t Trace, mut top: i32) {
        let loop_row = trace.loop_from.filter(|&start| start < trace.steps.len()).map(|start| self.row_number(start));
        let (head, tail) = (0..trace.steps.len().min(ENDS), ENDS + self.skipped..trace.steps.len());
        for step in head.map(Some).chain((self.skipped > 0).then_some(None)).chain(tail.map(Some)) {
            if loop_row == Some(self.rows.len()) {
                (self.loop_top, top) = (Some(top + 2), top + LOOP_TITLE);
            }
            let stations = step.map(|index| stations(trace, &trace.steps[index])).unwrap_or_default();
            let has_station = |name: &str| stations.iter().any(|station| station.process == name);
            let changes = step.map(|index| explain::changes(&trace.steps[index], has_station)).unwrap_or_default();
            let bottom = top + ROW + LINE * changes.len().saturating_sub(1) as i32;
            self.rows.push(Row { step, top, bottom, stations, changes });
            top = bottom;
        }
    }

    /// A column is as wide as its widest box. Between two there is room for the widest label of a message.
    fn add_columns(&mut self, trace: &Trace, arrows: &[Arrow<'_>]) {
        let headers = self.processes.iter().flat_map(|&(name, first)| [(name, name), (name, first.unwrap_or(""))]);
        let stations = self.rows.iter().flat_map(|row| &row.stations).map(|station| (station.process, station.text));
        let mut widths: HashMap<&str, i32> = HashMap::new();
        for (process, text) in headers.chain(stations) {
            let width = widths.entry(process).or_default();
            *width = box_width(text).max(*width);
        }
        let drawn = arrows.iter().filter(|arrow| self.row(arrow.send.step).step.is_some());
        let gap = drawn.map(|arrow| (text_width(&arrow.label()) + 28).max(64)).max().unwrap_or(24);
        self.right = MARGIN + text_width(&trace.steps.len().to_string()) + 24;
        for &(name, _) in &self.processes {
            self.columns.insert(name, self.right + widths[name] / 2);
            self.right += widths[name] + gap;
        }
    }

    fn row_number(&self, step: usize) -> usize {
        if step < ENDS || self.skipped == 0 { step } else { (step + 1).saturating_sub(self.skipped).max(ENDS) }
    }

    /// The row of a step, or the one that stands for it.
    pub fn row(&self, step: usize) -> &Row<'t> {
        &self.rows[self.row_number(step)]
    }

    pub fn column(&self, process: &str) -> i32 {
        self.columns[process]
    }
}

/// The processes to draw, each with its first location, and the number of the others.
fn lifelines(trace: &Trace) -> (Vec<(&str, Option<&str>)>, usize) {
    let mut all = Vec::new();
    for (name, value) in &trace.initial.0 {
        if let Value::Location(first) = value {
            all.push((&**name, Some(&**first)));
        }
    }
    let (count, movers) = (all.len(), trace.steps.iter().flat_map(|step| step.movers.iter()));
    let active: HashSet<&str> =
        movers.map(|mover| &mover.process).chain(&trace.automaton).map(|name| &**name).collect();
    all.retain(|(name, _)| count <= FEW_PROCESSES || active.contains(name));
    let omitted = count - all.len();
    if trace.automaton.is_none() && trace.steps.iter().any(|step| step.movers.is_empty()) {
        all.push((WHOLE_MODEL, None));
    }
    (all, omitted)
}

fn stations<'t>(trace: &'t Trace, step: &'t TraceStep) -> Vec<Station<'t>> {
    let mut stations = Vec::from_iter(step.movers.iter().map(|mover| Station {
        process: &mover.process,
        text: mover.action.as_ref().unwrap_or(&mover.to),
        hint: format!("line {}: {} -> {}", mover.line, mover.from, mover.to),
    }));
    if let Some(process) = trace.automaton.as_deref() {
        if let Some(Value::Location(text)) = step.changes.get(process) {
            stations.push(Station { process, text, hint: "the property process".into() });
        }
    } else if stations.is_empty() {
        stations.push(Station { process: WHOLE_MODEL, text: &step.label, hint: step.label.to_string() });
    }
    stations
}
