//! Expressions, by precedence climbing.
//!
//! No tree is built whose brackets or operators nest deeper than [`limits::NESTING`], so later passes may recurse.

use spelunk_ir::specification::Operator;
use spelunk_ir::{BinaryOp, Diagnostic, Quantifier, UnaryOp};

use super::ast::*;
use super::nodes::{Form, NodeId};
use super::parser::Parser;
use super::token::Kind;
use crate::limits;

/// How deep the operators of an expression nest.
pub type Depth = u32;

/// The limit was passed, and that has been reported.
pub struct TooDeep;

type Operand = (NodeId, Depth);

pub type Nested = Result<Operand, TooDeep>;

impl<'t> Parser<'t, '_> {
    pub fn expr(&mut self) -> Expr<'t> {
        let root = self.whole(0);
        self.finish(root)
    }

    /// Any number of `[expression]` or `[lo..hi]`.
    pub fn sizes(&mut self) -> Vec<Expr<'t>> {
        let mut sizes = Vec::new();
        while self.at(Kind::OpenBracket) {
            let root =
                self.open(Kind::CloseBracket).and_then(|()| self.range(0)).inspect(|_| self.shut("the expression"));
            sizes.push(self.finish(root));
        }
        self.is_typed |= sizes.len() > 1;
        sizes
    }

    /// The name of a type, or `lo..hi`.
    pub fn domain(&mut self) -> Expr<'t> {
        self.closers.push(Kind::Equals);
        let root = self.values(0);
        self.closers.clear();
        self.finish(root)
    }

    pub fn expect_in(&mut self) {
        if !self.eat_word("in") {
            self.unexpected_with("`in`", "say what it runs over, as in `i in Node` or `i in 0..3`");
            self.eat(Kind::Colon);
        }
    }

    /// What is assigned or received into, which messages call `what`.
    pub fn target(&mut self, what: &str) -> Reference<'t> {
        let name = self.name(what);
        let root = self.path(name, 0);
        let ExprKind::Reference(target) = self.finish(root).kind() else { unreachable!("a reference was read") };
        target
    }

    fn finish(&mut self, root: Nested) -> Expr<'t> {
        let (root, _) = root.unwrap_or_else(|TooDeep| {
            self.closers.clear();
            self.skip_to(|_| false);
            let name = self.missing_name();
            (self.builder.name(Form::Name, name), 0)
        });
        self.builder.finish(self.text, root)
    }

    /// A node that reaches from `start` to the last token.
    fn parent(&mut self, form: Form, first: NodeId, start: usize) -> NodeId {
        self.builder.parent(form, first, start..self.previous.end)
    }

    /// A node with `operands` for its children, whose operator is `at`.
    pub fn compound(&mut self, form: Form, operands: &[Operand], start: usize, at: &Span) -> Nested {
        operands.windows(2).for_each(|pair| self.builder.follow(pair[0].0, pair[1].0));
        let depth = operands.iter().map(|&(_, depth)| depth).max().unwrap_or(0);
        Ok((self.parent(form, operands[0].0, start), self.deeper(depth, at)?))
    }

    /// An expression with the loosest operators too: `?` and `:`, and in a property `->`. They group to the right.
    pub fn whole(&mut self, outer: Depth) -> Nested {
        let first = self.tighter_than(None, outer)?;
        let is_implication = self.at(Kind::Arrow) && self.logic.is_some();
        if !is_implication && !self.at(Kind::Query) {
            return Ok(first);
        }
        let (start, at) = (self.builder.start(first.0), self.bump().span());
        let inner = self.deeper(outer, &at)?;
        let second = self.whole(inner)?;
        if is_implication {
            return self.compound(Form::Temporal(Operator::Implies), &[first, second], start, &at);
        }
        self.is_typed = true;
        self.expect(Kind::Colon);
        let third = self.whole(inner)?;
        self.compound(Form::Conditional, &[first, second, third], start, &at)
    }

    /// An expression, or `lo..hi`.
    fn range(&mut self, outer: Depth) -> Nested {
        self.is_typed |= self.at_type_name();
        let low = self.whole(outer)?;
        if !self.at(Kind::DotDot) {
            return Ok(low);
        }
        self.is_typed = true;
        let at = self.bump().span();
        let high = self.tighter_than(Some(Level::Order), outer)?;
        self.compound(Form::Range, &[low, high], self.builder.start(low.0), &at)
    }

    /// A domain. The name of a type is all of it, even before a brace.
    fn values(&mut self, outer: Depth) -> Nested {
        if !self.at_type_name() {
            return self.range(outer);
        }
        let name = self.name("a type");
        Ok((self.builder.name(Form::Name, name), 0))
    }

    /// The longest expression whose operators all bind tighter than `floor`.
    ///
    /// It is in the right operand of `outer` operators. Counting those bounds this recursion before any depth is known.
    pub fn tighter_than(&mut self, floor: Option<Level>, outer: Depth) -> Nested {
        let mut left = self.operand(outer)?;
        loop {
            left = if let Some(op) = self.infix().filter(|op| Some(op.level()) > floor) {
                self.chain(left, op, outer)?
            } else if let Some(operator) = self.temporal_infix().filter(|_| Some(Level::Until) > floor) {
                let at = self.bump().span();
                let right = self.deeper(outer, &at).and_then(|inner| self.tighter_than(Some(Level::Logic), inner))?;
                self.compound(Form::Temporal(operator), &[left, right], self.builder.start(left.0), &at)?
            } else {
                return Ok(left);
            };
        }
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
        // In an index, a `=` rather shows that the `]` is missing. After a type, it starts a function's body.
        if self.at(Kind::Equals) && !matches!(self.closers.last(), Some(Kind::CloseBracket | Kind::Equals)) {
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
            Kind::Name if let Some(quantifier) = self.quantifier() => self.quantified(quantifier, outer),
            Kind::Name if let Some(operators) = self.temporal_prefixes() => self.temporal(operators, outer),
            Kind::Name if let Some(paths) = self.until_paths() => self.until(paths, outer),
            Kind::Name if self.at_foreign_quantifier() => {
                self.unexpected_with("an expression", "the quantifiers are `forall`, `exists` and `count`");
                self.quantified(Quantifier::Count, outer)
            }
            Kind::Foreign | Kind::OpenBracket if self.logic.is_some() && self.at_box_or_diamond() => {
                self.unexpected_with("an expression", "in a model, write `G` for `[]` and `F` for `<>`");
                while self.at_box_or_diamond() || self.at(Kind::CloseBracket) {
                    self.skip();
                }
                self.primary(outer)
            }
            _ => {
                let name = self.name("an expression");
                match self.token.kind {
                    _ if name.is_missing() => self.path(name, outer),
                    Kind::OpenParen => self.application(Form::Call, name, Kind::CloseParen, outer),
                    Kind::OpenBrace if self.types.contains(name.text) => {
                        self.application(Form::Record, name, Kind::CloseBrace, outer)
                    }
                    _ => self.path(name, outer),
                }
            }
        }
    }

    #[inline]
    pub fn quantifier(&self) -> Option<Quantifier> {
        let is_bound = || matches!(self.peek(), [_, Kind::Name, Kind::Name | Kind::Comma | Kind::Colon]);
        Quantifier::of_word(self.word()).filter(|_| is_bound())
    }

    #[inline]
    fn at_foreign_quantifier(&self) -> bool {
        matches!(self.word(), "sum" | "min" | "max" | "all" | "any" | "some" | "exist") && self.later_word(1) == "in"
    }

    fn at_box_or_diamond(&self) -> bool {
        self.word() == "<>" || self.peek() == [Kind::OpenBracket, Kind::CloseBracket]
    }

    /// `forall i, j in Node: body`, where the body reaches as far as it can.
    fn quantified(&mut self, quantifier: Quantifier, outer: Depth) -> Nested {
        self.is_typed = true;
        let at = self.bump().span();
        let inner = self.deeper(outer, &at)?;
        let mut operands =
            Vec::from_iter(self.names().into_iter().map(|name| (self.builder.name(Form::Head, name), 0)));
        self.expect_in();
        operands.push(self.values(inner)?);
        self.expect(Kind::Colon);
        operands.push(self.whole(inner)?);
        self.compound(Form::Quantified(quantifier), &operands, at.start, &at)
    }

    /// The arguments of a function, or the fields of a record.
    fn application(&mut self, form: Form, name: Name, closer: Kind, outer: Depth) -> Nested {
        self.is_typed = true;
        let at = name.span.clone();
        let mut operands = vec![(self.builder.name(Form::Head, name), 0)];
        self.open(closer)?;
        let has_labels = self.peek() == [Kind::Name, Kind::Colon];
        if has_labels {
            self.unexpected_with("a value", "the values stand in their order, without names");
        }
        while if operands.len() == 1 { !self.at(closer) } else { self.eat(Kind::Comma) } {
            if has_labels && self.peek() == [Kind::Name, Kind::Colon] {
                self.skip();
                self.skip();
            }
            operands.push(self.whole(outer)?);
        }
        self.shut("the values");
        self.compound(form, &operands, at.start, &at)
    }

    /// An opening bracket, an expression and `closer`.
    fn enclosed(&mut self, closer: Kind, outer: Depth) -> Nested {
        self.open(closer)?;
        self.whole(outer).inspect(|_| self.shut("the expression"))
    }

    /// Accepts the bracket that `closer` will close.
    pub fn open(&mut self, closer: Kind) -> Result<(), TooDeep> {
        if self.closers.len() == limits::NESTING {
            let message = format!("brackets nest deeper than the limit of {}", limits::NESTING);
            self.error(Diagnostic::error(self.token.span(), message));
            return Err(TooDeep);
        }
        self.bump();
        self.closers.push(closer);
        Ok(())
    }

    /// Closes the innermost bracket, after `what`.
    pub fn shut(&mut self, what: &str) {
        let closer = self.closers.pop().expect("a bracket is open");
        self.close(closer, what);
    }

    /// What is selected from `name`.
    fn path(&mut self, name: Name, outer: Depth) -> Nested {
        let (start, owner) = (name.span.start, name.text);
        if name.is_missing() || !self.at_selector(Some(owner)) {
            return Ok((self.builder.name(Form::Name, name), 0));
        }
        let head = self.builder.name(Form::Head, name);
        let (mut last, mut depth, mut owner) = (head, 0, Some(owner));
        while self.at_selector(owner) {
            let next = if self.at(Kind::OpenBracket) {
                let at = self.previous.span();
                let (index, below) = self.enclosed(Kind::CloseBracket, outer)?;
                depth = depth.max(self.deeper(below, &at)?);
                index
            } else {
                owner = None;
                self.member()
            };
            self.builder.follow(std::mem::replace(&mut last, next), next);
        }
        Ok((self.parent(Form::Path, head, start), depth))
    }

    /// Only the first member of a path, which has an `owner` until then, can be a local.
    #[inline]
    fn at_selector(&self, owner: Option<&str>) -> bool {
        match self.token.kind {
            Kind::OpenBracket | Kind::Dot => true,
            Kind::Arrow => owner.is_some_and(|owner| self.owns_locals(owner)),
            _ => false,
        }
    }

    fn member(&mut self) -> NodeId {
        let (form, what) = match self.bump().kind {
            Kind::Dot => (Form::Dot, "a location or a field"),
            _ => (Form::Arrow, "a variable"),
        };
        let name = self.name(what);
        self.builder.name(form, name)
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

    pub fn deeper(&mut self, depth: Depth, at: &Span) -> Result<Depth, TooDeep> {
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
