//! The command line from end to end, one module for each topic.

mod bad_input;
mod profile;
mod support;
