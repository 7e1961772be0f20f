//! Integers as bits in two's complement, with just the width that their range needs.

use spelunk_ir::{BinaryOp, IntType, Range, UnaryOp};
use spelunk_solver::sat::{Bit, Sat};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The least significant first. The last is the sign, and repeats for ever.
    bits: Vec<Bit>,
    pub range: Range,
}

/// With the sign.
pub fn width(range: Range) -> usize {
    let magnitude = |value: i64| i64::BITS - (value ^ (value >> 63)).leading_zeros();
    1 + magnitude(range.min).max(magnitude(range.max)) as usize
}

impl Word {
    /// `bit` gives each position in turn. Those that the range decides are not asked for.
    fn new(range: Range, mut bit: impl FnMut(usize) -> Bit) -> Self {
        let varying = (i64::BITS - (range.min ^ range.max).leading_zeros()) as usize;
        let at = |position| if position < varying { bit(position) } else { (range.min >> position & 1 == 1).into() };
        Self { bits: (0..width(range)).map(at).collect(), range }
    }

    pub fn constant(value: i64) -> Self {
        Self::new(Range::single(value), |_| Bit::FALSE)
    }

    pub fn of_truth(truth: Bit) -> Self {
        let range = Range::new((truth == Bit::TRUE).into(), (truth != Bit::FALSE).into());
        Self::new(range, |_| truth)
    }

    /// Any value of `range`.
    pub fn fresh(sat: &mut Sat<'_>, range: Range) -> Self {
        let word = Self::new(range, |_| sat.fresh());
        let outside = Self { range: Range::new(i64::MIN, i64::MAX), ..word.clone() }.leaves(sat, range);
        sat.require([!outside]);
        word
    }

    pub fn bit(&self, position: usize) -> Bit {
        self.bits[position.min(self.bits.len() - 1)]
    }

    fn sign(&self) -> Bit {
        self.bit(usize::MAX)
    }

    /// The same where it lies in `range`. Elsewhere its value means nothing.
    pub fn narrowed(&self, range: Range) -> Self {
        Self::new(self.range.meet(range).unwrap_or(Range::single(range.min)), |position| self.bit(position))
    }

    pub fn leaves(&self, sat: &mut Sat<'_>, range: Range) -> Bit {
        let sides = [self.less(sat, &Self::constant(range.min)), Self::constant(range.max).less(sat, self)];
        sat.any(sides)
    }

    pub fn is_true(&self, sat: &mut Sat<'_>) -> Bit {
        sat.any(self.bits.iter().copied())
    }

    pub fn equals(&self, sat: &mut Sat<'_>, other: &Self) -> Bit {
        if self.range.meet(other.range).is_none() {
            return Bit::FALSE;
        }
        let positions = 0..self.bits.len().max(other.bits.len());
        let differences = Vec::from_iter(positions.map(|position| sat.differ(self.bit(position), other.bit(position))));
        !sat.any(differences)
    }

    pub fn less(&self, sat: &mut Sat<'_>, other: &Self) -> Bit {
        if let Some(truth) = BinaryOp::Lt.range(self.range, other.range).as_single() {
            return (truth == 1).into();
        }
        let sign = self.bits.len().max(other.bits.len()) - 1;
        (0..=sign).fold(Bit::FALSE, |less, position| {
            let differ = sat.differ(self.bit(position), other.bit(position));
            sat.choose(differ, other.bit(position).under(position != sign), less)
        })
    }

    pub fn choose(sat: &mut Sat<'_>, condition: Bit, then: &Self, otherwise: &Self) -> Self {
        match condition {
            Bit::TRUE => then.clone(),
            Bit::FALSE => otherwise.clone(),
            _ => {
                Self::new(then.range.join(otherwise.range), |at| sat.choose(condition, then.bit(at), otherwise.bit(at)))
            }
        }
    }

    pub fn unary(&self, sat: &mut Sat<'_>, op: UnaryOp) -> Self {
        let (range, kept) =
            (op.range(self.range), |bits: usize| move |position: usize| self.bit(position.min(bits - 1)));
        match op {
            UnaryOp::Negate => Self::constant(0).binary(sat, BinaryOp::Sub, self),
            UnaryOp::Complement => Self::new(range, |position| !self.bit(position)),
            UnaryOp::Not => Self::of_truth(!self.is_true(sat)),
            UnaryOp::Wrap(IntType::U8) => Self::new(range, kept(8)),
            UnaryOp::Wrap(IntType::I16) => Self::new(range, kept(16)),
            UnaryOp::Wrap(IntType::I32) => Self::new(range, kept(32)),
        }
    }

