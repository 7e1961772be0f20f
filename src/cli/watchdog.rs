//! Shows a command's run while that goes on, and is the last resort when it does not stop.
//!
//! The library holds a run to its limits, but waits for a step that cannot be interrupted: an analysis, or a pipe that
//! blocks. The program is about to exit, so it leaves an overdue run behind and prints what is known.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use spelunk::{Cutoff, Error, Progress, Run};
use spelunk_platform::shortage;

use super::progress::Line;
use super::{Failed, messages, signals};

/// That of a main thread. The library has deeper ones for its own work.
const STACK_BYTES: usize = 8 << 20;

/// Why a command's work has no result.
pub enum Setback {
    /// The cause has been reported.
    Refused,
    Limit(Cutoff),
}

impl From<Failed> for Setback {
    fn from(_: Failed) -> Self {
        Self::Refused
    }
}

/// Reports the error, unless it is a limit, about which each command has its own words.
impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        match error {
            Error::Cutoff(cutoff) => Self::Limit(cutoff),
            _ => messages::failure(error).into(),
        }
    }
}

/// Returns the result of `work`, or the limit that kept it from having one.
pub fn watch<R: Send + 'static>(
    run: &Run,
    work: impl FnOnce(&Run) -> Result<R, Setback> + Send + 'static,
) -> Result<Result<R, Cutoff>, Failed> {
    watch_with(run, |_, _| {}, work)
}

/// The same, and `sample` sees the run many times a second.
pub fn watch_with<R: Send + 'static>(
    run: &Run,
    sample: impl FnMut(&Progress, &Line),
    work: impl FnOnce(&Run) -> Result<R, Setback> + Send + 'static,
) -> Result<Result<R, Cutoff>, Failed> {
    match follow(run, sample, work) {
        Ok(Ok(result)) => Ok(Ok(result)),
        Ok(Err(Setback::Refused)) => Err(Failed),
        Ok(Err(Setback::Limit(cutoff))) | Err(cutoff) => Ok(Err(cutoff)),
    }
}

fn follow<R: Send + 'static>(
    run: &Run,
    mut sample: impl FnMut(&Progress, &Line),
    work: impl FnOnce(&Run) -> R + Send + 'static,
) -> Result<R, Cutoff> {
    if let Some(shortage) = shortage::first() {
        return Err(shortage.into());
    }
    let (cancelled, own, (sender, receiver)) = (run.clone(), run.clone(), mpsc::channel());
    signals::on_ending(move || cancelled.cancel());
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(work(&own)).is_ok());
    let thread = thread.map_err(|_| shortage::record_refused_thread())?;
    let mut line = Line::new(run.options().get_cluster().is_none_or(|cluster| cluster.rank() == 0));
    let mut pause = Duration::ZERO;
    loop {
        let received = receiver.recv_timeout(pause);
        run.take_messages().iter().for_each(|message| line.suspend(|| messages::show(message)));
        match received {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(thread.join().expect_err("it sent nothing"))
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let progress = run.progress();
        sample(&progress, &line);
        line.show(&progress);
        progress.overdue.map_or(Ok(()), Err)?;
        pause = run.pause_after(&progress);
    }
}
