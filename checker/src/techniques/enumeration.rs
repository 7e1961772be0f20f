//! The size of a state space, by visiting all of it.

use spelunk_explicit::{Error, Exploration, Stop, explore};

use crate::job::Job;
use crate::method::{Answers, Method, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Count, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::SEARCH,
    answers: Answers::Claims(|agenda| agenda.those(|item| *item.property == Property::Count)),
    requires: &[],
    traces: Traces::Shortest,
    pace: Pace::Search,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let claims = job.desk.claims();
    let Exploration { counts, tokens, stopped, .. } = explore(job.product, &job.context)?;
    let outcome = match stopped {
        None => {
            let count = Count {
                states: counts.states.into(),
                transitions: counts.transitions.into(),
                deadlocks: counts.deadlocks.into(),
                max_token_in_place: tokens.map(|most| most.in_place.unsigned_abs().into()),
                max_token_per_marking: tokens.map(|most| most.per_marking.unsigned_abs().into()),
            };
            Outcome { count: Some(count.into()), ..true.into() }.by(Technique::SEARCH)
        }
        Some(Stop::Unbounded(pump)) => Outcome { unbounded: Some(pump), ..false.into() }.by(Technique::PUMP),
        Some(stop) => stop.into(),
    };
    job.record(claims.into_iter().map(|claim| (claim, outcome.clone())));
    Ok(Ending::Done)
}
