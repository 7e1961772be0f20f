//! Runs searches on a model, and gives their results in the model's own names. This crate knows no terminal.

#![forbid(unsafe_code)]

mod backend;
#[allow(dead_code, reason = "no command checks properties yet")]
mod branching;
mod driver;
mod dump;
mod explore;
#[allow(dead_code, reason = "no command checks properties yet")]
mod finding;
#[allow(dead_code, reason = "no command checks properties yet")]
mod ltl;
pub mod machine;
mod monitor;
mod options;
mod package;
mod profile;
mod tokens;
pub mod trace;

pub use driver::Error;
pub use explore::{Exploration, Stop, Unbounded, explore};
pub use monitor::{Monitor, Seconds, Stage, Status};
pub use options::{Backend, Optimisation, Options};
pub use package::{Compilation, Precompiled};
pub use profile::{CommandProfile, Profile, ProfileOptions, profile};
pub use tokens::TokenMaxima;
pub use trace::{FaultReport, Trace, TraceStep};
