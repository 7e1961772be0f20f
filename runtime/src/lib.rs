//! Explicit-state search over any [`System`]: the interface and its C ABI, the loader, stores and searches.
//!
//! This crate knows neither the IR nor any input language. A state is a fixed number of 64-bit words.

pub mod abi;
pub mod batch;
mod control;
mod crew;
pub mod cycle;
pub mod executor;
pub mod graph;
pub mod library;
pub mod memory;
pub mod probe;
pub mod search;
mod stopwatch;
pub mod store;
pub mod stubborn;
mod system;

pub use control::{Control, Cutoff, Gate};
pub use crew::Crew;
pub use stopwatch::{Phase, PhaseTimes, Stopwatch};
pub use system::{BatchSize, Expander, Shape, System};

/// The text of the modules `batch` and `abi`, which a compiler copies into each library so that both sides agree.
pub const INTERFACE_SOURCES: [(&str, &str); 2] = [("batch", include_str!("batch.rs")), ("abi", include_str!("abi.rs"))];

/// The text of `spelunk.h`, which declares the same for C.
pub const C_HEADER: &str = include_str!("../include/spelunk.h");
