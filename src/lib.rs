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
//! | make a model in code | [`build`] |
//! | keep states in a store of your own | [`store`] |
//! | write a search of your own | [`search`] |
//!
//! What this crate names and documents keeps working in later releases. The `spelunk-*` crates below it are its
//! internals, and may change with any release.
//!
//! Nothing here prints or exits. Bad input is an [`Error`], while a limit or a fault of the model is part of a result.

#![forbid(unsafe_code)]

/// Has the example of the manual tested.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

pub mod build;
mod error;
mod exploration;
mod model;
mod options;
mod report;
mod run;
pub mod search;

pub use error::{Diagnostic, Error};
pub use exploration::Exploration;
pub use model::{LoadOptions, Model};
pub use options::{Options, Progress};
pub use report::{Outcome, Property, Report};
pub use spelunk_checker::{Backend, Doubt, FaultReport, Stage, Stop, Unbounded, Verdict};
pub use spelunk_ir::semantics::{Fault, FaultKind};
pub use spelunk_logic::Refusal;
pub use spelunk_runtime::search::{Counts, Order};
pub use spelunk_runtime::{Cutoff, Phase, PhaseTimes};

/// Paths through a model, in its own names. They serialise to what `spelunk check --json` prints.
pub mod trace {
    pub use spelunk_checker::trace::{
        Blocked, Deadlock, Mover, Multiset, Name, Obstacle, Trace, TraceStep, Value, Values, Waiting,
    };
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
