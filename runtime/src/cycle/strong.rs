//! Strong fairness, as the emptiness of a Streett automaton after Emerson and Lei (1987).
//!
//! If a party is enabled somewhere in a component and moves nowhere in it, no fair cycle there passes a state in which it is
//! enabled. Those states are taken out, and what is left falls into smaller components. A party is never enabled in those,
//! so this happens at most once for each party.

use super::fairness::{Movers, Parties};
use crate::graph::{Arc, Edges};
use crate::store::StateId;

/// The strong parties that some states enable, and those that some steps move.
pub(super) struct Turns<'a> {
    movers: &'a Movers,
    /// A party counts as enabled, or as having moved, if its stamp is `now`.
    enabled: Vec<u64>,
    moved: Vec<u64>,
    now: u64,
    /// How many parties are enabled and have not moved.
    owed: usize,
}

impl<'a> Turns<'a> {
    pub fn new(parties: &'a Parties) -> Self {
        let movers = &parties.strong;
        Self { movers, enabled: vec![0; movers.party_count], moved: vec![0; movers.party_count], now: 1, owed: 0 }
    }

    pub fn parties(&self) -> usize {
        self.enabled.len()
    }

    /// Whether every party that is enabled has moved.
    pub fn is_fair(&self) -> bool {
        self.owed == 0
    }

    /// Starts afresh, and notes the whole of a component. Its `members` are the states that are `inside`.
    pub fn survey(&mut self, graph: &Edges, members: impl Iterator<Item = StateId>, inside: impl Fn(StateId) -> bool) {
        (self.now, self.owed) = (self.now + 1, 0);
        for member in members {
            for (&command, &target) in graph.commands(member).iter().zip(graph.targets(member)) {
                self.note(command, inside(target));
            }
        }
    }

    /// Notes a step of a path, and all that is enabled before it.
    pub fn note_step(&mut self, graph: &Edges, arc: Arc) {
        let steps = (0..).zip(graph.commands(arc.source));
        steps.for_each(|(position, &command)| self.note(command, position == arc.position));
    }

    fn note(&mut self, command: u32, is_taken: bool) {
        for party in self.movers.of(command).iter().map(|&party| party as usize) {
            if std::mem::replace(&mut self.enabled[party], self.now) != self.now {
                self.owed += 1;
            }
            if is_taken && std::mem::replace(&mut self.moved[party], self.now) != self.now {
                self.owed -= 1;
            }
        }
    }

    /// Whether `command` moves a party that is enabled and has not moved.
    pub fn pays(&self, command: u32) -> bool {
        let is_owed = |&party: &u32| self.enabled[party as usize] == self.now && self.moved[party as usize] != self.now;
        self.movers.of(command).iter().any(is_owed)
    }

    /// The parties that any of `commands` moves, of which there are at most 64, as bits.
    pub fn bits(&self, commands: &[u32]) -> u64 {
        commands.iter().flat_map(|&command| self.movers.of(command)).fold(0, |set, party| set | 1 << party)
    }
}
