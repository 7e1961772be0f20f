//! From checked expressions to those of the IR.
//!
//! Parameters become constants, and quantifiers and calls are written out. Constants are folded, which is also how
//! sizes and initial values are computed. `operators` has the arithmetic, `places` finds what a reference names, and
//! `values` compares and converts what is no plain number.

pub mod operators;
mod places;
mod values;

use spelunk_ir::specification::Operator;
use spelunk_ir::typing::Check;
use spelunk_ir::{BinaryOp, Diagnostic, Expr, IdVec, MAX_DEPTH, Model, Quantifier, Range};

pub use self::places::Place;
pub use self::values::Value;
use crate::symbols::{BinderId, Builtin, ChannelId, FunctionId, ProcessId, Symbol, Symbols};
use crate::syntax::ast::{self, ExprKind, Infix, Level, Links, Name, Operands, Reference, Span};
use crate::types::{Field, Scalar, Type, combination, combinations};
use crate::{Overflow, limits};

/// What the names of an expression are read from: a state, or what is known while a file is read.
pub trait Memory {
    /// The variables and the tables of the expressions that it gives.
    fn model(&self) -> &Model;

    /// The scalar at `place`, which `reference` names.
    fn read(&mut self, place: Place, reference: &Reference) -> Expr;

    /// The location of one process of an array.
    fn location(&mut self, process: ProcessId, member: usize, reference: &Reference) -> Expr;

    /// The number of messages in one channel of an array.
    fn length(&mut self, channel: ChannelId, member: usize, reference: &Reference) -> Expr;

    /// `value`, with a fault if it is outside `range`. A message calls it `what`.
    fn checked(&mut self, value: Expr, range: Range, check: Check, what: &str) -> Expr;
}

pub struct Translator<'a, M> {
    pub memory: M,
    pub symbols: &'a Symbols,
    pub overflow: Overflow,
    functions: IdVec<FunctionId, &'a ast::Function<'a>>,
    /// The values of the parameters in scope, the innermost last.
    bound: Vec<(BinderId, Value)>,
    /// Which process of an array it is whose locals are in scope.
    member: usize,
    /// How deep the translation has recursed.
    depth: usize,
    /// How much more may be written out.
    room: usize,
    /// The limit that has been passed. From then on, all values are meaningless and come quickly.
    pub failure: Option<Diagnostic>,
}

/// The combinations of values that the variables of a quantifier or a loop run through.
pub struct Rounds {
    binders: Vec<BinderId>,
    pub domains: Vec<Scalar>,
    count: usize,
    /// How many parameters are in scope around it.
    outer: usize,
}

impl Rounds {
    pub fn numbers(&self) -> std::ops::Range<usize> {
        0..self.count
    }
}

impl<'a, M: Memory> Translator<'a, M> {
    pub fn new(memory: M, symbols: &'a Symbols, functions: Vec<&'a ast::Function<'a>>, overflow: Overflow) -> Self {
        let (functions, room) = (functions.into(), limits::EXPANDED_NODES);
        Self { memory, symbols, overflow, functions, bound: Vec::new(), member: 0, depth: 0, room, failure: None }
    }

    /// What is left of [`limits::EXPANDED_NODES`].
    pub fn room(&mut self) -> &mut usize {
        &mut self.room
    }

    /// Puts the locals and the indices of one process of an array in scope, and nothing else.
    pub fn enter(&mut self, process: Option<ProcessId>, member: usize) {
        self.bound.clear();
        self.member = member;
        process.into_iter().for_each(|process| self.bind(&self.symbols.processes[process].parameters, member));
    }

    /// Gives `binders` one of the combinations of their values.
    pub fn bind(&mut self, binders: &[BinderId], number: usize) {
        let domains = self.symbols.domains(binders);
        for ((&binder, &domain), value) in binders.iter().zip(&domains).zip(combination(&domains, number)) {
            self.bound.push((binder, Value::scalar(Expr::Const(value), domain)));
        }
    }

