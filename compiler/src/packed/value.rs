//! Terms with their ranges. The constructors fold constants, and drop the checks that ranges make idle.

use spelunk_ir::{BinaryOp, Range, UnaryOp};

use super::Term;
use crate::kernel::Trouble;
use crate::layout::{Field, Number};

const BOOLEAN: Range = Range::new(0, 1);

/// A term, and what it can come to in a reachable state.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub term: Term,
    pub range: Range,
    pub can_fail: bool,
}

impl Value {
    pub fn new(term: Term, range: Range, can_fail: bool) -> Self {
        match range.as_single() {
            Some(value) if !can_fail => Self::constant(value),
            _ => Self { term, range, can_fail },
        }
    }

    pub fn constant(value: i64) -> Self {
        Self { term: Term::Const(value), range: Range::single(value), can_fail: false }
    }

    pub fn as_constant(&self) -> Option<i64> {
        if let Term::Const(value) = self.term { Some(value) } else { None }
    }

    /// The number whose distance from its least value is `raw`.
    pub fn number(raw: Term, number: Number, can_fail: bool) -> Self {
        let term = match number.range.min {
            0 => raw,
            min => Term::Binary(BinaryOp::Add, raw.into(), Term::Const(min).into()),
        };
        Self::new(term, number.range, can_fail)
    }

    /// Whether `field` is from `low` to `high`.
    pub fn within(field: Field, low: u32, high: u32) -> Self {
        Self::new(Term::Within(field, low, high), BOOLEAN, false)
    }

    /// Whether it is true, if that is the same in every state and finding out cannot fail.
    pub fn truth(&self) -> Option<bool> {
        (!self.can_fail && (self.range.as_single().is_some() || !self.range.contains(0))).then_some(self.range.min != 0)
    }

    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        match (op, &operand.term) {
            (UnaryOp::Wrap(kind), _) if kind.range().covers(operand.range) => operand,
            (UnaryOp::Not, &Term::Within(field, 0, high)) if u64::from(high) < field.top() => {
                Self::within(field, high + 1, field.top() as u32)
            }
            (UnaryOp::Not, &Term::Within(field, low @ 1.., high)) if u64::from(high) == field.top() => {
                Self::within(field, 0, low - 1)
            }
            _ => Self::new(Term::Unary(op, operand.term.into()), op.range(operand.range), operand.can_fail),
        }
    }

    pub fn binary(op: BinaryOp, left: Self, mut right: Self) -> Self {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && right.range.contains(0) {
            right = Self { term: Term::NonZero(right.term.into()), can_fail: true, ..right };
        }
        let (range, can_fail) = (op.range(left.range, right.range), left.can_fail || right.can_fail);
        let simpler = match (op, left.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => op.apply(left, right).map(Self::constant),
            _ if range.as_single().is_some() => None,
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shl, _, Some(0)) | (BinaryOp::Mul, _, Some(1)) => return left,
            (BinaryOp::Add, Some(0), _) => return right,
            (_, _, Some(constant)) => left.compared(op, constant),
            _ => None,
        };
        simpler.unwrap_or_else(|| Self::new(Term::Binary(op, left.term.into(), right.term.into()), range, can_fail))
    }

    /// A comparison with a constant that the range does not decide, as a test of a field where it is one.
    fn compared(&self, op: BinaryOp, constant: i64) -> Option<Self> {
        let (low, high) = match op {
            BinaryOp::Ne => return self.compared(BinaryOp::Eq, constant).map(|equal| Self::unary(UnaryOp::Not, equal)),
            BinaryOp::Eq => (constant, constant),
            BinaryOp::Lt => (i64::MIN, constant.checked_sub(1)?),
            BinaryOp::Le => (i64::MIN, constant),
            BinaryOp::Gt => (constant.checked_add(1)?, i64::MAX),
            BinaryOp::Ge => (constant, i64::MAX),
            _ => return None,
        };
        let (field, base) = match &self.term {
            Term::Field(field) => (*field, 0),
            Term::Binary(BinaryOp::Add, raw, base) => match (&**raw, &**base) {
                (&Term::Field(field), &Term::Const(base)) if base.unsigned_abs() < 1 << 62 => (field, base),
                _ => return None,
            },
            _ if self.range == BOOLEAN && low == 1 => return Some(self.clone()),
            _ if self.range == BOOLEAN && high == 0 => return Some(Self::unary(UnaryOp::Not, self.clone())),
            _ => return None,
        };
        let (low, high) = (low.saturating_sub(base).max(0), high.saturating_sub(base).min(field.top() as i64));
        (field.bits <= 32 && low <= high).then(|| Self::within(field, low as u32, high as u32))
    }

    /// A conjunction, or with `decisive` true a disjunction: evaluation stops at an operand with that truth.
    pub fn junction(decisive: bool, operands: impl Iterator<Item = Self>) -> Self {
        let (mut kept, mut range) = (Vec::new(), BOOLEAN);
        for operand in operands.filter(|operand| operand.truth() != Some(!decisive)) {
            let decides = operand.truth().is_some();
            kept.push(operand);
            if decides {
                range = Range::single(decisive.into());
                break;
            }
        }
        match kept.as_slice() {
            [] => return Self::constant((!decisive).into()),
            [only] if BOOLEAN.covers(only.range) => return only.clone(),
            _ => {}
        }
        let can_fail = kept.iter().any(|operand| operand.can_fail);
        let terms = kept.into_iter().map(|operand| operand.term).collect();
        Self::new(if decisive { Term::Or(terms) } else { Term::And(terms) }, range, can_fail)
    }

    pub fn sum(mut operands: Vec<Self>) -> Self {
        let constant = operands.iter().filter_map(Self::as_constant).fold(0, i64::wrapping_add);
        operands.retain(|operand| operand.as_constant().is_none());
        let range = operands.iter().fold(Range::single(0), |sum, operand| BinaryOp::Add.range(sum, operand.range));
        let can_fail = operands.iter().any(|operand| operand.can_fail);
        let mut terms: Vec<Term> = operands.into_iter().map(|operand| operand.term).collect();
        let term = if terms.len() == 1 { terms.remove(0) } else { Term::Sum(terms) };
        Self::binary(BinaryOp::Add, Self::new(term, range, can_fail), Self::constant(constant))
    }

    /// The value, with `trouble` when it is outside `allowed`.
    pub fn checked(self, allowed: Range, trouble: Trouble) -> Self {
        if allowed.covers(self.range) {
            return self;
        }
        let range = self.range.meet(allowed).unwrap_or(allowed);
        Self { term: Term::Checked(self.term.into(), allowed, trouble), range, can_fail: true }
    }
}
