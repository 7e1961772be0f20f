//! Searches that move one unpacked state forth and back: hunts for witnesses, dives for lassos, and CTL on the fly.
//!
//! They need neither a layout nor a store of all states. This crate knows nothing of the scheduler or of input languages.

#![forbid(unsafe_code)]

mod dive;
mod folded;
pub mod hunt;
mod limits;
pub mod local;
mod stepper;

pub use dive::dive;
pub use folded::FoldedWalk;
pub use limits::Limits;
pub use stepper::shorten;
