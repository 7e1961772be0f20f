//! The native back end: Rust source for a [`Program`](crate::Program), rustc, and a cache of its libraries. Models
//! that are written in C are built here too.

mod built;
mod c;
mod cache;
mod dve2c;
pub mod package;
mod routine;
mod rustc;
mod source;
mod tables;

pub use built::{BuildError, Built};
pub use c::build_c;
pub use cache::{Cache, Usage};
pub use dve2c::Inexpressible;
pub use rustc::build;
pub use source::Source;
