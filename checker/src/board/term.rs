//! LTL and CTL in one form with few operators, for rewriting, and the ways there and back.

use std::ops::Not;

use spelunk_logic::ctl::{CtlOp, Quantifier};
use spelunk_logic::ltl::LtlOp;
use spelunk_logic::{Atom, AtomId, Atoms, Formula, Temporal};

use super::goals::{Condition, Goals};
use crate::facts::GoalId;
use spelunk_ir::{Id, IdVec};

/// `<->` and `W` repeat an operand, so a term can be exponential in its formula. One with more nodes is not made.
const MOST_NODES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    State(Condition),
    Not(Box<Self>),
    And(Vec<Self>),
    /// Never with [`Paths::All`].
    Next(Paths, Box<Self>),
    Until(Paths, Box<Self>, Box<Self>),
}

/// Which paths an operator speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Paths {
    Some,
    All,
    /// The run at hand, as in LTL.
    Own,
}

/// The temporal operators of one logic.
pub(super) trait Operator: Sized {
    fn term(&self, term: &mut dyn FnMut(&Formula<Self>) -> Option<Term>) -> Option<Term>;
    fn next(operand: Formula<Self>) -> Self;
    fn until(paths: Paths, left: Formula<Self>, right: Formula<Self>) -> Self;
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::State(condition) => Self::State(!condition),
            Self::Not(operand) => *operand,
            Self::Next(Paths::Own, operand) => Self::Next(Paths::Own, Box::new(!*operand)),
            _ => Self::Not(self.into()),
        }
    }
}

impl Term {
    pub fn constant(holds: bool) -> Self {
        Self::State(Condition::constant(holds))
    }

    pub fn as_constant(&self) -> Option<bool> {
        if let Self::State(condition) = self { condition.as_constant() } else { None }
    }

    pub fn until(paths: Paths, left: Self, right: Self) -> Self {
        Self::Until(paths, left.into(), right.into())
    }

    pub fn finally(paths: Paths, operand: Self) -> Self {
        Self::until(paths, Self::constant(true), operand)
    }

    /// The operand, if this is `EF`, `AF` or `F` as `paths` says.
    pub fn as_finally(&self, paths: Paths) -> Option<&Self> {
        match self {
            Self::Until(own, left, right) if *own == paths && left.as_constant() == Some(true) => Some(right),
            _ => None,
        }
    }

    /// The condition, if this says that one is reachable.
    pub fn as_reach(&self) -> Option<Condition> {
        if let &Self::State(condition) = self.as_finally(Paths::Some)? { Some(condition) } else { None }
    }

    /// The term for `formula`, whose atoms are `conditions`.
    pub fn new<T: Operator>(formula: &Formula<T>, conditions: &IdVec<AtomId, Condition>) -> Option<Self> {
        Self::within(formula, conditions, &mut { MOST_NODES })
    }

    fn within<T: Operator>(
        formula: &Formula<T>,
        conditions: &IdVec<AtomId, Condition>,
        nodes: &mut usize,
    ) -> Option<Self> {
        *nodes = nodes.checked_sub(1)?;
        let mut term = |operand: &Formula<T>| Self::within(operand, conditions, nodes);
        let mut implies = |left, right| Some(!Self::And(vec![term(left)?, !term(right)?]));
        Some(match formula {
            Formula::Implies(left, right) => implies(left, right)?,
            Formula::Iff(left, right) => Self::And(vec![implies(left, right)?, implies(right, left)?]),
            &Formula::Const(holds) => Self::constant(holds),
            &Formula::Atom(atom) => Self::State(conditions[atom]),
            Formula::Not(operand) => !term(operand)?,
            Formula::And(operands) => Self::And(operands.iter().map(term).collect::<Option<_>>()?),
            Formula::Or(operands) => {
                !Self::And(operands.iter().map(|operand| term(operand).map(Not::not)).collect::<Option<_>>()?)
            }
            Formula::Temporal(operator) => operator.term(&mut term)?,
        })
    }

