//! Fairness. On a fair cycle, each weak party moves or is at some point not enabled, and each strong party moves or is
//! never enabled.
//!
//! To the weak ones, a longer cycle can only be fairer. So a component has a fair cycle exactly if the one through all of
//! its steps is fair, and neither copies of the product nor acceptance sets are needed, however many parties there are.
//! The strong ones are in [`strong`](super::strong).

use crate::graph::{Arc, Edges};
use crate::store::StateId;

/// Those between whom a run has to be fair, such as processes. A party is enabled when a command that moves it is.
#[derive(Clone, Debug)]
pub struct Parties {
    weak: Movers,
    /// They have numbers of their own.
    pub(super) strong: Movers,
}

impl Parties {
    /// Nobody is ever owed a turn.
    pub(super) const NONE: &'static Self = &Self { weak: Movers::NONE, strong: Movers::NONE };

    /// `movers` has the numbers of the weak parties that each command moves.
    pub fn new(movers: Vec<Vec<u32>>) -> Self {
        Self { weak: Movers::new(movers), strong: Movers::NONE }
    }

    /// These, and the strong parties that each command moves.
    #[must_use]
    pub fn with_strong(self, movers: Vec<Vec<u32>>) -> Self {
        Self { strong: Movers::new(movers), ..self }
    }
}

/// The parties of one strength that each command moves.
#[derive(Clone, Debug)]
pub(super) struct Movers {
    by_command: Vec<Vec<u32>>,
    pub party_count: usize,
}

impl Movers {
    const NONE: Self = Self { by_command: Vec::new(), party_count: 0 };

    fn new(by_command: Vec<Vec<u32>>) -> Self {
        Self { party_count: by_command.iter().flatten().max().map_or(0, |&last| last as usize + 1), by_command }
    }

    /// A step of the automaton alone has no command, and moves nobody.
    pub fn of(&self, command: u32) -> &[u32] {
        self.by_command.get(command as usize).map_or(&[], |parties| parties)
    }
}

/// Keeps track of the weak parties to whom a path still owes a turn.
pub(super) struct Ledger<'a> {
    movers: &'a Movers,
    /// The parties whose stamp is `now` were passed over in the state last noted.
    stamps: Vec<u64>,
    now: u64,
}

impl<'a> Ledger<'a> {
    pub fn new(parties: &'a Parties) -> Self {
        Self { movers: &parties.weak, stamps: vec![0; parties.weak.party_count], now: 0 }
    }

    /// The parties that any of `commands` moves.
    pub fn enabled(&self, commands: &[u32]) -> Vec<u32> {
        let mut parties: Vec<u32> = commands.iter().flat_map(|&command| self.movers.of(command)).copied().collect();
        parties.sort_unstable();
        parties.dedup();
        parties
    }

    /// Whether the cycle through all steps of a component is fair. Its `members` are the states that are `inside`.
    pub fn is_fair(
        &mut self,
        graph: &Edges,
        mut members: impl Iterator<Item = StateId>,
        inside: impl Fn(StateId) -> bool,
    ) -> bool {
        let mut owed = None;
        members.any(|member| {
            let (commands, targets) = (graph.commands(member), graph.targets(member));
            let owed = owed.get_or_insert_with(|| self.enabled(commands));
            self.note(commands, commands.iter().zip(targets).filter(|step| inside(*step.1)).map(|step| *step.0));
            owed.retain(|&party| self.passed_over(party));
            owed.is_empty()
        })
    }

    /// Notes a state in which the commands `enabled` are, and the commands that are `taken` next to it.
    fn note(&mut self, enabled: &[u32], taken: impl IntoIterator<Item = u32>) {
        self.now += 1;
        enabled.iter().for_each(|&command| self.stamp(command, self.now));
        taken.into_iter().for_each(|command| self.stamp(command, 0));
    }

    /// Notes whom a step passes over: the parties that it does not move, and that are enabled after it.
    pub fn note_step(&mut self, graph: &Edges, arc: Arc) {
        self.note(graph.commands(arc.target), graph.commands(arc.source).get(arc.position as usize).copied());
    }

    /// Whether `party` was enabled but did not move, in the state last noted.
    pub fn passed_over(&self, party: u32) -> bool {
        self.stamps[party as usize] == self.now
    }

    fn stamp(&mut self, command: u32, time: u64) {
        self.movers.of(command).iter().for_each(|&party| self.stamps[party as usize] = time);
    }
}
