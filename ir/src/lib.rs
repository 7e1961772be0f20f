//! Guarded commands over bounded integers: what every front end produces and every back end runs.
//!
//! This crate knows no input language. [`semantics`] defines what a [`Model`] means.

#![forbid(unsafe_code)]

pub mod access;
pub mod analyses;
mod binders;
mod cache;
pub mod commutation;
mod compose;
mod diagnostic;
mod expr;
mod firing;
mod id;
mod interval;
mod model;
mod nodes;
mod outline;
#[cfg(feature = "random")]
pub mod random;
pub mod ranges;
pub mod semantics;
mod slice;
pub mod sort;
pub mod specification;
pub mod symmetry;
mod text;
mod transfer;
pub mod typing;
mod verify;

pub use binders::{Binders, Binding, Level};
pub use cache::Cache;
pub use compose::Quantifier;
pub use diagnostic::{Diagnostic, Severity};
pub use expr::{BinaryOp, Expr, IntType, Stmt, Target, UnaryOp};
pub use firing::{Clause, Firing, Threshold, Tokens};
pub use id::{ChannelId, CommandId, MoveId, ProcessId, TableId, TempId, TypeId, VarId};
pub use model::{
    Alias, Assertion, Automaton, Command, Dependency, Edge, Facts, Fairness, MAX_TOKENS, Meaning, Model, Process,
    Range, Role, Source, Strength, Table, Variable,
};
pub use nodes::{ColouredPlace, ColouredTransition, Colouring, Place, Transition};
pub use outline::{Channel, Move, Outline, Port, Queue};
pub use slice::{Slice, slice};
pub use spelunk_base::{Id, IdVec, define_id};
pub use transfer::{Change, Transfer};
pub use verify::{Flaw, MAX_DEPTH, Site, VerifyError, verify};
