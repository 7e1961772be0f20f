//! Warnings where DVE groups operators otherwise than a reader of C or of temporal formulas expects.

use spelunk_ir::{BinaryOp, Diagnostic};

use crate::symbols::Symbols;
use crate::syntax::ast::{Expr, ExprKind, Infix, Level, Links};
use crate::types::Sort;

/// The first surprise in one chain of operators.
#[inline]
pub fn surprise(first: &Expr, links: &Links) -> Option<Diagnostic> {
    match links.level() {
        Level::Order => negated_comparison(first, links).or_else(|| chained_comparison(first, links)),
        Level::Equality => negated_comparison(first, links).or_else(|| chained_equality(first, links)),
        Level::Implication => chained_implication(first, links),
        Level::Bits => mixed_operators(first, links).or_else(|| masked_comparison(first, links)),
        Level::Logic => mixed_operators(first, links),
        _ => None,
    }
}

/// The warning for `count i in T: flag[i] > 1`, whose `body` takes in what was meant to follow the count.
pub fn counted_comparison(body: &Expr, symbols: &Symbols) -> Option<Diagnostic> {
    let ExprKind::Chain(first, mut links) = body.kind() else { return None };
    let is_flag = match first.kind() {
        ExprKind::Reference(flag) => {
            symbols.follow(&flag, |_, _| {}).as_scalar().is_some_and(|it| it.sort == Sort::Bool)
        }
        ExprKind::Group(inner) => matches!(inner.kind(), ExprKind::Chain(_, links) if links.level() <= Level::Order),
        ExprKind::Chain(_, links) => links.level() == Level::Order,
        _ => false,
    };
    let level = links.level();
    let is_number = |(_, right): (_, Expr)| matches!(right.kind(), ExprKind::Number(2..));
    let is_suspect = level == Level::Order || level == Level::Equality && links.next().is_some_and(is_number);
    (is_flag && is_suspect).then(|| {
        let warning = Diagnostic::warning(body.span.clone(), "this comparison is part of what is counted");
        warning.with_help("to compare the count, put it in brackets: `(count i in T: ...) > 1`")
    })
}

fn negated_comparison(first: &Expr, links: &Links) -> Option<Diagnostic> {
    if !first.is_negation() {
        return None;
    }
    let (_, second) = links.clone().next()?;
    // `not a == not b` can only be meant as it is read.
    (!second.is_negation()).then(|| {
        Diagnostic::warning(first.span.start..second.span.end, "`not` applies only to the left side of this comparison")
            .with_help("add brackets: `(not a) == b` as it is read, or `not (a == b)`")
    })
}

fn chained_comparison(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let (_, third) = links.clone().nth(1)?;
    let message = "`a < b < c` compares the 0 or 1 of `a < b` with `c`";
    Some(Diagnostic::warning(first.span.start..third.span.end, message).with_help("write `a < b and b < c`"))
}

fn chained_equality(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let (_, third) = links.clone().nth(1)?;
    let message = "`a == b == c` compares the 0 or 1 of `a == b` with `c`";
    let warning = Diagnostic::warning(first.span.start..third.span.end, message);
    Some(warning.with_help("write `a == b and b == c`, or `(a == b) == c` as it is read"))
}

fn chained_implication(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let (_, third) = links.clone().nth(1)?;
    let message = "DVE reads `p imply q imply r` as `(p imply q) imply r`, unlike logic";
    Some(Diagnostic::warning(first.span.start..third.span.end, message).with_help("add brackets to say which is meant"))
}

/// Between comparisons, a bit operator is a way to write `and` or `or`. After a number, it is a mask.
fn masked_comparison(first: &Expr, links: &Links) -> Option<Diagnostic> {
    let (op, second) = links.clone().next()?;
    let (ExprKind::Chain(mask, comparison), (_, sign)) = (second.kind(), in_c(op)?) else { return None };
    let is_mask = matches!((first.kind(), mask.kind()), (ExprKind::Reference(_), ExprKind::Number(_)));
    (is_mask && comparison.level() == Level::Equality).then(|| {
        let message = format!("`a {sign} b == c` is read as `a {sign} (b == c)`");
        Diagnostic::warning(first.span.start..second.span.end, message).with_help("add brackets to say which is meant")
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
