//! The search of all states, which may be saved as it goes and may be shared among processes.
//!
//! Either way an observer sees only some of the states. What it makes of them travels as [`Notes`].

use serde::{Deserialize, Serialize};
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Archive, Counts, Ending, Observer, Search, Snapshot};
use spelunk_runtime::store::Statistics;

use crate::checkpoint::Journal;
use crate::driver::Engine;
use crate::{Error, spread};

/// How a search ended, and its store then.
pub(crate) type Searched = (Ending, Option<Statistics>);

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

impl Engine<'_> {
    /// Runs `search` in the store of the options, with their checkpoints and their cluster.
    pub fn sweep(&self, search: &Search<'_>, observers: &[&dyn Observer], memo: &dyn Memo) -> Result<Searched, Error> {
        let journal = self.folder.as_deref().map(|folder| Journal::new(self, folder)).transpose()?;
        if let Some((notes, origin)) = journal.as_ref().and_then(|journal| journal.notes().zip(journal.origin())) {
            memo.learn(notes);
            if memo.has_enough() {
                search.progress.set(&snapshot_of(origin.counts));
                return Ok((Ending::Satisfied, None));
            }
        }
        let observers = Vec::from_iter(observers.iter().copied().chain(journal.as_ref().and_then(Journal::observer)));
        let (searched, damage) = match &self.options.cluster {
            Some(cluster) => spread::sweep(self, cluster, search, &observers, memo, journal.as_ref()),
            None => {
                let searched = self.sweep_alone(search, &observers, memo, journal.as_ref());
                (searched, journal.as_ref().and_then(Journal::damage).cloned())
            }
        };
        self.folder.as_ref().zip(damage).map_or(Ok(searched), |(folder, damage)| Err(folder.error(damage)))
    }

    fn sweep_alone(
        &self,
        search: &Search<'_>,
        observers: &[&dyn Observer],
        memo: &dyn Memo,
        journal: Option<&Journal<'_>>,
    ) -> Searched {
        let Ok(mut store) = self.store(&self.options.store) else { return (Ending::Cutoff(Cutoff::Memory), None) };
        let ending = match journal {
            Some(it) => search.run_with(&mut store, observers, it, || it.commit(&[it.seal()], memo.notes())),
            None => search.run(&mut store, observers),
        };
        (ending, Some(store.statistics()))
    }
}
