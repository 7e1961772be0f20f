//! From pest's flat lists of operands and operators to trees, by precedence climbing.
//!
//! No tree is built whose operators nest deeper than [`limits::NESTING`], so later passes may recurse.

use std::iter::Peekable;

use spelunk_ir::{BinaryOp, Diagnostic, UnaryOp};

use super::Rule;
use super::ast::*;
use super::build::{Builder, Built, Pair, Pairs, span};
use crate::limits;

type Tokens<'c> = Peekable<Pairs<'c>>;

/// How deep the operators of an expression nest.
type Depth = usize;

impl<'t> Builder<'t> {
    pub fn expr(&mut self, pair: Pair) -> Built<Expr<'t>> {
        Ok(self.operation(pair, 0)?.0)
    }

    pub fn place(&mut self, pair: Pair) -> Built<Reference<'t>> {
        let mut tokens = pair.into_inner().peekable();
        let first = tokens.next().expect("a place starts with a name");
        Ok(self.reference(&first, &mut tokens, 0)?.0)
    }

    fn operation(&mut self, pair: Pair, outer: Depth) -> Built<(Expr<'t>, Depth)> {
        self.tighter_than(None, &mut pair.into_inner().peekable(), outer)
    }

    /// The longest expression whose operators all bind tighter than `floor`.
    ///
    /// It is in the right operand of `outer` operators. Counting those bounds this recursion before any depth is known.
    fn tighter_than(&mut self, floor: Option<Level>, tokens: &mut Tokens, outer: Depth) -> Built<(Expr<'t>, Depth)> {
        let (mut left, mut depth) = self.operand(tokens, outer)?;
        while let Some(level) = peek_infix(tokens).map(Infix::level).filter(|&level| Some(level) > floor) {
            let mut links: Vec<(Infix, Expr)> = Vec::with_capacity(1);
            let mut whole = left.span.clone();
            while let Some(op) = peek_infix(tokens).filter(|op| op.level() == level) {
                let at = span(&tokens.next().expect("it was peeked"));
                let (right, right_depth) = self.tighter_than(Some(level), tokens, deeper(outer, &at)?)?;
                let same_run = links.last().is_some_and(|&(last, _)| continues_run(last, op));
                depth =
                    if same_run { depth.max(deeper(right_depth, &at)?) } else { deeper(depth.max(right_depth), &at)? };
                whole.end = right.span.end;
                links.push((op, right));
            }
            left = Expr { kind: ExprKind::Chain(Box::new(left), links), span: whole };
        }
        Ok((left, depth))
    }

    fn operand(&mut self, tokens: &mut Tokens, outer: Depth) -> Built<(Expr<'t>, Depth)> {
        let mut prefixes = Vec::new();
        while let Some(pair) = take(tokens, Rule::prefix) {
            prefixes.push((prefix(pair.as_str()), span(&pair)));
        }
        let (mut operand, mut depth) = self.primary(tokens, outer)?;
        for (op, at) in prefixes.into_iter().rev() {
            depth = deeper(depth, &at)?;
            operand = Expr { span: at.start..operand.span.end, kind: ExprKind::Prefix(op, Box::new(operand)) };
        }
        Ok((operand, depth))
    }

    fn primary(&mut self, tokens: &mut Tokens, outer: Depth) -> Built<(Expr<'t>, Depth)> {
        let pair = tokens.next().expect("an operand follows each operator");
        let span = span(&pair);
        Ok(match pair.as_rule() {
            Rule::number => (Expr { kind: ExprKind::Number(number(&pair)?), span }, 0),
            Rule::group => {
                let (inner, depth) = self.operation(pair, outer)?;
                (Expr { kind: ExprKind::Group(Box::new(inner)), span }, depth)
            }
            _ => {
                let (reference, depth) = self.reference(&pair, tokens, outer)?;
                let end = take(tokens, Rule::close_bracket).map_or(reference.name.span.end, |it| it.as_span().end());
                (Expr { kind: ExprKind::Reference(reference), span: span.start..end }, depth)
            }
        })
    }

    fn reference(&mut self, first: &Pair, tokens: &mut Tokens, outer: Depth) -> Built<(Reference<'t>, Depth)> {
        let first = self.name(first);
        let (path, name) = if let Some(location) = take(tokens, Rule::location) {
            (Path::LocationOf(Box::new(first)), self.name(&location))
        } else if let Some(local) = take(tokens, Rule::local) {
            (Path::LocalOf(Box::new(first)), self.name(&local))
        } else {
            (Path::InScope, first)
        };
        let Some(index) = take(tokens, Rule::expr) else { return Ok((Reference { path, name, index: None }, 0)) };
        let (index, depth) = self.operation(index, outer)?;
        let depth = deeper(depth, &name.span)?;
        Ok((Reference { path, name, index: Some(Box::new(index)) }, depth))
    }
}

fn take<'c>(tokens: &mut Tokens<'c>, rule: Rule) -> Option<Pair<'c>> {
    tokens.peek().filter(|pair| pair.as_rule() == rule)?;
    tokens.next()
}

/// Whether `op` after `last` only lengthens one n-ary operator of the IR.
fn continues_run(last: Infix, op: Infix) -> bool {
    op.level() == Level::Sum || (op.level() == Level::Logic && op == last)
}

fn deeper(depth: Depth, at: &Span) -> Built<Depth> {
    if depth < limits::NESTING {
        return Ok(depth + 1);
    }
    let error = Diagnostic::error(at.clone(), format!("operators nest deeper than the limit of {}", limits::NESTING));
    Err(error.with_help("put brackets around shorter stretches of a long chain"))
}

fn number(pair: &Pair) -> Built<i32> {
    match pair.as_str() {
        "true" => Ok(1),
        "false" => Ok(0),
        digits => digits
            .parse()
            .map_err(|_| Diagnostic::error(span(pair), format!("this number is above {}, the largest one", i32::MAX))),
    }
}

fn prefix(text: &str) -> UnaryOp {
    match text {
        "-" => UnaryOp::Negate,
        "~" => UnaryOp::Complement,
        _ => UnaryOp::Not,
    }
}

fn peek_infix(tokens: &mut Tokens) -> Option<Infix> {
    let pair = tokens.peek().filter(|pair| pair.as_rule() == Rule::infix)?;
    Some(Infix::Strict(match pair.as_str() {
        "imply" => return Some(Infix::Imply),
        "or" | "||" => return Some(Infix::Or),
        "and" | "&&" => return Some(Infix::And),
        "|" => BinaryOp::BitOr,
        "&" => BinaryOp::BitAnd,
        "^" => BinaryOp::BitXor,
        "==" => BinaryOp::Eq,
        "!=" => BinaryOp::Ne,
        "<" => BinaryOp::Lt,
        "<=" => BinaryOp::Le,
        ">" => BinaryOp::Gt,
        ">=" => BinaryOp::Ge,
        "<<" => BinaryOp::Shl,
        ">>" => BinaryOp::Shr,
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "/" => BinaryOp::Div,
        "%" => BinaryOp::Rem,
        other => unreachable!("`{other}` is no operator of the grammar"),
    }))
}
