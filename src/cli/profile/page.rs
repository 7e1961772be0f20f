//! A profile as one page, with no script and nothing to fetch.

use spelunk::runtime::Phase;

use super::plot::{self, Kind, Plot};
use super::split::PARTS;
use super::table::{Cell, Table};
use super::tables::tables;
use super::timeline::{Sample, Timeline};
use super::{Report, ratio};
use crate::cli::explore;
use crate::cli::markup::escape;

const STYLE: &str = include_str!("page.css");

pub fn report(report: &Report, all_commands: bool) -> String {
    let name = &report.model.source.name;
    let title = escape(&if name.is_empty() { "Profile".into() } else { format!("Profile of {name}") });
    let (plot_style, summary, plots) = (plot::STYLE, summary(report), plots(&report.timeline));
    let tables: String = tables(report, all_commands).iter().map(Table::html).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}{plot_style}</style>
<h1>{title}</h1>
{summary}{plots}{tables}</html>
"#
    )
}

fn summary(Report { profile, model, .. }: &Report) -> String {
    let verdict = explore::verdict(&profile.exploration, model);
    let verdict: String = verdict.trim_end().lines().map(|line| escape(line) + "\n").collect();
    let rows = explore::rows(&profile.exploration);
    let rows = rows.into_iter().map(|(name, value)| vec![Cell::Text(name.into()), Cell::Text(value)]).collect();
    let table = Table { title: "Summary".into(), headings: &[], rows, notes: Vec::new() }.html();
    format!("<pre>{verdict}</pre>\n<section class=\"summary\">\n{table}</section>\n")
}

fn plots(timeline: &Timeline) -> String {
    let note = match timeline.samples().len() {
        0 => return String::new(),
        1..4 => "<p class=\"note\">The search was too short to show much change.</p>\n",
        _ => "",
    };
    let states = rate(timeline, "states", "States per second", |it| it.states);
    let edges = rate(timeline, "edges", "Edges per second", |it| it.transitions);
    let plots: String = [states, edges, memory(timeline), split(timeline)].iter().map(Plot::html).collect();
    format!("<h2>Over time</h2>\n<div class=\"plots\">\n{plots}</div>\n{note}")
}

fn ends(timeline: &Timeline) -> Vec<f64> {
    timeline.samples().iter().map(|sample| sample.seconds).collect()
}

fn rate(timeline: &Timeline, name: &'static str, title: &'static str, count: fn(&Sample) -> u64) -> Plot {
    let rate = |(start, end): (Sample, Sample)| {
        ratio(count(&end).saturating_sub(count(&start)) as f64, end.seconds - start.seconds).unwrap_or(0.0)
    };
    let series = vec![(name, timeline.intervals().map(rate).collect())];
    Plot { id: name, title, units: plot::COUNT, kind: Kind::Lines, ends: ends(timeline), series }
}

fn memory(timeline: &Timeline) -> Plot {
    let bytes = |bytes: fn(&Sample) -> u64| timeline.samples().iter().map(|it| bytes(it) as f64).collect();
    let series = vec![("process", bytes(|it| it.peak_bytes)), ("queue", bytes(|it| it.queue_bytes))];
    let title = "Memory, the most so far";
    Plot { id: "memory", title, units: plot::BYTES, kind: Kind::Lines, ends: ends(timeline), series }
}

fn split(timeline: &Timeline) -> Plot {
    let spent = |(start, end): &(Sample, Sample), phases: &[Phase]| -> f64 {
        phases.iter().map(|&phase| end.times[phase].saturating_sub(start.times[phase]).as_secs_f64()).sum()
    };
    // A growth reports its time when it ends, so an interval without any joins the next.
    let intervals = Vec::from_iter(timeline.intervals().filter(|it| spent(it, Phase::ALL) > 0.0));
    let band = |name: &'static str, phases: &[(&str, Phase)]| {
        let phases = Vec::from_iter(phases.iter().map(|it| it.1));
        (name, intervals.iter().map(|it| spent(it, &phases) / spent(it, Phase::ALL)).collect())
    };
    let [successors, storage, queue] = PARTS;
    let mut series = vec![band(successors.name, successors.phases)];
    series.extend(storage.phases.iter().map(|&phase| band(phase.0, &[phase])));
    series.push(band(queue.name, queue.phases));
    let ends = intervals.iter().map(|(_, end)| end.seconds).collect();
    Plot { id: "split", title: "Split of the search time", units: plot::PERCENT, kind: Kind::Stack, ends, series }
}
