//! Witnesses from solutions of the state equation, which say how often to fire each transition.

use spelunk_ir::Range;
use spelunk_petri::algebra::Prover;

use super::escalation::{Attempt, escalate};
use super::hunt::has_quarry;
use crate::Error;
use crate::Technique::Realisation;
use crate::check::Ending;
use crate::check::board::{Lead, Need};
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::trace::Run;

pub const METHOD: Method = Method::new(
    Realisation,
    Scope::Claims { takes: |ledger, claim| has_quarry(ledger, claim, Realisation, Need::Witness), run },
);

fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let Some(mut prover) = Prover::new(turn.session.plain) else { return Ok(Ending::Done) };
    Ok(escalate(turn, |lead, effort| {
        // A bound from above is mostly reached, and in one go where the next value up would take many.
        let Range { min, max } = lead.known;
        let utmost = (lead.is_open() && min + 1 < max && max < i64::MAX)
            .then(|| Lead { known: Range::new(max - 1, max), ..lead.clone() });
        let mut aims = utmost.iter().chain([lead]).filter(|lead| lead.need >= Need::Witness);
        let fact = aims.find_map(|aim| {
            turn.confirm(lead, Run::finite(prover.realise(&aim.condition(), effort, &|| turn.goes_on())?))
        });
        fact.map_or(Attempt::Spent, |fact| Attempt::Found(fact, Realisation))
    }))
}
