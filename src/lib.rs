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

#![forbid(unsafe_code)]

mod load;

pub use load::{Format, LoadError, LoadOptions, Loaded, Remark, load};
pub use spelunk_checker::*;
pub use spelunk_dve::Overflow;
pub use spelunk_ir as ir;
pub use spelunk_runtime as runtime;
