//! A search over time, in a bounded number of evenly spaced samples.

use spelunk::{Exploration, PhaseTimes, Progress, Stage};
use spelunk_platform::machine;

/// At this many samples every other one is dropped, and they are taken half as often.
const MOST_SAMPLES: usize = 64;

/// The totals of a search at one moment.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub seconds: f64,
    pub states: u64,
    pub transitions: u64,
    pub peak_bytes: u64,
    pub queue_bytes: u64,
    pub times: PhaseTimes,
}

impl Sample {
    fn of_progress(progress: &Progress) -> Self {
        Self {
            seconds: progress.search_time.as_secs_f64(),
            states: progress.counts.states,
            transitions: progress.counts.transitions,
            peak_bytes: machine::peak_bytes(),
            queue_bytes: progress.queue_bytes,
            times: progress.phases,
        }
    }

    fn of_end(exploration: &Exploration) -> Self {
        Self {
            seconds: exploration.search_time.as_secs_f64(),
            states: exploration.counts.states,
            transitions: exploration.counts.transitions,
            peak_bytes: exploration.usage.peak_bytes,
            queue_bytes: exploration.usage.queue_bytes,
            times: exploration.phases.unwrap_or_default(),
        }
    }
}

#[derive(Default)]
pub struct Timeline {
    samples: Vec<Sample>,
    /// The least time between two samples.
    spacing: f64,
}

impl Timeline {
    pub fn record(&mut self, progress: &Progress) {
        let due = self.samples.last().map_or(0.0, |last| last.seconds + self.spacing);
        if progress.stage == Stage::Searching && progress.search_time.as_secs_f64() > due {
            self.push(Sample::of_progress(progress));
        }
    }

    /// Ends with the timed search. The clock has run on while its commands were counted.
    pub fn finish(&mut self, exploration: &Exploration) {
        let last = Sample::of_end(exploration);
        self.samples.retain(|sample| sample.seconds < last.seconds);
        self.samples.extend((last.seconds > 0.0).then_some(last));
    }

    fn push(&mut self, sample: Sample) {
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().copied().skip(1).step_by(2).collect();
            self.spacing = sample.seconds / self.samples.len() as f64;
        }
        self.samples.push(sample);
    }

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Each sample, after the totals from which it was reached. Those are zero where a widening restarted the search.
    pub fn intervals(&self) -> impl Iterator<Item = (Sample, Sample)> {
        let starts = [Sample::default()].into_iter().chain(self.samples.iter().copied());
        starts.zip(&self.samples).map(|(start, &end)| {
            let restarted = end.states < start.states || end.times.total() < start.times.total();
            (if restarted { Sample { seconds: start.seconds, ..Sample::default() } } else { start }, end)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_long_search_keeps_few_samples_from_all_of_its_time() {
        let (mut timeline, mut progress) = (Timeline::default(), spelunk::Options::new().start().progress());
        progress.stage = Stage::Searching;
        for tick in 1..=100_000 {
            progress.search_time = tick * Duration::from_millis(20);
            timeline.record(&progress);
        }
        assert!((MOST_SAMPLES / 2..=MOST_SAMPLES).contains(&timeline.samples().len()));
        assert!(timeline.intervals().all(|(start, end)| end.seconds - start.seconds < 2000.0 / 20.0));
    }
}
