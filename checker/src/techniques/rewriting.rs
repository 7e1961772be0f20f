//! Has the claims taken apart, so that the other techniques get their goals and parts.

use spelunk_explicit::Error;

use crate::Technique;
use crate::job::{Finding, Job};
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};

/// With rewriting switched off, this still finds the goal that a claim is.
pub const METHOD: Method = Method {
    technique: Technique::INITIAL_STATE,
    answers: Answers::Claims(|agenda| agenda.those(|_| true)),
    requires: &[Requirement::Race],
    traces: Traces::Any,
    pace: Pace::Search,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    for claim in job.desk.claims().into_iter().take_while(|_| job.goes_on()) {
        job.desk.tell(Finding::Opened(claim));
    }
    Ok(Ending::Done)
}
