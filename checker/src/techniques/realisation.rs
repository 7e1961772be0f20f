//! Witnesses from solutions of the state equation, which say how often to fire each transition.

use spelunk_explicit::Error;
use spelunk_ir::Range;
use spelunk_petri::algebra::Prover;
use spelunk_trace::Run;

use super::escalation::{Attempt, escalate};
use crate::facts::{Lead, Need};
use crate::job::Job;
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "realisation",
        Family::Algebraic,
        "Turn a solution of the state equation into a firing sequence",
    ),
    answers: Answers::Goals(Need::Witness),
    requires: &[Requirement::Race, Requirement::Net, Requirement::NoFault],
    traces: Traces::Any,
    pace: Pace::Endless,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(mut prover) = Prover::new(job.model) else { return Ok(Ending::Done) };
    Ok(escalate(job, |lead, effort| {
        // A bound from above is mostly reached, and in one go where the next value up would take many.
        let Range { min, max } = lead.known;
        let utmost = (lead.is_open() && min + 1 < max && max < i64::MAX)
            .then(|| Lead { known: Range::new(max - 1, max), ..lead.clone() });
        let mut aims = utmost.iter().chain([lead]).filter(|lead| lead.need >= Need::Witness);
        let fact = aims.find_map(|aim| {
            job.confirm(lead, Run::finite(prover.realise(&aim.condition(), effort, &|| job.goes_on())?))
        });
        fact.map_or(Attempt::Spent, |fact| Attempt::Found(fact, job.technique))
    }))
}
