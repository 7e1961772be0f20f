//! The native back end: Rust source for a [`Program`](crate::Program), rustc, and a cache of its libraries.

mod cache;
mod routine;
mod rustc;
mod source;
mod tables;

pub use cache::Cache;
pub use rustc::{BuildError, Built, build};
pub use source::Source;
