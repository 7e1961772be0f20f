//! A trace as a message sequence chart in SVG.
//!
//! Each process has a lifeline, with a box for each location that it enters. Messages are arrows, a loop is a frame, and
//! the values that a step changes stand at the right.

mod arrows;
mod canvas;
mod grid;

use spelunk::trace::{Trace, Value, Values};

use self::arrows::{Arrow, Event};
use self::canvas::{Canvas, LINE, MARGIN, Point, box_width, text_width};
use self::grid::{Grid, ROW};
use super::explain;
use super::output::counted;

/// How far a message reaches that nobody, or its own sender, receives.
const STUB: i32 = 40;
/// An arrow arrives level, from this far, so that a steep one clears the boxes above its end.
const LEAD: i32 = 18;

/// The chart of `trace` under the lines of `heading`, and those that say what it is `about`.
pub fn draw(heading: &[String], about: &[String], trace: &Trace) -> String {
    let mut canvas = Canvas::default();
    let below = canvas.paragraph("heading", (MARGIN, MARGIN), heading);
    let below = canvas.paragraph("about", (MARGIN, below + 2), about);
    let top = canvas.paragraph("aside", (MARGIN, below + 4), &unindented(&initial_values(trace))) + LINE / 2;
    let arrows = arrows::arrows(&trace.steps);
    let grid = Grid::new(trace, &arrows, top + 2 * ROW);
    let bottom = Chart { canvas: &mut canvas, grid: &grid, trace }.draw(&arrows, top);
    canvas.finish(&heading.join(" "), bottom)
}

/// Locations stand on the lifelines.
fn initial_values(trace: &Trace) -> String {
    let data =
        Vec::from_iter(trace.initial.0.iter().filter(|(_, value)| !matches!(value, Value::Location(_))).cloned());
    if data.is_empty() { String::new() } else { explain::state("Initially", &Values(data), explain::LISTED) }
}

fn unindented(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect()
}

struct Chart<'a> {
    canvas: &'a mut Canvas,
    grid: &'a Grid<'a>,
    trace: &'a Trace,
}

impl Chart<'_> {
    /// Returns where it ends.
    fn draw(mut self, arrows: &[Arrow<'_>], top: i32) -> i32 {
        let end = self.grid.rows.last().map_or(top + 2 * ROW, |row| row.bottom) + 4;
        self.background(end);
        self.lifelines(top, end);
        let labels = Vec::from_iter(arrows.iter().filter_map(|arrow| self.arrow(arrow)));
        labels.iter().for_each(|(place, label)| self.canvas.text("message", *place, label));
        self.steps();
        let mut notes = explain::ending(self.trace);
        if self.grid.omitted > 0 {
            notes += &format!("\nProcesses that never move are left out: {}.", self.grid.omitted);
        }
        self.canvas.paragraph("note", (MARGIN, end), &unindented(&notes))
    }

    /// The frame of the loop, and stripes that lead the eye from a step to its changes.
    fn background(&mut self, end: i32) {
        let Self { canvas, grid, trace } = self;
        let changes = grid.rows.iter().flat_map(|row| &row.changes).map(|line| text_width(line));
        let title = trace.loop_from.map(|start| format!("loop from step {}", start + 1)).unwrap_or_default();
        let right = grid.right + changes.chain([text_width(&title)]).max().unwrap_or(0) + 8;
        if let Some(top) = grid.loop_top {
            canvas.rectangle("loop", (MARGIN - 6, top), (right + 2, end));
            canvas.text("loop-title", (grid.right, top + 12), &title);
        }
        for row in grid.rows.iter().step_by(2) {
            canvas.rectangle("stripe", (MARGIN - 4, row.top + 2), (right, row.bottom + 2));
        }
    }

    fn lifelines(&mut self, top: i32, end: i32) {
        for &(process, first) in &self.grid.processes {
            let (x, y) = (self.grid.column(process), top + ROW / 2);
            self.canvas.polyline("lifeline", &[(x, y), (x, end)]);
            self.canvas.boxed("process", (x, y), process, process);
            first.into_iter().for_each(|first| self.canvas.boxed("station", (x, y + ROW), first, "at the start"));
        }
    }

    fn steps(&mut self) {
        let Self { canvas, grid, trace } = self;
        for row in &grid.rows {
            let Some(step) = row.step else {
                let text = format!("... {} ...", counted(grid.skipped, "more step"));
                canvas.boxed("gap", (MARGIN + box_width(&text) / 2, row.middle()), &text, "the trace file has them");
                continue;
            };
            let (number, last) = ((step + 1).to_string(), trace.steps.len().to_string());
            canvas.text("aside", (MARGIN + text_width(&last) - text_width(&number), row.middle()), &number);
            for station in &row.stations {
                canvas.boxed("station", (grid.column(station.process), row.middle()), station.text, &station.hint);
            }
            canvas.paragraph("change", (grid.right, row.middle() - LINE / 2), &row.changes);
        }
    }

    /// Returns the label and its place. Of a message whose receiver is in a step that is left out, a stub is drawn.
    fn arrow(&mut self, arrow: &Arrow<'_>) -> Option<(Point, String)> {
        let is_drawn = |event: &Event<'_>| self.grid.row(event.step).step.is_some();
        if !is_drawn(&arrow.send) {
            return None;
        }
        let (send, receive) = (arrow.send, arrow.receive.filter(is_drawn));
        let column = |event: Event<'_>| self.grid.column(event.process);
        let side = if receive.is_some_and(|receive| column(receive) < column(send)) { -1 } else { 1 };
        let start @ (x, y) = self.edge(send, side);
        match receive {
            None => {
                self.canvas.polyline("waiting", &[start, (x + STUB, y)]);
                self.canvas.dot((x + STUB, y));
            }
            Some(receive) if receive.process == send.process => {
                let end = self.edge(receive, side);
                let turn = x.max(end.0) + STUB / 2;
                self.canvas.polyline("buffered", &[start, (turn, y), (turn, end.1), end]);
            }
            Some(receive) => {
                let class = if receive.step == send.step { "rendezvous" } else { "buffered" };
                let end = self.edge(receive, -side);
                self.canvas.polyline(class, &[start, (x + side * LEAD / 2, y), (end.0 - side * LEAD, end.1), end]);
            }
        }
        let label = arrow.label();
        Some(((if side > 0 { x + 6 } else { x - 6 - text_width(&label) }, y - 9), label))
    }

    /// The middle of the right side of an event's box, or for a `side` of -1 of the left.
    fn edge(&self, event: Event<'_>, side: i32) -> Point {
        let row = self.grid.row(event.step);
        let station =
            row.stations.iter().find(|station| station.process == event.process).expect("each mover has a station");
        (self.grid.column(event.process) + side * (box_width(station.text) / 2), row.middle())
    }
}
