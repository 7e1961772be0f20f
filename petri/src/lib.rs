//! Petri nets as mathematics, and their lowering to guarded commands.
//!
//! This crate knows no file format.

#![forbid(unsafe_code)]

pub mod algebra;
mod class;
pub mod coloured;
mod enabled;
mod facts;
mod firing;
mod flaw;
mod lower;
mod net;
mod normal;
mod outlook;
mod priority;
#[cfg(feature = "random")]
pub mod random;
mod reduce;
pub mod scout;
mod skeleton;
pub mod structure;

pub use class::Class;
pub use facts::Invariant;
pub use flaw::{Flaw, MAX_PRIORITY_TESTS};
pub use lower::{counter, lower};
pub use net::{
    Arc, ArcKind, MAX_PLACES, MAX_TRANSITIONS, Marking, Net, Place, PlaceId, Priority, Transition, TransitionId, Unit,
    UnitId,
};
pub use outlook::Outlook;
pub use reduce::{Preserved, Reduced, reduce};
pub use skeleton::{Skeleton, skeleton};

/// A net of either kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AnyNet {
    /// A place/transition net.
    Plain(Net),
    /// A symmetric net.
    Coloured(coloured::ColouredNet),
}

impl AnyNet {
    /// The place/transition net, if it is one.
    pub fn plain(self) -> Option<Net> {
        match self {
            Self::Plain(net) => Some(net),
            Self::Coloured(_) => None,
        }
    }

    /// The symmetric net, if it is one.
    pub fn coloured(self) -> Option<coloured::ColouredNet> {
        match self {
            Self::Plain(_) => None,
            Self::Coloured(net) => Some(net),
        }
    }
}