    /// The rounds of a quantifier or a loop whose variables are `names`.
    pub fn rounds(&mut self, names: &[Name]) -> Rounds {
        let binders = Vec::from_iter(names.iter().map(|name| self.symbols.binder(name)));
        let domains = self.symbols.domains(&binders);
        self.spend(combinations(&domains), &names[0].span);
        let count = if self.failure.is_some() { 0 } else { combinations(&domains) };
        Rounds { binders, domains, count, outer: self.bound.len() }
    }

    /// Puts the values of one of the `rounds` in scope, and says whether it is worth translating.
    pub fn begin(&mut self, rounds: &Rounds, number: usize) -> bool {
        self.end(rounds);
        self.bind(&rounds.binders, number);
        self.failure.is_none()
    }

    pub fn end(&mut self, rounds: &Rounds) {
        self.bound.truncate(rounds.outer);
    }

    /// The value of `expr`, which is a number or a condition. It is a fault if that is `none`.
    pub fn number(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.value(expr);
        self.present(value, "used as a value", &expr.span)
    }

    pub fn value(&mut self, expr: &ast::Expr) -> Value {
        if !self.bound.is_empty() || self.depth > limits::NESTING {
            self.spend(1, &expr.span);
        }
        if self.depth == MAX_DEPTH {
            self.nests_too_deep(&expr.span);
        }
        if self.failure.is_some() {
            return Value::NOTHING;
        }
        self.depth += 1;
        let value = self.unfold(expr);
        self.depth -= 1;
        value
    }

    fn unfold(&mut self, expr: &ast::Expr) -> Value {
        Value::Present(match expr.kind() {
            ExprKind::Number(value) => Expr::Const(value.into()),
            ExprKind::Reference(reference) => return self.reference(&reference),
            ExprKind::Group(inner) => return self.value(&inner),
            ExprKind::Conditional(operands) => return self.conditional(operands, &expr.span),
            ExprKind::Call(name, arguments) => return self.call(&name, arguments, &expr.span),
            ExprKind::Record(name, fields) => return self.record(&name, fields),
            ExprKind::Prefix(op, operand) => operators::prefix(op, self.number(&operand)),
            ExprKind::Chain(first, links) => self.chain(&first, links),
            ExprKind::Quantified(quantifier, operands) => self.quantified(quantifier, operands),
            ExprKind::Temporal(Operator::Implies, operands) => {
                let [premise, conclusion] = operands.all().map(|operand| self.number(&operand));
                operators::infix(Infix::Imply, premise, conclusion)
            }
            ExprKind::Range(_) | ExprKind::Temporal(..) => unreachable!("checking lets this stand for no value"),
        })
    }

    fn chain(&mut self, first: &ast::Expr, mut links: Links) -> Expr {
        let first = if links.level() == Level::Equality {
            let (op, second) = links.next().expect("a chain has an operator");
            let (left, right) = (self.value(first), self.value(&second));
            self.comparison(left, op == Infix::Strict(BinaryOp::Eq), right)
        } else {
            self.number(first)
        };
        operators::chain(first, links, |operand| self.number(operand))
    }

    fn conditional(&mut self, operands: Operands, span: &Span) -> Value {
        let [condition, then, otherwise] = operands.all();
        match self.number(&condition) {
            Expr::Const(value) => self.value(if value != 0 { &then } else { &otherwise }),
            condition => {
                let (then, otherwise) = (self.value(&then), self.value(&otherwise));
                self.choice(&condition, then, otherwise, span)
            }
        }
    }

    fn quantified(&mut self, quantifier: Quantifier, operands: Operands) -> Expr {
        let (names, _, body) = operands.quantified();
        let rounds = self.rounds(&names);
        let instances =
            rounds.numbers().map_while(|round| self.begin(&rounds, round).then(|| self.number(&body))).collect();
        self.end(&rounds);
        self.memory.model().quantified(quantifier, instances, !rounds.domains[0].is_symmetric())
    }

