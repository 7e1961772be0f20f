//! Liveness and boundedness of a net, where its arcs decide them.

use super::escalation::most_effort;
use super::state_equation::prover;
use crate::check::ledger::Ledger;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Ending, Outcome, Property};
use crate::{Error, Technique};

pub const METHOD: Method = Method::new(Technique::StateEquation, Scope::Claims { takes, run });

pub(super) const SOME_DIES: &str = "some transition can become dead for good";

fn takes(ledger: &Ledger<'_>, claim: usize) -> bool {
    matches!(ledger.property(claim), Property::Live | Property::Bounded) && ledger.is_open(claim)
}

fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let Some(mut prover) = prover(turn) else { return Ok(Ending::Done) };
    let efforts = std::iter::successors(Some(8), |effort| Some(4 * effort));
    for effort in efforts.take_while(|&effort| effort <= most_effort(turn) && turn.goes_on()) {
        for claim in turn.claims() {
            let verdict = match turn.session.request.claims[claim].property {
                Property::Live => prover.structurally_live(effort, &|| turn.goes_on()),
                _ => prover.is_structurally_bounded(effort, &|| turn.goes_on()).then_some(true),
            };
            turn.record(verdict.map(|holds| (claim, outcome(holds))));
        }
    }
    Ok(Ending::Done)
}

fn outcome(holds: bool) -> Outcome {
    let culprits = (!holds).then(|| SOME_DIES.into());
    Outcome { culprits: Vec::from_iter(culprits), ..holds.into() }.by(Technique::StateEquation)
}
