//! The plain searches, on one state of each orbit of the symmetries that keep a question.
//!
//! A quotient forgets which process has moved, so it can tell neither what is fair nor whether each transition is live.

use std::sync::Arc;

use num_bigint::BigUint;
use spelunk_explicit::safety::{Aim, End, Findings, Goal, Survey};
use spelunk_explicit::symmetry::{self, Census};
use spelunk_explicit::{Context, Error, Finding, Stop};
use spelunk_ir::symmetry::Group;
use spelunk_ir::{Expr, Model, UnaryOp};
use spelunk_logic::ltl::Ltl;
use spelunk_logic::{Buchi, Formula, Temporal};
use spelunk_runtime::Cutoff;

use super::graph;
use super::product::{self, EASY};
use super::states::{Inquiry, goals};
use crate::job::{self, Job};
use crate::method::{Answers, Item, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Counted, Doubt, Family, Figure, Outcome, Property, Technique};

pub const SYMMETRY: Technique = Technique::new(
    "symmetry",
    Family::Explicit,
    "Search one of the states that differ only by a symmetry of the model",
);

/// A smaller model for one question has seldom any symmetry left, so these keep to the original.
pub const STATES: Method = Method {
    technique: SYMMETRY,
    answers: Answers::Claims(|agenda| agenda.those(is_about_states)),
    requires: &[Requirement::Race, Requirement::Original, Requirement::Unfolded],
    traces: Traces::Any,
    pace: Pace::Search,
    run: decide_claims,
};

pub const COUNT: Method = Method {
    answers: Answers::Claims(|agenda| agenda.those(|item| *item.property == Property::Count)),
    run: count,
    ..STATES
};

pub const FORMULAS: Method = Method {
    answers: Answers::Parts(|property| property.is_about_runs() || matches!(property, Property::Ctl(_))),
    requires: &[
        Requirement::Race,
        Requirement::Original,
        Requirement::Unfolded,
        Requirement::NoFairness,
        Requirement::NoFault,
    ],
    run: decide_formula,
    ..STATES
};

/// With a smaller group the plain search is about as quick, since it skips steps that commute and need not sort.
const LEAST_ORDER: u8 = 4;

fn is_about_states(item: &Item<'_>) -> bool {
    use Property::*;
    item.outcome.is_open()
        && matches!(
            item.property,
            DeadlockFree | Reach(_) | Invariant(_) | Assertion(_) | Bound(_) | Bounds(_) | Bounded
        )
}

/// The symmetries of `model` that keep each of `kept`, if they are worth a search.
fn group(job: &Job<'_>, model: &Model, kept: &[&Expr]) -> Option<Group> {
    let has_rival = !job.request.disabled.contains(&Technique::SEARCH);
    symmetry::group(model, kept, &job.context.control)
        .filter(|group| !has_rival || symmetry::order(group) >= LEAST_ORDER.into())
}

/// The same job, with searches that are reduced by `group`.
fn under<'a>(job: &Job<'a>, group: Group) -> Job<'a> {
    Job { context: Context { group: Some(group.into()), ..job.context.clone() }, ..*job }
}

/// `outcome`, if it is a verdict. A fault is handed in, and any other reason for having none is left to the plain search.
fn verdict(job: &Job<'_>, outcome: Outcome, ending: &mut Ending) -> Option<Outcome> {
    match outcome.doubt() {
        Some(Doubt::Stopped(Stop::Fault(fault))) if fault.trace.is_some() => {
            job.desk.tell(job::Finding::Fault(fault.clone()))
        }
        Some(Doubt::Stopped(Stop::Cutoff(Cutoff::Memory))) => *ending = Ending::Starved,
        _ => {}
    }
    outcome.holds().map(|_| outcome.by(SYMMETRY))
}

/// The claims that have one group share a search, and the largest group goes first.
fn decide_claims(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(whole) = group(job, job.model, &[]) else { return Ok(Ending::Done) };
    let (mut ending, mut batches) = (Ending::Done, Vec::<(Group, Vec<usize>)>::new());
    prove_assertions(job, &whole)?;
    for claim in job.desk.claims() {
        let Some(own) = group_of_claim(job, &job.request.claims[claim].property) else { continue };
        match batches.iter_mut().find(|(group, _)| *group == own) {
            Some((_, claims)) => claims.push(claim),
            None => batches.push((own, vec![claim])),
        }
    }
    batches.sort_by_cached_key(|(group, _)| std::cmp::Reverse(symmetry::order(group)));
    for (group, mut claims) in batches {
        let open = job.desk.claims();
        claims.retain(|claim| open.contains(claim));
        if !claims.is_empty() {
            let inquiry = Inquiry::new(job, &claims);
            let outcomes = inquiry.outcomes(&survey(job, &inquiry, group)?);
            job.record(
                outcomes.into_iter().filter_map(|(claim, outcome)| Some((claim, verdict(job, outcome, &mut ending)?))),
            );
        }
    }
    Ok(ending)
}

fn group_of_claim(job: &Job<'_>, property: &Property) -> Option<Group> {
    // Whether a witness or a state without a value is nearer, only the plain search can say.
    if matches!(property, Property::Reach(goal) if job.may_fault(goal)) {
        return None;
    }
    group(job, job.model, &Vec::from_iter(goals(property, job.model, job.request).iter().map(|goal| &goal.expr)))
}

