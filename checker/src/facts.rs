//! Goals, and facts about them: what techniques tell each other.
//!
//! A goal asks for the greatest value of an expression in the reachable states, and a fact is an interval for that.

use std::sync::Arc;

use spelunk_explicit::Unbounded;
use spelunk_ir::{BinaryOp, Expr, Range, define_id};
use spelunk_trace::Trace;

define_id! {
    /// A goal of a board.
    pub(crate) GoalId
}

/// What it would do for a claim to settle a goal, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// It helps only if it is unreachable.
    Proof,
    /// It decides the claim or a part of it if it is reached.
    Witness,
    /// It does so either way.
    Verdict,
}

/// A goal that is worth working on.
#[derive(Clone, Debug)]
pub(crate) struct Lead {
    pub goal: GoalId,
    pub need: Need,
    /// A number if `is_value` is set, and else a condition.
    pub expr: Arc<Expr>,
    pub is_value: bool,
    pub known: Range,
    /// Whether a path that meets it is to be shown.
    pub wants_trace: bool,
}

/// News about the greatest value of a goal.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub goal: GoalId,
    pub within: Range,
    /// A path to the least value of that range.
    pub trace: Option<Trace>,
    pub growth: Option<Growth>,
}

/// That a value grows without end.
#[derive(Clone, Debug)]
pub(crate) struct Growth {
    /// One that was found on a smaller model is none of this one.
    pub pump: Option<Unbounded>,
}

impl Lead {
    /// The value that is sought: the next one up or, where only the path is missing, the greatest.
    pub fn threshold(&self) -> i64 {
        self.known.min + i64::from(self.is_open())
    }

    pub fn is_open(&self) -> bool {
        self.known.min < self.known.max
    }

    /// The condition that is sought.
    pub fn condition(&self) -> Expr {
        let expr = Expr::clone(&self.expr);
        if self.is_value { Expr::binary(BinaryOp::Ge, expr, Expr::Const(self.threshold())) } else { expr }
    }

    /// That no state meets the [condition](Self::condition).
    pub fn refuted(&self) -> Fact {
        Fact::at_most(self.goal, self.known.min)
    }
}

impl Fact {
    pub fn at_least(goal: GoalId, value: i64, trace: Option<Trace>) -> Self {
        Self { goal, within: Range::new(value, i64::MAX), trace, growth: None }
    }

    pub fn at_most(goal: GoalId, value: i64) -> Self {
        Self { goal, within: Range::new(i64::MIN, value), trace: None, growth: None }
    }

    pub fn endless(goal: GoalId, pump: Option<Unbounded>) -> Self {
        Self { goal, within: Range::single(i64::MAX), trace: None, growth: Some(Growth { pump }) }
    }
}
