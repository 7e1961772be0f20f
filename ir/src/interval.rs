//! Interval arithmetic. Every result covers all values that the operator can give, wrapping included.

use crate::{BinaryOp, IntType, Range, UnaryOp};

impl Range {
    /// Every value.
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);

    /// Just `value`.
    pub const fn single(value: i64) -> Self {
        Self::new(value, value)
    }

    /// The only value, if there is just one.
    pub fn as_single(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// The least range that covers both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The common values, if there are any.
    pub fn meet(self, other: Self) -> Option<Self> {
        let common = Self::new(self.min.max(other.min), self.max.min(other.max));
        (common.min <= common.max).then_some(common)
    }

    /// Whether every value of `other` is one of these.
    pub fn covers(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The values of a condition, from what is possible for it.
    pub(crate) fn truth(may_fail: bool, may_hold: bool) -> Self {
        Self::new((!may_fail).into(), may_hold.into())
    }

    /// The least range that covers all values but `value`.
    pub(crate) fn without(self, value: i64) -> Option<Self> {
        (self != Self::single(value))
            .then(|| Self::new(self.min + i64::from(self.min == value), self.max - i64::from(self.max == value)))
    }

    /// The parts below `pivot` and from it on.
    fn split_at(self, pivot: i64) -> impl Iterator<Item = Self> {
        [Self::new(i64::MIN, pivot - 1), Self::new(pivot, i64::MAX)].into_iter().filter_map(move |half| self.meet(half))
    }
}

impl UnaryOp {
    /// A range that covers the operator's value on all of `operand`.
    pub fn range(self, operand: Range) -> Range {
        match self {
            Self::Negate => BinaryOp::Sub.range(Range::single(0), operand),
            Self::Complement => Range::new(!operand.max, !operand.min),
            Self::Not => BinaryOp::Eq.range(operand, Range::single(0)),
            Self::Wrap(target) => wrap(target, operand),
        }
    }
}

impl BinaryOp {
    /// A range that covers the operator's value on all of `left` and `right`. Zero divisors do not count.
    pub fn range(self, left: Range, right: Range) -> Range {
        match self {
            Self::Add => corners(left, right, |a, b| a + b),
            Self::Sub => corners(left, right, |a, b| a - b),
            Self::Mul => corners(left, right, |a, b| a * b),
            Self::Div => over_divisors(right, |divisors| corners(left, divisors, |a, b| a / b)),
            Self::Rem => over_divisors(right, |divisors| remainder(left, divisors)),
            Self::Shl => corners(left, shift_amounts(right), |a, b| a << b),
            Self::Shr => corners(left, shift_amounts(right), |a, b| a >> b),
            Self::BitAnd => bitwise(left, right, and),
            Self::BitOr => bitwise(left, right, or),
            Self::BitXor => bitwise(left, right, xor),
            Self::Eq => Range::truth(left != right || left.min < left.max, left.meet(right).is_some()),
            Self::Ne => UnaryOp::Not.range(Self::Eq.range(left, right)),
            Self::Lt => Range::truth(left.max >= right.min, left.min < right.max),
            Self::Le => Range::truth(left.max > right.min, left.min <= right.max),
            Self::Gt => Self::Lt.range(right, left),
            Self::Ge => Self::Le.range(right, left),
        }
    }
}

/// `wrapped`, the images of two exact ends `width` apart, if the values between them do not cross a wrapping point.
fn unbroken(wrapped: Range, width: u128) -> Option<Range> {
    (wrapped.min <= wrapped.max && u128::from(wrapped.max.abs_diff(wrapped.min)) == width).then_some(wrapped)
}

fn wrap(target: IntType, operand: Range) -> Range {
    let [min, max] = [operand.min, operand.max].map(|end| UnaryOp::Wrap(target).apply(end));
    unbroken(Range::new(min, max), operand.max.abs_diff(operand.min).into()).unwrap_or(target.range())
}

/// The range of an operator that is monotone in each operand while the other stays fixed.
fn corners(left: Range, right: Range, exact: impl Fn(i128, i128) -> i128) -> Range {
    let [a, b, c, d] = [(left.min, right.min), (left.min, right.max), (left.max, right.min), (left.max, right.max)]
        .map(|(left, right)| exact(left.into(), right.into()));
    let (min, max) = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
    unbroken(Range::new(min as i64, max as i64), max.abs_diff(min)).unwrap_or(Range::ALL)
}

/// Joins `of` over the negative and the positive divisors. With neither, any answer is right.
fn over_divisors(divisors: Range, of: impl Fn(Range) -> Range) -> Range {
    divisors.split_at(0).filter_map(|part| part.without(0)).map(of).reduce(Range::join).unwrap_or(Range::single(0))
}

/// For divisors of one sign.
fn remainder(left: Range, divisors: Range) -> Range {
    let quotients = corners(left, divisors, |a, b| a / b);
    let greatest = (divisors.min.unsigned_abs().max(divisors.max.unsigned_abs()) - 1) as i64;
    let signed = Range::new(left.min.clamp(-greatest, 0), left.max.clamp(0, greatest));
    if quotients.as_single().is_none() {
        return signed;
    }
    BinaryOp::Sub.range(left, BinaryOp::Mul.range(quotients, divisors)).meet(signed).unwrap_or(signed)
}

fn shift_amounts(amounts: Range) -> Range {
    if amounts.min >> 6 == amounts.max >> 6 {
        Range::new(amounts.min & 63, amounts.max & 63)
    } else {
        Range::new(0, 63)
    }
}

/// Joins `of` over the parts of one sign, within which signed and unsigned order agree.
fn bitwise(left: Range, right: Range, of: fn(Range, Range) -> Range) -> Range {
    let parts = left.split_at(0).flat_map(|left| right.split_at(0).map(move |right| of(left, right)));
    parts.reduce(Range::join).unwrap_or(Range::ALL)
}

/// The one-bit masks at which values within either range can differ, from the highest down.
fn varying_bits(left: Range, right: Range) -> impl Iterator<Item = i64> {
    let varying = (left.min ^ left.max) | (right.min ^ right.max);
    (0..i64::BITS - varying.leading_zeros()).rev().map(|position| 1 << position)
}

/// The exact bounds, after Warren (Hacker's Delight, chapter 4).
fn or(left: Range, right: Range) -> Range {
    // The least value: setting a bit that the other operand supplies anyway clears all lower ones.
    let raise = |this: Range, other: Range, bit: i64| {
        let raised = (this.min | bit) & -bit;
        (!this.min & other.min & bit != 0 && raised <= this.max).then_some(raised | other.min)
    };
    // The greatest value: giving up a bit that both operands have sets all lower ones.
    let lower = |this: Range, other: Range, bit: i64| {
        let lowered = (this.max & !bit) | (bit - 1);
        (this.max & other.max & bit != 0 && lowered >= this.min).then_some(lowered | other.max)
    };
    let min = varying_bits(left, right).find_map(|bit| raise(left, right, bit).or(raise(right, left, bit)));
    let max = varying_bits(left, right).find_map(|bit| lower(left, right, bit).or(lower(right, left, bit)));
    Range::new(min.unwrap_or(left.min | right.min), max.unwrap_or(left.max | right.max))
}

fn not(operand: Range) -> Range {
    UnaryOp::Complement.range(operand)
}

fn and(left: Range, right: Range) -> Range {
    not(or(not(left), not(right)))
}

fn xor(left: Range, right: Range) -> Range {
    let (only_left, only_right) = (and(left, not(right)), and(not(left), right));
    let from_zero = |range: Range| Range::new(range.max & i64::MIN, range.max);
    Range::new(only_left.min | only_right.min, or(from_zero(only_left), from_zero(only_right)).max)
}
