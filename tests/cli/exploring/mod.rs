//! Counting and measuring state spaces.

mod counting;
mod examples;
pub mod limits;
mod lossy;
mod profile;
mod stats;
mod symmetry;
pub mod widening;
