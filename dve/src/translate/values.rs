//! Values that are no plain numbers: those that may be `none`, arrays and records.

use spelunk_ir::typing::Check;
use spelunk_ir::{BinaryOp, Expr, Range};

use super::operators::{not, wrap};
use super::{Memory, Translator};
use crate::Overflow;
use crate::syntax::ast::Span;
use crate::types::{Scalar, Sort, Type};

#[derive(Clone, Debug)]
pub enum Value {
    Present(Expr),
    /// With the number that stands for `none`, which is below all others that it can be.
    Optional(Expr, i64),
    /// `none`, before it has met a type.
    Absent,
    Array(Vec<Value>),
    Record(Vec<Value>),
}

impl Value {
    /// What stands for any value once a limit has been passed.
    pub const NOTHING: Self = Self::Present(Expr::Const(0));

    pub fn scalar(stored: Expr, scalar: Scalar) -> Self {
        if scalar.is_optional { Self::Optional(stored, scalar.none()) } else { Self::Present(stored) }
    }

    /// The value of type `ty` whose scalars are the next of `leaves`.
    pub fn of_leaves(ty: &Type, leaves: &mut impl Iterator<Item = Expr>) -> Self {
        match ty {
            Type::Array(index, element) => {
                Self::Array((0..index.size()).map(|_| Self::of_leaves(element, leaves)).collect())
            }
            Type::Record(record) => {
                Self::Record(record.fields.iter().map(|it| Self::of_leaves(&it.ty, leaves)).collect())
            }
            _ => Self::scalar(leaves.next().unwrap_or(Expr::Const(0)), ty.as_scalar().unwrap_or(Scalar::NUMBER)),
        }
    }

