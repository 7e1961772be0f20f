//! Searches that leave out most of the orders in which independent steps can happen: see `docs/stubborn-sets.md`.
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

pub use self::explore::explore_reduced;
pub(crate) use self::{lasso::find_lasso, reach::reach};

use crate::finding::Finding;

/// The states after which a reduction is judged.
const TRIAL_STATES: u64 = 20_000;

/// A reduction that takes a greater share of the steps saves less than it costs.
const WORTHWHILE_SHARE: f64 = 0.75;

/// Moves the mark for stepping aside to the outside.
fn unless_aside<T>(finding: Finding<Option<T>>) -> Option<Finding<T>> {
    match finding {
        Finding::Done(found) => found.map(Finding::Done),
        Finding::Stopped(stop) => Some(Finding::Stopped(stop)),
    }
}

#[cfg(test)]
mod tests;
