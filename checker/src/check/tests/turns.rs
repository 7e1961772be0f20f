//! The relay, with jobs that only count. No test depends on how long a turn takes.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::*;
use crate::check::relay::{Demand, Habits, Team};

/// Job 0 would run for ever. Job 1 ends as it is told, and job 0 is in demand until job 1 has started so often.
struct Pair {
    ending: Ending,
    wanted_starts: u32,
    starts: [AtomicU32; 2],
}

impl Team for Pair {
    type Job = usize;

    fn demands(&self) -> Vec<Demand<usize>> {
        let habits = |job| Habits { delay: Duration::ZERO, is_wide: true, is_endless: job == 0 };
        let jobs = (0..2).filter(|_| self.starts[1].load(Relaxed) < self.wanted_starts);
        jobs.map(|job| Demand { job, weight: 1, head_start: 0, set_up: Duration::ZERO, habits: habits(job) }).collect()
    }

    fn run(&self, job: usize, options: Options, _: &Monitor) -> Result<Ending, Error> {
        self.starts[job].fetch_add(1, Relaxed);
        while job == 0 && options.control.check().is_ok() {}
        assert!(job == 0 || self.wanted_starts < u32::MAX, "a job has a bug");
        Ok(self.ending)
    }
}

fn starts(ending: Ending, wanted_starts: u32) -> [u32; 2] {
    let pair = Pair { ending, wanted_starts, starts: Default::default() };
    relay::run(&pair, &Options::default(), &Monitor::default()).unwrap();
    pair.starts.map(AtomicU32::into_inner)
}

#[test]
fn a_job_without_end_waits_for_the_others_and_never_starts_again() {
    assert_eq!(starts(Ending::Done, 1), [1, 1]);
    assert_eq!(starts(Ending::Idle, 5), [1, 5]);
}

#[test]
fn a_job_that_lacked_memory_gets_a_second_start() {
    assert_eq!(starts(Ending::Crowded, 2), [1, 2]);
}

#[test]
#[should_panic = "a job has a bug"]
fn a_panic_ends_the_jobs_that_wait() {
    starts(Ending::Done, u32::MAX);
}
