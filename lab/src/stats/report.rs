//! Statistics for people: the same tables and plots for the terminal and for a page.

use std::cmp::Reverse;

use super::{Firing, Histogram, Stats};
use crate::page::{Axis, COUNT, Cell, Kind, PERCENT, Page, Plot, Table, counted};

/// So many commands are listed, unless all are asked for.
const TOP_COMMANDS: usize = 10;

/// Figures on one topic, and their plots.
type Panel = (Table, Vec<Plot>);

impl Stats {
    /// Tables and small charts, with every command or only those that fire most.
    pub fn text(&self, all_commands: bool) -> String {
        let panel = |(table, plots): &Panel| plots.iter().fold(table.text(), |text, plot| text + "\n" + &plot.text());
        Vec::from_iter(self.panels().iter().map(panel).chain([self.firings(all_commands).text()])).join("\n")
    }

    /// Adds the same to the present section of `page`.
    pub fn show(&self, page: &mut Page, all_commands: bool) {
        page.panels(self.panels().iter().map(|(table, plots)| (table, &plots[..])));
        page.tables(&[self.firings(all_commands)]);
    }

    fn panels(&self) -> [Panel; 5] {
        [self.levels(), self.degrees(), self.components(), self.search(), self.coverage()]
    }

    fn levels(&self) -> Panel {
        let bfs = &self.bfs;
        let facts = [
            ("levels", Cell::count(bfs.levels), "a level has the states at one distance from the start"),
            ("states in the largest", Cell::count(bfs.max_level), "about what a breadth-first queue has to hold"),
            (
                "back-level edges",
                Cell::count(bfs.back_level_edges),
                "edges to another state on the same or an earlier level",
            ),
            (
                "their share of edges",
                Cell::percent(ratio(bfs.back_level_edges, self.transitions)),
                "every cycle through two or more states has one",
            ),
            (
                "their mean length",
                Cell::figure(ratio(bfs.total_back_level_length, bfs.back_level_edges), 1),
                "how many levels such an edge goes back",
            ),
            (
                "their greatest length",
                optional((bfs.back_level_edges > 0).then_some(bfs.max_back_level_length)),
                "how many old levels a search needs to know every repeat",
            ),
        ];
        let plots = [
            bars("States by level", "level", &bfs.states_by_level),
            bars("Back-level edges by length", "levels back", &bfs.back_level_edges_by_length),
        ];
        (Table::terms("Breadth-first levels", facts), plots.into_iter().flatten().collect())
    }

    fn degrees(&self) -> Panel {
        let facts = [
            ("mean degree", Cell::figure(ratio(self.transitions, self.states), 2), "edges for each state"),
            ("greatest out-degree", Cell::count(self.degree.max_out), "the most edges that leave one state"),
            ("greatest in-degree", Cell::count(self.degree.max_in), "the most edges that enter one state"),
            (
                "states atop a diamond",
                Cell::percent(ratio(self.diamonds, self.states)),
                "two of their successors have a successor in common",
            ),
        ];
        let plots = [
            bars("States by out-degree", "edges out", &self.degree.outgoing.histogram()),
            bars("States by in-degree", "edges in", &self.degree.incoming.histogram()),
        ];
        (Table::terms("Degrees and diamonds", facts), plots.into_iter().flatten().collect())
    }

    fn components(&self) -> Panel {
        let scc = &self.scc;
        let (position, meaning) = match (scc.count, scc.largest_is_initial, scc.largest_is_terminal) {
            (1, ..) => ("all", "it is the whole graph: every state can reach every other"),
            (_, true, _) => ("initial", "it has the initial state, and edges leave it"),
            (_, _, true) => ("terminal", "runs enter it, and no edge leaves it"),
            _ => ("inner", "runs enter it, and can leave it again"),
        };
        let facts = [
            ("components", Cell::count(scc.count), "largest sets of states that can all reach each other"),
            ("of one state", Cell::count(scc.trivial), "states that never come back once they are left"),
            ("terminal", Cell::count(scc.terminal), "components that no edge leaves, such as deadlocks"),
            ("states in the largest", Cell::count(scc.largest), "the size of the largest component"),
            ("position of the largest", Cell::Number(position.into()), meaning),
            (
                "height of the quotient",
                Cell::count(scc.height),
                "edges on the longest path from component to component",
            ),
            ("edges of the quotient", Cell::count(scc.quotient_edges), "pairs of components that an edge joins"),
        ];
        let plot = bars("States by depth in the quotient", "depth", &scc.states_by_depth);
        (Table::terms("Strongly connected components", facts), Vec::from_iter(plot))
    }

