//! The operators of DVE, which work on 32 bits, in terms of those of the IR, which work on 64.

use spelunk_ir::{BinaryOp, Expr, IntType, UnaryOp};

use crate::syntax::ast::{self, Infix, Level, Links};

/// `value` cut to `ty`.
pub fn wrap(ty: IntType, value: Expr) -> Expr {
    Expr::folded_unary(UnaryOp::Wrap(ty), value)
}

pub fn not(condition: Expr) -> Expr {
    Expr::folded_unary(UnaryOp::Not, condition)
}

pub fn prefix(op: UnaryOp, operand: Expr) -> Expr {
    let value = Expr::folded_unary(op, operand);
    if op == UnaryOp::Negate { wrap(IntType::I32, value) } else { value }
}

/// A chain that starts with the value `first`. `operand` gives the values of the rest.
pub fn chain<'t>(first: Expr, links: Links<'t>, mut operand: impl FnMut(&ast::Expr<'t>) -> Expr) -> Expr {
    let is_long_sum = links.operators().nth(1).is_some() && links.level() == Level::Sum;
    let rest = links.map(|(op, right)| (op, operand(&right)));
    if is_long_sum { sum(first, rest) } else { rest.fold(first, |left, (op, right)| infix(op, left, right)) }
}

pub fn infix(op: Infix, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    let (binary, count) = (Expr::folded_binary, |right| Expr::folded_binary(BitAnd, right, Expr::Const(31)));
    match op {
        Infix::Imply => Expr::either(not(left), right),
        Infix::Or => Expr::either(left, right),
        Infix::And => Expr::both(left, right),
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
    let signed = |(op, term)| match op {
        Infix::Strict(BinaryOp::Sub) => Expr::folded_unary(UnaryOp::Negate, term),
        _ => term,
    };
    wrap(IntType::I32, Expr::total(std::iter::once(first).chain(rest.map(signed))))
}
