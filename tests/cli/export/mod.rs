//! `spelunk export`.

mod dve;
mod graphs;
#[cfg(feature = "judges")]
mod judges;
mod nets;
