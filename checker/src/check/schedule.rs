//! Sharing time among jobs, so that a hard one does not cost the others their answers.
//!
//! Nobody knows beforehand which jobs are cheap. So each first gets a short turn, and those that need more start again
//! with equal shares of what is left.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::{Error, Options};

const FIRST_TURN: Duration = Duration::from_secs(2);

/// Calls `work` on each job under a deadline of its own, and again while it returns `true` and more time can be had.
pub(super) fn share_time<Job>(
    jobs: Vec<Job>,
    options: &Options,
    mut work: impl FnMut(&mut Job, &Options) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut queue: VecDeque<(Job, Option<Duration>)> = jobs.into_iter().map(|job| (job, None)).collect();
    while let Some((mut job, last_turn)) = queue.pop_front().filter(|_| options.control.check().is_ok()) {
        let now = Instant::now();
        let left = options.control.deadline().map(|deadline| deadline.saturating_duration_since(now));
        let Some(turn) = turn(left, queue.len(), last_turn) else { continue };
        let control = now.checked_add(turn).map_or_else(|| options.control.clone(), |end| options.control.sooner(end));
        if work(&mut job, &Options { control, ..options.clone() })? {
            queue.push_back((job, Some(turn)));
        }
    }
    Ok(())
}

/// How long a job may run while `others` wait. There is no turn that is hardly longer than one that was too short.
fn turn(left: Option<Duration>, others: usize, last_turn: Option<Duration>) -> Option<Duration> {
    let share = left.map_or(Duration::MAX, |left| left / (others as u32 + 1));
    match last_turn {
        None if others > 0 => Some(share.min(FIRST_TURN)),
        None => Some(share),
        Some(last) => (share.saturating_sub(last) > last / 4).then_some(share),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_are_short_at_first_and_then_equal_shares() {
        let seconds = |count| Some(Duration::from_secs(count));
        assert_eq!(turn(None, 0, None), Some(Duration::MAX));
        assert_eq!(turn(None, 3, None), Some(FIRST_TURN));
        assert_eq!(turn(None, 3, Some(FIRST_TURN)), Some(Duration::MAX));
        assert_eq!(turn(seconds(4), 3, None), seconds(1));
        assert_eq!(turn(seconds(60), 2, seconds(2)), seconds(20));
        assert_eq!(turn(seconds(21), 0, seconds(20)), None);
    }
}
