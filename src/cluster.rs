//! Runs whose states are split among several processes, with the cargo feature `cluster`.
//!
//! Each process makes a [`Cluster`], gives it to its [options](crate::Options::cluster), and makes the same calls on the same
//! model. All get the same result.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

pub use spelunk_cluster::{BadHosts, Hosts, Loss};

use crate::{Cutoff, Diagnostic};

/// One process's place in a run on several. It stays in touch with the others until its last clone is dropped.
#[derive(Clone, Debug)]
pub struct Cluster(pub(crate) Arc<spelunk_cluster::Cluster>);

impl Cluster {
    /// The place of `rank` among `hosts`, for which `listener` has been bound. A peer counts as lost when it has not
    /// come, or has said nothing, for as long as `patience`.
    pub fn new(
        listener: TcpListener,
        hosts: Hosts,
        rank: usize,
        secret: &[u8],
        patience: Duration,
    ) -> io::Result<Self> {
        spelunk_cluster::Cluster::new(listener, hosts, rank, secret, patience).map(|cluster| Self(cluster.into()))
    }

    /// The most file descriptors that one of so many `ranks` has open.
    pub fn descriptors(ranks: usize) -> usize {
        spelunk_cluster::Cluster::descriptors(ranks)
    }

    /// A secret that nobody can guess, for processes that are started together.
    pub fn new_secret() -> io::Result<String> {
        spelunk_cluster::Cluster::new_secret()
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.rank()
    }

    /// How many processes there are.
    pub fn ranks(&self) -> usize {
        self.0.ranks()
    }

    /// Takes note that the process of `rank` has ended, which its parent may know before it was to join.
    pub fn mourn(&self, rank: usize) {
        self.0.mourn(rank);
    }

    /// The rank for want of which a search has ended with [`Cutoff::Peer`].
    pub fn loss(&self) -> Option<Loss> {
        self.0.loss()
    }

    /// Tells the others that this rank is done, and at which limit if it has reached one.
    pub fn leave(&self, cutoff: Option<Cutoff>) {
        self.0.leave(cutoff);
    }

    pub(crate) fn take_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.take_warnings().into_iter().map(Diagnostic::warning)
    }
}
