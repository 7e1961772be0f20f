//! What LTL and CTL share: atoms, and the Boolean operators.

use spelunk_ir::{Expr, IdVec, define_id};

define_id! {
    /// An atom of one formula or automaton.
    pub AtomId
}

/// A question about one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    /// The question as a state formula.
    pub text: String,
    /// Not zero where the atom holds.
    pub expr: Expr,
}

/// The atoms of one formula or automaton.
pub type Atoms = IdVec<AtomId, Atom>;

/// A formula whose temporal operators are `T`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as in logic")]
pub enum Formula<T> {
    Const(bool),
    Atom(AtomId),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Implies(Box<Self>, Box<Self>),
    Iff(Box<Self>, Box<Self>),
    Temporal(Box<T>),
}

/// A formula or an automaton, with what its atoms mean in a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Temporal<F> {
    /// The formula or the automaton.
    pub formula: F,
    /// Its atoms.
    pub atoms: Atoms,
}

impl<T> Formula<T> {
    /// Whether it has a temporal operator.
    pub fn is_temporal(&self) -> bool {
        self.any_operator(&|_| true)
    }

    /// Whether `test` holds for one of the outermost temporal operators.
    pub(crate) fn any_operator(&self, test: &impl Fn(&T) -> bool) -> bool {
        match self {
            Self::Const(_) | Self::Atom(_) => false,
            Self::Not(operand) => operand.any_operator(test),
            Self::And(operands) | Self::Or(operands) => operands.iter().any(|operand| operand.any_operator(test)),
            Self::Implies(left, right) | Self::Iff(left, right) => left.any_operator(test) || right.any_operator(test),
            Self::Temporal(operator) => test(operator),
        }
    }
}

impl<T> std::ops::Not for Formula<T> {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl<T> From<T> for Formula<T> {
    fn from(operator: T) -> Self {
        Self::Temporal(Box::new(operator))
    }
}
