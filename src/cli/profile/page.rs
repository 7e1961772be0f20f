//! A profile as one page, with no script and nothing to fetch.

use spelunk::Phase;
use spelunk_lab::page::{Axis, BYTES, COUNT, Kind, PERCENT, Page, Plot, SECONDS, Series, Units};

use super::tables::tables;
use super::timeline::{Sample, Timeline};
use super::{Report, ratio};
use crate::cli::explore;
use spelunk::laboratory::split::PARTS;

pub fn report(report: &Report, all_commands: bool) -> String {
    let Report { profile, timeline, .. } = report;
    let mut page = explore::to_page("Profile", &profile.exploration);
    plots(&mut page, timeline);
    for table in tables(report, all_commands) {
        page.section(&table);
    }
    page.standalone()
}

fn plots(page: &mut Page, timeline: &Timeline) {
    if timeline.samples().is_empty() {
        return;
    }
    let states = rate(timeline, "States per second", |sample| sample.states);
    let edges = rate(timeline, "Edges per second", |sample| sample.transitions);
    page.heading("Over time").plots(&[states, edges, memory(timeline), split(timeline)]);
    if timeline.samples().len() < 4 {
        page.note("The search was too short to show much change.");
    }
}

fn over_time(title: &str, kind: Kind, units: Units, series: impl IntoIterator<Item = Series>) -> Plot {
    Plot::new(title, kind, [Axis::new("", SECONDS), Axis::new("", units)], series)
}

fn rate(timeline: &Timeline, title: &str, count: fn(&Sample) -> u64) -> Plot {
    let rate = |(start, end): (Sample, Sample)| {
        let rate = ratio(count(&end).saturating_sub(count(&start)) as f64, end.seconds - start.seconds);
        (end.seconds, rate.unwrap_or(0.0))
    };
    over_time(title, Kind::Steps, COUNT, [(String::new(), timeline.intervals().map(rate).collect())])
}

fn memory(timeline: &Timeline) -> Plot {
    let bytes = |bytes: fn(&Sample) -> u64| {
        timeline.samples().iter().map(|sample| (sample.seconds, bytes(sample) as f64)).collect()
    };
    let series =
        [("process".into(), bytes(|sample| sample.peak_bytes)), ("queue".into(), bytes(|sample| sample.queue_bytes))];
    over_time("Memory, the most so far", Kind::Steps, BYTES, series)
}

fn split(timeline: &Timeline) -> Plot {
    let spent = |(start, end): &(Sample, Sample), phases: &[Phase]| -> f64 {
        phases.iter().map(|&phase| end.times[phase].saturating_sub(start.times[phase]).as_secs_f64()).sum()
    };
    // A growth reports its time when it ends, so an interval without any joins the next.
    let intervals = Vec::from_iter(timeline.intervals().filter(|interval| spent(interval, Phase::ALL) > 0.0));
    let band = |name: &str, phases: &[(&str, Phase)]| -> Series {
        let phases = Vec::from_iter(phases.iter().map(|phase| phase.1));
        (
            name.into(),
            intervals
                .iter()
                .map(|interval| (interval.1.seconds, spent(interval, &phases) / spent(interval, Phase::ALL)))
                .collect(),
        )
    };
    let [successors, storage, queue] = PARTS;
    let mut series = vec![band(successors.name, successors.phases)];
    series.extend(storage.phases.iter().map(|&phase| band(phase.0, &[phase])));
    series.push(band(queue.name, queue.phases));
    over_time("Split of the search time", Kind::Stack, PERCENT, series)
}
