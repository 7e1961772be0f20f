//! CTL on the fly, and the search for a marking in which a transition is dead for good.

use spelunk_explicit::{Error, Stop};
use spelunk_runtime::Cutoff;
use spelunk_trace::{Run, wording};
use spelunk_walks::{Limits, local};

use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new("local", Family::Explicit, "Decide CTL on the fly, from the states that it needs"),
    answers: Answers::Parts(|property| matches!(property, Property::Ctl(_) | Property::Live)),
    requires: &[Requirement::Race, Requirement::NoFault],
    traces: Traces::Any,
    pace: Pace::Endless,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    match job.with_limits(|limits| decide(job, limits)) {
        Some(Ok((outcome, Some(run)))) if job.request.traces > 0 => {
            job.settle(job.vouch(outcome, &run).by(job.technique))
        }
        Some(Ok((outcome, _))) => job.settle(outcome.by(job.technique)),
        Some(Err(Cutoff::Memory)) => job.settle(Stop::Cutoff(Cutoff::Memory).into()),
        Some(Err(_)) | None => {}
    }
    Ok(Ending::Done)
}

fn decide(job: &Job<'_>, limits: &Limits<'_>) -> Option<Result<(Outcome, Option<Run>), Cutoff>> {
    if let Property::Ctl(formula) = &*job.desk.part() {
        let shown = |decision: local::Decision| {
            (decision.holds.into(), decision.steps.map(|(steps, start)| Run::new(steps, start)))
        };
        return Some(local::decide(job.model, formula, limits)?.map(shown));
    }
    Some(local::refute_liveness(job.model, limits)?.map(|(steps, transition)| {
        let dead = wording::group("transition", [job.model.transitions()[transition].name].into_iter());
        (
            Outcome { culprits: vec![format!("{dead} can become dead for good")], ..false.into() },
            Some(Run::finite(steps)),
        )
    }))
}
