//! Conditions on a binding.

use std::ops::Not;

use super::{Scalar, Value};

/// A condition, in negation normal form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Two values of one sort, compared by their positions.
    Compare(Scalar, Comparison, Scalar),
    /// Each of these holds. With none, it is true.
    And(Vec<Guard>),
    /// One of these holds. With none, it is false.
    Or(Vec<Guard>),
}

/// How the left value stands to the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// It is the same.
    Equal,
    /// It is another.
    Unequal,
    /// It comes before.
    Less,
    /// It does not come after.
    LessOrEqual,
}

impl Guard {
    /// Whether it holds under `binding`.
    pub(crate) fn holds(&self, binding: &[Value]) -> bool {
        match self {
            Self::Compare(left, comparison, right) => {
                let (left, right) = (left.evaluate(binding), right.evaluate(binding));
                match comparison {
                    Comparison::Equal => left == right,
                    Comparison::Unequal => left != right,
                    Comparison::Less => left < right,
                    Comparison::LessOrEqual => left <= right,
                }
            }
            Self::And(guards) => guards.iter().all(|guard| guard.holds(binding)),
            Self::Or(guards) => guards.iter().any(|guard| guard.holds(binding)),
        }
    }

    /// The guards whose conjunction this is. None of them is a conjunction itself.
    pub(crate) fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(guards) => guards.iter().flat_map(Self::conjuncts).collect(),
            Self::Or(guards) if guards.len() == 1 => guards[0].conjuncts(),
            _ => vec![self],
        }
    }
}

impl Default for Guard {
    /// The guard that always holds.
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl Not for Guard {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Compare(left, Comparison::Equal, right) => Self::Compare(left, Comparison::Unequal, right),
            Self::Compare(left, Comparison::Unequal, right) => Self::Compare(left, Comparison::Equal, right),
            Self::Compare(left, Comparison::Less, right) => Self::Compare(right, Comparison::LessOrEqual, left),
            Self::Compare(left, Comparison::LessOrEqual, right) => Self::Compare(right, Comparison::Less, left),
            Self::And(guards) => Self::Or(guards.into_iter().map(Self::not).collect()),
            Self::Or(guards) => Self::And(guards.into_iter().map(Self::not).collect()),
        }
    }
}
