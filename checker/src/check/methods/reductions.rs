//! Shrinks the model to what one question can tell apart, and asks every technique about what is left.

use spelunk_ir::Expr;

use spelunk_logic::{Atom, Temporal};
use spelunk_petri::{Preserved, Reduced, reduce};

use super::stand_in;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Outcome, Property, Session};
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
    let dies = *property == Property::Live && outcome.holds() == Some(false);
    let culprits = Vec::from_iter(dies.then(|| super::structure::SOME_DIES.into()));
    Ok(outcome.holds().map(|_| Outcome { culprits, ..lift(outcome, &reduced, turn) }))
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

/// The culprits are nodes of the smaller model, and mean nothing to the user.
fn lift(outcome: Outcome, reduced: &Reduced, turn: &Turn<'_, '_>) -> Outcome {
    let lifted = outcome.traces.first().filter(|_| turn.session.request.traces > 0).map(Run::of).map(|run| {
        let (steps, loop_from) = reduced.lift(&run.steps, run.loop_from)?;
        turn.trace(&Run { steps, loop_from })
    });
    let (lacks_trace, traces) = (outcome.lacks_trace || lifted == Some(None), Vec::from_iter(lifted.flatten()));
    let (aids, technique) = match outcome.technique {
        Some(technique) if !technique.is_plain() && technique != Technique::InitialState => {
            ([Technique::Reductions].into_iter().chain(outcome.aids).collect(), technique)
        }
        _ => (outcome.aids, Technique::Reductions),
    };
    Outcome { aids, greatest: outcome.greatest, traces, lacks_trace, ..outcome.verdict.into() }.by(technique)
}
