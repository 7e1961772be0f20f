//! A model checker that compiles DVE models and Petri nets to native code.
//!
//! ```
//! use spelunk::{Model, Options, Property, Verdict};
//!
//! let model = Model::load("models/peterson.dve")?;
//! let exploration = model.explore(&Options::new())?;
//! assert!(exploration.is_complete() && exploration.counts.states == 20);
//!
//! let report = model.check(&[Property::Ltl("G (P0.wait -> F P0.critical)")], &Options::new())?;
//! assert_eq!(report.results[0].verdict, Verdict::Holds);
//! # Ok::<(), spelunk::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | read a model, count its states, decide properties | [`Model`] |
//! | set limits, follow a run, cancel it | [`Options`] |
//! | have several calls share their limits, get verdicts as they come, export | [`Run`] |
//! | step through a model, save and replay traces | [`trace`] |
//! | list the semiflows, siphons and traps of a net | [`structure`] |
//! | make a model in code | [`build`] |
//! | keep states in a store of your own | [`store`] |
//! | write a search of your own | [`search`] |
//!
//! What this crate names and documents keeps working in later releases. The `spelunk-*` crates below it are its
//! internals, and may change with any release.
//!
//! Nothing here prints or exits, and no call leaves a thread behind. Bad input is an [`Error`], while a limit or a fault of the model is part of a result.

#![forbid(unsafe_code)]

/// Has the example of the manual tested.
#[cfg(doctest)]
#[doc = include_str!("../docs/guides/rust.md")]
struct Manual;

pub mod build;
mod cache;
mod check;
#[cfg(feature = "cluster")]
pub mod cluster;
mod count;
mod describe;
mod diagnostic;
pub mod dve;
mod emit;
mod error;
mod exploration;
mod export;
mod json;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod laboratory;
mod model;
mod options;
mod profile;
mod relevance;
mod run;
pub mod search;
#[doc(hidden)]
pub mod snakes;
mod source;
pub mod structure;
mod technique;
pub mod trace;
mod usage;
mod widening;

pub use cache::{Cache, CacheSize};
pub use check::{Claims, Outcome, Property, Report, Request, reason};
pub use count::{Count, Counted};
pub use describe::Details;
pub use diagnostic::{Diagnostic, Excerpt, Severity};
pub use emit::Artifact;
pub use error::Error;
pub use exploration::Exploration;
pub use export::Notation;
pub use model::{LoadOptions, Model};
pub use num_bigint::BigUint;
pub use options::Options;
pub use profile::{CommandProfile, Profile, ProfileOptions};
pub use run::Run;
pub use source::Source;
pub use spelunk_checker::{Doubt, Examination, Figure, Verdict};
pub use spelunk_explicit::{Backend, Checkpoints, Optimisation, Stage, Stop, Unbounded};
pub use spelunk_ir::semantics::{Fault, FaultKind};
pub use spelunk_logic::{Refusal, spell};
pub use spelunk_runtime::search::{Counts, Order, WallTime};
pub use spelunk_runtime::{C_HEADER, Cutoff, Phase, PhaseTimes};
pub use spelunk_trace::FaultReport;
pub use technique::Technique;
pub use usage::{Progress, RankUsage, Usage};

/// What a file is, without reading a model from it.
pub mod files {
    pub use spelunk_load::{has_library_ending, is_handwritten, template_of};

    /// Whether a file that starts with `head` is machine code.
    pub fn is_machine_code(head: &[u8]) -> bool {
        spelunk_runtime::library::Manifest::recognises(head)
    }
}

/// Sets of visited states.
///
/// A store of your own implements [`Store`](store::Store) and [`Access`](store::Access), and is chosen by
/// [`Kind::own`](store::Kind::own). Threads insert side by side until it says that it is [`Full`](store::Full). The search
/// then pauses, so that it can grow. One that grows under a lock never has to say so.
///
/// ```
#[doc = include_str!("../examples/own_store.rs")]
/// ```
pub mod store {
    pub use spelunk_runtime::batch::Edge;
    pub use spelunk_runtime::memory::{Budget, Lease, OutOfMemory};
    pub use spelunk_runtime::store::{Access, Fresh, Full, Kind, Maker, Statistics, Store};
    pub use spelunk_runtime::{Crew, Shape, Stopwatch};
}
