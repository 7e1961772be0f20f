//! The searches. Each thread of each rank is a worker with a store of its own, and shares nothing but parcels.

mod account;
mod exchange;
mod member;
mod owcty;
mod partition;
mod post;
mod product;
mod queue;
mod restore;
mod shelf;
mod sweep;
mod trail;
mod vote;
mod wave;

pub use account::Share;
pub use sweep::{Decision, Host, Sweep, Swept};
