//! Hands out cores and memory to jobs, so that a hard one does not cost the others their answers.
//!
//! Nobody knows beforehand which jobs are cheap. Each runs on a thread of its own, and waits inside `Control::check` while
//! others have the cores, so none has to start again. The scheduler never waits for one job: a late one keeps its cores,
//! and the others share the rest. A scheduler inside a job shares out just the cores and the time of that job.
//!
//! Much of what a job allocates is not leased from a budget. So the scheduler measures the process, starts a job only
//! where there is room, and ends those that run when the room is used up. They start again when there is more.

mod gate;
mod stride;

use std::hash::Hash;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use spelunk_explicit::{Context, Error, Monitor, Stage};
use spelunk_platform::{machine, shortage};
use spelunk_runtime::{Cutoff, Gate};

use self::gate::{Activity, JobGate, Presence};
use self::stride::Candidate;
pub(crate) use self::stride::{Demand, Pace};

const SHORTEST_TURN: Duration = Duration::from_millis(4);
const LONGEST_TURN: Duration = Duration::from_millis(100);
/// The longest head start.
const OPENING: Duration = Duration::from_secs(2);
/// How long jobs that never end by themselves go on, when they are the last and there is no deadline.
const PATIENCE: Duration = Duration::from_secs(3);
/// Each search may hold a model and a store of its own, so no more than these are under way at once.
const MOST_SEARCHES: usize = 256;
/// Memory is measured before a job could fill the room that is left, at so many bytes a millisecond.
const FASTEST_GROWTH: usize = 16 << 20;

/// What has jobs to be done.
pub(crate) trait Workload: Sync {
    type Job: Copy + Eq + Hash + Send;

    /// The jobs that are of use now. Of equals, the first gets its turn first. One that is left out is stopped.
    fn demands(&self) -> Vec<Demand<Self::Job>>;

    fn run(&self, job: Self::Job, context: Context) -> Result<Ending, Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Done,
    /// It has nothing to do, and is to start again when it is in demand.
    Idle,
    /// It lacked memory, and is to start again when there is clearly more.
    Starved,
}

/// A job that has started.
struct Runner<'s, J> {
    /// As it was at the start, but for the weight.
    demand: Demand<J>,
    gate: Arc<JobGate>,
    monitor: Monitor,
    thread: ScopedJoinHandle<'s, Result<Ending, Error>>,
    /// As in a [`Candidate`].
    pass: Duration,
    used: Duration,
    /// Whether it has had its cores since it was last charged.
    was_busy: bool,
}

struct Scheduler<'s, 'e, W: Workload> {
    workload: &'e W,
    context: &'e Context,
    scope: &'s Scope<'s, 'e>,
    bell: (Sender<()>, Receiver<()>),
    runners: HashMap<W::Job, Runner<'s, W::Job>>,
    /// Those that are no longer in demand, and have yet to end.
    leaving: Vec<Runner<'s, W::Job>>,
    done: HashSet<W::Job>,
    /// For each job that has starved, the room that it waits for.
    hunger: HashMap<W::Job, usize>,
    /// Jobs are ended when the room falls below this.
    reserve: usize,
    turn: Turn<W::Job>,
    times: Times,
}

