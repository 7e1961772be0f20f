//! The plots of a campaign.

use super::site::Site;
use crate::page::{Axis, BYTES, COUNT, Kind, Plot, SECONDS, Series, Units};
use crate::results::{Results, RunId, ToolId, Usage};
use crate::score::{Entry, Line};

/// Something that a tool takes.
struct Cost {
    name: &'static str,
    units: Units,
    of: fn(&Entry) -> f64,
}

const COSTS: [Cost; 2] = [
    Cost { name: "Time", units: SECONDS, of: |entry| entry.wall.median },
    Cost { name: "Memory", units: BYTES, of: |entry| entry.memory.median },
];

/// Whether it has every settled value of its line, and no mistake.
pub fn is_solved(entry: &Entry) -> bool {
    entry.is_complete && entry.standing.wrong == 0
}

fn entry(line: &Line, tool: ToolId) -> Option<&Entry> {
    line.entries.iter().find(|entry| entry.tool == tool)
}

impl Cost {
    fn axis(&self, label: &str) -> Axis {
        Axis::new(label, self.units).logarithmic()
    }

    /// It is infinite for a line that was not solved.
    fn of(&self, entry: &Entry) -> f64 {
        if is_solved(entry) { (self.of)(entry) } else { f64::INFINITY }
    }
}

/// For each tool, the costs of the lines that it solved, in rising order. `noun` says what the lines are.
pub fn cactus(results: &Results, lines: &[&Line], noun: &str) -> [Plot; 2] {
    COSTS.map(|cost| {
        let series = results.tools.entries().map(|(id, tool)| -> Series {
            let costs = lines.iter().filter_map(|line| entry(line, id)).map(|entry| cost.of(entry));
            let mut costs = Vec::from_iter(costs.filter(|cost| cost.is_finite()));
            costs.sort_by(f64::total_cmp);
            (tool.name.clone(), (1..).map(f64::from).zip(costs).collect())
        });
        let axes = [Axis::new(format!("{noun} solved"), COUNT), cost.axis("")];
        Plot::new(format!("{} for each", cost.name), Kind::Lines, axes, series)
    })
}

/// The costs of `other` against those of `best`, on the lines that both ran and one solved.
pub fn scatter(site: &Site<'_>, lines: &[&Line], [best, other]: [ToolId; 2]) -> impl Iterator<Item = Plot> {
    let results = &site.portal.results;
    COSTS.into_iter().filter_map(move |cost| {
        let point = |line: &&Line| {
            let (x, y) = (cost.of(entry(line, best)?), cost.of(entry(line, other)?));
            let name = format!("{}, {}", results.instances[line.instance].name, line.examination.name());
            x.min(y).is_finite().then(|| ((x, y), (name, site.file(line.instance).into())))
        };
        let (both, one): (Vec<_>, Vec<_>) =
            lines.iter().filter_map(point).partition(|((x, y), _)| x.max(*y).is_finite());
        let is_empty = both.is_empty() && one.is_empty();
        let [best, other] = [best, other].map(|tool| &results.tools[tool].name);
        let series = [("solved by both", both), ("by one only, on the edge", one)];
        let title = format!("{}: {other} against {best}", cost.name);
        (!is_empty).then(|| Plot::scatter(title, [cost.axis(best), cost.axis(other)], series))
    })
}

/// The end of each interval of a run, with the most bytes in it. One that was too short for a sample has its peak.
pub fn course(usage: &Usage) -> Vec<(f64, f64)> {
    // Results of version 1 have samples of nothing, from when a process had just gone.
    let samples = usage.memory.iter().filter(|sample| sample.1 > 0);
    let points = Vec::from_iter(samples.map(|sample| (sample.0 as f64 / 1e3, sample.1 as f64 * 1024.0)));
    if points.is_empty() { vec![(usage.wall_seconds, usage.peak_bytes as f64)] } else { points }
}

/// All `runs` on the same axes, unless none lasted long enough to change.
pub fn memory(results: &Results, runs: impl Iterator<Item = RunId>) -> Option<Plot> {
    let runs = runs.map(|id| &results.runs[id]);
    let series = Vec::from_iter(runs.map(|run| (results.tools[run.tool].name.clone(), course(&run.record.usage))));
    let axes = [Axis::new("", SECONDS), Axis::new("", BYTES)];
    series.iter().any(|(_, points)| points.len() > 1).then(|| Plot::new("Memory over time", Kind::Steps, axes, series))
}
