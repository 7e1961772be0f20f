//! Runs a command's work on a thread of its own, and meanwhile shows progress and holds it to its limits.
//!
//! A search keeps to the limits by itself. Readers and analyses know nothing of them, so they are left behind when a
//! limit is reached, and end with the process.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use spelunk_checker::{Monitor, Options, Stage, Status, deep_thread};
use spelunk_platform::{machine, shortage};
use spelunk_runtime::Cutoff;

use super::{messages, output, signals};

/// How long a search or rustc gets to stop by itself.
const GRACE: Duration = Duration::from_millis(500);
/// A run shorter than this shows no progress line.
const QUIET: Duration = Duration::from_millis(200);
/// More than the fastest reader takes between two looks at the memory.
const MEMORY_MARGIN: u64 = 6 << 20;

/// Returns the result of `work`, or the limit at which it was left behind. `sample` sees the run a few times a second.
pub fn supervise<R: Send + 'static>(
    options: &Options,
    monitor: &Monitor,
    mut sample: impl FnMut(&Status, &Line),
    work: impl FnOnce() -> R + Send + 'static,
) -> Result<R, Cutoff> {
    if let Some(shortage) = shortage::first() {
        return Err(shortage.into());
    }
    signals::interrupt(&options.control);
    let (sender, receiver) = mpsc::channel();
    let thread = deep_thread().spawn(move || sender.send(work()).is_ok());
    let thread = thread.map_err(|_| shortage::record_refused_thread())?;
    let (mut line, mut overdue) = (Line::new(options.cluster.as_ref().is_none_or(|it| it.rank() == 0)), None);
    loop {
        let searching = matches!(monitor.status().stage, Stage::Searching | Stage::Tracing);
        let received = receiver.recv_timeout(Duration::from_millis(if searching { 20 } else { 2 }));
        monitor.take_notes().iter().for_each(|note| line.bar.suspend(|| messages::note(note)));
        let strangers = options.cluster.iter().flat_map(|cluster| cluster.take_warnings());
        strangers.chain(monitor.take_warnings()).for_each(|it| line.bar.suspend(|| messages::warning(it)));
        match received {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(thread.join().expect_err("it sent nothing"))
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let (status, resident) = (monitor.status(), machine::resident_bytes());
        sample(&status, &line);
        line.show(&status, resident);
        match (options.control.check(), status.stage) {
            (Err(cutoff), Stage::Loading) => return Err(cutoff),
            // The last checkpoint takes as long as the disk does.
            (Err(_), Stage::Searching) if options.checkpoints.is_some() => {}
            (Err(cutoff), _) if overdue.get_or_insert_with(Instant::now).elapsed() > GRACE => return Err(cutoff),
            (_, Stage::Loading | Stage::Compiling) if resident + MEMORY_MARGIN > options.memory as u64 => {
                return Err(Cutoff::Memory);
            }
            _ => {}
        }
    }
}

/// The progress line. It is only drawn on a terminal, and goes when the work ends.
pub struct Line {
    bar: ProgressBar,
    started: Instant,
    /// When the rate was last measured, the states then, and the rate.
    rate: (Instant, u64, f64),
}

impl Line {
    fn new(is_wanted: bool) -> Self {
        let bar = if is_wanted { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let bar = bar.with_style(ProgressStyle::with_template("{wide_msg}").expect("it is valid"));
        Self { bar, started: Instant::now(), rate: (Instant::now(), 0, 0.0) }
    }

    /// Has the line out of the way while `print` runs.
    pub fn suspend<R>(&self, print: impl FnOnce() -> R) -> R {
        self.bar.suspend(print)
    }

    fn show(&mut self, status: &Status, resident: u64) {
        let (counts, (since, before, _)) = (status.search.counts, self.rate);
        if self.bar.is_hidden() || since.elapsed() < QUIET {
            return;
        }
        let rate = counts.states.saturating_sub(before) as f64 / since.elapsed().as_secs_f64();
        self.rate = (Instant::now(), counts.states, if before == 0 { rate } else { 0.75 * self.rate.2 + 0.25 * rate });
        let doing = match status.stage {
            Stage::Loading => "reading".into(),
            Stage::Compiling => "compiling".into(),
            Stage::Tracing => "finding the path".into(),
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
            HumanBytes(resident)
        ));
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
