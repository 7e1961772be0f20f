//! Shrinks the model to what one question can tell apart, and asks every technique about what is left.

use spelunk_explicit::Error;
use spelunk_ir::Expr;
use spelunk_logic::{Atom, Temporal};
use spelunk_petri::{Preserved, Reduced, reduce};
use spelunk_trace::Run;

use crate::job::{Finding, Job};
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Doubt, Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::new(
        "reductions",
        Family::Reduction,
        "Slice and shrink the model, and try every technique on what is left",
    ),
    answers: Answers::Parts(|property| {
        matches!(
            property,
            Property::Reach(_) | Property::Bound(_) | Property::Ctl(_) | Property::Ltl(_) | Property::Live
        )
    }),
    requires: &[Requirement::Race, Requirement::Original, Requirement::NoFairness, Requirement::NoFault],
    traces: Traces::Any,
    pace: Pace::Search,
    run,
};

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let property = &*job.desk.part();
    // A coloured transition is live if its bindings are so together.
    if *property == Property::Live && job.model.colouring.is_some() {
        return Ok(Ending::Done);
    }
    let (observed, preserved) = observation(property);
    let Some(mut reduced) = reduce(job.model, &observed, preserved, &|| job.goes_on()) else { return Ok(Ending::Done) };
    job.desk.tell(Finding::Delegated(!job.request.is_choosy() && job.model.is_net()));
    // Only a trace needs the smaller model again, to be lifted.
    let model = if job.request.traces > 0 { reduced.model.clone() } else { std::mem::take(&mut reduced.model) };
    let outcome = job.consult(model, restate(property, &reduced.observed), job.request.traces.min(1))?;
    job.desk.tell(Finding::Delegated(false));
    match outcome.doubt() {
        None => job.settle(lift(property, outcome, &reduced, job)),
        Some(Doubt::Inconsistent(_)) => job.settle(outcome.verdict.into()),
        Some(_) => {}
    }
    Ok(Ending::Done)
}

fn observation(property: &Property) -> (Vec<Expr>, Preserved) {
    let exprs = |atoms: &[Atom]| atoms.iter().map(|atom| atom.expr.clone()).collect();
    match property {
        Property::Reach(Expr::Deadlock) => (Vec::new(), Preserved::Deadlock),
        Property::Reach(expr) | Property::Bound(expr) => (vec![expr.clone()], Preserved::Reachability),
        Property::Ltl(claim) if claim.formula.has_next() => (exprs(&claim.atoms), Preserved::Next),
        Property::Ctl(claim) if claim.formula.has_next() => (exprs(&claim.atoms), Preserved::Next),
        Property::Ltl(claim) => (exprs(&claim.atoms), Preserved::Stuttering),
        Property::Ctl(claim) => (exprs(&claim.atoms), Preserved::Branching),
        _ => (Vec::new(), Preserved::Liveness),
    }
}

/// `property` about `observed`, in place of its [`observation`].
fn restate(property: &Property, observed: &[Expr]) -> Property {
    fn about<F: Clone>(claim: &Temporal<F>, observed: &[Expr]) -> Temporal<F> {
        let atoms =
            claim.atoms.iter().zip(observed).map(|(atom, expr)| Atom { text: atom.text.clone(), expr: expr.clone() });
        Temporal { formula: claim.formula.clone(), atoms: atoms.collect() }
    }
    match (property, observed) {
        (Property::Reach(_), [goal]) => Property::Reach(goal.clone()),
        (Property::Bound(_), [value]) => Property::Bound(value.clone()),
        (Property::Ltl(claim), _) => Property::Ltl(about(claim, observed)),
        (Property::Ctl(claim), _) => Property::Ctl(about(claim, observed)),
        _ => property.clone(),
    }
}

fn lift(property: &Property, outcome: Outcome, reduced: &Reduced, job: &Job<'_>) -> Outcome {
    let Outcome { verdict, technique, aids, greatest, traces, lacks_trace, culprits, is_plain, .. } = outcome;
    let (aids, technique) = match technique {
        Some(technique) if !is_plain && technique != Technique::INITIAL_STATE => {
            ([job.technique].into_iter().chain(aids).collect(), technique)
        }
        _ => (aids, job.technique),
    };
    // The reduced net names a sequence of transitions after the first. Its other nodes mean nothing to the user.
    let dying = culprits.into_iter().take(1).filter(|_| *property == Property::Live);
    let culprits = dying.map(|culprit| format!("once sequences of transitions are fused, {culprit}")).collect();
    let outcome = Outcome { aids, greatest, lacks_trace, culprits, ..verdict.into() };
    let Some(run) = traces.first().map(Run::of) else { return outcome.by(technique) };
    match reduced.lift(&run.steps, run.loop_from) {
        // Only a slice has binders, and it has the same steps.
        Some((steps, loop_from)) => job.vouch(outcome, &Run { steps, loop_from, ..run }).by(technique),
        None => Outcome { lacks_trace: true, ..outcome }.by(technique),
    }
}
