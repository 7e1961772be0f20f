//! The size of a state space, from its diagram.

use spelunk_explicit::{Error, Unbounded};
use spelunk_symbolic::{Counting, count};

use super::{DIAGRAMS, may_be_bounded, pump, with_limits};
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Counted, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: DIAGRAMS,
    answers: Answers::Claims(|agenda| agenda.those(|item| *item.property == Property::Count && may_be_bounded(item))),
    requires: &[Requirement::Race, Requirement::Unfolded],
    traces: Traces::Any,
    pace: Pace::Search,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let claims = job.desk.claims();
    let record = |outcome: Outcome| job.record(claims.iter().map(|&claim| (claim, outcome.clone())));
    if let Some(pump) = pump(job) {
        record(Outcome { unbounded: Some(Unbounded::new(job.model, &pump)), ..false.into() }.by(Technique::PUMP));
        return Ok(Ending::Done);
    }
    let tell = |figure, value| record(Outcome::so_far(vec![Counted { figure, value, technique: DIAGRAMS }]));
    with_limits(job, |limits| {
        match count(job.product, &job.request.figures_of(job.model), limits, tell)? {
            Counting::Done => record(Outcome::from(true).by(DIAGRAMS)),
            Counting::Fault(run) => run.iter().for_each(|run| job.report_fault(run)),
        }
        Ok(())
    });
    Ok(Ending::Done)
}
