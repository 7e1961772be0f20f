//! LTL formulas that share their parts, and whose negation is one bit.
//!
//! Only `&&`, `X`, `U` and `W` are stored. Their negations show as `||`, `X`, `R` and `M`, so every term is in negation
//! normal form, and each rule written for an operator serves its dual too.

use std::ops::Not;

use foldhash::HashMap;

use crate::AtomId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

pub const TRUE: Term = Term(0);
pub const FALSE: Term = Term(1);

/// The top of a term. `F f` is `true U f`, and `G f` is `false R f`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Const(bool),
    Literal(AtomId, bool),
    And(Vec<Term>),
    Or(Vec<Term>),
    Next(Term),
    Until(Term, Term),
    WeakUntil(Term, Term),
    Release(Term, Term),
    /// `f M g`: `f R g`, and `f` does hold at some time.
    StrongRelease(Term, Term),
}

pub struct Terms {
    /// Each term's shape, and whether it is eventual.
    entries: Vec<(Shape, bool)>,
    ids: HashMap<Shape, Term>,
    pub(super) implications: HashMap<(Term, Term), bool>,
    /// How many more pairs may be compared. Simplifying is optional, so without fuel it just stops.
    pub(super) fuel: u32,
    /// How many merges of conjuncts are under way.
    pub(super) merges: u32,
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub fn negated(terms: &[Term]) -> Vec<Term> {
    terms.iter().map(|&term| !term).collect()
}

impl Shape {
    fn dual(&self) -> Self {
        match *self {
            Self::Const(value) => Self::Const(!value),
            Self::Literal(atom, value) => Self::Literal(atom, !value),
            Self::And(ref operands) => Self::Or(negated(operands)),
            Self::Or(ref operands) => Self::And(negated(operands)),
            Self::Next(f) => Self::Next(!f),
            Self::Until(f, g) => Self::Release(!f, !g),
            Self::Release(f, g) => Self::Until(!f, !g),
            Self::WeakUntil(f, g) => Self::StrongRelease(!f, !g),
            Self::StrongRelease(f, g) => Self::WeakUntil(!f, !g),
        }
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            ids: HashMap::default(),
            implications: HashMap::default(),
            fuel: 500_000,
            merges: 0,
        };
        terms.intern(Shape::Const(true));
        terms
    }

    pub fn shape(&self, term: Term) -> &Shape {
        &self.entries[term.0 as usize].0
    }

    /// Whether the form of `term` shows that it equals `F term`.
    pub fn is_eventual(&self, term: Term) -> bool {
        self.entries[term.0 as usize].1
    }

    /// Whether the form of `term` shows that it equals `G term`.
    pub fn is_universal(&self, term: Term) -> bool {
        self.is_eventual(!term)
    }

    /// Whether no finite prefix matters to `term`, as with `GF f`.
    pub fn is_suspendable(&self, term: Term) -> bool {
        self.is_eventual(term) && self.is_universal(term)
    }

    /// The term of exactly this shape.
    pub fn intern(&mut self, shape: Shape) -> Term {
        if let Some(&term) = self.ids.get(&shape) {
            return term;
        }
        let (term, dual) = (Term(self.entries.len() as u32), shape.dual());
        for (term, shape) in [(term, shape), (!term, dual)] {
            self.entries.push((shape.clone(), self.shows_eventual(&shape)));
            self.ids.insert(shape, term);
        }
        term
    }

    fn shows_eventual(&self, shape: &Shape) -> bool {
        match *shape {
            Shape::Const(_) | Shape::Until(TRUE, _) => true,
            Shape::Literal(..) => false,
            Shape::And(ref operands) | Shape::Or(ref operands) => {
                operands.iter().all(|&operand| self.is_eventual(operand))
            }
            Shape::Next(f) | Shape::Until(_, f) => self.is_eventual(f),
            Shape::WeakUntil(f, g) | Shape::Release(f, g) | Shape::StrongRelease(f, g) => {
                self.is_eventual(f) && self.is_eventual(g)
            }
        }
    }
}
