//! Seeded random coloured nets and a naive unfolder, for the tests of every crate. Equal seeds give equal nets.

mod naive;
mod net;

pub use naive::unfold_naively;
pub use net::net;
