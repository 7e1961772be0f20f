//! What an observer makes of the states that it sees, in a form that can be saved and sent to other processes.

use serde::{Deserialize, Serialize};
use spelunk_runtime::search::{Counts, Snapshot};

/// What has been seen in some states. It is a part of the format of checkpoints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Notes {
    /// The greatest value of each goal or, when tokens are counted, of a place and of a marking.
    pub greatest: Vec<i64>,
    /// The goals that have been met: those for which that is all that matters, and those with the state.
    pub met: Vec<usize>,
    pub shown: Vec<(usize, Vec<i64>)>,
    /// The transitions that have been enabled.
    pub fired: Vec<usize>,
    /// At least so many states have been expanded.
    pub expanded: u64,
}

/// An observer's findings. They only grow, so notes can be learnt in any order and more than once.
pub(crate) trait Memo: Sync {
    fn notes(&self) -> Notes;

    fn learn(&self, notes: &Notes);

    /// Whether the search should stop.
    fn has_enough(&self) -> bool {
        false
    }
}

pub(crate) fn snapshot_of(counts: Counts) -> Snapshot {
    let mut snapshot = Snapshot::default();
    snapshot.counts = counts;
    snapshot
}
