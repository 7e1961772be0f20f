//! The operators of DVE, which work on 32 bits, in terms of those of the IR, which work on 64.
//!
//! Constants are folded, which is also how sizes and initial values are computed. Folding never removes an operand
//! that would be evaluated, and leaves a division by zero in place, so it hides no fault.

use spelunk_ir::{BinaryOp, Expr, IntType, UnaryOp};

use crate::syntax::ast::{self, ExprKind, Infix, Level};

/// `expr` in the IR. `read` gives the value of a reference from that of its index, if it has one.
pub fn translate<'t>(expr: &ast::Expr<'t>, read: &mut impl FnMut(&ast::Reference<'t>, Option<Expr>) -> Expr) -> Expr {
    match expr.kind() {
        ExprKind::Number(value) => Expr::Const(value.into()),
        ExprKind::Group(inner) => translate(&inner, read),
        ExprKind::Reference(reference) => {
            let index = reference.index.as_ref().map(|index| translate(index, read));
            read(&reference, index)
        }
        ExprKind::Prefix(UnaryOp::Negate, operand) => {
            wrap(IntType::I32, unary(UnaryOp::Negate, translate(&operand, read)))
        }
        ExprKind::Prefix(op, operand) => unary(op, translate(&operand, read)),
        ExprKind::Chain(first, links) => {
            let is_long_sum = links.level() == Level::Sum && links.operators().nth(1).is_some();
            let first = translate(&first, read);
            let rest = links.map(|(op, operand)| (op, translate(&operand, read)));
            if is_long_sum { sum(first, rest) } else { rest.fold(first, |left, (op, right)| infix(op, left, right)) }
        }
    }
}

/// `value` cut to `ty`.
pub fn wrap(ty: IntType, value: Expr) -> Expr {
    unary(UnaryOp::Wrap(ty), value)
}

/// `left or right`.
pub fn or(left: Expr, right: Expr) -> Expr {
    match (left, right) {
        (Expr::Const(0), other) | (other, Expr::Const(0)) => truth(other),
        (Expr::Const(_), _) => Expr::Const(1),
        (left, right) => Expr::Or(concatenate(disjuncts(left), disjuncts(right))),
    }
}

fn and(left: Expr, right: Expr) -> Expr {
    match (left, right) {
        (Expr::Const(0), _) => Expr::Const(0),
        (Expr::Const(_), other) | (other, Expr::Const(..=-1 | 1..)) => truth(other),
        (left, right) => Expr::And(concatenate(conjuncts(left), conjuncts(right))),
    }
}

/// Conditions that all hold, in this order, exactly when `condition` does.
pub fn conjuncts(condition: Expr) -> Vec<Expr> {
    match condition {
        Expr::And(operands) => operands,
        Expr::Const(value) if value != 0 => Vec::new(),
        other => vec![other],
    }
}

fn disjuncts(condition: Expr) -> Vec<Expr> {
    if let Expr::Or(operands) = condition { operands } else { vec![condition] }
}

fn concatenate(mut first: Vec<Expr>, second: Vec<Expr>) -> Vec<Expr> {
    first.extend(second);
    first
}

/// 1 if `value` is true, and else 0.
fn truth(value: Expr) -> Expr {
    use BinaryOp::*;
    match value {
        Expr::And(_) | Expr::Or(_) | Expr::Unary(UnaryOp::Not, _) | Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge, ..) => {
            value
        }
        _ => binary(Ne, value, Expr::Const(0)),
    }
}

fn infix(op: Infix, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    let count = |right| binary(BitAnd, right, Expr::Const(31));
    match op {
        Infix::Imply => or(unary(UnaryOp::Not, left), right),
        Infix::Or => or(left, right),
        Infix::And => and(left, right),
        Infix::Strict(Shl) => wrap(IntType::I32, binary(Shl, left, count(right))),
        Infix::Strict(Shr) => binary(Shr, left, count(right)),
        // A quotient leaves 32 bits only when the least value is divided by -1.
        Infix::Strict(Div) if matches!(right, Expr::Const(0..)) => binary(Div, left, right),
        Infix::Strict(op @ (Add | Sub | Mul | Div)) => wrap(IntType::I32, binary(op, left, right)),
        Infix::Strict(op) => binary(op, left, right),
    }
}

/// A chain of `+` and `-`. Wrapping once at the end gives the same as wrapping after each.
fn sum(first: Expr, rest: impl Iterator<Item = (Infix, Expr)>) -> Expr {
    let signed = |(op, term)| if op == Infix::Strict(BinaryOp::Sub) { unary(UnaryOp::Negate, term) } else { term };
    let (mut terms, mut constant) = (Vec::new(), 0i64);
    for term in std::iter::once(first).chain(rest.map(signed)) {
        match term {
            Expr::Const(value) => constant = constant.wrapping_add(value),
            other => terms.push(other),
        }
    }
    if constant != 0 || terms.is_empty() {
        terms.push(Expr::Const(constant));
    }
    wrap(IntType::I32, if terms.len() == 1 { terms.remove(0) } else { Expr::Sum(terms) })
}

fn unary(op: UnaryOp, operand: Expr) -> Expr {
    if let Expr::Const(value) = operand { Expr::Const(op.apply(value)) } else { Expr::unary(op, operand) }
}

fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let folded =
        if let (Expr::Const(left), Expr::Const(right)) = (&left, &right) { op.apply(*left, *right) } else { None };
    folded.map_or_else(|| Expr::binary(op, left, right), Expr::Const)
}
