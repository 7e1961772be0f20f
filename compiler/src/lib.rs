//! From the IR to successor functions over packed states.
//!
//! A [`Layout`] gives each variable its bits. A [`Program`] is the model on that layout: tables, and routines for what
//! tables cannot say. One kernel runs it: inside the [`Interpreter`] with routines as bytecode, and inside a
//! [`native`] library with routines as Rust. This crate knows no input language.

#![forbid(unsafe_code)]

mod bytecode;
mod interpreter;
mod kernel;
mod lanes;
mod layout;
pub mod native;
mod packed;
mod program;
mod select;
mod tally;

pub use interpreter::Interpreter;
pub use layout::{Guesses, Layout, Reading, Term};
pub use program::{Program, TooLarge};
pub use tally::{Tallier, Tally};
// The kernel finds this module at the root, here as in a compiled library.
use spelunk_runtime::batch;

/// The optimisations of the compiler, which are there to be switched off for measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// Give a variable no more bits than it needs. Otherwise each has whole bytes.
    pub packing: bool,
    /// Narrow variables by range analysis and proved bounds.
    pub ranges: bool,
    /// Leave out places that invariants determine.
    pub invariants: bool,
    /// Let places that hold one token between them share a field.
    pub units: bool,
    /// Put variables that commands use together next to each other.
    pub ordering: bool,
    /// Find the enabled commands by table lookups and vector instructions.
    pub sieve: bool,
    /// Where there is no sieve, look only at the commands that locations and marked places can enable.
    pub index: bool,
    /// Apply simple effects as masks and additions from a table.
    pub moves: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        let on = true;
        Self { packing: on, ranges: on, invariants: on, units: on, ordering: on, sieve: on, index: on, moves: on }
    }
}
