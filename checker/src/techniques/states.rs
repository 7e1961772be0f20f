//! Claims about single states, as the goals of one survey.

use spelunk_explicit::safety::{self, Aim, End, Findings, Goal, Hit, Sighting, Survey};
use spelunk_explicit::{Error, Stop};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Expr, Model, Range, UnaryOp};
use spelunk_logic::contest::Bounds;
use spelunk_trace::FaultReport;

use crate::job::Job;
use crate::method::{Answers, Method, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Doubt, Outcome, Property, Request, Technique, subjects};

pub const METHOD: Method = Method {
    technique: Technique::SEARCH,
    answers: Answers::Claims(|agenda| agenda.those(|item| is_about_states(item.property))),
    requires: &[],
    traces: Traces::Shortest,
    pace: Pace::Search,
    run,
};

/// A search for the traces of the claims that are settled, while the other goes on for those that are not.
pub const TRACES: Method = Method {
    answers: Answers::Claims(|agenda| agenda.those(|item| item.outcome.defers_trace && item.outcome.lacks_trace)),
    run: run_for_traces,
    ..METHOD
};

fn is_about_states(property: &Property) -> bool {
    use Property::*;
    matches!(property, DeadlockFree | Reach(_) | Invariant(_) | Assertion(_) | Bound(_) | Bounds(_))
        || matches!(property, Bounded | Safe | QuasiLive | StableMarking)
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    decide(job, &job.desk.claims(), false).map(|()| Ending::Done)
}

fn run_for_traces(job: &Job<'_>) -> Result<Ending, Error> {
    let claims = job.desk.claims();
    decide(job, &claims, true)?;
    let has_failed = job.desk.claims().iter().any(|claim| claims.contains(claim));
    Ok(if has_failed { Ending::Done } else { Ending::Idle })
}

/// A search that `is_for_traces` keeps its claims deferred until it ends, or it would be dismissed before it has the traces.
fn decide(job: &Job<'_>, claims: &[usize], is_for_traces: bool) -> Result<(), Error> {
    let inquiry = Inquiry::new(job, claims);
    let record = |findings: &Findings, is_tracing: bool| {
        let mut outcomes = inquiry.outcomes(findings);
        let goes_on = is_tracing || findings.is_interim() && outcomes.iter().any(|(_, outcome)| outcome.is_open());
        outcomes.iter_mut().for_each(|(_, outcome)| outcome.defers_trace = goes_on);
        job.record(outcomes.into_iter().filter(|(claim, outcome)| !inquiry.may_lie_beyond(*claim, outcome)));
    };
    let findings = job.survey(inquiry.survey.clone(), &job.context, |so_far| record(so_far, is_for_traces))?;
    record(&findings, false);
    let mut beyond = inquiry.outcomes(&findings);
    beyond.retain(|(claim, outcome)| inquiry.may_lie_beyond(*claim, outcome));
    if beyond.is_empty() { Ok(()) } else { look_past_fault(job, beyond) }
}

/// Other techniques find witnesses beyond a fault, so this one does too, or the answer would depend on who is first.
/// Each of `stopped` keeps its outcome if there is none.
fn look_past_fault(job: &Job<'_>, stopped: Vec<(usize, Outcome)>) -> Result<(), Error> {
    if let Some(Doubt::Stopped(Stop::Fault(FaultReport { fault, .. }))) = stopped[0].1.doubt() {
        job.context
            .monitor
            .note(format!("`{}` can fault ({fault}), so a witness has to do without that step", fault.label));
    }
    let claims = Vec::from_iter(stopped.iter().map(|(claim, _)| *claim));
    let inquiry = Inquiry::new(job, &claims);
    let survey = Survey { passes_faults: true, ..inquiry.survey.clone() };
    let context = job.context.with(|settings| settings.checkpoints = None);
    let record = |findings: &Findings| {
        job.record(inquiry.outcomes(findings).into_iter().filter(|(_, outcome)| outcome.holds() == Some(true)));
    };
    record(&safety::survey(job.model, &survey, &context, record)?);
    job.record(stopped);
    Ok(())
}

/// Some claims, and the survey that answers them.
pub(super) struct Inquiry<'a> {
    model: &'a Model,
    request: &'a Request,
    /// Each claim, with the positions of its goals.
    claims: Vec<(usize, std::ops::Range<usize>)>,
    pub survey: Survey,
}

impl<'a> Inquiry<'a> {
    pub fn new(job: &Job<'a>, claims: &[usize]) -> Self {
        let (model, request) = (&**job.model, job.request);
        let asks = |property| claims.iter().any(|&claim| request.claims[claim].property == property);
        let mut survey = Survey {
            whole: asks(Property::Bounded),
            patience: if asks(Property::QuasiLive) { u64::MAX } else { 0 },
            paths: request.traces,
            shortest: request.shortest,
            until_witness: request.ends_at_violation,
            ..Survey::default()
        };
        let claims = claims.iter().map(|&claim| {
            let start = survey.goals.len();
            survey.goals.extend(goals(&request.claims[claim].property, model, request));
            (claim, start..survey.goals.len())
        });
        Self { model, request, claims: claims.collect(), survey }
    }

    pub fn outcomes(&self, findings: &Findings) -> Vec<(usize, Outcome)> {
        let outcome = |(claim, goals): &(usize, std::ops::Range<usize>)| {
            let property = &self.request.claims[*claim].property;
            (*claim, judge(property, &findings.sightings[goals.clone()], findings, self.model))
        };
        self.claims.iter().map(outcome).collect()
    }

    /// Whether the claim asks for a witness, and the search has met a fault first.
    fn may_lie_beyond(&self, claim: usize, outcome: &Outcome) -> bool {
        matches!(self.request.claims[claim].property, Property::Reach(_))
            && matches!(outcome.doubt(), Some(Doubt::Stopped(Stop::Fault(_))))
    }
}

