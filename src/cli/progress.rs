//! The progress line.

use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use spelunk::{Progress, Stage};

use super::output;

/// A run shorter than this shows no progress line.
const QUIET: Duration = Duration::from_millis(200);

/// It is only drawn on a terminal, and goes when the work ends.
pub struct Line {
    bar: ProgressBar,
    started: Instant,
    /// When the rate was last measured, the states then, and the rate.
    rate: (Instant, u64, f64),
}

impl Line {
    pub fn new(is_wanted: bool) -> Self {
        let bar = if is_wanted { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let bar = bar.with_style(ProgressStyle::with_template("{wide_msg}").expect("it is valid"));
        Self { bar, started: Instant::now(), rate: (Instant::now(), 0, 0.0) }
    }

    /// Has the line out of the way while `print` runs.
    pub fn suspend<R>(&self, print: impl FnOnce() -> R) -> R {
        self.bar.suspend(print)
    }

    pub fn show(&mut self, progress: &Progress) {
        let (counts, (since, before, _)) = (progress.counts, self.rate);
        if self.bar.is_hidden() || since.elapsed() < QUIET {
            return;
        }
        let rate = counts.states.saturating_sub(before) as f64 / since.elapsed().as_secs_f64();
        self.rate = (Instant::now(), counts.states, if before == 0 { rate } else { 0.75 * self.rate.2 + 0.25 * rate });
        let doing = match progress.stage {
            Stage::Loading => "reading".into(),
            Stage::Compiling => "compiling".into(),
            Stage::Tracing => "finding the path".into(),
            _ if progress.nodes > 0 => format!("{} nodes", HumanCount(progress.nodes)),
            _ => format!(
                "{} states  {}/s  depth {}",
                HumanCount(counts.states),
                output::roughly(self.rate.2),
                counts.depth
            ),
        };
        self.bar.set_message(format!(
            "{:.0} s  {doing}  {}",
            self.started.elapsed().as_secs_f64(),
            HumanBytes(progress.resident_bytes)
        ));
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
