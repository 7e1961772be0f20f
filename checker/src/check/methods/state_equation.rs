//! Proofs by algebra that a goal of a net is unreachable, and bounds from above.

use spelunk_petri::algebra::{Argument, Prover, Refutation};

use super::escalation::{Attempt, escalate};
use crate::check::Ending;
use crate::check::board::Fact;
use crate::check::ledger::Ledger;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::{Error, Technique};

pub const METHOD: Method = Method::new(Technique::StateEquation, Scope::Claims { takes, run });

fn takes(ledger: &Ledger<'_>, claim: usize) -> bool {
    ledger.board.needs(claim, Technique::StateEquation).next().is_some()
}

/// One with the refinements that are switched on.
pub(super) fn prover<'a>(turn: &Turn<'_, 'a>) -> Option<Prover<'a>> {
    let mut prover = Prover::new(turn.session.plain)?;
    prover.settings.traps = turn.options.techniques.contains(&Technique::Traps);
    prover.settings.induction = turn.options.techniques.contains(&Technique::Induction);
    Some(prover)
}

fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let Some(mut prover) = prover(turn) else { return Ok(Ending::Done) };
    let go_on = || turn.goes_on();
    Ok(escalate(turn, |lead, effort| {
        if !lead.is_open() {
            return Attempt::Hopeless;
        }
        if lead.is_value {
            let bound =
                prover.upper_bound(&lead.expr, lead.known.min, effort, &go_on).filter(|&it| it < lead.known.max);
            return bound
                .map_or(Attempt::Spent, |it| Attempt::Found(Fact::at_most(lead.goal, it), Technique::StateEquation));
        }
        match prover.refute(&lead.expr, effort, &go_on) {
            Refutation::Proved(Argument::Traps) => Attempt::Found(lead.refuted(), Technique::Traps),
            Refutation::Proved(Argument::Induction) => Attempt::Found(lead.refuted(), Technique::Induction),
            Refutation::Proved(_) => Attempt::Found(lead.refuted(), Technique::StateEquation),
            Refutation::Hopeless => Attempt::Hopeless,
            Refutation::GaveUp => Attempt::Spent,
        }
    }))
}
