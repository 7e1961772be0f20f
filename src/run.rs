//! The one place where work is supervised: it runs on a thread with enough stack, while the caller's thread follows it and
//! holds it to its limits. That thread has always ended when a call returns.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use spelunk_explicit::{Context, Monitor};
use spelunk_platform::machine::deep_thread;
use spelunk_platform::{machine, shortage};
use spelunk_runtime::{Control, Gate};

use crate::{Cutoff, Diagnostic, Error, Model, Options, Progress, Report, Stage, Usage};

/// The time between two calls of the listener.
const TICK: Duration = Duration::from_millis(20);
/// Readers and analyses take their memory from no budget, so it is looked at this often while they work.
const SHORT_TICK: Duration = Duration::from_millis(2);
/// More than the fastest reader takes between two looks at the memory.
const MEMORY_MARGIN: u64 = 6 << 20;
/// More than any work takes in one tick.
const AMPLE_ROOM: u64 = 64 << 20;
/// How long a search or rustc gets to stop, before it is overdue.
const GRACE: Duration = Duration::from_millis(500);

/// Calls that share one clock and one set of limits, such as reading a model and then checking it.
///
/// Clones are the same run, so another thread can follow it or cancel it. A run makes one call at a time.
///
/// ```
/// use spelunk::{LoadOptions, Options, Property, Request};
///
/// let run = Options::new().time_limit(std::time::Duration::from_secs(60)).start();
/// let model = run.load("models/peterson.dve", &LoadOptions::new())?;
/// let request = Request::new([Property::Invariant("!both")]).define("both = P0.critical && P1.critical");
/// let report = run.check(&run.prepare(&model, &request)?, |_| {})?;
/// assert_eq!(report.to_json()["results"][0]["holds"], true);
/// # Ok::<(), spelunk::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run {
    options: Options,
    pub(crate) control: Control,
    state: Arc<State>,
}

#[derive(Debug)]
struct State {
    started: Instant,
    resident_at_start: u64,
    monitor: Monitor,
    memory: Arc<MemoryGate>,
    /// When a limit was first seen to be reached.
    stopping: Mutex<Option<Instant>>,
    messages: Mutex<Vec<Diagnostic>>,
    report: Mutex<Option<Arc<Report>>>,
}

/// Ends the work that polls it, once the process has been seen to take too much memory.
#[derive(Debug, Default)]
struct MemoryGate {
    is_exceeded: AtomicBool,
}

impl Gate for MemoryGate {
    fn pass(&self) -> Result<(), Cutoff> {
        self.peek()
    }

    fn peek(&self) -> Result<(), Cutoff> {
        if self.is_exceeded.load(Relaxed) { Err(Cutoff::Memory) } else { Ok(()) }
    }

    fn is_closed(&self) -> bool {
        false
    }
}

impl Options {
    /// A run whose clock starts now.
    pub fn start(&self) -> Run {
        Run::new(self, &Control::default())
    }
}

impl Run {
    fn new(options: &Options, outer: &Control) -> Self {
        let state = State {
            started: Instant::now(),
            resident_at_start: machine::resident_bytes(),
            monitor: Monitor::default(),
            memory: Arc::default(),
            stopping: Mutex::default(),
            messages: Mutex::default(),
            report: Mutex::default(),
        };
        let control = limited(&outer.behind(state.memory.clone()), state.started, options);
        Self { options: options.clone(), control, state: state.into() }
    }

    /// The same run under other options. They cannot give it more time than it had.
    pub fn with(&self, options: &Options) -> Self {
        let control = limited(&self.control, self.state.started, options);
        Self { options: options.clone(), control, state: self.state.clone() }
    }

    /// A run with its own progress and usage. Its time is up no later than this one's, and cancelling either ends both.
    pub fn part(&self, options: &Options) -> Self {
        Self::new(options, &self.control)
    }

    /// What it runs under.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Has the present call, and every later one, return what it has with [`Cutoff::Interrupt`].
    pub fn cancel(&self) {
        self.control.interrupt();
    }

    /// What keeps the whole run from going on, if anything does.
    pub fn cutoff(&self) -> Option<Cutoff> {
        self.control.check().err()
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        let (status, resident_bytes) = (self.state.monitor.status(), machine::resident_bytes());
        if self.room(resident_bytes) < self.margin(status.stage, resident_bytes) {
            self.state.memory.is_exceeded.store(true, Relaxed);
        }
        Progress {
            stage: status.stage,
            counts: status.search.counts,
            nodes: status.nodes,
            elapsed: self.state.started.elapsed(),
            search_time: status.seconds.search,
            phases: status.search.times,
            queue_bytes: status.search.queue_bytes,
            resident_bytes,
            overdue: self.cutoff().filter(|&cutoff| self.is_overdue(cutoff, status.stage)),
        }
    }

    /// How long somebody who follows the run may wait after `progress`, without missing that the memory runs out.
    pub fn pause_after(&self, progress: &Progress) -> Duration {
        let has_budget = matches!(progress.stage, Stage::Searching | Stage::Tracing);
        if has_budget && self.room(progress.resident_bytes) > AMPLE_ROOM { TICK } else { SHORT_TICK }
    }

