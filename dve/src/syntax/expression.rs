//! Expressions, by precedence climbing.
//!
//! No tree is built whose brackets or operators nest deeper than [`limits::NESTING`], so later passes may recurse.

use spelunk_ir::{BinaryOp, Diagnostic, UnaryOp};

use super::ast::*;
use super::parser::Parser;
use super::token::{Kind, Token};
use crate::limits;

/// How deep the operators of an expression nest.
type Depth = usize;

/// The limit was passed, and that has been reported.
struct TooDeep;

type Nested<T> = Result<(T, Depth), TooDeep>;

impl<'t> Parser<'t, '_> {
    pub fn expr(&mut self) -> Expr<'t> {
        self.tighter_than(None, 0).map_or_else(|TooDeep| self.abandon_expr(), |(expr, _)| expr)
    }

    /// `[expression]`
    pub fn subscript(&mut self) -> Expr<'t> {
        self.enclosed(Kind::CloseBracket, 0).map_or_else(|TooDeep| self.abandon_expr(), |(expr, _)| expr)
    }

    /// What is assigned or received into, which messages call `what`.
    pub fn target(&mut self, what: &str) -> Reference<'t> {
        self.reference(what, 0).map_or_else(|TooDeep| self.abandon(), |(reference, _)| reference)
    }

    fn abandon_expr(&mut self) -> Expr<'t> {
        let reference = self.abandon();
        Expr { span: reference.span(), kind: ExprKind::Reference(reference) }
    }

    fn abandon(&mut self) -> Reference<'t> {
        self.closers.clear();
        self.skip_to(|_| false);
        Reference { path: Path::InScope, name: self.missing_name(), index: None }
    }

    /// The longest expression whose operators all bind tighter than `floor`.
    ///
    /// It is in the right operand of `outer` operators. Counting those bounds this recursion before any depth is known.
    fn tighter_than(&mut self, floor: Option<Level>, outer: Depth) -> Nested<Expr<'t>> {
        let (mut left, mut depth) = self.operand(outer)?;
        while let Some(level) = self.infix().map(Infix::level).filter(|&level| Some(level) > floor) {
            let mut links: Vec<(Infix, Expr)> = Vec::with_capacity(1);
            while let Some(op) = self.infix().filter(|op| op.level() == level) {
                let at = self.bump();
                let inner = self.deeper(outer, at)?;
                let (right, right_depth) = self.tighter_than(Some(level), inner)?;
                depth = if links.last().is_some_and(|&(last, _)| continues_run(last, op)) {
                    depth.max(self.deeper(right_depth, at)?)
                } else {
                    self.deeper(depth.max(right_depth), at)?
                };
                links.push((op, right));
            }
            left = Expr { span: left.span.start..self.previous.end, kind: ExprKind::Chain(Box::new(left), links) };
        }
        Ok((left, depth))
    }

    /// The operator that comes next, if one does.
    fn infix(&mut self) -> Option<Infix> {
        // In an index, a `=` rather shows that the `]` is missing.
        if self.at(Kind::Equals) && self.closers.last() != Some(&Kind::CloseBracket) {
            self.unexpected_with("`==`", "`==` compares; `=` only assigns, in an `effect`");
            self.token.kind = Kind::Infix(Infix::Strict(BinaryOp::Eq));
        }
        if let Kind::Infix(op) = self.token.kind { Some(op) } else { None }
    }

    fn operand(&mut self, outer: Depth) -> Nested<Expr<'t>> {
        if prefix(self.token.kind).is_none() {
            return self.primary(outer);
        }
        let mut prefixes = Vec::new();
        while let Some(op) = prefix(self.token.kind) {
            self.deeper(prefixes.len(), self.token)?;
            prefixes.push((op, self.bump()));
        }
        let (mut operand, mut depth) = self.primary(outer)?;
        for (op, at) in prefixes.into_iter().rev() {
            depth = self.deeper(depth, at)?;
            operand = Expr { span: at.start..operand.span.end, kind: ExprKind::Prefix(op, Box::new(operand)) };
        }
        Ok((operand, depth))
    }

    fn primary(&mut self, outer: Depth) -> Nested<Expr<'t>> {
        let start = self.token.start;
        let (kind, depth) = match self.token.kind {
            Kind::Number => (ExprKind::Number(self.number()), 0),
            Kind::OpenParen => {
                let (inner, depth) = self.enclosed(Kind::CloseParen, outer)?;
                (ExprKind::Group(Box::new(inner)), depth)
            }
            _ => {
                let (reference, depth) = self.reference("an expression", outer)?;
                (ExprKind::Reference(reference), depth)
            }
        };
        Ok((Expr { kind, span: start.min(self.previous.end)..self.previous.end }, depth))
    }

    /// An opening bracket, an expression and `closer`.
    fn enclosed(&mut self, closer: Kind, outer: Depth) -> Nested<Expr<'t>> {
        if self.closers.len() == limits::NESTING {
            let message = format!("brackets nest deeper than the limit of {}", limits::NESTING);
            self.error(Diagnostic::error(self.token.span(), message));
            return Err(TooDeep);
        }
        self.bump();
        self.closers.push(closer);
        let inner = self.tighter_than(None, outer)?;
        self.closers.pop();
        self.close(closer, "the expression");
        Ok(inner)
    }

    fn reference(&mut self, what: &str, outer: Depth) -> Nested<Reference<'t>> {
        let first = self.name(what);
        let (path, name) = if first.is_missing() {
            return Ok((Reference { path: Path::InScope, name: first, index: None }, 0));
        } else if self.eat(Kind::Dot) {
            (Path::LocationOf(Box::new(first)), self.name("a location"))
        } else if self.eat(Kind::Arrow) {
            (Path::LocalOf(Box::new(first)), self.name("a variable"))
        } else {
            (Path::InScope, first)
        };
        if !self.at(Kind::OpenBracket) || matches!(path, Path::LocationOf(_)) {
            return Ok((Reference { path, name, index: None }, 0));
        }
        let at = self.previous;
        let (index, depth) = self.enclosed(Kind::CloseBracket, outer)?;
        Ok((Reference { path, name, index: Some(Box::new(index)) }, self.deeper(depth, at)?))
    }

    fn number(&mut self) -> i32 {
        let value = match self.word() {
            "true" => 1,
            "false" => 0,
            digits => digits.parse().unwrap_or_else(|_| {
                let message = format!("this number is above {}, the largest one", i32::MAX);
                self.flaw(Diagnostic::error(self.token.span(), message));
                1
            }),
        };
        self.bump();
        value
    }

    fn deeper(&mut self, depth: Depth, at: Token) -> Result<Depth, TooDeep> {
        if depth < limits::NESTING { Ok(depth + 1) } else { Err(self.too_deep(at)) }
    }

    #[cold]
    fn too_deep(&mut self, at: Token) -> TooDeep {
        let message = format!("operators nest deeper than the limit of {}", limits::NESTING);
        self.error(
            Diagnostic::error(at.span(), message).with_help("put brackets around shorter stretches of a long chain"),
        );
        TooDeep
    }
}

/// Whether `op` after `last` only lengthens one n-ary operator of the IR.
fn continues_run(last: Infix, op: Infix) -> bool {
    op.level() == Level::Sum || (op.level() == Level::Logic && op == last)
}

fn prefix(kind: Kind) -> Option<UnaryOp> {
    match kind {
        Kind::MINUS => Some(UnaryOp::Negate),
        Kind::Tilde => Some(UnaryOp::Complement),
        Kind::Not | Kind::Bang => Some(UnaryOp::Not),
        _ => None,
    }
}
