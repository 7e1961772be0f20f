//! Stubborn sets for the search of one path operator.
//!
//! No enabled member may threaten `through`, so moving it to the front of a witness keeps that one. Beyond that, a set
//! is of one of two kinds. Every path to the goal has a member of a *leading* set, so some successor is nearer to it.
//! The members of a *harmless* set cannot be disabled from outside and do not threaten the goal either, so no successor
//! is further from it. Harmless sets could go round in circles, so the search leaves each terminal component by a
//! leading set or by all steps. For a weak operator such a circle is itself a witness.

use spelunk_ir::{CommandId, Id};
use spelunk_logic::ctl::{Node, NodeId, Term, Until};
use spelunk_runtime::stubborn::Commands;

use super::prover::{Prover, Work};
use super::style::Style;
use crate::stepper::{Literal, Seed};

/// How many harmless sets are compared.
const SEEDS: usize = 4;

/// Pauses the search for stubborn sets while it finds none, for a multiple of the work that the last try took.
#[derive(Default)]
pub(super) struct Reducer {
    failures: u32,
    /// The work at which the pause ends.
    resumes: Work,
}

impl Prover<'_> {
    /// The commands that may make `term` false.
    pub fn threats(&mut self, term: Term) -> Commands {
        if let Some(threats) = &self.notes[term.node].threats[usize::from(term.holds)] {
            return threats.clone();
        }
        let threats = self.find_threats(term);
        self.notes[term.node].threats[usize::from(term.holds)].insert(threats).clone()
    }

    fn find_threats(&self, term: Term) -> Commands {
        match (self.literal(term), &self.formula[term]) {
            _ if self.formula.lasts(term) => Commands::default(),
            (Some(literal), _) => self.influence.threats(&self.stepper, literal).map(CommandId::index).collect(),
            (_, Node::And(operands)) => {
                let threats = operands.iter().map(|operand| self.find_threats(operand.is(term.holds)));
                Commands::union(&Vec::from_iter(threats), [])
            }
            _ => (0..self.uses.len()).collect(),
        }
    }

    /// Adds false conditions of which one must come true before `term` can, or returns `false` if it knows none.
    fn obstacles(&mut self, term: Term, literals: &mut Vec<Literal>) -> bool {
        let (formula, known) = (self.formula.clone(), literals.len());
        if self.notes[term.node].fixed == Some(!term.holds) || formula.fades(term) && self.glance(term) == Some(false) {
            return true;
        } else if let Some(literal) = self.literal(term) {
            literals.extend((!self.stepper.holds(literal)).then_some(literal));
            return literals.len() > known;
        }
        let is_barred = match (&formula[term], term.holds) {
            (Node::And(operands), true) => operands.iter().rev().any(|&operand| self.obstacles(operand, literals)),
            (Node::And(operands), false) => operands.iter().all(|&operand| self.obstacles(!operand, literals)),
            (Node::Until(until), true) => {
                self.obstacles(until.through, literals) && (until.is_weak || self.obstacles(until.goal, literals))
            }
            (Node::Until(until), false) => self.obstacles(!until.goal, literals),
            _ => false,
        };
        literals.truncate(if is_barred { literals.len() } else { known });
        is_barred
    }

    /// Appends the steps to take from here to the untried ones. Returns whether they are a harmless set, which they are
    /// not if `must_lead`.
    pub fn expand(&mut self, node: NodeId, until: Until, style: &Style, must_lead: bool) -> bool {
        let (start, count) = (self.untried.len(), self.stepper.enabled().len());
        self.untried.extend(self.stepper.enabled());
        self.stepper.charge(count / 4);
        let began = self.work();
        if count == 1 || !style.reduces || self.stubborn_sets.is_none() || began < self.notes[node].reducer.resumes {
            return false;
        }
        let (to_through, to_goal, mut goals) = (self.threats(until.through), self.threats(until.goal), Vec::new());
        let mut is_harmless = false;
        if !until.is_weak && self.obstacles(until.goal, &mut goals) {
            self.narrow(start, Seed::Goals(&goals), &[&to_through]);
        }
        if !must_lead && style.trusts_harmless | until.is_weak | goals.is_empty() {
            let threatens =
                |command: CommandId| to_through.contains(command.index()) || to_goal.contains(command.index());
            let mut seeds =
                Vec::from_iter(self.stepper.enabled().iter().copied().filter(|&command| !threatens(command)));
            self.stepper.charge(2 * count);
            for _ in 0..SEEDS.min(seeds.len()) {
                if self.untried.len() - start > 1 {
                    let seed = seeds.remove(style.favourite(&seeds, &self.taken));
                    is_harmless |= self.narrow(start, Seed::Command(seed), &[&to_through, &to_goal]);
                }
            }
        }
        let (ended, reducer) = (self.work(), &mut self.notes[node].reducer);
        reducer.failures = if self.untried.len() - start < count { 0 } else { reducer.failures.saturating_add(1) };
        reducer.resumes = ended + (ended - began) * Work::from(reducer.failures / 8).min(16);
        is_harmless
    }

    /// Replaces the untried steps from `start` on by a stubborn set, if that is smaller.
    fn narrow(&mut self, start: usize, seed: Seed<'_>, unwanted: &[&Commands]) -> bool {
        let (limit, place) = (self.untried.len() - start, (&mut self.stepper, &self.influence));
        let Some(set) = self.stubborn_sets.as_mut().and_then(|sets| sets.find(place, seed, limit, unwanted)) else {
            return false;
        };
        self.untried.truncate(start);
        self.untried.extend(set);
        true
    }
}