/// The jobs that should run now.
struct Turn<J> {
    /// Each with the share of the time that it has: one in so many parts.
    jobs: Vec<(Demand<J>, u32)>,
    until: Instant,
    kind: TurnKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TurnKind {
    HeadStart,
    Shared,
    /// Only endless jobs are left.
    Lingering,
}

struct Times {
    /// When the jobs were last charged.
    charged: Instant,
    /// The pass of the job that was first in the latest turn.
    clock: Duration,
    /// The time since the head starts, and of that the time in which only endless jobs were left.
    spent: Duration,
    lingered: Duration,
    opening: Duration,
}

/// Runs the jobs of `workload` until none is left, or `context` allows no more. Searches leave `headroom` bytes free.
/// Ends as [`Ending::Starved`] if some job was left undone for want of memory.
pub(crate) fn run<W: Workload>(workload: &W, context: &Context, headroom: usize) -> Result<Ending, Error> {
    let now = Instant::now();
    let opening =
        context.control.deadline().map_or(OPENING, |end| OPENING.min(end.saturating_duration_since(now) / 16));
    thread::scope(|scope| {
        let (runners, leaving, done, hunger) = Default::default();
        let turn = Turn { jobs: Vec::new(), until: now, kind: TurnKind::HeadStart };
        let times =
            Times { charged: now, clock: Duration::ZERO, spent: Duration::ZERO, lingered: Duration::ZERO, opening };
        let (bell, reserve) = (mpsc::channel(), headroom / 2);
        let mut scheduler =
            Scheduler { workload, context, scope, bell, runners, leaving, done, hunger, reserve, turn, times };
        while context.control.peek().is_ok() && scheduler.step()? {}
        scheduler.finish()
    })
}

impl<'s, W: Workload> Scheduler<'s, '_, W> {
    /// Looks at the jobs once, and waits until there is reason to look again. Returns whether any work is left.
    fn step(&mut self) -> Result<bool, Error> {
        self.charge();
        if self.context.control.is_held() {
            self.yield_cores();
            return Ok(true);
        }
        let (has_vacancy, room) = (self.reap()?, self.context.pool.room());
        if room < self.reserve {
            self.runners.values().filter(|runner| runner.is_busy()).for_each(|runner| runner.gate.stop(Cutoff::Memory));
        }
        let is_over = has_vacancy || self.turn.jobs.is_empty() || Instant::now() >= self.turn.until;
        if is_over && !self.plan(room) {
            return Ok(false);
        }
        self.dispatch();
        let until_full =
            Duration::from_millis(if self.reserve > 0 { (room / FASTEST_GROWTH).max(1) as u64 } else { u64::MAX });
        self.wait(self.turn.until.saturating_duration_since(Instant::now()).min(until_full));
        Ok(true)
    }

    fn wait(&self, longest: Duration) {
        let _ = self.bell.1.recv_timeout(longest);
        self.bell.1.try_iter().for_each(drop);
    }

