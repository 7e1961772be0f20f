//! Folds the parts of the observed expressions that the ranges of the places decide, so that fewer places are observed.

use spelunk_ir::{BinaryOp, Expr, Range, UnaryOp, VarId};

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

/// The greatest value of a place without a bound. It stands for all that are greater, so arithmetic on it tells nothing.
const ENDLESS: i64 = i64::MAX;

fn range(net: &Graph, id: VarId) -> Range {
    let place = &net.places[id];
    let most = if place.givers == 0 { place.initial } else { place.bound };
    Range::new(if place.never_falls() { place.initial } else { 0 }, most)
}

fn binary(op: BinaryOp, left: Range, right: Range) -> Range {
    match (left.max == ENDLESS, right.max == ENDLESS, op.is_comparison()) {
        (false, false, _) | (true, false, true) | (false, true, true) => op.range(left, right),
        (true, true, true) => TRUTH,
        _ if op == BinaryOp::Add && [left, right].into_iter().all(is_count) => {
            Range::new(left.min + right.min, ENDLESS)
        }
        _ => Range::ALL,
    }
}

/// Whether the values are like numbers of tokens, which do not wrap when they are added.
fn is_count(values: Range) -> bool {
    const MODEST: Range = Range::new(0, 1 << 56);
    MODEST.contains(values.min) && (MODEST.contains(values.max) || values.max == ENDLESS)
}

fn fold(net: &Graph, expr: &Expr) -> (Expr, Range) {
    net.meter.charge(8);
    let mut ranges = Vec::new();
    let folded = expr.map_operands(|operand| {
        let (operand, range) = fold(net, operand);
        ranges.push(range);
        operand
    });
    let (folded, range) = match folded {
        Expr::Const(value) => (folded, Range::single(value)),
        Expr::Var(place) => (folded, range(net, place)),
        Expr::Unary(op, _) if ranges[0].max < ENDLESS || op == UnaryOp::Not => (folded, op.range(ranges[0])),
        Expr::Binary(op, ..) => (folded, binary(op, ranges[0], ranges[1])),
        Expr::And(operands) => junction(operands, &ranges, false, Expr::And),
        Expr::Or(operands) => junction(operands, &ranges, true, Expr::Or),
        Expr::Sum(mut terms) => {
            terms.retain(|term| *term != Expr::Const(0));
            let range = ranges.into_iter().fold(Range::single(0), |sum, term| binary(BinaryOp::Add, sum, term));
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
