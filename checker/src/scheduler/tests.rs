//! The scheduler, with jobs that only count. No test depends on how long a turn takes.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use spelunk_explicit::Settings;

use super::*;

/// Jobs by number, each with its pace and its cores, which are in demand while `is_wanted` says so.
struct Jobs<'a> {
    kinds: &'a [(Pace, usize)],
    is_wanted: &'a (dyn Fn(usize) -> bool + Sync),
    work: &'a (dyn Fn(usize, &Context) -> Ending + Sync),
}

impl Workload for Jobs<'_> {
    type Job = usize;

    fn demands(&self) -> Vec<Demand<usize>> {
        let (delay, set_up) = Default::default();
        let demand =
            |(job, &(pace, cores))| Demand { job, weight: 1, pace, cores, head_start: 0, delay, set_up, bytes: 0 };
        self.kinds.iter().enumerate().filter(|&(job, _)| (self.is_wanted)(job)).map(demand).collect()
    }

    fn run(&self, job: usize, context: Context) -> Result<Ending, Error> {
        Ok((self.work)(job, &context))
    }
}

fn schedule(jobs: Jobs<'_>, threads: usize) -> Ending {
    run(&jobs, &Context::new(Settings { threads, memory: 1 << 40, ..Settings::default() }), 0).unwrap()
}

/// Job 0 would run for ever. Job 1 ends as it is told, and both are in demand until job 1 has started so often.
fn starts(ending: Ending, wanted_starts: u32) -> [u32; 2] {
    let starts: [AtomicU32; 2] = Default::default();
    let work = |job: usize, context: &Context| {
        starts[job].fetch_add(1, Relaxed);
        while job == 0 && context.control.check().is_ok() {}
        assert!(job == 0 || wanted_starts < u32::MAX, "a job has a bug");
        ending
    };
    let is_wanted = &|_| starts[1].load(Relaxed) < wanted_starts;
    schedule(Jobs { kinds: &[(Pace::Search, 1), (Pace::Search, 1)], is_wanted, work: &work }, 1);
    starts.map(AtomicU32::into_inner)
}

#[test]
fn a_job_without_end_waits_for_the_others_and_never_starts_again() {
    assert_eq!(starts(Ending::Done, 1), [1, 1]);
    assert_eq!(starts(Ending::Idle, 5), [1, 5]);
}

#[test]
#[should_panic = "a job has a bug"]
fn a_panic_ends_the_jobs_that_wait() {
    starts(Ending::Done, u32::MAX);
}

#[test]
fn a_job_that_lacked_memory_starts_again_only_when_there_is_more() {
    for (held, expected) in [(1 << 39, (2, Ending::Done)), (0, (1, Ending::Starved))] {
        let (starts, is_held) = (AtomicU32::new(0), AtomicU32::new(0));
        let work = |job: usize, context: &Context| {
            if job == 1 {
                while is_held.load(Relaxed) == 0 && context.control.check().is_ok() {}
                return if starts.fetch_add(1, Relaxed) == 0 { Ending::Starved } else { Ending::Done };
            }
            let mut lease = context.pool.budget(1, 0).lease();
            lease.resize(held).unwrap();
            is_held.store(1, Relaxed);
            // On one core, this job gets no turn between the other's last step and its end.
            while starts.load(Relaxed) == 0 && context.control.check().is_ok() {}
            Ending::Done
        };
        let ending = schedule(Jobs { kinds: &[(Pace::Search, 1); 2], is_wanted: &|_| true, work: &work }, 1);
        assert_eq!((starts.into_inner(), ending), expected);
    }
}

#[test]
fn jobs_run_side_by_side_on_the_cores_that_they_were_given() {
    let arrived = AtomicUsize::new(0);
    let kinds = [(Pace::Search, 2), (Pace::Endless, 1), (Pace::Endless, 1)];
    let work = |job: usize, context: &Context| {
        assert_eq!(context.settings.threads, kinds[job].1);
        arrived.fetch_add(1, Relaxed);
        // None of them comes to its gate before all have met.
        while arrived.load(Relaxed) < kinds.len() {
            thread::yield_now();
        }
        Ending::Done
    };
    schedule(Jobs { kinds: &kinds, is_wanted: &|_| true, work: &work }, 4);
    assert_eq!(arrived.into_inner(), 3);
}

#[test]
fn a_job_that_is_late_keeps_only_its_own_core() {
    let ended = AtomicUsize::new(0);
    let work = |job: usize, context: &Context| {
        // Each of the others waits for the next to end, so they have to take turns on the core that is left.
        let awaited = if job == 0 { 3 } else { 3 - job };
        while ended.load(Relaxed) < awaited && (job == 0 || context.control.check().is_ok()) {
            thread::yield_now();
        }
        ended.fetch_add(1, Relaxed);
        Ending::Done
    };
    schedule(Jobs { kinds: &[(Pace::Search, 1); 4], is_wanted: &|_| true, work: &work }, 2);
    assert_eq!(ended.into_inner(), 4);
}
