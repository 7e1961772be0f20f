//! Nets whose tokens are Python values, as SNAKES has them (Pommereau, Petri Nets 2015).
//!
//! [`abcd`] and [`pnml`] read them, [`python`] evaluates their expressions, and an [`Unfolder`] makes models of them.
//! Nothing here runs Python, unless the caller brings an [`Interpreter`](python::Interpreter).

#![forbid(unsafe_code)]

pub mod abcd;
pub mod net;
pub mod pnml;
pub mod python;
mod unfold;

pub use unfold::{Legend, Mode, Unfinished, Unfolder, Unfolding, is_horizon};

/// The most bytes that a text may have.
pub const MAX_BYTES: usize = 32 << 20;

/// A net, and the reasons why it may not be what its author meant.
#[derive(Debug)]
pub struct Reading {
    /// The net.
    pub net: net::Net,
    /// The warnings.
    pub warnings: Vec<spelunk_ir::Diagnostic>,
}

fn check_size(text: &str) -> Result<(), spelunk_ir::Diagnostic> {
    let refusal = || spelunk_ir::Diagnostic::error(0..0, format!("the file may have at most {} MiB", MAX_BYTES >> 20));
    if text.len() > MAX_BYTES { Err(refusal()) } else { Ok(()) }
}
