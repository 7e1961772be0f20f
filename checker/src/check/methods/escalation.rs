//! Attempts on many goals by a technique that has to be told its effort: all get a little, and the hard ones ever more.

use foldhash::HashMap;

use crate::Technique;
use crate::check::Ending;
use crate::check::board::{Fact, GoalId, Lead, Need};
use crate::check::turn::Turn;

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

pub(super) fn most_effort(turn: &Turn<'_, '_>) -> u64 {
    turn.options.max_states.map_or(MOST_EFFORT, |states| states / STATES_PER_EFFORT).max(8)
}

/// A goal that decides a claim gets more effort than one that may simplify it.
pub(super) fn escalate(turn: &Turn<'_, '_>, mut attempt: impl FnMut(&Lead, u64) -> Attempt) -> Ending {
    let most = most_effort(turn);
    let mut rounds = HashMap::<GoalId, u32>::default();
    while turn.goes_on() {
        let ((leads, version), mut found) = (turn.leads(), Vec::new());
        let Some(round) = leads.iter().map(|lead| *rounds.entry(lead.goal).or_default()).min() else {
            return Ending::Idle;
        };
        let due = Vec::from_iter(leads.iter().filter(|lead| rounds[&lead.goal] == round));
        for lead in due.into_iter().filter(|lead| !lead.is_open() || turn.session.ledger().board.is_open(lead.goal)) {
            let effort = (if lead.need == Need::Verdict { 8 } else { 1 }) << (2 * round);
            rounds.insert(lead.goal, round + 1);
            match if effort > most || turn.may_fault(&lead.expr) { Attempt::Hopeless } else { attempt(lead, effort) } {
                Attempt::Found(fact, technique) => found.push((fact, technique)),
                Attempt::Spent => {}
                Attempt::Hopeless => turn.give_up(lead.goal),
            }
            // Reviewing and listing the goals takes the longer the more there are.
            let has_news =
                64 * found.len() >= leads.len() || round > 1 && (!found.is_empty() || turn.version() != version);
            if has_news || !turn.goes_on() {
                break;
            }
        }
        for same in found.chunk_by(|left, right| left.1 == right.1) {
            turn.post(same.iter().map(|(fact, _)| fact.clone()).collect(), same[0].1);
        }
    }
    Ending::Done
}
