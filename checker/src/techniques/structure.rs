//! Liveness and boundedness of a net, where its arcs decide them.

use spelunk_explicit::Error;
use spelunk_ir::Model;
use spelunk_petri::algebra::Liveness;
use spelunk_trace::wording;

use super::escalation::most_effort;
use super::state_equation::{self, prover};
use crate::job::Job;
use crate::method::{Answers, Item, Method};
use crate::scheduler::Ending;
use crate::{Outcome, Property};

pub const METHOD: Method =
    Method { answers: Answers::Claims(|agenda| agenda.those(is_structural)), run, ..state_equation::METHOD };

fn is_structural(item: &Item<'_>) -> bool {
    matches!(item.property, Property::Live | Property::Bounded) && item.outcome.is_open()
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(mut prover) = prover(job) else { return Ok(Ending::Done) };
    let (efforts, go_on) = (std::iter::successors(Some(8), |effort| Some(4 * effort)), || job.goes_on());
    for effort in efforts.take_while(|&effort| effort <= most_effort(job) && go_on()) {
        for claim in job.desk.claims() {
            let outcome = match job.request.claims[claim].property {
                Property::Live => prover.structurally_live(effort, &go_on).map(|liveness| explain(job.model, liveness)),
                _ => prover.is_structurally_bounded(effort, &go_on).then(|| true.into()),
            };
            job.record(outcome.map(|outcome| (claim, outcome.by(job.technique))));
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
