//! Shrinks the model to what one question can tell apart, and asks every technique about what is left.

use spelunk_ir::Expr;

use spelunk_logic::{Atom, Temporal};
use spelunk_petri::{Preserved, Reduced, reduce};

use super::stand_in;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Doubt, Outcome, Property, Session};
use crate::trace::Run;
use crate::{Error, Technique};

pub const METHOD: Method = Method::new(Technique::Reductions, Scope::Parts { applies, run });

fn applies(session: &Session<'_>, property: &Property) -> bool {
    !session.is_nested
        && match property {
            Property::Reach(_) | Property::Bound(_) | Property::Ctl(_) => true,
            Property::Ltl(_) => !session.request.fair,
            // A coloured transition is live if its bindings are so together.
            Property::Live => session.plain.colouring.is_none(),
            _ => false,
        }
}

fn run(turn: &Turn<'_, '_>, property: &Property) -> Result<Option<Outcome>, Error> {
    let (observed, preserved) = observation(property);
    let is_safe = !observed.iter().any(|expr| turn.may_fault(expr));
    let Some(reduced) = is_safe.then(|| reduce(turn.session.plain, &observed, preserved, &|| turn.goes_on())).flatten()
    else {
        return Ok(None);
    };
    let (model, request) = (reduced.model.clone(), turn.session.request);
    let (part, delegates) = (turn.part(), !request.is_choosy() && turn.session.is_net);
    turn.session.ledger().delegated.extend(part.filter(|_| delegates));
    let outcome = stand_in::check(turn, model, restate(property, &reduced.observed), request.traces.min(1))?;
    turn.session.ledger().delegated.retain(|&it| Some(it) != part);
    Ok(match outcome.doubt() {
        None => Some(lift(property, outcome, &reduced, turn)),
        Some(Doubt::Inconsistent(_)) => Some(outcome.verdict.into()),
        Some(_) => None,
    })
}

fn observation(property: &Property) -> (Vec<Expr>, Preserved) {
    let exprs = |atoms: &[Atom]| atoms.iter().map(|atom| atom.expr.clone()).collect();
    match property {
        Property::Reach(Expr::Deadlock) => (Vec::new(), Preserved::Deadlock),
        Property::Reach(expr) | Property::Bound(expr) => (vec![expr.clone()], Preserved::Reachability),
        Property::Ltl(it) if it.formula.has_next() => (exprs(&it.atoms), Preserved::Next),
        Property::Ctl(it) if it.formula.has_next() => (exprs(&it.atoms), Preserved::Next),
        Property::Ltl(it) => (exprs(&it.atoms), Preserved::Stuttering),
        Property::Ctl(it) => (exprs(&it.atoms), Preserved::Branching),
        _ => (Vec::new(), Preserved::Liveness),
    }
}

/// `property` about `observed`, in place of its [`observation`].
fn restate(property: &Property, observed: &[Expr]) -> Property {
    fn about<F: Clone>(it: &Temporal<F>, observed: &[Expr]) -> Temporal<F> {
        let atoms =
            it.atoms.iter().zip(observed).map(|(atom, expr)| Atom { text: atom.text.clone(), expr: expr.clone() });
        Temporal { formula: it.formula.clone(), atoms: atoms.collect() }
    }
    match (property, observed) {
        (Property::Reach(_), [goal]) => Property::Reach(goal.clone()),
        (Property::Bound(_), [value]) => Property::Bound(value.clone()),
        (Property::Ltl(it), _) => Property::Ltl(about(it, observed)),
        (Property::Ctl(it), _) => Property::Ctl(about(it, observed)),
        _ => property.clone(),
    }
}

fn lift(property: &Property, outcome: Outcome, reduced: &Reduced, turn: &Turn<'_, '_>) -> Outcome {
    let Outcome { verdict, technique, aids, greatest, traces, lacks_trace, culprits, .. } = outcome;
    let (aids, technique) = match technique {
        Some(technique) if !technique.is_plain() && technique != Technique::InitialState => {
            ([Technique::Reductions].into_iter().chain(aids).collect(), technique)
        }
        _ => (aids, Technique::Reductions),
    };
    // The reduced net names a sequence of transitions after the first. Its other nodes mean nothing to the user.
    let dying = culprits.into_iter().take(1).filter(|_| *property == Property::Live);
    let culprits = dying.map(|culprit| format!("once sequences of transitions are fused, {culprit}")).collect();
    let outcome = Outcome { aids, greatest, lacks_trace, culprits, ..verdict.into() };
    let Some(run) = traces.first().map(Run::of) else { return outcome.by(technique) };
    match reduced.lift(&run.steps, run.loop_from) {
        // Only a slice has binders, and it has the same steps.
        Some((steps, loop_from)) => turn.vouch(property, outcome, &Run { steps, loop_from, ..run }).by(technique),
        None => Outcome { lacks_trace: true, ..outcome }.by(technique),
    }
}
