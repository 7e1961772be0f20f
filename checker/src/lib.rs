//! Runs searches on a model, and gives their results in the model's own names. This crate knows no terminal.

#![forbid(unsafe_code)]

mod backend;
mod branching;
mod check;
mod checkpoint;
mod compilation;
mod driver;
mod dump;
mod examination;
mod explore;
mod finding;
mod handwritten;
mod local;
mod ltl;
mod monitor;
mod options;
mod past_faults;
mod pool;
mod profile;
mod safety;
mod spread;
mod state_graph;
mod stepper;
mod stubborn;
mod sweep;
mod technique;
mod tokens;
pub mod trace;
mod wording;

pub use branching::is_workflow_net;
pub use check::{Claim, Doubt, Outcome, Property, Report, Request, Verdict, check};
pub use checkpoint::{Checkpoints, Unusable};
pub use compilation::Compilation;
pub use driver::Error;
pub use examination::Examination;
pub use explore::{Exploration, Stop, Unbounded, explore};
pub use handwritten::{Handwritten, explore_handwritten};
pub use monitor::{Monitor, Seconds, Stage, Status};
pub use options::{Backend, Optimisation, Options};
pub use profile::{CommandProfile, Profile, ProfileOptions, profile};
pub use state_graph::{Node, examine_graph, state_graph};
pub use stubborn::explore_reduced;
pub use technique::Technique;
pub use tokens::TokenMaxima;
pub use trace::{FaultReport, Trace, TraceStep};

/// A thread that can read, analyse or compile a model, all of which recurse as deep as the model nests.
pub fn deep_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(spelunk_platform::machine::deep_stack_bytes())
}
