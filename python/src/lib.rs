//! `spelunk._native`, through which the Python package calls the library.
//!
//! Requests and results cross as JSON, and results are those that the program prints. No call holds Python's lock while it
//! works, since the library's threads may call back to evaluate an expression.

mod error;
mod limits;
mod model;
mod net;
mod question;
mod source;
mod values;

/// The native part of spelunk.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{error::Failure, model::Model};
}
