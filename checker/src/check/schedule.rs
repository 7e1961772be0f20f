//! Sharing time among jobs, so that a hard one does not cost the others their answers.
//!
//! Nobody knows beforehand which jobs are cheap, and a job that is stopped has to start again. So there are few turns,
//! each much longer than the one before: a quick one, an eighth of the job's share of the time, and then its share of
//! what the others have left. A job that nobody waits for gets all the time at once.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::{Error, Options};

const QUICK_TURN: Duration = Duration::from_millis(250);
/// The second turn where there is no deadline, and so no share.
const SECOND_TURN: Duration = Duration::from_secs(2);

/// What does jobs.
pub(super) trait Worker {
    type Job;

    /// The right of `job` to time, beside other jobs. It is 0 if more time would not help.
    fn weight(&self, job: &Self::Job) -> u32;

    /// Works on `job` until the deadline of `turn`.
    fn work(&mut self, job: &mut Self::Job, turn: &Options) -> Result<(), Error>;
}

/// Has `worker` take turns on `jobs`, until none has weight or more time can be had for none.
pub(super) fn share_time<W: Worker>(worker: &mut W, jobs: Vec<W::Job>, options: &Options) -> Result<(), Error> {
    let mut queue: VecDeque<_> = jobs.into_iter().map(|job| (job, Duration::ZERO)).collect();
    let mut preparation = Duration::ZERO;
    while let Some((mut job, last_turn)) = queue.pop_front().filter(|_| options.control.check().is_ok()) {
        let weight @ 1.. = worker.weight(&job) else { continue };
        let (now, others) = (Instant::now(), queue.iter().map(|(job, _)| worker.weight(job)).sum::<u32>());
        let share =
            options.control.deadline().map(|end| end.saturating_duration_since(now) / (weight + others) * weight);
        let Some(turn) = turn(share, others > 0, last_turn, preparation) else { continue };
        let control = now.checked_add(turn).map_or_else(|| options.control.clone(), |end| options.control.sooner(end));
        worker.work(&mut job, &Options { control, ..options.clone() })?;
        if worker.weight(&job) > 0 {
            // Laying out a large model cannot be cut short, and shows as an overrun.
            preparation = preparation.max(now.elapsed().saturating_sub(turn));
            queue.push_back((job, turn));
        }
    }
    Ok(())
}

/// How long a job may run. A short turn is only worth it if it is well above the `last` one and the `preparation`, and
/// there is no turn that is hardly longer than one that was too short.
fn turn(share: Option<Duration>, others_wait: bool, last: Duration, preparation: Duration) -> Option<Duration> {
    let (second, all) = share.map_or((SECOND_TURN, Duration::MAX), |share| (share / 8, share));
    let short = [second.min(QUICK_TURN), second].into_iter().find(|&turn| turn / 4 > last.max(preparation));
    short.filter(|_| others_wait).or((all.saturating_sub(last) > last / 4).then_some(all))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turns of a job whose share stays the same.
    fn turns(share: Option<u64>, others_wait: bool, preparation: u64) -> Vec<u128> {
        let next = |last| turn(share.map(Duration::from_secs), others_wait, last, Duration::from_secs(preparation));
        Vec::from_iter(std::iter::successors(next(Duration::ZERO), |&last| next(last)).map(|turn| turn.as_millis()))
    }

    #[test]
    fn turns_grow_to_the_share_and_those_before_cost_a_fraction_of_it() {
        let endless = Duration::MAX.as_millis();
        assert_eq!(turns(None, false, 0), [endless]);
        assert_eq!(turns(None, true, 0), [250, 2000, endless]);
        assert_eq!(turns(Some(240), false, 0), [240_000]);
        assert_eq!(turns(Some(240), true, 0), [250, 30_000, 240_000]);
        assert_eq!(turns(Some(1), true, 0), [125, 1000]);
    }

    #[test]
    fn no_turn_goes_into_preparing_alone() {
        assert_eq!(turns(Some(240), true, 1), [30_000, 240_000]);
        assert_eq!(turns(Some(240), true, 10), [240_000]);
    }
}
