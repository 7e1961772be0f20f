//! Searches with stubborn sets: for a goal, and for a run that violates an LTL formula.

use spelunk_explicit::ltl::Cycle;
use spelunk_explicit::{Error, Finding, Stop, stubborn};
use spelunk_ir::Model;
use spelunk_logic::Temporal;
use spelunk_runtime::Cutoff;
use spelunk_trace::Run;

use super::product::{EASY, refuted, violations};
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "stubborn",
        Family::Explicit,
        "Search with stubborn sets, which leave out orders of independent steps",
    ),
    answers: Answers::Parts(|property| matches!(property, Property::Reach(_) | Property::Bound(_) | Property::Ltl(_))),
    requires: &[Requirement::Race, Requirement::NoFairness, Requirement::NoFault],
    traces: Traces::Any,
    pace: Pace::Search,
    run,
};

/// A value that has been raised so often is for walks to raise, or has no bound.
const MOST_ROUNDS: usize = 64;

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Property::Ltl(claim) = &*job.desk.part() else { return raise(job) };
    let Ok(Some(Temporal { formula, atoms })) = violations(job, EASY) else { return Ok(Ending::Done) };
    let Ok(product) = formula.attach(Model::clone(job.model), &atoms) else { return Ok(Ending::Done) };
    match stubborn::find_lasso(&product.into(), claim.formula.has_next(), &job.context)? {
        Some(Finding::Done(Cycle::None { .. })) => job.settle(Outcome::from(true).by(job.technique)),
        Some(Finding::Done(Cycle::Found(path))) => job.settle(refuted(job, job.model, path).by(job.technique)),
        Some(Finding::Stopped(Stop::Cutoff(Cutoff::Memory))) => return Ok(Ending::Starved),
        Some(Finding::Stopped(_)) | None => {}
    }
    Ok(Ending::Done)
}

/// Looks for ever greater values of the part's goal, until there is none.
fn raise(job: &Job<'_>) -> Result<Ending, Error> {
    for lead in std::iter::from_fn(|| job.desk.lead().filter(|lead| lead.is_open())).take(MOST_ROUNDS) {
        let fact = match stubborn::reach(job.model, &lead.condition(), &job.context)? {
            Some(Finding::Done(None)) => Some(lead.refuted()),
            Some(Finding::Done(Some(path))) => {
                job.confirm(&lead, Run::finite(path.steps.iter().filter_map(|step| step.command).collect()))
            }
            Some(Finding::Stopped(Stop::Cutoff(Cutoff::Memory))) => return Ok(Ending::Starved),
            Some(Finding::Stopped(_)) | None => None,
        };
        let Some(fact) = fact else { break };
        job.post(vec![fact], job.technique);
    }
    Ok(Ending::Done)
}
