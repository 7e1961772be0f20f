//! Decides by SAT whether a condition is reachable: on an unrolling of the model, by an inductive invariant, or on a complete
//! prefix of a net's unfolding.
//!
//! This crate knows nothing of the scheduler or of input languages. A model has no property process here.

#![forbid(unsafe_code)]

mod bmc;
mod circuit;
mod pdr;
pub mod prefix;

use spelunk_base::GaveUp;
use spelunk_ir::{CommandId, Expr};

pub use self::bmc::Bmc;
pub use self::pdr::Pdr;

/// A way to decide goals. It keeps what it has learnt, for the same goal and for others.
pub trait Prover {
    /// Works on `goal` until there is an answer or its meter is spent.
    fn decide(&mut self, goal: &Expr) -> Result<Answer, GaveUp>;
}

/// What a [`Prover`] has found out about a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// These commands lead to a state that satisfies it.
    Reached(Vec<CommandId>),
    /// No reachable state satisfies it, and no step faults.
    Unreachable,
    /// These commands lead to a state in which a step faults.
    Fault(Vec<CommandId>),
    /// More work will not help.
    Hopeless,
    /// What was found does not stand up to its check. That is a bug.
    Inconsistent,
}

#[cfg(test)]
mod tests;
