//! Expressions, by precedence climbing.
//!
//! No tree is built whose brackets or operators nest deeper than [`limits::NESTING`], so later passes may recurse.

use spelunk_ir::{BinaryOp, Diagnostic, UnaryOp};

use super::ast::*;
use super::nodes::{Form, NodeId};
use super::parser::Parser;
use super::token::Kind;
use crate::limits;

/// How deep the operators of an expression nest.
type Depth = u32;

/// The limit was passed, and that has been reported.
struct TooDeep;

type Nested = Result<(NodeId, Depth), TooDeep>;

impl<'t> Parser<'t, '_> {
    pub fn expr(&mut self) -> Expr<'t> {
        let root = self.tighter_than(None, 0);
        self.finish(root)
    }

    /// `[expression]`
    pub fn subscript(&mut self) -> Expr<'t> {
        let root = self.enclosed(Kind::CloseBracket, 0);
        self.finish(root)
    }

    /// What is assigned or received into, which messages call `what`.
    pub fn target(&mut self, what: &str) -> Reference<'t> {
        let root = self.reference(what, 0);
        let ExprKind::Reference(target) = self.finish(root).kind() else { unreachable!("a reference was read") };
        target
    }

    fn finish(&mut self, root: Nested) -> Expr<'t> {
        let (root, _) = root.unwrap_or_else(|TooDeep| {
            self.closers.clear();
            self.skip_to(|_| false);
            let name = self.missing_name();
            (self.builder.name(name), 0)
        });
        self.builder.finish(self.text, root)
    }

    /// A node that reaches from `start` to the last token.
    fn parent(&mut self, form: Form, first: NodeId, start: usize) -> NodeId {
        self.builder.parent(form, first, start..self.previous.end)
    }

    /// The longest expression whose operators all bind tighter than `floor`.
    ///
    /// It is in the right operand of `outer` operators. Counting those bounds this recursion before any depth is known.
    fn tighter_than(&mut self, floor: Option<Level>, outer: Depth) -> Nested {
        let mut left = self.operand(outer)?;
        while let Some(op) = self.infix().filter(|op| Some(op.level()) > floor) {
            left = self.chain(left, op, outer)?;
        }
        Ok(left)
    }

    /// The operators of one level after `first`, beginning with `op`, and their operands.
    fn chain(&mut self, (first, mut depth): (NodeId, Depth), mut op: Infix, outer: Depth) -> Nested {
        let (level, mut left, mut same_run) = (op.level(), first, false);
        loop {
            let at = self.bump().span();
            let inner = self.deeper(outer, &at)?;
            let (right, below) = self.tighter_than(Some(level), inner)?;
            self.builder.link(left, op, right);
            depth = if same_run { depth.max(self.deeper(below, &at)?) } else { self.deeper(depth.max(below), &at)? };
            let Some(next) = self.infix().filter(|next| next.level() == level) else {
                return Ok((self.parent(Form::Chain, first, self.builder.start(first)), depth));
            };
            (left, same_run, op) = (right, continues_run(op, next), next);
        }
    }

    /// The operator that comes next, if one does.
    fn infix(&mut self) -> Option<Infix> {
        // In an index, a `=` rather shows that the `]` is missing.
        if self.at(Kind::Equals) && self.closers.last() != Some(&Kind::CloseBracket) {
            self.mend_comparison();
        }
        if let Kind::Infix(op) = self.token.kind { Some(op) } else { None }
    }

    #[cold]
    fn mend_comparison(&mut self) {
        self.unexpected_with("`==`", "`==` compares; `=` only assigns, in an `effect`");
        self.token.kind = Kind::Infix(Infix::Strict(BinaryOp::Eq));
    }

    fn operand(&mut self, outer: Depth) -> Nested {
        if prefix(self.token.kind).is_none() {
            return self.primary(outer);
        }
        let mut prefixes = Vec::new();
        while let Some(op) = prefix(self.token.kind) {
            self.deeper(prefixes.len() as Depth, &self.token.span())?;
            prefixes.push((op, self.bump().span()));
        }
        let (mut operand, mut depth) = self.primary(outer)?;
        for (op, at) in prefixes.into_iter().rev() {
            depth = self.deeper(depth, &at)?;
            operand = self.parent(Form::Prefix(op), operand, at.start);
        }
        Ok((operand, depth))
    }

    fn primary(&mut self, outer: Depth) -> Nested {
        match self.token.kind {
            Kind::Number => {
                let value = self.number();
                Ok((self.builder.number(value, self.previous.span()), 0))
            }
            Kind::OpenParen => {
                let start = self.token.start;
                let (inner, depth) = self.enclosed(Kind::CloseParen, outer)?;
                Ok((self.parent(Form::Group, inner, start), depth))
            }
            _ => self.reference("an expression", outer),
        }
    }

    /// An opening bracket, an expression and `closer`.
    fn enclosed(&mut self, closer: Kind, outer: Depth) -> Nested {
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

    fn reference(&mut self, what: &str, outer: Depth) -> Nested {
        let name = self.name(what);
        let (missing, mut node) = (name.is_missing(), self.builder.name(name));
        if missing {
            return Ok((node, 0));
        }
        if self.eat(Kind::Dot) {
            return Ok((self.member(Form::LocationOf, node, "a location"), 0));
        }
        if self.eat(Kind::Arrow) {
            node = self.member(Form::LocalOf, node, "a variable");
        }
        if !self.at(Kind::OpenBracket) {
            return Ok((node, 0));
        }
        let at = self.previous.span();
        let (index, depth) = self.enclosed(Kind::CloseBracket, outer)?;
        Ok((self.builder.compound(Form::Element, [node, index], self.previous.end), self.deeper(depth, &at)?))
    }

    fn member(&mut self, form: Form, process: NodeId, what: &str) -> NodeId {
        let name = self.name(what);
        let name = self.builder.name(name);
        self.builder.compound(form, [process, name], self.previous.end)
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

    fn deeper(&mut self, depth: Depth, at: &Span) -> Result<Depth, TooDeep> {
        if depth < limits::NESTING as Depth { Ok(depth + 1) } else { Err(self.too_deep(at)) }
    }

    #[cold]
    fn too_deep(&mut self, at: &Span) -> TooDeep {
        let message = format!("operators nest deeper than the limit of {}", limits::NESTING);
        self.error(
            Diagnostic::error(at.clone(), message).with_help("put brackets around shorter stretches of a long chain"),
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
