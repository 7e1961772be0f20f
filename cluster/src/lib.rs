//! Searches on several processes, each of which keeps a share of the states. This crate knows neither the IR nor files.
//!
//! Every process runs the same program on its own copy of the model, and comes to the same searches in the same order.
//! Only packed states and counts pass between them. `net` lets the right peers in and notices when one is lost, and
//! `search` runs on timely dataflow (Murray and others, SOSP 2013), which moves the states and tells when all have arrived.

#![forbid(unsafe_code)]

mod net;
mod search;

pub use net::{BadHosts, Cluster, Hosts, Loss, Refusal};
