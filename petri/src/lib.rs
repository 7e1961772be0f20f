//! Petri nets as mathematics, and their lowering to guarded commands.
//!
//! This crate knows no file format.

#![forbid(unsafe_code)]

pub mod coloured;
mod facts;
mod lower;
mod net;

pub use lower::lower;
pub use net::{Arc, Net, Place, PlaceId, Transition, TransitionId, Unit, UnitId};