    fn call(&mut self, name: &Name, mut arguments: Operands, span: &Span) -> Value {
        let id = match self.symbols.meanings[name.id] {
            Some(Symbol::Function(id)) => id,
            Some(Symbol::Builtin(probe)) => {
                let Some(ExprKind::Reference(channel)) = arguments.next().map(|argument| argument.kind()) else {
                    unreachable!("checking has found a channel here")
                };
                return Value::Present(self.probe(probe, &channel));
            }
            _ => unreachable!("{name:?} is no function"),
        };
        let (parameters, what) = (&self.symbols.functions[id].parameters, format!("an argument of `{}`", name.text));
        let convert = |(&binder, argument): (&BinderId, ast::Expr)| {
            let value = self.value(&argument);
            self.converted(value, &self.symbols.binders[binder], &what, &argument.span)
        };
        let values = parameters.iter().zip(arguments).map(convert).collect();
        self.apply(id, values, span)
    }

    /// The value of a function, whose `arguments` have the types of its parameters.
    pub fn apply(&mut self, id: FunctionId, arguments: Vec<Value>, span: &Span) -> Value {
        let (function, written, outer) = (&self.symbols.functions[id], self.functions[id], self.bound.len());
        self.spend(written.body.span.len().div_ceil(4), span);
        self.bound.extend(function.parameters.iter().copied().zip(arguments));
        let value = self.value(&written.body);
        self.bound.truncate(outer);
        self.converted(value, &function.result, &format!("the result of `{}`", written.name.text), span)
    }

    fn probe(&mut self, probe: Builtin, channel: &Reference) -> Expr {
        let id = self.symbols.channel(&channel.name);
        let declared = &self.symbols.channels[id];
        let member = self.member(&channel.name, &declared.indices, channel.indices());
        let read = |it: &mut Self, member| Value::Present(it.memory.length(id, member, channel));
        let length = self.among(member, combinations(&declared.indices), &channel.span, read).into_number();
        match probe {
            Builtin::Empty => Expr::folded_binary(BinaryOp::Eq, length, Expr::Const(0)),
            Builtin::Full => Expr::folded_binary(BinaryOp::Eq, length, Expr::Const(declared.capacity as i64)),
            _ => length,
        }
    }

    fn record(&mut self, name: &Name, values: Operands) -> Value {
        let Some(Symbol::Type(id)) = self.symbols.meanings[name.id] else { unreachable!("{name:?} is no type") };
        let Type::Record(record) = &self.symbols.types[id].1 else { unreachable!("{name:?} is no record") };
        let field = |(field, expr): (&Field, ast::Expr)| {
            let value = self.value(&expr);
            self.converted(value, &field.ty, &format!("the field `{}`", field.name), &expr.span)
        };
        Value::Record(record.fields.iter().zip(values).map(field).collect())
    }

    /// Counts operators and operands that the text does not have by itself.
    pub fn spend(&mut self, nodes: usize, span: &Span) {
        self.room = self.room.saturating_sub(nodes);
        if self.room == 0 && self.failure.is_none() {
            let limit = limits::EXPANDED_NODES;
            let message = format!("written out, the model passes the limit of {limit} operators and operands here");
            self.failure = Some(Diagnostic::error(span.clone(), message));
        }
    }

    /// Counts a copy of `expr`.
    fn spend_on(&mut self, expr: &Expr, span: &Span) {
        self.spend(expr.size(), span);
        if expr.depth() > MAX_DEPTH {
            self.nests_too_deep(span);
        }
    }

    fn nests_too_deep(&mut self, span: &Span) {
        let message = format!("written out, this nests deeper than the limit of {MAX_DEPTH}");
        self.failure.get_or_insert(Diagnostic::error(span.clone(), message));
    }
}
