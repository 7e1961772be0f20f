//! Counting and measuring state spaces.

mod examples;
pub mod limits;
mod lossy;
mod profile;
mod stats;
pub mod widening;
