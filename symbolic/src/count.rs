//! The size of a state space.

use num_bigint::BigUint;
use spelunk_ir::Model;
use spelunk_runtime::Cutoff;
use spelunk_trace::Run;

use crate::equations::Equations;
use crate::{Limits, explore};

/// One of the numbers that describe the size of a state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Figure {
    /// The reachable states.
    States,
    /// The steps from them.
    Transitions,
    /// Those without a step.
    Deadlocks,
    /// For a net, the most tokens in one place.
    MaxTokenInPlace,
    /// For a net, the most tokens in one marking.
    MaxTokenPerMarking,
}

/// How counting has ended, within the limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Counting {
    /// Every figure has been told.
    Done,
    /// None has, since a step faults. The run leads there, unless the model has a property process.
    Fault(Option<Run>),
}

/// Tells each of the `figures` of a verified model as soon as it is known, in the product with the property process.
pub fn count(
    model: &Model,
    figures: &[Figure],
    limits: &Limits<'_>,
    mut tell: impl FnMut(Figure, BigUint) + Send,
) -> Result<Counting, Cutoff> {
    let mut open = figures.to_vec();
    if let Some(equations) = Equations::new(model, limits.control) {
        explore(&equations.residue(), limits, |space| {
            if let Some(most) = limits.max_states
                && equations.figure(space, Figure::States)? > Some(most.into())
            {
                return Err(Cutoff::States);
            }
            for figure in std::mem::take(&mut open) {
                equations.figure(space, figure)?.map_or_else(|| open.push(figure), |value| tell(figure, value));
            }
            Ok(())
        })?;
    }
    if open.is_empty() {
        return Ok(Counting::Done);
    }
    explore(model, limits, |space| {
        let faulty = space.faulty()?;
        if !faulty.is_empty() {
            return Ok(Counting::Fault(model.property.is_none().then(|| space.run_to(&faulty)).transpose()?));
        }
        for &figure in &open {
            tell(figure, space.figure(figure)?);
        }
        Ok(Counting::Done)
    })
}
