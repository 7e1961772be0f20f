//! A laboratory for the study of models and of model checkers. This crate knows no terminal.

#![forbid(unsafe_code)]

pub mod results;
pub mod score;

pub use spelunk_checker::Examination;
