//! Counting and measuring state spaces.

mod examples;
pub mod limits;
mod profile;
mod stats;
pub mod widening;
