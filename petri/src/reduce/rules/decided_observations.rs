//! Folds the parts of the observed expressions that the ranges of the places decide, so that fewer places are observed.

use spelunk_ir::{Expr, MAX_TOKENS, Range, VarId};

use super::{Action, EVERYTHING, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

pub(super) struct DecidedObservations;

impl Rule for DecidedObservations {
    const PRESERVES: &'static [Preserved] = EVERYTHING;
    const ACTION: Action = Action::Global(|net| {
        let folded = Vec::from_iter(net.observed().iter().map(|expr| fold(net, expr).0));
        if folded != net.observed() {
            net.observe(folded);
        }
    });
}

const TRUTH: Range = Range::new(0, 1);

fn range(net: &Graph, place: VarId) -> Range {
    let it = &net.places[place];
    // The limit on tokens is ours and not the net's, so it must decide nothing. A far greater one keeps sums exact.
    let most = if it.givers == 0 { it.initial } else { it.bound.min(MAX_TOKENS << 16) };
    Range::new(if it.never_falls() { it.initial } else { 0 }, most)
}

fn fold(net: &Graph, expr: &Expr) -> (Expr, Range) {
    net.meter.spend(8);
    let mut ranges = Vec::new();
    let folded = expr.map_operands(|operand| {
        let (operand, range) = fold(net, operand);
        ranges.push(range);
        operand
    });
    let (folded, range) = match folded {
        Expr::Const(value) => (folded, Range::single(value)),
        Expr::Var(place) => (folded, range(net, place)),
        Expr::Unary(op, _) => (folded, op.range(ranges[0])),
        Expr::Binary(op, ..) => (folded, op.range(ranges[0], ranges[1])),
        Expr::And(operands) => junction(operands, &ranges, false, Expr::And),
        Expr::Or(operands) => junction(operands, &ranges, true, Expr::Or),
        Expr::Sum(mut terms) => {
            terms.retain(|term| *term != Expr::Const(0));
            let range = ranges.into_iter().fold(Range::single(0), |sum, it| spelunk_ir::BinaryOp::Add.range(sum, it));
            (if terms.len() == 1 { terms.remove(0) } else { Expr::Sum(terms) }, range)
        }
        _ => (folded, Range::ALL),
    };
    (range.as_single().map_or(folded, Expr::Const), range)
}

/// A conjunction or a disjunction, which any operand with the truth value `decisive` decides.
fn junction(operands: Vec<Expr>, ranges: &[Range], decisive: bool, join: fn(Vec<Expr>) -> Expr) -> (Expr, Range) {
    let truth = |range: Range| if range.contains(0) { range.as_single().map(|_| false) } else { Some(true) };
    let mut open = Vec::from_iter(operands.into_iter().zip(ranges).filter(|(_, range)| truth(**range).is_none()));
    let is_decided = ranges.iter().any(|&range| truth(range) == Some(decisive));
    match open[..] {
        _ if is_decided => (Expr::Const(decisive.into()), Range::single(decisive.into())),
        [] => (Expr::Const((!decisive).into()), Range::single((!decisive).into())),
        [(_, &TRUTH)] => (open.remove(0).0, TRUTH),
        _ => (join(open.into_iter().map(|(operand, _)| operand).collect()), TRUTH),
    }
}
