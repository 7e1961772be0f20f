//! What a run is doing, for another thread to show.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use spelunk_platform::machine;
use spelunk_runtime::executor::Share;
use spelunk_runtime::search::{Progress, Snapshot};

/// What a run is busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the model.
    #[default]
    Loading,
    /// Analysing it, laying it out, or waiting for rustc.
    Compiling,
    /// Searching.
    Searching,
    /// Searching again, for the path to something found.
    Tracing,
}

/// The time that a run has spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seconds {
    /// On reading the model.
    pub load: Duration,
    /// On analysing and compiling it. What rustc does beside a running search is not counted.
    pub compile: Duration,
    /// On searching, restarts and paths included.
    pub search: Duration,
    /// The processor time that the whole process has taken during that.
    pub search_processor: Duration,
}

/// A run at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// What it is busy with.
    pub stage: Stage,
    /// The time that it has spent.
    pub seconds: Seconds,
    /// The counts of the latest search.
    pub search: Snapshot,
    /// The nodes of the decision diagrams that have the turn, if some do.
    pub nodes: u64,
    /// Bits in a state, once there is a layout.
    pub state_bits: usize,
    /// The threads that search: fewer than were asked for if memory is short, and none before the first search.
    pub threads: usize,
    /// Whether compiled code is in use.
    pub native: bool,
    /// How often a guessed width was outgrown, and the search began again.
    pub widenings: u32,
    /// The states of the checkpoint from which the run has carried on.
    pub resumed: Option<u64>,
    /// How many checkpoints it has saved.
    pub checkpoints: u32,
    /// On several processes, the part of each in the latest search of all states that has ended.
    pub ranks: Vec<Share>,
}

/// A window on one run. Its clock starts when it is made, and clones show the same run.
#[derive(Clone, Debug)]
pub struct Monitor(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    progress: Arc<Progress>,
    inner: Mutex<Inner>,
    /// The run that this one is a part of.
    whole: Option<Monitor>,
}

#[derive(Debug)]
struct Inner {
    status: Status,
    since: Instant,
    processor_since: Duration,
    notes: Vec<String>,
    warnings: Vec<String>,
    /// Its own, or that of the part which has the turn.
    shown: Arc<Progress>,
}

impl Inner {
    /// Brings the processor time up to date. That takes a system call, so not every update does it.
    fn count_processor_time(&mut self) {
        let now = machine::processor_time();
        let spent = now.saturating_sub(std::mem::replace(&mut self.processor_since, now));
        if matches!(self.status.stage, Stage::Searching | Stage::Tracing) {
            self.status.seconds.search_processor += spent;
        }
    }
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Monitor {
    fn new(whole: Option<Self>) -> Self {
        let progress = Arc::<Progress>::default();
        let inner = Inner {
            status: Status::default(),
            since: Instant::now(),
            processor_since: machine::processor_time(),
            notes: Vec::new(),
            warnings: Vec::new(),
            shown: progress.clone(),
        };
        Self(Arc::new(Shared { progress, inner: Mutex::new(inner), whole }))
    }

    /// The run as it is now.
    pub fn status(&self) -> Status {
        let mut inner = self.inner();
        inner.count_processor_time();
        Status { search: inner.shown.snapshot(), ..inner.status.clone() }
    }

    /// What the user should be told, since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.inner().notes)
    }

    /// What has gone wrong without ending the run, since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.inner().warnings)
    }

    /// A monitor for one of several searches that take turns. Its notes and updates show here too.
    #[must_use]
    pub fn part(&self) -> Self {
        let part = Self::new(Some(self.clone()));
        part.inner().status.stage = Stage::Searching;
        part
    }

    /// Shows this part in place of the one that had the turn before.
    pub fn come_forward(&self) {
        let own = self.status();
        for whole in self.outwards().skip(1) {
            let mut inner = whole.inner();
            inner.status = Status { seconds: inner.status.seconds, ..own.clone() };
            inner.shown = self.0.progress.clone();
        }
    }

    /// Has the user told something.
    pub fn note(&self, note: String) {
        let notes = &mut self.outwards().last().unwrap_or(self).inner().notes;
        notes.push(note);
    }

    pub(crate) fn warn(&self, warning: String) {
        self.outwards().last().unwrap_or(self).inner().warnings.push(warning);
    }

    /// Shows what the run is busy with from now on.
    pub fn enter(&self, stage: Stage) {
        self.outwards().for_each(|monitor| monitor.inner().count_processor_time());
        self.update(|status| status.stage = stage);
    }

    /// Shows that the run is at work on decision diagrams with so many nodes.
    pub fn show_nodes(&self, nodes: u64) {
        self.update(|status| status.nodes = nodes);
    }

    pub(crate) fn update(&self, change: impl Fn(&mut Status)) {
        self.outwards().for_each(|monitor| change(&mut monitor.inner().status));
    }

    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |monitor| monitor.0.whole.as_ref())
    }

    pub(crate) fn progress(&self) -> &Progress {
        &self.0.progress
    }

    /// Brings the time of the present stage up to date.
    fn inner(&self) -> MutexGuard<'_, Inner> {
        let (mut inner, now) = (self.0.inner.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let spent = now - std::mem::replace(&mut inner.since, now);
        let Status { stage, seconds, .. } = &mut inner.status;
        *match stage {
            Stage::Loading => &mut seconds.load,
            Stage::Compiling => &mut seconds.compile,
            Stage::Searching | Stage::Tracing => &mut seconds.search,
        } += spent;
        inner
    }
}
