//! Guards and effects on packed words: what the bytecode assembler and the Rust generator both translate.
//!
//! Nothing here fails but where it says so. Lowering keeps only the checks that ranges cannot rule out.

mod effect;
mod linear;
mod lower;
mod seek;
mod value;

pub(crate) use lower::Lowering;
use spelunk_ir::{BinaryOp, Range, UnaryOp};
pub(crate) use value::Value;

use crate::kernel::Trouble;
use crate::layout::{Field, Grid};

/// An integer expression over a packed state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Const(i64),
    Field(Field),
    /// 1 when the field, of at most 32 bits, lies between the two bounds, both included.
    Within(Field, u32, u32),
    /// How many of these bits of this word are set.
    Count(u32, u64),
    /// The field of a grid at an index that is in range.
    Element(Grid, Box<Term>),
    /// The program's constant at an offset plus an index that is in range.
    Lookup(u32, Box<Term>),
    /// The first index of a grid, from one in range on, whose field is not zero; or else its length.
    Occupied(Grid, Box<Term>),
    Temp(u32),
    /// The value of a binder.
    Bound(u32),
    /// Whether a binder has a value below the size that passes; it is left at the first. The operands are the value to
    /// start from, a value from the present one on to jump to, and the test.
    Seek(u32, u32, Box<[Term; 3]>),
    Deadlock,
    Unary(UnaryOp, Box<Term>),
    /// Division by zero gives zero.
    Binary(BinaryOp, Box<Term>, Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
    Sum(Vec<Term>),
    /// The operand, which gives trouble when it is outside the range.
    Checked(Box<Term>, Range, Trouble),
    /// The operand, which faults when it is zero.
    NonZero(Box<Term>),
}

/// A change of one field that needs no expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Set(u64),
    /// Overflows when the sum does not fit the field. It never goes below zero.
    Add(i64),
    /// Sets a field that must be zero, and overflows otherwise.
    Occupy(u64),
}

/// One part of an effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Update(Field, Update),
    Store(Field, Term),
    /// The index, then the value.
    StoreElement(Grid, Term, Term),
    /// Evaluates a term for its checks alone.
    Discard(Term),
    Let(u32, Term),
    If(Term, Vec<Action>, Vec<Action>),
    Fail(Trouble),
}

/// A piece of code that the kernel calls by number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine {
    Value(Term),
    Effect(Vec<Action>),
}

impl Term {
    /// The direct subterms.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, rest): (Option<&Self>, &[Self]) = match self {
            Self::Const(_)
            | Self::Field(_)
            | Self::Within(..)
            | Self::Count(..)
            | Self::Temp(_)
            | Self::Bound(_)
            | Self::Deadlock => (None, &[]),
            Self::Seek(.., operands) => (None, &**operands),
            Self::Element(_, operand)
            | Self::Occupied(_, operand)
            | Self::Lookup(_, operand)
            | Self::Unary(_, operand)
            | Self::Checked(operand, ..)
            | Self::NonZero(operand) => (Some(operand), &[]),
            Self::Binary(_, left, right) => (Some(left), std::slice::from_ref(right)),
            Self::And(operands) | Self::Or(operands) | Self::Sum(operands) => (None, operands),
        };
        first.into_iter().chain(rest)
    }

    pub fn size(&self) -> usize {
        1 + self.operands().map(Self::size).sum::<usize>()
    }

    pub fn has_loop(&self) -> bool {
        matches!(self, Self::Seek(..)) || self.operands().any(Self::has_loop)
    }

    pub fn can_fail(&self) -> bool {
        matches!(self, Self::Checked(..) | Self::NonZero(_)) || self.operands().any(Self::can_fail)
    }
}

impl Action {
    fn size(&self) -> usize {
        3 + match self {
            Self::Update(..) | Self::Fail(_) => 0,
            Self::Store(_, term) | Self::Discard(term) | Self::Let(_, term) => term.size(),
            Self::StoreElement(_, index, value) => 4 + index.size() + value.size(),
            Self::If(condition, then, otherwise) => {
                condition.size() + then.iter().chain(otherwise).map(Self::size).sum::<usize>()
            }
        }
    }
}

impl Routine {
    /// A measure of what it costs rustc.
    pub fn size(&self) -> usize {
        4 + match self {
            Self::Value(term) => term.size(),
            Self::Effect(actions) => actions.iter().map(Action::size).sum(),
        }
    }
}