    fn search(&self) -> Panel {
        let dfs = &self.dfs;
        let facts = [
            ("most states on the stack", Cell::count(dfs.max_stack), "the longest path that the search has followed"),
            ("back edges", Cell::count(dfs.back_edges), "edges to a state on the stack, which close a cycle"),
            ("cross edges", Cell::count(dfs.cross_edges), "edges to a state that has left the stack"),
            ("shortest cycle closed", optional(dfs.shortest_cycle), "by a back edge; the graph may have shorter ones"),
            ("longest cycle closed", optional(dfs.longest_cycle), "by a back edge; the graph may have longer ones"),
        ];
        let points = dfs.stack.iter().map(|&(seen, height)| (seen as f64, height as f64)).collect();
        let axes = [Axis::new("states found", COUNT), Axis::new("", COUNT)];
        let plot = Plot::new("States on the stack", Kind::Lines, axes, [(String::new(), points)]);
        (Table::terms("Depth-first search", facts), Vec::from_iter((self.states > 1).then_some(plot)))
    }

    fn coverage(&self) -> Panel {
        let walk = &self.walk;
        let facts = [
            ("steps", Cell::count(walk.steps), "ten for each state, and at most ten million"),
            ("restarts", Cell::count(walk.restarts), "returns to the start, from a deadlock or a long run"),
            ("states seen", Cell::count(walk.covered), "the different states that the walk has met"),
            (
                "their share of states",
                Cell::percent(ratio(walk.covered, self.states)),
                "how much random testing would cover",
            ),
        ];
        let points = walk.coverage.iter().map(|&(steps, seen)| (steps as f64, seen as f64 / self.states as f64));
        let axes = [Axis::new("steps", COUNT), Axis::new("", PERCENT)];
        let plot = Plot::new("Share of states seen", Kind::Lines, axes, [(String::new(), points.collect())]);
        (Table::terms("Random walk", facts), Vec::from_iter((self.states > 1).then_some(plot)))
    }

    fn firings(&self, all: bool) -> Table {
        let mut commands = Vec::from_iter(&self.commands);
        commands.sort_by_key(|it| Reverse(it.edges));
        let shown = if all { commands.len() } else { commands.len().min(TOP_COMMANDS) };
        let row = |&Firing { label, line, edges }: &&Firing| {
            let line = line.map(|line| format!(" (line {line})")).unwrap_or_default();
            vec![
                Cell::count(*edges),
                Cell::percent(ratio(*edges, self.transitions)),
                Cell::Prose(format!("{label}{line}")),
            ]
        };
        let idle = commands.iter().filter(|it| it.edges == 0).count();
        let notes = [
            (shown < commands.len()).then(|| format!("These fire most, of {}.", counted(commands.len(), "command"))),
            (idle > 0).then(|| format!("{} never fired.", counted(idle, "command"))),
        ];
        Table::new("Commands", &["edges", "share", "command"], commands[..shown].iter().map(row))
            .with_notes(notes.into_iter().flatten())
    }
}

/// A single bar says nothing that the figures do not.
fn bars(title: &str, label: &str, histogram: &Histogram) -> Option<Plot> {
    let (axes, series) = ([Axis::new(label, COUNT), Axis::new("", COUNT)], [(String::new(), histogram.points())]);
    (histogram.counts.len() > 1).then(|| Plot::new(title, Kind::Bars, axes, series))
}

fn optional(count: Option<u64>) -> Cell {
    count.map_or_else(Cell::dash, Cell::count)
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
