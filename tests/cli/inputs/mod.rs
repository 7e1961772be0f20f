//! The kinds of model that are read, and those that are refused.

mod abcd;
mod bad_input;
pub mod coloured;
mod descriptions;
mod nets;
pub mod spellings;
mod templates;
mod typed;
