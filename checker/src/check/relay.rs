//! Jobs that take turns, so that a hard one does not cost the others their answers.
//!
//! Nobody knows beforehand which jobs are cheap. Each runs on a thread of its own, and waits inside `Control::check`
//! while others have the cores, so none has to start again. Turns go by stride scheduling (Waldspurger and Weihl, 1995).
//! A relay inside a job passes that job's gate between its own turns, and so shares out just that job's time.

use std::hash::Hash;
use std::sync::Arc;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use spelunk_runtime::Cutoff;

use super::baton::Baton;
use crate::{Error, Monitor, Options, Stage, deep_thread};

const SHORTEST_TURN: Duration = Duration::from_millis(4);
const LONGEST_TURN: Duration = Duration::from_millis(100);
/// The longest head start.
const OPENING: Duration = Duration::from_secs(2);
/// How long jobs that never end by themselves go on, when they are the last and there is no deadline.
const PATIENCE: Duration = Duration::from_secs(3);
/// Each wide job may hold a model and a store of its own, so no more than these are under way at once.
const MOST_WIDE: usize = 256;

/// What has jobs to be done.
pub(super) trait Team: Sync {
    type Job: Copy + Eq + Hash + Send;

    /// The jobs that are of use now. Of equals, the first gets its turn first. One that is left out is cancelled.
    fn demands(&self) -> Vec<Demand<Self::Job>>;

    fn run(&self, job: Self::Job, options: Options, monitor: &Monitor) -> Result<Ending, Error>;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Demand<Job> {
    pub job: Job,
    /// Its right to time, beside other jobs.
    pub weight: u32,
    /// Until it has found so many states, no other job gets a turn.
    pub head_start: u64,
    /// About how long it takes to get going, during which it cannot wait. It starts when its share would pay for that.
    pub set_up: Duration,
    pub habits: Habits,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Habits {
    /// It leaves the first of the time to cheaper jobs, if there are any.
    pub delay: Duration,
    /// It uses all threads. Otherwise it uses one, and others like it run beside it.
    pub is_wide: bool,
    /// It may never end by itself, even on a small model.
    pub is_endless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Done,
    /// It has nothing to do, and is to start again when it is in demand.
    Idle,
    /// It lacked memory that others hold, and is to start again when they have ended.
    Crowded,
}

struct Runner<'s> {
    baton: Arc<Baton>,
    monitor: Monitor,
    thread: ScopedJoinHandle<'s, Result<Ending, Error>>,
    /// The time that it has had, over its weight, counted from the `clock` at its start.
    pass: Duration,
    used: Duration,
}

struct Relay<'s, 'e, T: Team> {
    team: &'e T,
    options: &'e Options,
    monitor: &'e Monitor,
    scope: &'s Scope<'s, 'e>,
    runners: HashMap<T::Job, Runner<'s>>,
    ended: HashMap<T::Job, Ending>,
    /// Those that were crowded, and have had their second start.
    repeated: Vec<T::Job>,
    /// The pass of the job that had the latest turn.
    clock: Duration,
    /// The time since the head starts, and of that the time in which only endless jobs were left.
    spent: Duration,
    lingered: Duration,
    opening: Duration,
}

/// Runs the jobs of `team` until none is left, or `options` allow no more.
pub(super) fn run<T: Team>(team: &T, options: &Options, monitor: &Monitor) -> Result<(), Error> {
    let remaining = options.control.deadline().map(|end| end.saturating_duration_since(Instant::now()));
    let opening = remaining.map_or(OPENING, |remaining| OPENING.min(remaining / 16));
    thread::scope(|scope| {
        let (runners, ended, repeated, clock, spent, lingered) = Default::default();
        let mut relay =
            Relay { team, options, monitor, scope, runners, ended, repeated, clock, spent, lingered, opening };
        while relay.options.control.check().is_ok() && relay.round()? {}
        relay.cancel(|_| true)
    })
}

impl<'s, T: Team> Relay<'s, '_, T> {
    /// Gives one turn, and returns whether there was a job for it.
    fn round(&mut self) -> Result<bool, Error> {
        let demands = self.demands();
        self.cancel(|job| demands.iter().all(|demand| demand.job != job))?;
        let is_lingering = demands.iter().all(|demand| demand.habits.is_endless);
        if demands.is_empty() || self.lingered > PATIENCE && self.options.control.deadline().is_none() {
            return Ok(false);
        }
        if let Some(opener) = demands.iter().find(|demand| self.is_opening(demand, &demands)) {
            self.turn(&[*opener], opener.weight)?;
            self.runners.values_mut().for_each(|runner| runner.pass = self.clock);
            return Ok(true);
        }
        let time = self.turn(&self.pick(&demands), demands.iter().map(|demand| demand.weight).sum())?;
        self.spent += time;
        self.lingered += if is_lingering { time } else { Duration::ZERO };
        Ok(true)
    }

    fn demands(&mut self) -> Vec<Demand<T::Job>> {
        let mut demands = self.team.demands();
        let is_searching = |demand: &Demand<_>| !demand.habits.is_endless && !self.ended.contains_key(&demand.job);
        if !demands.iter().any(is_searching) {
            let crowded = demands.iter().find(|demand| self.ended.get(&demand.job) == Some(&Ending::Crowded));
            if let Some(&Demand { job, .. }) = crowded {
                self.ended.remove(&job);
                self.repeated.push(job);
            }
        }
        demands.retain(|demand| !self.ended.contains_key(&demand.job));
        let is_under_way = |demand: &Demand<_>| self.runners.contains_key(&demand.job);
        if demands.iter().filter(|demand| demand.habits.is_wide && is_under_way(demand)).count() >= MOST_WIDE {
            demands.retain(|demand| !demand.habits.is_wide || is_under_way(demand));
        }
        demands
    }

