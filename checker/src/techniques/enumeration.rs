//! The size of a state space, by visiting all of it.

use spelunk_explicit::{Error, Exploration, Stop, explore};

use crate::job::Job;
use crate::method::{Answers, Method, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Counted, Figure, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::SEARCH,
    answers: Answers::Claims(|agenda| {
        agenda.those(|item| *item.property == Property::Count && agenda.bytes_per_state > 1.0)
    }),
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
            let value = |figure| match figure {
                Figure::States => Some(counts.states),
                Figure::Transitions => Some(counts.transitions),
                Figure::Deadlocks => Some(counts.deadlocks),
                Figure::MaxTokenInPlace => tokens.map(|most| most.in_place.unsigned_abs()),
                Figure::MaxTokenPerMarking => tokens.map(|most| most.per_marking.unsigned_abs()),
            };
            let counted = |figure| Some(Counted { figure, value: value(figure)?.into(), technique: job.technique });
            let figures = job.request.figures_of(job.model).into_iter().filter_map(counted).collect();
            Outcome { figures, ..true.into() }.by(Technique::SEARCH)
        }
        Some(Stop::Unbounded(pump)) => Outcome { unbounded: Some(pump), ..false.into() }.by(Technique::PUMP),
        Some(stop) => stop.into(),
    };
    job.record(claims.into_iter().map(|claim| (claim, outcome.clone())));
    Ok(Ending::Done)
}
