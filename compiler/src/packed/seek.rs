//! Loops over the values of a binder, led by the tokens that are there.
//!
//! Where a conjunct asks for a token in `place[base + binder * stride + rest]`, with `rest` below `stride`, each value
//! of the binder owns one stretch of the array. The loop then jumps to the stretch of the next element that is not zero.

use spelunk_ir::{BinaryOp, Command, Expr, Range, TempId, VarId};

use super::{Lowering, Term, Value};
use crate::layout::Storage;

impl Lowering<'_> {
    /// Each binder of `command`, in the order of the levels, with the term that moves it on to a value that passes.
    pub fn levels(&mut self, command: &Command) -> Vec<(u32, Term)> {
        self.enter(command);
        let (free, levels) = command.levels();
        let (mut remaining, mut terms) = (Vec::from_iter(&command.guard[free.len()..]), Vec::new());
        for (depth, level) in levels.iter().enumerate() {
            let unbound = Vec::from_iter(levels[depth..].iter().map(|level| level.binder));
            let body = Value::junction(false, level.conjuncts.iter().map(|conjunct| self.value(conjunct)));
            let from = Term::Bound(level.binder.0);
            terms.push((level.binder.0, self.seek((&unbound, level.size), from, body, &remaining).term));
            remaining.drain(..level.conjuncts.len());
        }
        terms
    }

    pub(super) fn exists(&mut self, binder: TempId, size: u32, operand: &Expr) -> Value {
        if size == 0 {
            return Value::constant(0);
        }
        let (outer, mut unbound, mut conjuncts) = (self.temps.clone(), vec![binder], Vec::new());
        self.bind(binder, size);
        let body = self.value(operand);
        self.necessary(operand, &mut unbound, &mut conjuncts);
        let seek = self.seek((&unbound, size), Term::Const(0), body, &conjuncts);
        self.temps = outer;
        seek
    }

    /// Makes the binders of `command` the only temporaries.
    pub(super) fn enter(&mut self, command: &Command) {
        self.temps.clear();
        command.binders.temps().for_each(|(binder, size)| self.bind(binder, size));
    }

    fn bind(&mut self, binder: TempId, size: u32) {
        self.binders = self.binders.max(binder.0 as usize + 1);
        self.temps.insert(binder, Value::new(Term::Bound(binder.0), Range::below(size), false));
    }

    /// Collects what must hold for `expr` to, in the order of evaluation, up to the end of its first inner loop.
    /// Returns whether there was none.
    fn necessary<'e>(&mut self, expr: &'e Expr, unbound: &mut Vec<TempId>, conjuncts: &mut Vec<&'e Expr>) -> bool {
        match *expr {
            Expr::And(ref operands) => {
                return operands.iter().all(|operand| self.necessary(operand, unbound, conjuncts));
            }
            Expr::Exists(binder, size @ 1.., ref operand) => {
                self.bind(binder, size);
                unbound.push(binder);
                self.necessary(operand, unbound, conjuncts);
                return false;
            }
            _ => conjuncts.push(expr),
        }
        true
    }

    /// The loop over the first of the `unbound` binders. A jump may not pass over a fault, so only the `conjuncts`
    /// before the first that can fault may lead it.
    fn seek(&mut self, (unbound, size): (&[TempId], u32), from: Term, body: Value, conjuncts: &[&Expr]) -> Value {
        let mut jump = None;
        for conjunct in conjuncts {
            if jump.is_some() || self.value(conjunct).can_fail {
                break;
            }
            jump = self.jump(conjunct, unbound);
        }
        let parts = [from, jump.unwrap_or(Term::Bound(unbound[0].0)), body.term];
        Value::new(Term::Seek(unbound[0].0, size, parts.into()), Range::new(0, 1), body.can_fail)
    }

    /// A value of the binder, no less than its present one, below which `conjunct` is false.
    fn jump(&mut self, conjunct: &Expr, unbound: &[TempId]) -> Option<Term> {
        let Expr::Binary(BinaryOp::Ge, held, needed) = conjunct else { return None };
        let Expr::Element(array, index) = &**held else { return None };
        let parts = if let Expr::Sum(parts) = &**index { parts } else { std::slice::from_ref(&**index) };
        let (own, stride) = parts.iter().enumerate().find_map(|(at, part)| Some((at, stride_of(part, unbound[0])?)))?;
        let others = parts.iter().enumerate().filter(|&(at, _)| at != own).map(|(_, part)| part.clone());
        let (rest, base): (Vec<_>, Vec<_>) = others.partition(|part| mentions(part, unbound));
        let (rest, base) = (self.value(&Expr::Sum(rest)), self.value(&Expr::Sum(base)));
        if self.value(needed).range.min < 1 || base.range.min < 0 || !Range::new(0, stride - 1).covers(rest.range) {
            return None;
        }
        let start = Value::binary(BinaryOp::Add, base.clone(), self.value(&parts[own]));
        let distance = Value::binary(BinaryOp::Sub, self.occupied(*array, start)?, base);
        Some(Value::binary(BinaryOp::Div, distance, Value::constant(stride)).term)
    }

    /// The first index from `start` on whose element is not zero, or else the length.
    fn occupied(&mut self, array: VarId, start: Value) -> Option<Value> {
        let Storage::Numbers(numbers, grid) = &self.layout.variables[array] else { return None };
        let length = numbers.len() as i64;
        if !Range::new(0, length - 1).covers(start.range) {
            return None;
        }
        if let Some(grid) = grid {
            let term = Term::Occupied(*grid, start.term.into());
            return (numbers[0].range.min == 0).then(|| Value::new(term, Range::new(0, length), false));
        }
        let mut next = vec![length; numbers.len() + 1];
        for (index, number) in numbers.iter().enumerate().rev() {
            next[index] = if number.range == Range::single(0) { next[index + 1] } else { index as i64 };
        }
        Some(self.lookup(&next, start))
    }
}

/// The positive factor, if `part` is `binder` or a multiple of it.
fn stride_of(part: &Expr, binder: TempId) -> Option<i64> {
    match part {
        Expr::Binary(BinaryOp::Mul, left, right) => match **right {
            Expr::Const(stride @ 1..) if **left == Expr::Temp(binder) => Some(stride),
            _ => None,
        },
        _ => (*part == Expr::Temp(binder)).then_some(1),
    }
}

fn mentions(expr: &Expr, binders: &[TempId]) -> bool {
    matches!(expr, Expr::Temp(temp) if binders.contains(temp))
        || expr.operands().any(|operand| mentions(operand, binders))
}
