//! Drives the compiler and the runtime through searches of a model's states, and gives their results in its own names.
//!
//! This crate knows neither the scheduler, nor whether it runs on one process or on many.

#![forbid(unsafe_code)]

mod backend;
pub mod branching;
mod checkpoint;
mod compilation;
mod context;
mod driver;
mod dump;
mod engine;
mod error;
mod explore;
mod handwritten;
pub mod ltl;
mod monitor;
mod notes;
mod past_faults;
mod pool;
mod profile;
pub mod safety;
mod settings;
mod state_graph;
mod stop;
pub mod stubborn;
mod sweep;
pub mod symmetry;
mod tokens;

pub use compilation::Compilation;
pub use context::Context;
pub use error::{Error, Unusable};
pub use explore::{Exploration, explore};
pub use handwritten::{Handwritten, explore_handwritten};
pub use monitor::{Monitor, Seconds, Stage, Status};
pub use pool::Pool;
pub use profile::{CommandProfile, Profile, ProfileOptions, profile};
pub use settings::{Backend, Checkpoints, Optimisation, Settings};
pub use state_graph::{Node, examine_graph, state_graph};
pub use stop::{Finding, Stop, Unbounded};
pub use stubborn::explore_reduced;
pub use tokens::TokenMaxima;
