//! How far a run has got, and what it has taken.

use std::time::Duration;

use spelunk_explicit::Status;
use spelunk_platform::machine;

use crate::{Counts, Cutoff, Options, PhaseTimes, Stage};

/// A run at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is busy with.
    pub stage: Stage,
    /// The counts of its latest search.
    pub counts: Counts,
    /// The nodes of its decision diagrams while it works on those, and else 0.
    pub nodes: u64,
    /// The time since it started.
    pub elapsed: Duration,
    /// The part of that which went to searching.
    pub search_time: Duration,
    /// In a profile, where the time of the search has gone.
    pub phases: PhaseTimes,
    /// The most bytes that the queue of the search has taken.
    pub queue_bytes: u64,
    /// The memory that the process has resident.
    pub resident_bytes: u64,
    /// The limit that it has reached, if it is not worth waiting for or has had its time to stop. One step of an analysis
    /// cannot be interrupted, and takes seconds on the largest nets. A program that is about to exit need not wait for that.
    pub overdue: Option<Cutoff>,
}

/// The time, the memory and the processes that a run has taken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The time for reading the model and the properties.
    pub load_time: Duration,
    /// The time for analysing and compiling. What rustc does beside a search is not counted.
    pub compile_time: Duration,
    /// The time for searching, with restarts and traces.
    pub search_time: Duration,
    /// The processor time that all threads of the process took meanwhile.
    pub search_processor_time: Duration,
    /// The threads that search, which are fewer than were asked for if memory is short.
    pub threads: usize,
    /// How often a place outgrew the width that was guessed for it, so that the search began again.
    pub widenings: u32,
    /// The most bytes that the queue of the latest search has taken.
    pub queue_bytes: u64,
    /// The most memory that the process has had resident.
    pub peak_bytes: u64,
    /// How many checkpoints were saved, if any were asked for.
    pub checkpoints: Option<u32>,
    /// The states of the checkpoint from which the run has carried on.
    pub resumed_from: Option<u64>,
    /// On a cluster, the number of its processes.
    pub processes: Option<usize>,
    /// The part of each of them in the latest search of all states that has ended.
    pub ranks: Vec<RankUsage>,
    /// The rank whose loss has ended the run.
    pub lost_rank: Option<usize>,
}

/// The part of one process in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankUsage {
    /// The states that it owns.
    pub states: u64,
    /// The memory of its stores.
    pub store_bytes: u64,
    /// What it has sent to the others.
    pub sent_bytes: u64,
}

impl Usage {
    pub(crate) fn new(status: &Status, options: &Options) -> Self {
        let ranks = status.ranks.iter().map(|rank| RankUsage {
            states: rank.states,
            store_bytes: rank.store_bytes,
            sent_bytes: rank.sent_bytes,
        });
        #[cfg(feature = "cluster")]
        let (processes, lost_rank) = match &options.cluster {
            Some(cluster) => (Some(cluster.ranks()), cluster.loss().map(|loss| loss.rank)),
            None => (None, None),
        };
        #[cfg(not(feature = "cluster"))]
        let (processes, lost_rank) = (None, None);
        Self {
            load_time: status.seconds.load,
            compile_time: status.seconds.compile,
            search_time: status.seconds.search,
            search_processor_time: status.seconds.search_processor,
            threads: if status.threads == 0 { options.settings.threads } else { status.threads },
            widenings: status.widenings,
            queue_bytes: status.search.queue_bytes,
            peak_bytes: machine::peak_bytes(),
            checkpoints: options.settings.checkpoints.as_ref().map(|_| status.checkpoints),
            resumed_from: status.resumed,
            processes,
            ranks: ranks.collect(),
            lost_rank,
        }
    }
}
