//! Linear temporal logic over infinite runs, and its translation to automata.
//!
//! `rewrite` simplifies a formula as it enters the shared `terms`, and `tableau` builds a generalised automaton from
//! those, which [`automaton`](crate::automaton) then shrinks and degeneralises.

mod implication;
mod rewrite;
mod tableau;
mod terms;

use self::terms::Terms;
use crate::automaton::bdd::Bdds;
use crate::{Buchi, Budget, Formula, Refusal, Temporal};

/// An LTL formula.
pub type Ltl = Formula<LtlOp>;

/// A temporal operator of LTL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LtlOp {
    /// `X f`: `f` holds from the next state.
    Next(Ltl),
    /// `F f`: `f` holds now or later.
    Finally(Ltl),
    /// `G f`: `f` holds now and ever after.
    Globally(Ltl),
    /// `f U g`: `g` holds at some time, and `f` at every time before.
    Until(Ltl, Ltl),
    /// `f R g`: `g` holds up to and including the first time that `f` does, or for ever.
    Release(Ltl, Ltl),
    /// `f W g`: `f U g` or `G f`.
    WeakUntil(Ltl, Ltl),
}

/// An automaton that accepts exactly the words that satisfy `formula`.
pub fn translate(formula: &Ltl, budget: Budget) -> Result<Buchi, Refusal> {
    let mut terms = Terms::new();
    let root = terms.formula(formula);
    let mut bdds = Bdds::new(budget);
    let graph = tableau::build(&terms, root, &mut bdds)?;
    Buchi::new(graph, &mut bdds)
}

impl Ltl {
    /// Whether it has `X`. One without cannot tell a state from its repetition.
    pub fn has_next(&self) -> bool {
        self.any_operator(&|operator| match operator {
            LtlOp::Next(_) => true,
            LtlOp::Finally(f) | LtlOp::Globally(f) => f.has_next(),
            LtlOp::Until(f, g) | LtlOp::Release(f, g) | LtlOp::WeakUntil(f, g) => f.has_next() || g.has_next(),
        })
    }
}

impl Temporal<Ltl> {
    /// An automaton that accepts exactly the runs that violate the formula.
    pub fn violations(&self, budget: Budget) -> Result<Buchi, Refusal> {
        translate(&!self.formula.clone(), budget)
    }
}
