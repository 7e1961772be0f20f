//! Soundness on a smaller net; and soundness and reversibility from liveness and boundedness, which the arcs often show.

use spelunk_explicit::Error;
use spelunk_explicit::branching::{Condensed, short_circuited};
use spelunk_ir::Model;
use spelunk_petri::algebra::Prover;
use spelunk_trace::{Run, wording};

use super::escalation::most_effort;
use crate::job::Job;
use crate::method::{Answers, Item, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "theory",
        Family::Topological,
        "Derive soundness and reversibility from liveness and boundedness",
    ),
    answers: Answers::Claims(|agenda| agenda.those(suits)),
    requires: &[Requirement::Race, Requirement::Net, Requirement::Unfolded, Requirement::Original],
    traces: Traces::None,
    pace: Pace::Search,
    run,
};

pub const CONDENSED: Method = Method {
    technique: super::reductions::METHOD.technique,
    answers: Answers::Claims(|agenda| agenda.those(|item| *item.property == Property::Sound)),
    traces: Traces::Any,
    run: condensed,
    ..METHOD
};

/// Has every technique decide the soundness of a smaller net.
fn condensed(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(smaller) = Condensed::of(job.model, &|| job.goes_on()) else { return Ok(Ending::Done) };
    let found = job.consult(smaller.model.clone(), Property::Sound, job.request.traces.min(1))?;
    let Some(holds) = found.holds() else { return Ok(Ending::Done) };
    let outcome = Outcome { culprits: found.culprits, lacks_trace: found.lacks_trace, ..holds.into() };
    let outcome = match found.traces.first() {
        Some(trace) => job.vouch_for(&Property::Sound, outcome, &Run::finite(smaller.lift(&Run::of(trace).steps))),
        None => outcome,
    };
    job.record(job.desk.claims().into_iter().map(|claim| (claim, outcome.clone().by(job.technique))));
    Ok(Ending::Done)
}

fn suits(item: &Item<'_>) -> bool {
    matches!(item.property, Property::Sound | Property::Reversible) && item.outcome.is_open()
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    for claim in job.desk.claims() {
        let outcome =
            if job.request.claims[claim].property == Property::Sound { soundness(job)? } else { reversibility(job)? };
        job.record(outcome.map(|outcome| (claim, outcome.by(job.technique))));
    }
    Ok(Ending::Done)
}

/// A workflow net is sound if its short circuit is live and bounded (van der Aalst, ICATPN 1997). The converse holds too, but is
/// left to techniques that can say what goes wrong.
fn soundness(job: &Job<'_>) -> Result<Option<Outcome>, Error> {
    let smaller = Condensed::of(job.model, &|| job.goes_on());
    short_circuited(smaller.as_ref().map_or(job.model, |smaller| &smaller.model))
        .map_or(Ok(None), |circuit| if_live_and_bounded(job, &circuit, true.into()))
}

/// A live and bounded free-choice net is reversible just if all its traps have a token (Best, Desel and Esparza, TCS 1992).
fn reversibility(job: &Job<'_>) -> Result<Option<Outcome>, Error> {
    let trap = Prover::new(job.model)
        .and_then(|mut prover| prover.empty_trap_if_free_choice(most_effort(job), &|| job.goes_on()));
    let Some(trap) = trap.filter(|_| job.model.colouring.is_none()) else { return Ok(None) };
    let culprit = (!trap.is_empty())
        .then(|| format!("the trap of {} gets a token, and is never empty again", wording::places(job.model, &trap)));
    if_live_and_bounded(job, job.model, Outcome { culprits: Vec::from_iter(culprit), ..trap.is_empty().into() })
}

fn if_live_and_bounded(job: &Job<'_>, net: &Model, mut outcome: Outcome) -> Result<Option<Outcome>, Error> {
    for property in [Property::Bounded, Property::Live] {
        let premise = job.consult(net.clone(), property, 0)?;
        if premise.holds() != Some(true) {
            return Ok(None);
        }
        let aid = premise.technique.filter(|aid| !premise.is_plain && !outcome.aids.contains(aid));
        outcome.aids.extend(aid);
    }
    Ok(Some(outcome))
}