    /// Its scalars, in the order in which they are written.
    pub fn leaves(&self) -> Vec<&Expr> {
        match self {
            Self::Present(leaf) | Self::Optional(leaf, _) => vec![leaf],
            Self::Absent => Vec::new(),
            Self::Array(parts) | Self::Record(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// A value of the same shape, whose scalars are the next of `leaves`.
    pub fn with_leaves(&self, leaves: &mut impl Iterator<Item = Expr>) -> Self {
        let mut next = || leaves.next().expect("there is one for each scalar");
        match self {
            Self::Present(_) => Self::Present(next()),
            Self::Optional(_, none) => Self::Optional(next(), *none),
            Self::Absent => Self::Absent,
            Self::Array(parts) => Self::Array(parts.iter().map(|part| part.with_leaves(leaves)).collect()),
            Self::Record(parts) => Self::Record(parts.iter().map(|part| part.with_leaves(leaves)).collect()),
        }
    }

    /// The number that stands for a scalar.
    pub fn into_number(self) -> Expr {
        if let Self::Present(number) | Self::Optional(number, _) = self { number } else { Expr::Const(0) }
    }
}

fn is(value: Expr, number: i64) -> Expr {
    Expr::folded_binary(BinaryOp::Eq, value, Expr::Const(number))
}

fn is_not(value: Expr, number: i64) -> Expr {
    Expr::folded_binary(BinaryOp::Ne, value, Expr::Const(number))
}

impl<M: Memory> Translator<'_, M> {
    fn range(&self, expr: &Expr) -> Range {
        self.memory.model().declared_range(expr)
    }

    pub(super) fn checked(&mut self, value: Expr, range: Range, check: Check, what: &str, span: &Span) -> Expr {
        if range.covers(self.range(&value)) {
            return value;
        }
        let tables = self.memory.model().tables.len();
        if (range.max - range.min) as usize > crate::limits::VALUES {
            self.spend(usize::MAX, span);
        }
        if self.failure.is_some() {
            return Expr::Const(range.min);
        }
        let checked = self.memory.checked(value, range, check, what);
        if self.memory.model().tables.len() > tables {
            self.spend((range.max - range.min) as usize, span);
        }
        checked
    }

    /// A scalar, with a fault if it is `none`. A message says that `none` cannot be `what`.
    #[inline]
    pub(super) fn present(&mut self, value: Value, what: &str, span: &Span) -> Expr {
        match value {
            Value::Present(value) => value,
            Value::Optional(value, none) => {
                let values = Range::new(none + 1, self.range(&value).max.max(none + 1));
                self.checked(value, values, Check::Presence, what, span)
            }
            _ => self.checked(Expr::Const(-1), Range::single(0), Check::Presence, what, span),
        }
    }

    /// `left == right`, or unless they are to be `equal`, `left != right`.
    pub(super) fn comparison(&mut self, left: Value, equal: bool, right: Value) -> Expr {
        use Value::*;
        let plain = |left, right| Expr::folded_binary(if equal { BinaryOp::Eq } else { BinaryOp::Ne }, left, right);
        let equality = match (left, right) {
            (Present(left), Present(right)) => return plain(left, right),
            (Optional(value, none), Absent) | (Absent, Optional(value, none)) => {
                return plain(value, Expr::Const(none));
            }
            (Optional(left, none), Optional(right, other)) => {
                let common = none.min(other);
                return plain(recoded(left, none, common), recoded(right, other, common));
            }
            (Optional(optional, none), Present(value)) | (Present(value), Optional(optional, none)) => {
                if !self.range(&value).contains(none) {
                    return plain(optional, value);
                }
                Expr::both(Expr::folded_binary(BinaryOp::Eq, optional.clone(), value), is_not(optional, none))
            }
            (Array(left), Array(right)) | (Record(left), Record(right)) => {
                let parts = left.into_iter().zip(right).map(|(left, right)| self.comparison(left, true, right));
                parts.fold(Expr::Const(1), Expr::both)
            }
            (left, right) => Expr::Const(matches!((left, right), (Absent, Absent)).into()),
        };
        if equal { equality } else { not(equality) }
    }

    /// `condition ? then : otherwise`
    pub(super) fn choice(&mut self, condition: &Expr, then: Value, otherwise: Value, span: &Span) -> Value {
        use Value::*;
        let mut each = |then: Vec<Value>, otherwise: Vec<Value>| {
            then.into_iter()
                .zip(otherwise)
                .map(|(then, otherwise)| self.choice(condition, then, otherwise, span))
                .collect()
        };
        match (then, otherwise) {
            (Array(then), Array(otherwise)) => Array(each(then, otherwise)),
            (Record(then), Record(otherwise)) => Record(each(then, otherwise)),
            (Absent, Absent) => Absent,
            (Present(then), Present(otherwise)) => Present(self.scalar_choice(condition, then, otherwise, span)),
            (then, otherwise) => {
                let none = self.code_for_none(&then).min(self.code_for_none(&otherwise));
                let [then, otherwise] = [then, otherwise].map(|value| match value {
                    Optional(value, own) => recoded(value, own, none),
                    Absent => Expr::Const(none),
                    present => present.into_number(),
                });
                Optional(self.scalar_choice(condition, then, otherwise, span), none)
            }
        }
    }

    fn scalar_choice(&mut self, condition: &Expr, then: Expr, otherwise: Expr, span: &Span) -> Expr {
        // The condition is copied into each operation that may fault.
        let model = self.memory.model();
        let copies = |branch: &Expr| if model.may_fault(branch) { branch.size() } else { 1 };
        self.spend(condition.size().saturating_mul(copies(&then) + copies(&otherwise)), span);
        if self.failure.is_some() {
            return Expr::Const(0);
        }
        self.memory.model().choice(condition.clone(), then, otherwise)
    }

    /// The greatest number that can stand for `none` beside the values of a scalar.
    fn code_for_none(&self, value: &Value) -> i64 {
        match value {
            Value::Present(value) => self.range(value).min - 1,
            Value::Optional(_, none) => *none,
            _ => i64::MAX,
        }
    }

    /// `value` as one of `ty`, with a fault if it is none of those. A message calls it `what`.
    pub fn converted(&mut self, value: Value, ty: &Type, what: &str, span: &Span) -> Value {
        match (ty, value) {
            _ if self.failure.is_some() => Value::NOTHING,
            (Type::Array(_, element), Value::Array(parts)) => {
                Value::Array(parts.into_iter().map(|part| self.converted(part, element, what, span)).collect())
            }
            (Type::Array(index, element), filling) => {
                let filling = self.converted(filling, element, what, span);
                self.spend(
                    filling.leaves().iter().map(|it| it.size()).sum::<usize>().saturating_mul(index.size()),
                    span,
                );
                Value::Array(vec![filling; if self.failure.is_some() { 0 } else { index.size() }])
            }
            (&Type::Scalar(scalar), value) => {
                let stored = self.stored(value, scalar, what, span);
                let checked = match scalar.is_optional {
                    true => stored,
                    false => self.checked(stored, scalar.range, Check::Range, what, span),
                };
                Value::scalar(checked, scalar)
            }
            (_, record) => record,
        }
    }

    /// Whether a number is [stored](Self::stored) in a variable of type `scalar` without further ado.
    pub fn takes_as_it_is(&self, scalar: Scalar) -> bool {
        !scalar.is_optional && self.overflow == Overflow::Error
    }

    /// The number that stands for `value` in a variable of type `scalar`. Whether that fits is left to the variable,
    /// unless a number out of range could pass for `none`.
    pub fn stored(&mut self, value: Value, scalar: Scalar, what: &str, span: &Span) -> Expr {
        match value {
            Value::Absent if scalar.is_optional => Expr::Const(scalar.none()),
            Value::Optional(value, none) if scalar.is_optional && none == scalar.none() => {
                self.checked(value, scalar.stored(), Check::Range, what, span)
            }
            Value::Optional(value, none) if scalar.is_optional => {
                self.spend_on(&value, span);
                let present = self.stored(Value::Present(value.clone()), scalar, what, span);
                self.scalar_choice(&is(value, none), Expr::Const(scalar.none()), present, span)
            }
            value => match (self.present(value, what, span), scalar.sort) {
                (value, Sort::Machine(ty)) if self.overflow == Overflow::Wrap => wrap(ty, value),
                (value, _) if scalar.is_optional => self.checked(value, scalar.range, Check::Range, what, span),
                (value, _) => value,
            },
        }
    }
}

/// An optional `value` in which `new` stands for `none` in place of `old`.
fn recoded(value: Expr, old: i64, new: i64) -> Expr {
    if old == new {
        return value;
    }
    Expr::total([Expr::folded_binary(BinaryOp::Mul, is(value.clone(), old), Expr::Const(new - old)), value])
}
