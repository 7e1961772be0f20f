//! The conditions on single states that properties without a formula come down to.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::symmetry::{Effort, Group};
use spelunk_ir::{BinaryOp, Expr, Model, Place, UnaryOp};
use spelunk_trace::{Trace, wording};

use crate::techniques::symmetry::SYMMETRY;
use crate::{Property, Request};

/// A folded net is asked whether a transition is enabled by indices that are computed from its binders.
pub(crate) fn may_fault(expr: &Expr, model: &Model) -> bool {
    model.may_fault(expr) && (!model.is_net() || model.may_fault_under(expr, &[]))
}

/// A counterexample to [`Property::DeadlockFree`].
pub(crate) fn unintended_stop(request: &Request) -> Expr {
    let unless = |finals: &Expr| Expr::And(vec![Expr::Deadlock, Expr::unary(UnaryOp::Not, finals.clone())]);
    request.finals.as_ref().map_or(Expr::Deadlock, unless)
}

/// For each place that it is unsafe or has changed, or for each transition that it is enabled.
pub(crate) fn conditions(property: &Property, model: &Model) -> Vec<Expr> {
    let semantics = Semantics::new(model);
    let initial = semantics.initial();
    let is_crowded = |Place { tokens, .. }| Expr::binary(BinaryOp::Gt, tokens, Expr::Const(1));
    let has_changed = |Place { tokens, .. }| {
        let at_first = semantics.evaluate(&tokens, &initial).expect("counting tokens cannot fault");
        Expr::binary(BinaryOp::Ne, tokens, Expr::Const(at_first))
    };
    match property {
        Property::Safe => model.places().into_iter().map(is_crowded).collect(),
        Property::StableMarking => model.places().into_iter().map(has_changed).collect(),
        _ => model
            .transitions()
            .iter()
            .map(|transition| Expr::Or(transition.commands().map(|id| model.commands[id].enabled()).collect()))
            .collect(),
    }
}

/// The [`conditions`] with their positions, but for those that a symmetry of the net maps to an earlier one.
pub(crate) fn distinct_conditions(property: &Property, net: &Model, request: &Request) -> Vec<(usize, Expr)> {
    let mut conditions = Vec::from_iter(conditions(property, net).into_iter().enumerate());
    // The places and transitions of a coloured net are orbits already.
    let may_help = net.colouring.is_none() && !request.disabled.contains(&SYMMETRY);
    if let Some(group) = may_help.then(|| Group::of(net, &[], Effort::slight())).flatten() {
        let [places, transitions] = group.node_orbits(net);
        let firsts = if matches!(property, Property::Safe | Property::StableMarking) { places } else { transitions };
        conditions.retain(|&(position, _)| firsts[position] as usize == position);
    }
    conditions
}

/// What it means that the [`conditions`] at these positions have decided `property`.
pub(crate) fn finding(property: &Property, model: &Model, positions: &[usize]) -> String {
    let (places, transitions) = (model.places(), model.transitions());
    let places = || wording::group("place", positions.iter().map(|&position| places[position].name));
    match property {
        Property::Safe => format!("more than one token gets into {}", places()),
        Property::StableMarking => format!("the number of tokens never changes in {}", places()),
        _ => {
            let dead = wording::group("transition", positions.iter().map(|&position| transitions[position].name));
            let clause = if *property == Property::Sound {
                "dead transitions: no case fires"
            } else {
                "no reachable marking enables"
            };
            format!("{clause} {dead}")
        }
    }
}

/// Where a place/transition net has tokens at the end of `trace`, if anywhere.
pub(crate) fn tokens_left(trace: &Trace) -> Option<String> {
    let end = trace.last_values();
    let marked = Vec::from_iter(end.iter().filter(|(_, tokens)| !tokens.is_blank()).map(|(place, _)| place));
    (!marked.is_empty()).then(|| format!("it then has tokens in {}", wording::group("place", marked.into_iter())))
}