pub(super) fn goals(property: &Property, model: &Model, request: &Request) -> Vec<Goal> {
    match property {
        Property::StableMarking => {
            subjects::conditions(property, model).into_iter().map(|expr| Goal { expr, aim: Aim::Existence }).collect()
        }
        Property::Bounds(bounds) => {
            bounds.values().iter().map(|value| Goal { expr: value.clone(), aim: Aim::Greatest }).collect()
        }
        _ => vec![goal(property, model, request)],
    }
}

/// What to look for: a witness of a claim about some state, and a counterexample to one about all.
fn goal(property: &Property, model: &Model, request: &Request) -> Goal {
    let not = |condition: &Expr| Expr::unary(UnaryOp::Not, condition.clone());
    let expr = match property {
        Property::DeadlockFree => subjects::unintended_stop(request),
        Property::Reach(condition) => condition.clone(),
        Property::Invariant(condition) | Property::Assertion(condition) => not(condition),
        Property::Safe => Expr::Or(subjects::conditions(property, model)),
        Property::Bound(value) => return Goal { expr: value.clone(), aim: Aim::Greatest },
        _ => return Goal { expr: Expr::Or(Vec::new()), aim: Aim::InPassing },
    };
    Goal { expr, aim: Aim::Witness }
}

/// `sightings` are those of the [`goals`] of `property`.
fn judge(property: &Property, sightings: &[Sighting], findings: &Findings, model: &Model) -> Outcome {
    let outcome = match property {
        Property::StableMarking => stability(sightings, findings, model),
        Property::Bounds(bounds) => comparison(bounds, sightings, findings),
        _ => outcome(property, &sightings[0], findings, model),
    };
    let is_pumped = outcome.unbounded.is_some() || sightings.iter().any(|sighting| sighting.is_pumped);
    outcome.by(if is_pumped { Technique::PUMP } else { Technique::SEARCH })
}

fn stability(changes: &[Sighting], findings: &Findings, model: &Model) -> Outcome {
    let stable = Vec::from_iter((0..changes.len()).filter(|&place| changes[place].hit.is_none()));
    match &findings.end {
        _ if stable.is_empty() => false.into(),
        End::Stopped(stop) => stop.clone().into(),
        End::Satisfied => unreachable!("a survey is not satisfied while a claim is open"),
        End::Exhausted => {
            Outcome { culprits: vec![subjects::finding(&Property::StableMarking, model, &stable)], ..true.into() }
        }
    }
}

/// What has been seen of each value may settle the condition, however the search has ended.
fn comparison(bounds: &Bounds, values: &[Sighting], findings: &Findings) -> Outcome {
    let mut known = Vec::new();
    for value in values {
        let seen = value.greatest.unwrap_or(i64::MIN);
        known.push(match &value.hit {
            Some(Hit::Fault(fault)) => return Doubt::Undefined(fault.clone()).into(),
            Some(_) => Bounds::ENDLESS,
            None => Range::new(seen, if findings.end == End::Exhausted { seen } else { i64::MAX }),
        });
    }
    match (bounds.decide(&known), &findings.end, &findings.unbounded) {
        (Some(holds), ..) => holds.into(),
        (None, End::Stopped(stop), _) => stop.clone().into(),
        (None, _, Some(proof)) => Stop::Unbounded(proof.clone()).into(),
        (None, ..) => unreachable!("a search that is not stopped gives each value a bound or a pump"),
    }
}

fn outcome(property: &Property, sighting: &Sighting, findings: &Findings, model: &Model) -> Outcome {
    let is_reach = matches!(property, Property::Reach(_));
    let unbounded = || Outcome { unbounded: findings.unbounded.clone(), ..false.into() };

    match (property, &sighting.hit, &findings.end) {
        (_, Some(Hit::Fault(fault)), _) => shown(Doubt::Undefined(fault.clone()).into(), sighting),
        (_, Some(Hit::Unbounded), _) => unbounded(),
        (Property::Safe, Some(Hit::State(state)), _) => {
            let semantics = Semantics::new(model);
            let conditions = subjects::conditions(property, model);
            let crowded = (0..conditions.len()).filter(|&place| semantics.evaluate(&conditions[place], state) == Ok(1));
            let culprits = vec![subjects::finding(property, model, &Vec::from_iter(crowded))];
            shown(Outcome { culprits, ..false.into() }, sighting)
        }
        (_, Some(Hit::State(_) | Hit::Met), _) => shown(is_reach.into(), sighting),
        (Property::Bounded, ..) if findings.unbounded.is_some() => unbounded(),
        (Property::QuasiLive, ..) if !findings.fired.contains(&false) => true.into(),
        (Property::QuasiLive, _, End::Exhausted) => {
            let dead = Vec::from_iter((0..findings.fired.len()).filter(|&transition| !findings.fired[transition]));
            Outcome { culprits: vec![subjects::finding(property, model, &dead)], ..false.into() }
        }
        (Property::Bound(_), _, End::Exhausted) => {
            shown(Outcome { greatest: sighting.greatest.or(Some(i64::MIN)), ..true.into() }, sighting)
        }
        (_, _, End::Exhausted) => (!is_reach).into(),
        (_, _, End::Stopped(stop)) => Outcome { greatest: sighting.greatest, ..stop.clone().into() },
        (_, None, End::Satisfied) => Doubt::Skipped.into(),
    }
}

/// `outcome` with the traces of `sighting`.
pub(super) fn shown(outcome: Outcome, sighting: &Sighting) -> Outcome {
    Outcome { lacks_trace: sighting.traces.is_empty(), traces: sighting.traces.clone(), ..outcome }
}