    fn charge(&mut self) {
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.times.charged, now);
        for runner in self.runners.values_mut().filter(|runner| runner.was_busy) {
            runner.was_busy = runner.is_busy();
            runner.used += time;
            if self.turn.kind != TurnKind::HeadStart {
                runner.pass += time / runner.demand.weight;
            }
        }
        if self.turn.kind != TurnKind::HeadStart {
            self.times.spent += time;
        }
        if self.turn.kind == TurnKind::Lingering {
            self.times.lingered += time;
        }
    }

    /// Waits at the gate of the job that this scheduler runs in, once all its own jobs wait.
    fn yield_cores(&mut self) {
        self.turn.jobs.clear();
        self.runners.values().for_each(|runner| runner.gate.close());
        if self.held_cores() > 0 {
            self.wait(SHORTEST_TURN);
        } else {
            // A stop is seen at the next step.
            let _ = self.context.control.check();
            self.times.charged = Instant::now();
        }
    }

    /// Joins the jobs that have ended, and returns whether there were any.
    fn reap(&mut self) -> Result<bool, Error> {
        let left = Vec::from_iter(self.leaving.extract_if(.., |runner| runner.has_ended()));
        let ended = Vec::from_iter(self.runners.extract_if(|_, runner| runner.has_ended()));
        let has_vacancy = !left.is_empty() || !ended.is_empty();
        left.into_iter().try_for_each(|runner| runner.join().map(drop))?;
        let mut starved = Vec::new();
        for (job, runner) in ended {
            match (runner.gate.peek(), runner.join()?) {
                (Err(_), _) | (_, Ending::Starved) => starved.push(job),
                (_, Ending::Done) => _ = self.done.insert(job),
                (_, Ending::Idle) => {}
            }
        }
        if !starved.is_empty() || has_vacancy && self.context.pool.room() < self.context.settings.memory / 2 {
            machine::release_free_memory();
            let room = self.context.pool.room();
            for job in starved {
                // The room that it has left behind was not enough, and neither was any that it has waited for before.
                let hunger = self.hunger.entry(job).or_default();
                *hunger = room.max(*hunger).max(self.reserve) / 4 * 5 + 1;
            }
        }
        Ok(has_vacancy)
    }

    /// Chooses the jobs for the next turn, and returns whether any can still run.
    fn plan(&mut self, room: usize) -> bool {
        let mut demands = self.workload.demands();
        demands.retain(|demand| !self.done.contains(&demand.job));
        self.dismiss(&demands);
        let candidates = self.candidates(&demands, room);
        let is_lingering = candidates.iter().all(|candidate| candidate.demand.pace == Pace::Endless)
            && self.runners.values().all(|runner| runner.demand.pace == Pace::Endless);
        let is_out_of_patience =
            is_lingering && self.times.lingered > PATIENCE && self.context.control.deadline().is_none();
        if demands.is_empty()
            || is_out_of_patience
            || candidates.is_empty() && self.runners.is_empty() && self.leaving.is_empty()
        {
            return false;
        }
        let (chosen, kind) = match demands.iter().find(|demand| self.has_head_start(demand, &demands)) {
            Some(&opener) => (vec![(opener, 1)], TurnKind::HeadStart),
            None => (self.share(&candidates), if is_lingering { TurnKind::Lingering } else { TurnKind::Shared }),
        };
        self.turn = Turn { jobs: chosen, until: Instant::now() + self.turn_length(), kind };
        true
    }

    /// Stops the jobs that are not in demand, and gives the others their present weights.
    fn dismiss(&mut self, demands: &[Demand<W::Job>]) {
        let weights = HashMap::from_iter(demands.iter().map(|demand| (demand.job, demand.weight)));
        for (_, runner) in self.runners.extract_if(|job, _| !weights.contains_key(job)) {
            runner.gate.stop(Cutoff::Time);
            self.leaving.push(runner);
        }
        self.runners.iter_mut().for_each(|(job, runner)| runner.demand.weight = weights[job]);
        self.hunger.retain(|job, _| weights.contains_key(job));
    }

    /// The jobs that could have a turn: those that wait or could be asked to, and those that there is room to start.
    fn candidates(&self, demands: &[Demand<W::Job>], room: usize) -> Vec<Candidate<W::Job>> {
        let under_way = |pace| self.runners.values().filter(|runner| runner.demand.pace == pace).count();
        let (searches, unbroken, cores) = (under_way(Pace::Search), self.unbroken_jobs(), self.shared_cores());
        let may_start = |demand: &Demand<_>| {
            let has_place = match demand.pace {
                Pace::Search => searches < MOST_SEARCHES,
                Pace::Endless => true,
                Pace::Unbroken => unbroken < (self.context.settings.threads / 2).max(1),
            };
            // What a job takes to start is only an estimate, which must not keep it from trying on its own.
            let is_alone = self.runners.is_empty() && self.leaving.is_empty();
            let bytes = if is_alone || self.reserve == 0 { 0 } else { self.reserve + demand.bytes };
            has_place && room >= bytes.max(self.hunger.get(&demand.job).copied().unwrap_or(0))
        };
        let candidate = |demand: &Demand<_>| {
            let (demand, pass) = match self.runners.get(&demand.job) {
                Some(runner) if runner.is_late() || runner.is_unbroken() => return None,
                Some(runner) => (runner.demand, Some(runner.pass)),
                None => (may_start(demand).then_some(*demand)?, None),
            };
            Some(Candidate { demand: Demand { cores: demand.cores.min(cores), ..demand }, pass })
        };
        demands.iter().filter_map(candidate).collect()
    }

    fn has_head_start(&self, demand: &Demand<W::Job>, all: &[Demand<W::Job>]) -> bool {
        if demand.head_start == 0 || self.turn.kind != TurnKind::HeadStart || self.hunger.contains_key(&demand.job) {
            return false;
        }
        let Some(runner) = self.runners.get(&demand.job) else { return true };
        // Before a deadline, the head starts have to share their time.
        let sharers =
            self.context.control.deadline().map_or(1, |_| all.iter().filter(|other| other.head_start > 0).count());
        runner.used * (sharers as u32) < self.times.opening
            && runner.monitor.status().search.counts.states < demand.head_start
    }

    fn share(&mut self, candidates: &[Candidate<W::Job>]) -> Vec<(Demand<W::Job>, u32)> {
        let late: usize =
            self.runners.values().filter(|runner| runner.is_late()).map(|runner| runner.demand.cores).sum();
        let chosen =
            stride::choose(candidates, self.shared_cores().saturating_sub(late), self.times.clock, self.times.spent);
        self.times.clock = chosen.first().and_then(|first| first.pass).unwrap_or(self.times.clock);
        let total_weight: u32 = candidates.iter().map(|candidate| candidate.demand.weight).sum();
        chosen.into_iter().map(|Candidate { demand, .. }| (*demand, total_weight / demand.weight)).collect()
    }

    fn turn_length(&self) -> Duration {
        (self.times.spent / 256).clamp(SHORTEST_TURN, LONGEST_TURN)
    }

    /// Asks the jobs whose turn is over to wait, and gives the cores that are free to those whose turn it is.
    fn dispatch(&mut self) {
        let is_in_turn = |job| self.turn.jobs.iter().any(|(demand, _)| demand.job == job);
        let over = self.runners.iter().filter(|(job, runner)| !is_in_turn(**job) && !runner.is_unbroken());
        over.for_each(|(_, runner)| runner.gate.close());
        for (demand, crowd) in self.turn.jobs.clone() {
            let runner = self.runners.get(&demand.job);
            if runner.is_some_and(Runner::is_busy) {
                runner.inspect(|runner| runner.gate.open());
            } else if self.held_cores() + demand.cores <= self.shared_cores() && !self.done.contains(&demand.job) {
                self.resume(demand, crowd);
                self.turn.until = Instant::now() + self.turn_length();
            }
        }
    }

    fn resume(&mut self, demand: Demand<W::Job>, crowd: u32) {
        if !self.runners.contains_key(&demand.job) {
            self.start(demand, crowd);
        }
        let Some(runner) = self.runners.get_mut(&demand.job) else { return };
        runner.gate.open();
        runner.was_busy = true;
        match demand.pace {
            Pace::Search => runner.monitor.come_forward(),
            _ => self.context.monitor.enter(Stage::Searching),
        }
    }

    /// A job for which the system has no thread counts as done.
    fn start(&mut self, demand: Demand<W::Job>, crowd: u32) {
        let (gate, monitor) = (Arc::new(JobGate::new(self.bell.0.clone())), self.context.monitor.part());
        let context = Context {
            control: self.context.control.behind(gate.clone()),
            monitor: monitor.clone(),
            crowd: self.context.crowd.saturating_mul(crowd),
            ..self.context.with(|settings| settings.threads = demand.cores)
        };
        let (workload, job, own_gate) = (self.workload, demand.job, gate.clone());
        let work = move || {
            let _presence = Presence(&own_gate);
            workload.run(job, context)
        };
        let Ok(thread) = machine::deep_thread().spawn_scoped(self.scope, work) else {
            shortage::record_refused_thread();
            self.done.insert(job);
            return;
        };
        self.runners.insert(
            job,
            Runner { demand, gate, monitor, thread, pass: self.times.clock, used: Duration::ZERO, was_busy: true },
        );
    }

    fn unbroken_jobs(&self) -> usize {
        self.runners.values().filter(|runner| runner.is_unbroken()).count()
    }

    /// The cores on which jobs take turns.
    fn shared_cores(&self) -> usize {
        self.context.settings.threads.saturating_sub(self.unbroken_jobs()).max(1)
    }

    /// Those of them that are in use.
    fn held_cores(&self) -> usize {
        let busy =
            self.runners.values().chain(&self.leaving).filter(|runner| runner.is_busy() && !runner.is_unbroken());
        busy.map(|runner| runner.demand.cores).sum()
    }

    /// Stops all jobs, and waits for them.
    fn finish(&mut self) -> Result<Ending, Error> {
        let stop = self.context.control.peek();
        self.stop_all(stop.err().unwrap_or(Cutoff::Time));
        let is_starved =
            stop.is_ok() && self.hunger.keys().any(|job| !self.runners.contains_key(job) && !self.done.contains(job));
        let runners = self.runners.drain().map(|(_, runner)| runner).chain(self.leaving.drain(..));
        Vec::from_iter(runners).into_iter().try_for_each(|runner| runner.join().map(drop))?;
        Ok(if is_starved { Ending::Starved } else { Ending::Done })
    }

    fn stop_all(&self, cutoff: Cutoff) {
        self.runners.values().for_each(|runner| runner.gate.stop(cutoff));
    }
}

/// After an error or a panic, the scope would wait for ever for the jobs at their gates.
impl<W: Workload> Drop for Scheduler<'_, '_, W> {
    fn drop(&mut self) {
        self.stop_all(Cutoff::Interrupt);
    }
}

impl<J> Runner<'_, J> {
    fn is_busy(&self) -> bool {
        matches!(self.gate.activity(), Activity::Running | Activity::Pausing)
    }

    /// Whether it is still to come to its gate.
    fn is_late(&self) -> bool {
        self.gate.activity() == Activity::Pausing
    }

    fn is_unbroken(&self) -> bool {
        !matches!(self.demand.pace, Pace::Search | Pace::Endless)
    }

    fn has_ended(&self) -> bool {
        self.gate.activity() == Activity::Ended
    }

    fn join(self) -> Result<Ending, Error> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[cfg(test)]
mod tests;
