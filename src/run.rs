//! Doing work on a thread with enough stack, while the caller's thread follows it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use spelunk_checker::{Monitor, deep_thread};
use spelunk_runtime::Control;

use crate::{Diagnostic, Model, Options, Progress};

const TICK: Duration = Duration::from_millis(20);

/// Returns the result of `work`, and calls `tick` until there is one.
pub fn on_deep_stack<R: Send>(work: impl FnOnce() -> R + Send, mut tick: impl FnMut()) -> R {
    let (alive, ended) = mpsc::channel::<()>();
    let work = move || {
        let _alive = alive;
        work()
    };
    thread::scope(|scope| {
        let thread = deep_thread().spawn_scoped(scope, work);
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            tick();
        }
        thread.expect("the system can start a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Returns the result of `work` on `model`, and what the user should be told about it.
pub fn run<R: Send>(
    model: &Model,
    options: &Options,
    work: impl FnOnce(&spelunk_checker::Options, &Monitor) -> R + Send,
) -> (R, Vec<Diagnostic>) {
    let (started, own, monitor) = (Instant::now(), options.start(model), Monitor::default());
    let tick = || {
        let (status, _guard) = (monitor.status(), CancelOnPanic(&own.control));
        let progress = Progress { stage: status.stage, counts: status.search.counts, elapsed: started.elapsed() };
        if options.listener.as_ref().is_some_and(|listener| listener(&progress).is_break()) {
            own.control.interrupt();
        }
    };
    let result = on_deep_stack(|| work(&own, &monitor), tick);
    let warnings = monitor.take_warnings().into_iter().chain(monitor.take_notes());
    (result, warnings.map(|message| Diagnostic::plain(message, None)).collect())
}

/// A panic in the listener would otherwise wait for the end of the search.
struct CancelOnPanic<'a>(&'a Control);

impl Drop for CancelOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.interrupt();
        }
    }
}