    /// The formula for this term, with an atom for each condition.
    pub fn spell<T: Operator>(&self, goals: &Goals<'_>) -> Temporal<Formula<T>> {
        let mut used = Vec::new();
        let formula = self.formula(&mut used);
        let atom =
            |(goal, number)| Atom { text: format!("a{number}"), expr: goals.spell(Condition { goal, holds: true }) };
        Temporal { formula, atoms: Atoms::from_iter(used.into_iter().zip(0..).map(atom)) }
    }

    fn formula<T: Operator>(&self, used: &mut Vec<GoalId>) -> Formula<T> {
        match (self, self.as_constant()) {
            (_, Some(holds)) => Formula::Const(holds),
            (Self::State(Condition { goal, holds }), _) => {
                let position = used.iter().position(|other| other == goal).unwrap_or(used.len());
                used.extend((position == used.len()).then_some(goal));
                let atom = Formula::Atom(AtomId::new(position));
                if *holds { atom } else { !atom }
            }
            (Self::Not(operand), _) => !operand.formula(used),
            (Self::And(operands), _) => Formula::And(operands.iter().map(|operand| operand.formula(used)).collect()),
            (Self::Next(_, operand), _) => T::next(operand.formula(used)).into(),
            (Self::Until(paths, left, right), _) => T::until(*paths, left.formula(used), right.formula(used)).into(),
        }
    }
}

impl Operator for LtlOp {
    fn term(&self, term: &mut dyn FnMut(&Formula<Self>) -> Option<Term>) -> Option<Term> {
        Some(match self {
            Self::Next(f) => Term::Next(Paths::Own, term(f)?.into()),
            Self::Finally(f) => Term::finally(Paths::Own, term(f)?),
            Self::Globally(f) => !Term::finally(Paths::Own, !term(f)?),
            Self::Until(f, g) => Term::until(Paths::Own, term(f)?, term(g)?),
            Self::Release(f, g) => !Term::until(Paths::Own, !term(f)?, !term(g)?),
            Self::WeakUntil(f, g) => !Term::until(Paths::Own, !term(g)?, Term::And(vec![!term(f)?, !term(g)?])),
        })
    }

    fn next(operand: Formula<Self>) -> Self {
        Self::Next(operand)
    }

    fn until(_: Paths, left: Formula<Self>, right: Formula<Self>) -> Self {
        if left == Formula::Const(true) { Self::Finally(right) } else { Self::Until(left, right) }
    }
}

impl Operator for CtlOp {
    fn term(&self, term: &mut dyn FnMut(&Formula<Self>) -> Option<Term>) -> Option<Term> {
        use Quantifier::{All, Exists};
        let paths = |quantifier| if quantifier == Exists { Paths::Some } else { Paths::All };
        Some(match self {
            Self::Next(Exists, f) => Term::Next(Paths::Some, term(f)?.into()),
            Self::Next(All, f) => !Term::Next(Paths::Some, (!term(f)?).into()),
            Self::Finally(quantifier, f) => Term::finally(paths(*quantifier), term(f)?),
            Self::Globally(Exists, f) => !Term::finally(Paths::All, !term(f)?),
            Self::Globally(All, f) => !Term::finally(Paths::Some, !term(f)?),
            Self::Until(quantifier, f, g) => Term::until(paths(*quantifier), term(f)?, term(g)?),
        })
    }

    fn next(operand: Formula<Self>) -> Self {
        Self::Next(Quantifier::Exists, operand)
    }

    fn until(paths: Paths, left: Formula<Self>, right: Formula<Self>) -> Self {
        let quantifier = if paths == Paths::Some { Quantifier::Exists } else { Quantifier::All };
        if left == Formula::Const(true) {
            Self::Finally(quantifier, right)
        } else {
            Self::Until(quantifier, left, right)
        }
    }
}
