//! What the workers have used, summed over all ranks.

use std::time::Duration;

use spelunk_runtime::executor::Share;
use spelunk_runtime::search::{Counts, Snapshot};
use spelunk_runtime::store::Statistics;
use spelunk_runtime::{Cutoff, Phase, PhaseTimes};

use super::member::Member;

/// One worker's use.
pub struct Account {
    pub states: u64,
    pub queue_bytes: usize,
    pub store: Statistics,
    pub times: PhaseTimes,
}

impl Account {
    /// Shows the search, of which `counts` are the sum, in its progress. Returns all stores as one, and each rank's part.
    pub fn settle(self, member: &mut Member<'_>, counts: Counts) -> Result<(Statistics, Vec<Share>), Cutoff> {
        let Self { states, queue_bytes, mut store, times } = self;
        let sent = if member.leads() { member.links.sent_bytes() } else { 0 };
        let mut own = vec![states, store.allocated_bytes as u64, sent, queue_bytes as u64, store.used_bytes as u64];
        own.extend([
            store.inserts,
            store.probes,
            store.growths,
            store.load.to_bits(),
            store.expected_missed.unwrap_or(0.0).to_bits(),
        ]);
        let first_phase = own.len();
        own.extend(Phase::ALL.iter().map(|&phase| times[phase].as_nanos() as u64));
        let all = member.gather(own)?;

        let sum = |workers: &[Vec<u64>], column: usize| workers.iter().map(|it| it[column]).sum::<u64>();
        let [load, missed] = [8, 9].map(|column| all.iter().map(|it| f64::from_bits(it[column])).sum::<f64>());
        [store.allocated_bytes, store.used_bytes] = [1, 4].map(|column| sum(&all, column) as usize);
        [store.inserts, store.probes, store.growths] = [5, 6, 7].map(|column| sum(&all, column));
        (store.load, store.expected_missed) = (load / all.len() as f64, store.expected_missed.and(Some(missed)));
        let mut snapshot = Snapshot::default();
        (snapshot.counts, snapshot.queue_bytes) = (counts, sum(&all, 3));
        for (&phase, column) in Phase::ALL.iter().zip(first_phase..) {
            snapshot.times[phase] = Duration::from_nanos(sum(&all, column));
        }
        if member.leads() {
            member.search.progress.set(&snapshot);
        }
        let share = |rank| Share { states: sum(rank, 0), store_bytes: sum(rank, 1), sent_bytes: sum(rank, 2) };
        Ok((store, all.chunks(member.threads).map(share).collect()))
    }
}

impl Member<'_> {
    /// Shows `counts` as those of the whole search.
    pub fn show(&self, counts: Counts) {
        if self.leads() {
            let mut snapshot = self.search.progress.snapshot();
            snapshot.counts = counts;
            self.search.progress.set(&snapshot);
        }
    }
}
