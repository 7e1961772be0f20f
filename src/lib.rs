//! A model checker that compiles DVE models and Petri nets to native code.
//!
//! ```
//! use spelunk::{LoadOptions, Monitor, Options};
//!
//! let loaded = spelunk::load("models/peterson.dve".as_ref(), &LoadOptions::default())?;
//! let exploration = spelunk::explore(&loaded.model, &Options::default(), &Monitor::default())?;
//! assert!(exploration.stopped.is_none() && exploration.counts.deadlocks == 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`check`] decides properties, which a [`logic::Scope`] reads from text:
//!
//! ```
//! use spelunk::logic::{Scope, properties::Kind};
//! use spelunk::{LoadOptions, Monitor, Options, Request, Verdict};
//!
//! let model = spelunk::load("models/peterson.dve".as_ref(), &LoadOptions::default())?.model;
//! let claim = Scope::new(&model).property(Kind::Ltl, "G (P0.wait -> F P0.critical)")?;
//! let request = Request::new(&model, vec![claim.into()]);
//! let report = spelunk::check(&model, &request, &Options::default(), &Monitor::default(), |_| {})?;
//! assert_eq!(report.outcomes[0].verdict, Verdict::Holds);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod described;
mod load;
mod marking;

pub use described::{Described, template_of};
pub use load::{Format, LoadError, LoadOptions, Loaded, Remark, is_pnml, load, read_definition};
pub use spelunk_checker::*;
pub use spelunk_cluster as cluster;
pub use spelunk_dve::description;
pub use spelunk_dve::{Instance, Overflow, Parameter, Setting};
pub use spelunk_ir as ir;
pub use spelunk_lab as lab;
pub use spelunk_logic as logic;
pub use spelunk_petri as petri;
pub use spelunk_pnml::read_beside;
pub use spelunk_runtime as runtime;