    fn is_opening(&self, demand: &Demand<T::Job>, all: &[Demand<T::Job>]) -> bool {
        let sharers = if self.options.control.deadline().is_some() {
            all.iter().filter(|it| it.head_start > 0).count()
        } else {
            1
        };
        let is_early = |runner: &Runner<'_>| {
            runner.used * (sharers as u32) < self.opening
                && runner.monitor.status().search.counts.states < demand.head_start
        };
        demand.head_start > 0 && self.spent.is_zero() && self.runners.get(&demand.job).is_none_or(is_early)
    }

    /// The job that is furthest behind, and others beside it while there are threads.
    fn pick(&self, demands: &[Demand<T::Job>]) -> Vec<Demand<T::Job>> {
        let total_weight: u32 = demands.iter().map(|demand| demand.weight).sum();
        let start = |it: &Demand<_>| match self.runners.contains_key(&it.job) {
            true => Duration::ZERO,
            false => it.habits.delay.max(it.set_up * total_weight / it.weight),
        };
        let now = demands.iter().map(start).min().unwrap_or_default().max(self.spent);
        let mut due = Vec::from_iter(demands.iter().copied().filter(|it| start(it) <= now));
        due.sort_by_key(|demand| self.runners.get(&demand.job).map_or(self.clock, |runner| runner.pass));
        if due[0].habits.is_wide {
            return vec![due[0]];
        }
        due.into_iter().filter(|demand| !demand.habits.is_wide).take(self.options.threads.max(1)).collect()
    }

    /// Returns how long the turn took.
    fn turn(&mut self, picked: &[Demand<T::Job>], total_weight: u32) -> Result<Duration, Error> {
        let (began, length) = (Instant::now(), (self.spent / 256).clamp(SHORTEST_TURN, LONGEST_TURN));
        for demand in picked {
            if !self.runners.contains_key(&demand.job) {
                self.start(demand, total_weight / demand.weight);
            }
            let Some(runner) = self.runners.get(&demand.job) else { continue };
            match demand.habits.is_wide {
                true => runner.monitor.come_forward(),
                false => self.monitor.update(|status| status.stage = Stage::Searching),
            }
            runner.baton.hand_over(began + length);
        }
        self.clock = self.runners.get(&picked[0].job).map_or(self.clock, |runner| runner.pass);
        for demand in picked {
            let Some(runner) = self.runners.get_mut(&demand.job) else { continue };
            let has_ended = runner.baton.take_back();
            runner.used += began.elapsed();
            runner.pass += began.elapsed() / demand.weight;
            if has_ended {
                self.finish(demand.job)?;
            }
        }
        Ok(began.elapsed())
    }

    /// A job for which the system has no thread counts as done.
    fn start(&mut self, demand: &Demand<T::Job>, crowd: u32) {
        let (baton, monitor, team, job) = (Arc::new(Baton::new()), self.monitor.part(), self.team, demand.job);
        let (control, crowd) = (self.options.control.behind(baton.clone()), self.options.crowd.saturating_mul(crowd));
        let (options, own_baton, own_monitor) =
            (Options { control, crowd, ..self.options.clone() }, baton.clone(), monitor.clone());
        let work = move || {
            let _carried = own_baton.carry();
            team.run(job, options, &own_monitor)
        };
        match deep_thread().spawn_scoped(self.scope, work) {
            Ok(thread) => {
                _ = self.runners.insert(job, Runner { baton, monitor, thread, pass: self.clock, used: Duration::ZERO })
            }
            Err(_) => {
                spelunk_platform::shortage::record_refused_thread();
                self.ended.insert(job, Ending::Done);
            }
        }
    }

    fn finish(&mut self, job: T::Job) -> Result<(), Error> {
        match self.runners.remove(&job).map(Runner::join).transpose()? {
            Some(Ending::Crowded) if self.repeated.contains(&job) => _ = self.ended.insert(job, Ending::Done),
            Some(Ending::Idle) | None => {}
            Some(ending) => _ = self.ended.insert(job, ending),
        }
        Ok(())
    }

    fn cancel(&mut self, is_unwanted: impl Fn(T::Job) -> bool) -> Result<(), Error> {
        let unwanted = Vec::from_iter(self.runners.extract_if(|&job, _| is_unwanted(job)).map(|(_, runner)| runner));
        let cutoff = self.options.control.peek().err().unwrap_or(Cutoff::Time);
        unwanted.iter().for_each(|runner| runner.baton.withdraw(cutoff));
        unwanted.into_iter().try_for_each(|runner| runner.join().map(drop))
    }
}

/// After an error or a panic, the scope would wait for ever for the jobs at their gates.
impl<T: Team> Drop for Relay<'_, '_, T> {
    fn drop(&mut self) {
        self.runners.values().for_each(|runner| runner.baton.withdraw(Cutoff::Interrupt));
    }
}

impl Runner<'_> {
    fn join(self) -> Result<Ending, Error> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
