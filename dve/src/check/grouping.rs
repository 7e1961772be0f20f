//! Warnings where DVE groups operators otherwise than a reader of C or of temporal formulas expects.

use spelunk_ir::{BinaryOp, Diagnostic};

use crate::syntax::ast::{Expr, Infix, Level, Links};

/// The first surprise in one chain of operators.
#[inline]
pub fn surprise(first: &Expr, links: &Links) -> Option<Diagnostic> {
    match links.level() {
        Level::Equality | Level::Order if first.is_negation() => negated_comparison(first, links),
        Level::Logic | Level::Bits => mixed_operators(first, links),
        _ => None,
    }
}

fn negated_comparison(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let (_, second) = links.clone().next()?;
    // `not a == not b` can only be meant as it is read.
    (!second.is_negation()).then(|| {
        Diagnostic::warning(first.span.start..second.span.end, "`not` applies only to the left side of this comparison")
            .with_help("add brackets: `(not a) == b` as it is read, or `not (a == b)`")
    })
}

fn mixed_operators(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let operators = links.operators().filter_map(in_c);
    let mut pairs = operators.clone().zip(operators.skip(1)).enumerate();
    let (nth, ((_, loose), (_, tight))) = pairs.find(|(_, (left, right))| left.0 < right.0)?;
    let (_, last) = links.clone().nth(nth + 1)?;
    let message = format!("DVE reads `a {loose} b {tight} c` as `(a {loose} b) {tight} c`, unlike C");
    Some(Diagnostic::warning(first.span.start..last.span.end, message).with_help("add brackets to say which is meant"))
}

/// The precedence in C and the spelling of the operators that share a level only in DVE.
fn in_c(op: Infix) -> Option<(u8, &'static str)> {
    match op {
        Infix::Or => Some((0, "or")),
        Infix::And => Some((1, "and")),
        Infix::Strict(BinaryOp::BitOr) => Some((2, "|")),
        Infix::Strict(BinaryOp::BitXor) => Some((3, "^")),
        Infix::Strict(BinaryOp::BitAnd) => Some((4, "&")),
        _ => None,
    }
}
