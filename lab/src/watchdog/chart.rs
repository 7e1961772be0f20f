//! Memory over time, in a fixed number of samples however long a run takes.

use std::time::Duration;

use crate::results::Sample;

const MOST_SAMPLES: usize = 64;

/// Each sample is the greatest of `2^halvings` readings, so no peak is lost.
#[derive(Default)]
pub struct Chart {
    samples: Vec<Sample>,
    readings: u64,
    halvings: u32,
}

impl Chart {
    /// A process has no pages from when it begins to exit until it is reaped. That is no reading of the run.
    pub fn add(&mut self, elapsed: Duration, bytes: u64) {
        if bytes == 0 {
            return;
        }
        if self.readings >> self.halvings == MOST_SAMPLES as u64 {
            self.samples = self.samples.chunks(2).map(|pair| join(pair[0], pair[1])).collect();
            self.halvings += 1;
        }
        let sample = Sample(elapsed.as_millis() as u64, bytes / 1024);
        match self.samples.get_mut((self.readings >> self.halvings) as usize) {
            Some(last) => *last = join(*last, sample),
            None => self.samples.push(sample),
        }
        self.readings += 1;
    }

    pub fn peak_bytes(&self) -> u64 {
        1024 * self.samples.iter().map(|sample| sample.1).max().unwrap_or(0)
    }

    pub fn samples(&self) -> Vec<Sample> {
        self.samples.clone()
    }
}

fn join(earlier: Sample, later: Sample) -> Sample {
    Sample(later.0, earlier.1.max(later.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sample_is_the_peak_since_the_one_before() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut chart, readings) = (Chart::default(), Vec::from_iter((0..1000).map(|_| random.u64(1..1 << 20))));
        for (time, kibibytes) in (0..).zip(&readings) {
            chart.add(Duration::from_millis(time), 1024 * kibibytes);
            assert!((MOST_SAMPLES.min(time as usize) / 2..=MOST_SAMPLES).contains(&chart.samples.len()));
        }
        let covered = chart.samples.iter().fold(0, |from, &Sample(to, peak)| {
            assert_eq!(readings[from..=to as usize].iter().max(), Some(&peak));
            to as usize + 1
        });
        assert_eq!(covered, readings.len());
    }

    #[test]
    fn a_process_that_has_gone_is_not_sampled() {
        let mut chart = Chart::default();
        chart.add(Duration::from_millis(4), 8192);
        chart.add(Duration::from_millis(9), 0);
        assert_eq!(chart.samples(), [Sample(4, 8)]);
    }
}
