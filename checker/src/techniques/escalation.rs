//! Attempts on many goals by a technique that has to be told its effort: all get a little, and the hard ones ever more.

use foldhash::HashMap;

use crate::Technique;
use crate::facts::{Fact, GoalId, Lead, Need};
use crate::job::{Finding, Job};
use crate::scheduler::Ending;

/// The states of a search that take as long as one unit of effort.
const STATES_PER_EFFORT: u64 = 1000;
const MOST_EFFORT: u64 = 1 << 24;

#[expect(clippy::large_enum_variant, reason = "an attempt is taken apart at once, and never stored")]
pub(super) enum Attempt {
    Found(Fact, Technique),
    /// More effort may help.
    Spent,
    Hopeless,
}

pub(super) fn most_effort(job: &Job<'_>) -> u64 {
    job.context.settings.max_states.map_or(MOST_EFFORT, |states| states / STATES_PER_EFFORT).max(8)
}

/// A goal that decides a claim gets more effort than one that may simplify it.
pub(super) fn escalate(job: &Job<'_>, mut attempt: impl FnMut(&Lead, u64) -> Attempt) -> Ending {
    let most = most_effort(job);
    let mut rounds = HashMap::<GoalId, u32>::default();
    while job.goes_on() {
        let (version, leads, mut found) = (job.desk.version(), job.desk.leads(), Vec::new());
        let Some(round) = leads.iter().map(|lead| *rounds.entry(lead.goal).or_default()).min() else {
            return Ending::Idle;
        };
        let due = Vec::from_iter(leads.iter().filter(|lead| rounds[&lead.goal] == round));
        for lead in due.into_iter().filter(|lead| !lead.is_open() || job.desk.is_open(lead.goal)) {
            let effort = (if lead.need == Need::Verdict { 8 } else { 1 }) << (2 * round);
            rounds.insert(lead.goal, round + 1);
            match if effort > most { Attempt::Hopeless } else { attempt(lead, effort) } {
                Attempt::Found(fact, technique) => found.push((fact, technique)),
                Attempt::Spent => {}
                Attempt::Hopeless => job.desk.tell(Finding::Hopeless(lead.goal)),
            }
            // Reviewing and listing the goals takes the longer the more there are.
            let has_news =
                64 * found.len() >= leads.len() || round > 1 && (!found.is_empty() || job.desk.version() != version);
            if has_news || !job.goes_on() {
                break;
            }
        }
        for same in found.chunk_by(|left, right| left.1 == right.1) {
            job.post(same.iter().map(|(fact, _)| fact.clone()).collect(), same[0].1);
        }
    }
    Ending::Done
}
