//! Proofs by algebra that a goal of a net is unreachable, and bounds from above.

use spelunk_explicit::Error;
use spelunk_petri::algebra::{Argument, Prover, Refutation};

use super::escalation::{Attempt, escalate};
use crate::facts::{Fact, Need};
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "state-equation",
        Family::Algebraic,
        "Rule out markings by invariants, the state equation and traps",
    ),
    answers: Answers::Goals(Need::Proof),
    requires: &[Requirement::Race, Requirement::Net, Requirement::NoFault],
    traces: Traces::None,
    pace: Pace::Endless,
    run,
};

/// It has a switch and a credit of its own.
pub const INDUCTION: Technique =
    METHOD.technique.refinement("induction", "Refine the state equation by asking which step enters a goal");

/// One with induction, if that is switched on.
pub(super) fn prover<'a>(job: &Job<'a>) -> Option<Prover<'a>> {
    let mut prover = Prover::new(job.model)?;
    prover.settings.induction = !job.request.disabled.contains(&INDUCTION);
    Some(prover)
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(mut prover) = prover(job) else { return Ok(Ending::Done) };
    let go_on = || job.goes_on();
    Ok(escalate(job, |lead, effort| {
        if lead.is_value {
            let bound =
                prover.upper_bound(&lead.expr, lead.known.min, effort, &go_on).filter(|&most| most < lead.known.max);
            return bound.map_or(Attempt::Spent, |most| Attempt::Found(Fact::at_most(lead.goal, most), job.technique));
        }
        match prover.refute(&lead.expr, effort, &go_on) {
            Refutation::Proved(Argument::Induction) => Attempt::Found(lead.refuted(), INDUCTION),
            Refutation::Proved(_) => Attempt::Found(lead.refuted(), job.technique),
            Refutation::Hopeless => Attempt::Hopeless,
            Refutation::GaveUp => Attempt::Spent,
        }
    }))
}
