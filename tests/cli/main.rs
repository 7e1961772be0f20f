//! The command line from end to end, one module for each topic.

mod bad_input;
mod bench;
mod cache;
mod chart;
mod check;
mod coloured;
mod commands;
mod contest;
mod descriptions;
mod examples;
mod explanations;
mod export_dve;
mod export_graphs;
mod export_nets;
mod faults;
mod fmt;
mod generated;
#[cfg(feature = "judges")]
mod judges;
mod libraries;
mod limits;
mod lint;
mod lsp;
mod manual;
mod nets;
mod pitfalls;
mod portal;
mod profile;
mod replay;
mod simulate;
mod spellings;
mod stats;
mod support;
mod techniques;
mod templates;
mod widening;
