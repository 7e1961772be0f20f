//! Whose turn it is: stride scheduling (Waldspurger and Weihl, 1995), for jobs that each hold some cores at once.

use std::time::Duration;

/// A job that is of use, and its right to the machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand<J> {
    pub job: J,
    /// Its right to time, beside other jobs.
    pub weight: u32,
    pub pace: Pace,
    /// The cores that it gets if it starts now. It keeps their number.
    pub cores: usize,
    /// Until it has found so many states, no other job gets a turn.
    pub head_start: u64,
    /// It leaves the first of the time to cheaper jobs, if there are any.
    pub delay: Duration,
    /// About how long it takes to get going, during which it cannot wait. It starts when its share would pay for that.
    pub set_up: Duration,
    /// The memory that has to be free for it to start.
    pub bytes: usize,
}

/// How a job uses time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// It can use several cores, waits at its control when it is asked to, and comes to an end on a small model.
    Search,
    /// It uses one core and waits when it is asked to, but may never end by itself.
    Endless,
    /// It is one long call on one core, which only peeks at its control to learn when to stop. It keeps that core, or
    /// shares the only one by the system's own scheduling, and so delays nobody.
    #[cfg_attr(not(test), expect(dead_code, reason = "no technique of the portfolio is such a call"))]
    Unbroken,
}

/// A job that could have the next turn.
pub(super) struct Candidate<J> {
    pub demand: Demand<J>,
    /// If it has started: the time that it has had, over its weight, counted from the clock at its start.
    pub pass: Option<Duration>,
}

/// The jobs that are furthest behind, as many as fit on `cores`. `clock` is the pass of the last job to be first, and
/// `spent` the time that has been shared out so far.
pub(super) fn choose<J: Copy>(
    candidates: &[Candidate<J>],
    mut cores: usize,
    clock: Duration,
    spent: Duration,
) -> Vec<&Candidate<J>> {
    let total_weight: u32 = candidates.iter().map(|candidate| candidate.demand.weight).sum();
    let start = |Candidate { demand, pass }: &Candidate<J>| match pass {
        Some(_) => Duration::ZERO,
        None => demand.delay.max(demand.set_up * total_weight / demand.weight),
    };
    let now = candidates.iter().map(start).min().unwrap_or_default().max(spent);
    let mut due = Vec::from_iter(candidates.iter().filter(|candidate| start(candidate) <= now));
    due.sort_by_key(|candidate| candidate.pass.unwrap_or(clock));
    due.retain(|candidate| {
        let fits = candidate.demand.cores <= cores;
        if fits {
            cores -= candidate.demand.cores;
        }
        fits
    });
    due
}
