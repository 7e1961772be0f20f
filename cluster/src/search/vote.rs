//! What a worker tells the others at the end of an epoch.

use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Counts, Ending};

/// In falling order of their right to be named as the cause.
const CUTOFFS: [Cutoff; 8] = [
    Cutoff::Peer,
    Cutoff::Memory,
    Cutoff::Interrupt,
    Cutoff::Time,
    Cutoff::States,
    Cutoff::Tokens,
    Cutoff::Threads,
    Cutoff::Descriptors,
];

/// One worker's word, or the sum of all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vote {
    pub counts: Counts,
    /// The level that it has come to.
    pub level: u64,
    /// Whether it has more to send before the next level.
    pub has_rest: bool,
    /// Whether it has had any state in this level, or has one for the next.
    pub has_states: bool,
    /// Whether it is time for the ranks to compare notes, and to save the search.
    pub confers: bool,
    pub saves: bool,
    /// Why it has stopped.
    pub halt: Option<Ending>,
}

impl Vote {
    pub fn encode(&self) -> Vec<u64> {
        let Counts { states, transitions, deadlocks, depth, .. } = self.counts;
        let flags = [self.has_rest, self.has_states, self.confers, self.saves].map(u64::from);
        let (halt, culprit) = match &self.halt {
            Some(Ending::Fault(culprit)) => (0, &culprit[..]),
            Some(Ending::Outgrown(culprit)) => (1, &culprit[..]),
            Some(Ending::Cutoff(cutoff)) => {
                (2 + CUTOFFS.iter().position(|it| it == cutoff).unwrap_or(0) as u64, &[][..])
            }
            Some(_) => (u64::MAX - 1, &[][..]),
            None => (u64::MAX, &[][..]),
        };
        [&[states, transitions, deadlocks, depth], &flags, &[self.level, halt][..], culprit].concat()
    }

    /// Of the reasons to stop, a fault comes first, then a limit, and then an observer's wish.
    pub fn tally(votes: &[Vec<u64>]) -> Self {
        let column = |column: usize| votes.iter().map(move |vote| vote[column]);
        let mut counts = Counts::default();
        [counts.states, counts.transitions, counts.deadlocks] = [0, 1, 2].map(|it| column(it).sum());
        counts.depth = column(3).max().unwrap_or(0);
        let [has_rest, has_states, confers, saves] = [4, 5, 6, 7].map(|it| column(it).any(|flag| flag != 0));
        let halt = match votes.iter().map(|vote| (vote[9], &vote[10..])).min() {
            None | Some((u64::MAX, _)) => None,
            Some((0, culprit)) => Some(Ending::Fault(culprit.into())),
            Some((1, culprit)) => Some(Ending::Outgrown(culprit.into())),
            Some((code, _)) => Some(CUTOFFS.get(code as usize - 2).map_or(Ending::Satisfied, |&it| Ending::Cutoff(it))),
        };
        Self { counts, level: column(8).max().unwrap_or(0), has_rest, has_states, confers, saves, halt }
    }
}
