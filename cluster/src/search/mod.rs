//! The searches. Each thread of each rank is a worker with a store of its own, and shares nothing but parcels.

mod account;
mod exchange;
mod executor;
mod locality;
mod member;
mod migration;
mod owcty;
mod partition;
mod plan;
mod post;
mod product;
mod queue;
mod restore;
mod review;
mod routes;
mod shelf;
mod sweep;
mod trail;
mod vote;
mod wave;

#[cfg(test)]
mod tests;
