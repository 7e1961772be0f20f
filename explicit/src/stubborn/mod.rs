//! Searches that leave out most of the orders in which independent steps can happen: see `docs/internals/reduced-searches.md`.
//!
//! Each first tries a few thousand states, and steps aside if the reduction takes nearly all of their steps.

mod analysis;
mod atoms;
mod cells;
mod explore;
mod footprint;
mod lasso;
mod reach;
mod reduction;
mod rules;
mod sticky;

use spelunk_runtime::Cutoff;
use spelunk_runtime::search::Ending;

pub use self::explore::explore_reduced;
pub use self::{lasso::find_lasso, reach::reach};

use crate::Finding;

/// After so many states, a reduction that takes more than this share of the steps saves less than it costs.
/// The first trial is short, since a set that grows to all commands is the dearest.
const TRIALS: [(u64, f64); 2] = [(1_500, 0.97), (20_000, 0.75)];

/// How a search ends at its limit on states.
const TOO_MANY: Ending = Ending::Cutoff(Cutoff::States);

/// Moves the mark for stepping aside to the outside.
fn unless_aside<T>(finding: Finding<Option<T>>) -> Option<Finding<T>> {
    match finding {
        Finding::Done(found) => found.map(Finding::Done),
        Finding::Stopped(stop) => Some(Finding::Stopped(stop)),
    }
}

#[cfg(test)]
mod tests;
