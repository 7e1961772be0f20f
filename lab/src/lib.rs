//! A laboratory for the study of models and of model checkers. This crate knows no terminal.

#![forbid(unsafe_code)]

pub mod campaign;
pub mod compare;
pub mod export;
pub mod formulas;
pub mod page;
pub mod portal;
mod protocol;
pub mod quantity;
pub mod results;
pub mod score;
pub mod stats;
pub mod suite;
pub mod watchdog;

pub use spelunk_checker::Examination;
