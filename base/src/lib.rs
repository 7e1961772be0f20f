//! Typed ids, flat tables and a meter of work: what analyses and solvers are built from.
//!
//! This crate knows no model, net or formula.

#![forbid(unsafe_code)]

pub mod bits;
mod id;
mod lists;
mod meter;
mod mix;

pub use id::{Id, IdVec};
pub use lists::Lists;
pub use meter::{GaveUp, Meter};
pub use mix::mix;
