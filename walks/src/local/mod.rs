//! CTL on the fly: only the states and subformulas that the verdict depends on are looked at.
//!
//! As in the certain-zero algorithm (Dalsgaard et al., 2018), both values are final once found. Unlike there, no part of
//! the dependency graph can hold up the rest: every attempt has a bound on its work, and the bounds grow.

mod algebra;
mod foresight;
mod inquiry;
mod liveness;
mod memory;
mod prover;
mod reduction;
mod search;
mod structure;
mod style;
mod witness;

use spelunk_ir::ranges::Risk;
use spelunk_ir::{CommandId, Model};
use spelunk_logic::Temporal;
use spelunk_logic::ctl::{Ctl, NormalForm};
use spelunk_runtime::Cutoff;

use self::inquiry::Inquiry;
pub use self::liveness::{Death, refute_liveness};
use self::prover::Halt;
use crate::Limits;

/// The most temporal operators in a formula once it is written out. Nested equivalences double them.
const LARGEST: u32 = 10_000;

/// The value of a formula in the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The value.
    pub holds: bool,
    /// The path that shows it, as far as one path can, and where its loop starts.
    pub steps: Option<(Vec<CommandId>, Option<usize>)>,
}

/// Runs until `formula` is decided or a limit is reached. Steps aside if there are binders, or if anything may fault.
pub fn decide(model: &Model, formula: &Temporal<Ctl>, limits: &Limits<'_>) -> Option<Result<Decision, Cutoff>> {
    let may_fault = formula.atoms.iter().any(|atom| model.may_fault(&atom.expr));
    let mut terms = NormalForm::default();
    let root = terms.add(&formula.formula);
    if may_fault || terms.size(root) > LARGEST || !is_faultless(model) {
        return None;
    }
    finding(Inquiry::new(model, &formula.atoms, limits).decide(terms, root))
}

/// A place that overflows does not count here. It ends the search that meets it.
fn is_faultless(model: &Model) -> bool {
    model.analyses().risks().iter().all(|&risk| risk == Risk::None)
}

fn finding<T>(outcome: Result<T, Halt>) -> Option<Result<T, Cutoff>> {
    match outcome {
        Ok(answer) => Some(Ok(answer)),
        Err(Halt::Cutoff(cutoff)) => Some(Err(cutoff)),
        Err(Halt::Unfit) => None,
    }
}

#[cfg(test)]
mod tests;
