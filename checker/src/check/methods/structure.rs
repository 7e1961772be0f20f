//! Liveness and boundedness of a net, where its arcs decide them.

use spelunk_ir::Model;
use spelunk_petri::algebra::Liveness;

use super::escalation::most_effort;
use super::state_equation::prover;
use crate::check::ledger::Ledger;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Ending, Outcome, Property};
use crate::{Error, Technique, wording};

pub const METHOD: Method = Method::new(Technique::StateEquation, Scope::Claims { takes, run });

fn takes(ledger: &Ledger<'_>, claim: usize) -> bool {
    matches!(ledger.property(claim), Property::Live | Property::Bounded) && ledger.is_open(claim)
}

fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let Some(mut prover) = prover(turn) else { return Ok(Ending::Done) };
    let efforts = std::iter::successors(Some(8), |effort| Some(4 * effort));
    for effort in efforts.take_while(|&effort| effort <= most_effort(turn) && turn.goes_on()) {
        for claim in turn.claims() {
            let outcome = match turn.session.request.claims[claim].property {
                Property::Live => {
                    let liveness = prover.structurally_live(effort, &|| turn.goes_on());
                    liveness.map(|liveness| explain(turn.session.plain, liveness))
                }
                _ => prover.is_structurally_bounded(effort, &|| turn.goes_on()).then(|| true.into()),
            };
            turn.record(outcome.map(|outcome| (claim, outcome.by(Technique::StateEquation))));
        }
    }
    Ok(Ending::Done)
}

fn explain(model: &Model, liveness: Liveness) -> Outcome {
    let culprit = match liveness {
        Liveness::Live => return true.into(),
        Liveness::Dies(position) => {
            let dead = wording::group("transition", [model.transitions()[position].name].into_iter());
            format!("{dead} can become dead for good")
        }
        Liveness::UnguardedSiphon(siphon) => format!(
            "the siphon of {} has no marked trap, so in this free-choice net a transition can become dead for good",
            wording::places(model, &siphon)
        ),
    };
    Outcome { culprits: vec![culprit], ..false.into() }
}
