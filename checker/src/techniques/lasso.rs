//! Runs that violate a claim, from random dives into the product of the model and an automaton.

use spelunk_explicit::Error;
use spelunk_logic::Temporal;

use super::product::{EASY, violations};
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "lasso",
        Family::Explicit,
        "Look for a run that violates an LTL formula, in random dives",
    ),
    answers: Answers::Parts(|property| matches!(property, Property::Ltl(_) | Property::Automaton(_))),
    requires: &[Requirement::Race, Requirement::NoFairness, Requirement::NoFault],
    traces: Traces::Any,
    pace: Pace::Endless,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Ok(Some(Temporal { formula, atoms })) = violations(job, EASY) else { return Ok(Ending::Done) };
    let run =
        job.with_limits(|limits| spelunk_walks::dive(job.model, &formula, &atoms, job.request.traces > 0, limits));
    // A dive knows states by their fingerprints, so a loop that does not close is no bug.
    if let Some(trace) = run.and_then(|run| run.trace(job.model)) {
        job.settle(Outcome { traces: vec![trace], ..false.into() }.by(job.technique));
    }
    Ok(Ending::Done)
}