    fn room(&self, resident_bytes: u64) -> u64 {
        (self.options.settings.memory as u64).saturating_sub(resident_bytes)
    }

    /// The least room with which work may go on.
    fn margin(&self, stage: Stage, resident_bytes: u64) -> u64 {
        match stage {
            // Work that has taken little so far is not about to take much, and a small model is to be read under a tight limit.
            _ if resident_bytes <= self.state.resident_at_start + MEMORY_MARGIN => 1,
            // A search leaves more than this by itself. Only work beside its budget gets so far.
            Stage::Searching | Stage::Tracing => (MEMORY_MARGIN / 2).min(self.options.settings.memory as u64 / 48),
            _ => MEMORY_MARGIN.min(self.options.settings.memory as u64 / 8),
        }
    }

    fn is_overdue(&self, cutoff: Cutoff, stage: Stage) -> bool {
        match (stage, cutoff) {
            // There is nothing to keep yet, or waiting would take yet more memory.
            (Stage::Loading, _) => true,
            // The last checkpoint takes as long as the disk does.
            (Stage::Searching, _) if self.options.settings.checkpoints.is_some() => false,
            (_, Cutoff::Memory) => true,
            _ => lock(&self.state.stopping).get_or_insert_with(Instant::now).elapsed() > GRACE,
        }
    }

    /// What it has taken so far.
    pub fn usage(&self) -> Usage {
        Usage::new(&self.state.monitor.status(), &self.options)
    }

    /// What its latest [check](Self::check) has found so far.
    pub fn report(&self) -> Option<Arc<Report>> {
        self.kept_report().clone()
    }

    /// The notes and warnings since the last call of this, such as why there is no native code.
    pub fn take_messages(&self) -> Vec<Diagnostic> {
        let mut messages = std::mem::take(&mut *lock(&self.state.messages));
        messages.extend(self.state.monitor.take_notes().into_iter().map(Diagnostic::note));
        #[cfg(feature = "cluster")]
        messages.extend(self.options.cluster.iter().flat_map(|cluster| cluster.take_warnings()));
        messages.extend(self.state.monitor.take_warnings().into_iter().map(Diagnostic::warning));
        messages
    }

    pub(crate) fn say(&self, message: Diagnostic) {
        lock(&self.state.messages).push(message);
    }

    pub(crate) fn kept_report(&self) -> MutexGuard<'_, Option<Arc<Report>>> {
        lock(&self.state.report)
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.state.monitor
    }

    /// Supervises searches of `model`.
    pub(crate) fn drive<R: Send>(
        &self,
        model: Option<&Model>,
        work: impl FnOnce(&Context) -> Result<R, spelunk_explicit::Error> + Send,
    ) -> Result<R, Error> {
        model.map_or(Ok(()), Model::require_whole_states)?;
        self.drive_techniques(model, work)
    }

    /// The same for the checker, which knows what it can do with any model.
    pub(crate) fn drive_techniques<R: Send>(
        &self,
        model: Option<&Model>,
        work: impl FnOnce(&Context) -> Result<R, spelunk_explicit::Error> + Send,
    ) -> Result<R, Error> {
        self.options.validate()?;
        let (control, monitor) = (self.control.clone(), self.monitor().clone());
        let executor = self.options.executor();
        let context = Context { control, monitor, executor, ..Context::new(self.options.settings(model)) };
        self.supervise(|| work(&context).map_err(Error::of_search))
    }

    /// Returns the result of `work`, which has to poll [`Self::control`].
    pub(crate) fn supervise<R: Send>(&self, work: impl FnOnce() -> Result<R, Error> + Send) -> Result<R, Error> {
        let mut last_told = Instant::now();
        let tick = || {
            let (progress, _guard) = (self.progress(), CancelOnPanic(self));
            if let Some(listener) = self.options.listener.as_ref().filter(|_| last_told.elapsed() >= TICK) {
                last_told = Instant::now();
                if listener.0(&progress).is_break() {
                    self.cancel();
                }
            }
            self.pause_after(&progress)
        };
        follow(work, tick)?
    }
}

fn limited(control: &Control, started: Instant, options: &Options) -> Control {
    let deadline = options.time_limit.and_then(|limit| started.checked_add(limit));
    deadline.map_or_else(|| control.clone(), |deadline| control.sooner(deadline))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the result of short `work` that recurses as deep as a model nests, unless the system refuses a thread.
pub(crate) fn on_deep_stack<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R, Cutoff> {
    follow(work, || TICK)
}

/// The same, and calls `tick` until there is a result. That returns the time until its next call.
fn follow<R: Send>(work: impl FnOnce() -> R + Send, mut tick: impl FnMut() -> Duration) -> Result<R, Cutoff> {
    let (alive, ended) = mpsc::channel::<()>();
    let work = move || {
        let _alive = alive;
        work()
    };
    thread::scope(|scope| {
        let thread = deep_thread().spawn_scoped(scope, work).map_err(|_| shortage::record_refused_thread())?;
        let mut pause = SHORT_TICK;
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            pause = tick();
        }
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// A panic in the listener would otherwise wait for the end of the search.
struct CancelOnPanic<'a>(&'a Run);

impl Drop for CancelOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.cancel();
        }
    }
}
