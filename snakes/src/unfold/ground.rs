//! A net without variables, in terms of cells.

use super::modes::{Modes, NodeId, Outcome, Tokens};
use crate::net::{PlaceId, TransitionId};
use crate::python::{Cell, Halt};

/// That some cells hold `least` tokens together, or that they do not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub cells: Vec<Cell>,
    pub least: u64,
    pub holds: bool,
}

/// What a transition does in the markings that pass some tests.
#[derive(Clone, Debug)]
pub struct Step {
    pub transition: TransitionId,
    /// The mode, if it is about one.
    pub leaf: Option<NodeId>,
    pub tests: Vec<Test>,
    pub takes: Tokens,
    pub resets: Vec<Cell>,
    pub outcome: Outcome,
}

#[derive(Debug, Default)]
pub struct Ground {
    /// For each place, its cells.
    pub cells: Vec<Vec<Cell>>,
    pub steps: Vec<Step>,
}

impl Test {
    pub fn at_least(cell: Cell, least: u64) -> Self {
        Self { cells: vec![cell], least, holds: true }
    }

    pub fn below(cell: Cell, least: u64) -> Self {
        Self { cells: vec![cell], least, holds: false }
    }

    /// Whether arcs can say it.
    fn is_plain(&self) -> bool {
        self.cells.len() == 1 || self.least == 1 && !self.holds
    }
}

impl Step {
    /// That of a mode, in the markings that have its tokens.
    pub fn of(modes: &Modes, leaf: NodeId, outcome: Outcome) -> Self {
        let node = &modes.nodes[leaf];
        let tests = node.needs.iter().map(|&(cell, tokens)| Test::at_least(cell, tokens)).collect();
        Self {
            transition: node.transition,
            leaf: Some(leaf),
            tests,
            takes: node.takes.clone(),
            resets: Vec::new(),
            outcome,
        }
    }

    /// That `transition` has this `outcome`, whatever its mode, where `test` holds.
    pub fn trouble(transition: TransitionId, test: Test, outcome: Outcome) -> Self {
        Self { transition, leaf: None, tests: vec![test], takes: Vec::new(), resets: Vec::new(), outcome }
    }

    pub fn fires(&self) -> bool {
        matches!(self.outcome, Outcome::Fires(_))
    }

    /// Whether it is a transition of a place/transition net.
    pub fn is_plain(&self) -> bool {
        let Outcome::Fires(given) = &self.outcome else { return false };
        self.tests.iter().all(Test::is_plain) && given.iter().all(|(_, count)| count.cells.is_empty())
    }
}

impl Ground {
    pub fn new(modes: &Modes) -> Self {
        Self { cells: vec![Vec::new(); modes.net.places.len()], steps: Vec::new() }
    }

    pub fn of(&self, place: PlaceId) -> &[Cell] {
        &self.cells[place.0 as usize]
    }

    pub fn is_plain(&self) -> bool {
        self.steps.iter().all(Step::is_plain)
    }

    /// Puts the steps in the order of their transitions, and has inhibitors block them. If `is_exact`, a cell that an inhibitor has
    /// not been asked about never has tokens when that matters.
    pub fn finish(mut self, modes: &mut Modes, is_exact: bool) -> Self {
        self.steps.retain(|step| step.outcome != Outcome::Disabled);
        let mut blockers = vec![Vec::new(); modes.net.transitions.len()];
        for transition in Vec::from_iter(modes.roots.iter().map(|&root| modes.nodes[root].transition)) {
            for (position, place, copies) in modes.inhibitors(transition) {
                for cell in self.of(place).to_vec() {
                    match modes.blocks(transition, position, cell) {
                        Ok(false) => continue,
                        Err(Halt::Postponed) if is_exact => continue,
                        Ok(true) => {}
                        Err(halt) => {
                            self.steps.push(Step::trouble(transition, Test::at_least(cell, copies), halt.into()))
                        }
                    }
                    blockers[transition.0 as usize].push(Test::below(cell, copies));
                }
            }
        }
        for step in self.steps.iter_mut().filter(|step| step.leaf.is_some()) {
            step.tests.extend_from_slice(&blockers[step.transition.0 as usize]);
        }
        let mode = |step: &Step| step.leaf.map(|leaf| &modes.nodes[leaf].variables);
        self.steps.sort_by(|one, other| (one.transition, mode(one)).cmp(&(other.transition, mode(other))));
        self.cells.iter_mut().for_each(|cells| cells.sort_by_key(|&cell| &modes.cells[cell].1));
        self
    }
}
