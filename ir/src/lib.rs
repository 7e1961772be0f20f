//! Guarded commands over bounded integers: what every front end produces and every back end runs.
//!
//! This crate knows no input language. [`semantics`] defines what a [`Model`] means.

#![forbid(unsafe_code)]

mod diagnostic;
mod expr;
mod id;
mod model;
pub mod semantics;
mod transfer;

pub use diagnostic::{Diagnostic, Severity};
pub use expr::{BinaryOp, Expr, IntType, Stmt, Target, UnaryOp};
pub use id::{CommandId, Id, IdVec, ProcessId, TableId, TempId, VarId};
pub use model::{
    Assertion, Automaton, Command, Dependency, Edge, Facts, MAX_TOKENS, Model, Process, Range, Role, Source, Table,
    Variable,
};
pub use transfer::{Change, Transfer};