    /// With a divisor of zero its value means nothing.
    pub fn binary(&self, sat: &mut Sat<'_>, op: BinaryOp, other: &Self) -> Self {
        let range = op.range(self.range, other.range);
        let [left, right] = [self, other].map(|word| word.spread(width(range)));
        let bits = match op {
            _ if range.as_single().is_some() => Vec::new(),
            BinaryOp::Eq | BinaryOp::Ne => return Self::of_truth(self.equals(sat, other).under(op == BinaryOp::Eq)),
            BinaryOp::Lt | BinaryOp::Ge => return Self::of_truth(self.less(sat, other).under(op == BinaryOp::Lt)),
            BinaryOp::Gt | BinaryOp::Le => return Self::of_truth(other.less(sat, self).under(op == BinaryOp::Gt)),
            BinaryOp::BitAnd => return Self::new(range, |at| sat.all([left[at], right[at]])),
            BinaryOp::BitOr => return Self::new(range, |at| sat.any([left[at], right[at]])),
            BinaryOp::BitXor => return Self::new(range, |at| sat.differ(left[at], right[at])),
            BinaryOp::Add => add(sat, &left, &right, false).0,
            BinaryOp::Sub => add(sat, &left, &right, true).0,
            BinaryOp::Mul => multiply(sat, &left, &right),
            BinaryOp::Div | BinaryOp::Rem => self.divide(sat, other, op == BinaryOp::Div),
            BinaryOp::Shl => {
                shift(sat, left, other, |bits, at, by| at.checked_sub(by).map_or(Bit::FALSE, |from| bits[from]))
            }
            BinaryOp::Shr => shift(sat, self.bits.clone(), other, |bits, at, by| bits[(at + by).min(bits.len() - 1)]),
        };
        Self::new(range, |position| bits[position.min(bits.len() - 1)])
    }

    fn spread(&self, width: usize) -> Vec<Bit> {
        (0..width).map(|position| self.bit(position)).collect()
    }

    /// Long division of the magnitudes.
    fn divide(&self, sat: &mut Sat<'_>, divisor: &Self, wants_quotient: bool) -> Vec<Bit> {
        let width = 1 + self.bits.len().max(divisor.bits.len());
        let [mut quotient, magnitude] = [self, divisor].map(|word| negate_if(sat, word.sign(), &word.spread(width)));
        let mut rest = vec![Bit::FALSE; width];
        for position in (0..width).rev() {
            rest.rotate_right(1);
            rest[0] = quotient[position];
            let (less, fits) = add(sat, &rest, &magnitude, true);
            rest.iter_mut().zip(less).for_each(|(rest, less)| *rest = sat.choose(fits, less, *rest));
            quotient[position] = fits;
        }
        let signs_differ = sat.differ(self.sign(), divisor.sign());
        if wants_quotient { negate_if(sat, signs_differ, &quotient) } else { negate_if(sat, self.sign(), &rest) }
    }
}

/// The sum or the difference, and its carry.
fn add(sat: &mut Sat<'_>, left: &[Bit], right: &[Bit], subtracts: bool) -> (Vec<Bit>, Bit) {
    let (mut sum, mut carry) = (Vec::new(), Bit::from(subtracts));
    for (&left, &right) in left.iter().zip(right) {
        let differ = sat.differ(left, right.under(!subtracts));
        sum.push(sat.differ(differ, carry));
        carry = sat.choose(differ, carry, left);
    }
    (sum, carry)
}

fn negate_if(sat: &mut Sat<'_>, condition: Bit, bits: &[Bit]) -> Vec<Bit> {
    let mut has_lower = Bit::FALSE;
    let negate = |&bit: &Bit| {
        let flips = sat.all([condition, has_lower]);
        has_lower = if condition == Bit::FALSE { has_lower } else { sat.any([has_lower, bit]) };
        sat.differ(bit, flips)
    };
    bits.iter().map(negate).collect()
}

fn multiply(sat: &mut Sat<'_>, left: &[Bit], right: &[Bit]) -> Vec<Bit> {
    let mut product = vec![Bit::FALSE; left.len()];
    for (position, &factor) in right.iter().enumerate().filter(|(_, factor)| **factor != Bit::FALSE) {
        let row = Vec::from_iter(left[..left.len() - position].iter().map(|&bit| sat.all([bit, factor])));
        let upper = add(sat, &product[position..], &row, false).0;
        product[position..].copy_from_slice(&upper);
    }
    product
}

/// By the low six bits of `amount`. `source` gives the bit that comes to a position by a fixed amount.
fn shift(sat: &mut Sat<'_>, bits: Vec<Bit>, amount: &Word, source: fn(&[Bit], usize, usize) -> Bit) -> Vec<Bit> {
    (0..6).fold(bits, |bits, stage| {
        (0..bits.len()).map(|at| sat.choose(amount.bit(stage), source(&bits, at, 1 << stage), bits[at])).collect()
    })
}
