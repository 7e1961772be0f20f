//! Values that hold in the present state and in all that follow it. They are dropped when the path goes back past it.

use spelunk_logic::ctl::{Node, NodeId, TRUE, Term, Until};

use super::memory::Mark;
use super::prover::{Prover, all};
use crate::stepper::Literal;

/// The work between two surveys, as a multiple of that of one.
const SURVEY_PAUSE: u64 = 8;

impl Prover<'_> {
    /// Notes that `node` keeps `value` from here on.
    pub fn fix(&mut self, node: NodeId, value: bool) {
        if self.notes[node].fixed.replace(value).is_some() {
            return;
        }
        self.trail.push((self.stepper.path().len(), node));
        let formula = self.formula.clone();
        match (&formula.nodes[node], value) {
            (Node::And(operands), true) => operands.iter().for_each(|operand| self.fix(operand.node, operand.holds)),
            (Node::Until(until), false) => self.fix(until.goal.node, !until.goal.holds),
            _ => {}
        }
    }

    /// Surveys, unless that has had its share of the work. Returns whether it has learnt something.
    pub fn survey_if_due(&mut self) -> bool {
        self.work() >= self.next_survey && self.survey()
    }

    /// Fixes the nodes whose values follow from the conditions that cannot change any more.
    pub fn survey(&mut self) -> bool {
        let (start, known, formula) = (self.work(), self.trail.len(), self.formula.clone());
        self.influence.survey(&mut self.stepper);
        self.stepper.charge(10 * formula.nodes.len());
        let goes_on =
            self.stepper.enabled().iter().any(|&command| !self.influence.may_change(Literal::enabled(command)));
        for (id, node) in formula.nodes.entries() {
            let fixed = |term: Term| self.notes[term.node].fixed.map(|value| value == term.holds);
            let literal = self.notes[id].literal.filter(|&literal| !self.influence.may_change(literal));
            let value = literal.map(|literal| self.stepper.holds(literal)).or_else(|| match *node {
                Node::Atom(_) => None,
                Node::And(ref operands) => all(operands.iter().map(|&operand| fixed(operand))),
                Node::Next(operand) => fixed(operand).filter(|&value| !value || goes_on),
                Node::Until(Until { through, is_weak: true, .. }) => fixed(through),
                Node::Until(Until { goal, .. }) => fixed(goal),
            });
            let Some(value) = value.filter(|_| self.notes[id].fixed.is_none()) else { continue };
            self.fix(id, value);
            if matches!(node, Node::Next(_) | Node::Until(_)) {
                self.set(id, if value { Mark::Holds(None) } else { Mark::Fails });
            }
        }
        self.next_survey = self.work() + SURVEY_PAUSE * (self.work() - start);
        self.trail[known..].iter().any(|&(_, node)| node != TRUE.node)
    }
}
