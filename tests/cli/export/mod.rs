//! `spelunk export`.

mod dve;
mod graphs;
mod judges;
mod nets;
