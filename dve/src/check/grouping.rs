//! Warnings where DVE groups operators otherwise than a reader of C or of temporal formulas expects.

use spelunk_ir::{BinaryOp, Diagnostic, UnaryOp};

use crate::syntax::ast::{Expr, ExprKind, Infix, Level};

/// The first surprise in one chain of operators.
pub fn surprise(first: &Expr, links: &[(Infix, Expr)]) -> Option<Diagnostic> {
    negated_comparison(first, links).or_else(|| mixed_operators(first, links))
}

fn negated_comparison(first: &Expr, links: &[(Infix, Expr)]) -> Option<Diagnostic> {
    let (op, second) = links.first()?;
    let negated = |expr: &Expr| matches!(expr.kind, ExprKind::Prefix(UnaryOp::Not, _));
    // `not a == not b` can only be meant as it is read.
    (matches!(op.level(), Level::Equality | Level::Order) && negated(first) && !negated(second)).then(|| {
        Diagnostic::warning(first.span.start..second.span.end, "`not` applies only to the left side of this comparison")
            .with_help("add brackets: `(not a) == b` as it is read, or `not (a == b)`")
    })
}

fn mixed_operators(first: &Expr, links: &[(Infix, Expr)]) -> Option<Diagnostic> {
    links.windows(2).find_map(|pair| {
        let ((loose_rank, loose), (tight_rank, tight)) = (in_c(pair[0].0)?, in_c(pair[1].0)?);
        (loose_rank < tight_rank).then(|| {
            let message = format!("DVE reads `a {loose} b {tight} c` as `(a {loose} b) {tight} c`, unlike C");
            Diagnostic::warning(first.span.start..pair[1].1.span.end, message)
                .with_help("add brackets to say which is meant")
        })
    })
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
