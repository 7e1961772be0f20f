//! Bounds a goal of a folded net from above, on the net without colours. That has all its runs, and more.
//!
//! An unfolded net gains nothing by it, since algebra and reductions work on that net itself.

use spelunk_explicit::Error;
use spelunk_petri::skeleton;

use crate::Property;
use crate::facts::Fact;
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};

pub const METHOD: Method = Method {
    technique: super::reductions::METHOD.technique,
    answers: Answers::Parts(|property| matches!(property, Property::Reach(_) | Property::Bound(_))),
    requires: &[Requirement::Race, Requirement::Folded, Requirement::Original, Requirement::NoFault],
    traces: Traces::None,
    pace: Pace::Search,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Some((lead, skeleton)) = job.desk.lead().zip(skeleton(job.model)) else { return Ok(Ending::Done) };
    let question = if lead.is_value {
        skeleton.value(&lead.expr).map(Property::Bound)
    } else {
        skeleton.over(&lead.expr).map(Property::Reach)
    };
    let Some(question) = question else { return Ok(Ending::Done) };
    let outcome = job.consult(skeleton.model, question, 0)?;
    let most = outcome
        .holds()
        .and_then(|holds| if lead.is_value { outcome.greatest.filter(|_| holds) } else { Some(holds.into()) });
    job.post(Vec::from_iter(most.map(|most| Fact::at_most(lead.goal, most))), job.technique);
    Ok(Ending::Done)
}