fn survey(job: &Job<'_>, inquiry: &Inquiry<'_>, group: Group) -> Result<Findings, Error> {
    job.survey(inquiry.survey.clone(), &under(job, group).context, |_| {})
}

/// Each process of an array has its own assertions. Singly they tell the processes apart, but all together they do not.
fn prove_assertions(job: &Job<'_>, whole: &Group) -> Result<(), Error> {
    let condition = |claim: usize| match &job.request.claims[claim].property {
        Property::Assertion(condition) => Some((claim, Expr::unary(UnaryOp::Not, condition.clone()))),
        _ => None,
    };
    let (claims, failures): (Vec<_>, Vec<_>) = job.desk.claims().into_iter().filter_map(condition).unzip();
    let any_failure = Expr::Sum(failures);
    if claims.len() < 2 || group(job, job.model, &[&any_failure]).as_ref() != Some(whole) {
        return Ok(());
    }
    let survey = Survey { goals: vec![Goal { expr: any_failure, aim: Aim::Existence }], ..Survey::default() };
    let findings = job.survey(survey, &under(job, whole.clone()).context, |_| {})?;
    if findings.end == End::Exhausted && findings.sightings[0].hit.is_none() {
        job.record(claims.into_iter().map(|claim| (claim, Outcome::from(true).by(SYMMETRY))));
    }
    Ok(())
}

fn count(job: &Job<'_>) -> Result<Ending, Error> {
    let Some(group) = group(job, job.product, &[]) else { return Ok(Ending::Done) };
    let (claims, mut ending) = (job.desk.claims(), Ending::Done);
    let outcome = match symmetry::count(job.product, &under(job, group).context)? {
        Finding::Done(census) => {
            let counted = |figure| Some(Counted { figure, value: value(&census, figure)?, technique: SYMMETRY });
            Outcome {
                figures: job.request.figures_of(job.model).into_iter().filter_map(counted).collect(),
                ..true.into()
            }
        }
        Finding::Stopped(stop) => stop.into(),
    };
    if let Some(outcome) = verdict(job, outcome, &mut ending) {
        job.record(claims.into_iter().map(|claim| (claim, outcome.clone())));
    }
    Ok(ending)
}

fn value(census: &Census, figure: Figure) -> Option<BigUint> {
    match figure {
        Figure::States => Some(census.states.clone()),
        Figure::Transitions => Some(census.transitions.clone()),
        Figure::Deadlocks => Some(census.deadlocks.clone()),
        Figure::MaxTokenInPlace => census.tokens.map(|most| most.in_place.unsigned_abs().into()),
        Figure::MaxTokenPerMarking => census.tokens.map(|most| most.per_marking.unsigned_abs().into()),
    }
}

fn decide_formula(job: &Job<'_>) -> Result<Ending, Error> {
    let outcome = match &*job.desk.part() {
        _ if group(job, job.model, &[]).is_none() => None,
        Property::Ctl(claim) => {
            let group = group(job, job.model, &Vec::from_iter(claim.atoms.iter().map(|atom| &atom.expr)));
            group.map(|group| graph::decide(&under(job, group), claim)).transpose()?.flatten()
        }
        Property::Ltl(claim) => decide_conjuncts(job, claim)?,
        Property::Automaton(Ok(automaton)) => decide_product(job, automaton)?,
        Property::Process => group(job, job.product, &[])
            .map(|group| product::search(&under(job, group), job.product, None))
            .transpose()?,
        _ => None,
    };
    let mut ending = Ending::Done;
    outcome.and_then(|outcome| verdict(job, outcome, &mut ending)).into_iter().for_each(|outcome| job.settle(outcome));
    Ok(ending)
}

/// A formula about all processes tells them all apart, but its part about one leaves the others alike.
fn decide_conjuncts(job: &Job<'_>, claim: &Temporal<Ltl>) -> Result<Option<Outcome>, Error> {
    let conjuncts =
        if let Formula::And(conjuncts) = &claim.formula { conjuncts } else { std::slice::from_ref(&claim.formula) };
    for conjunct in conjuncts {
        let Ok(automaton) =
            product::violations_of(job, &Temporal { formula: conjunct.clone(), atoms: claim.atoms.clone() }, EASY)
        else {
            return Ok(None);
        };
        let outcome = decide_product(job, &automaton)?;
        if outcome.as_ref().and_then(Outcome::holds) != Some(true) {
            return Ok(outcome);
        }
    }
    Ok(Some(true.into()))
}

fn decide_product(job: &Job<'_>, Temporal { formula, atoms }: &Temporal<Buchi>) -> Result<Option<Outcome>, Error> {
    let Ok(product) = formula.attach(Model::clone(job.model), atoms).map(Arc::new) else { return Ok(None) };
    let guards = product.property.iter().flat_map(|property| &property.edges).flat_map(|edge| &edge.guard);
    let group = group(job, job.model, &Vec::from_iter(guards));
    group.map(|group| product::search(&under(job, group), &product, Some(atoms))).transpose()
}
