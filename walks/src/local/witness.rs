//! The path that shows a value, as far as one path can. It follows the steps that the searches have left in their marks.

use foldhash::HashMap;
use spelunk_ir::CommandId;
use spelunk_logic::ctl::{Node, TRUE, Term, Until};

use super::memory::Mark;
use super::prover::{Halt, Prover};

/// A lasso is not looked for beyond this length, where no search has found one. An unbounded net may have none.
const LONGEST_TAIL: usize = 10_000;

/// Steps from some state, and where their loop starts.
pub(super) type Trail = (Vec<CommandId>, Option<usize>);

impl Prover<'_> {
    /// What shows that `term` holds in the present state, if that is known. It has no step if the state itself does.
    pub fn show(&mut self, term: Term) -> Result<Option<Trail>, Halt> {
        let formula = self.formula.clone();
        match (&formula[term], term.holds) {
            _ if term.node == TRUE.node || self.glance(term) != Some(true) => Ok(None),
            _ if formula.is_plain(term) => Ok(Some(Trail::default())),
            (Node::And(operands), true) => {
                let trails = operands.iter().map(|&operand| self.show(operand)).collect::<Result<Vec<_>, _>>()?;
                let mut moving = trails.iter().flatten().filter(|trail| !trail.0.is_empty());
                Ok(match (moving.next(), moving.next()) {
                    (None, _) => trails.iter().all(Option::is_some).then(Trail::default),
                    (only, None) => only.cloned(),
                    _ => None,
                })
            }
            (Node::And(operands), false) => {
                let trails = operands.iter().map(|&operand| self.show(!operand)).collect::<Result<Vec<_>, _>>()?;
                Ok(trails.into_iter().flatten().min_by_key(|(steps, knot)| (knot.is_some(), steps.len())))
            }
            (&Node::Next(operand), true) => {
                // Without a step in the mark, the operand is fixed.
                let step =
                    if let Mark::Holds(Some(step)) = self.mark(term.node) { step } else { self.stepper.enabled()[0] };
                self.fire(step)?;
                let trail = self.go_on(vec![step], operand)?;
                self.undo();
                Ok(Some(trail))
            }
            (&Node::Until(until), true) => {
                let depth = self.stepper.path().len();
                let trail = self.follow(term, until)?;
                self.rewind(depth);
                Ok(trail)
            }
            _ => Ok(None),
        }
    }

    fn follow(&mut self, term: Term, until: Until) -> Result<Option<Trail>, Halt> {
        let (mut steps, mut seen) = (Vec::new(), HashMap::default());
        while self.glance(until.goal) != Some(true) {
            if let knot @ Some(_) = seen.insert(self.here(), steps.len()) {
                return Ok(Some((steps, knot)));
            }
            let step = match self.mark(term.node) {
                Mark::Holds(Some(step)) => step,
                _ if !until.is_weak => break,
                // Unless the path ends here, `through` is fixed or the goal was. Any steps will do in the first case.
                _ => match self.stepper.enabled().iter().min().copied() {
                    None => return Ok(Some((steps, None))),
                    Some(step) if steps.len() < LONGEST_TAIL && self.keeps(until.through) => step,
                    Some(_) => return Ok(None),
                },
            };
            self.fire(step)?;
            steps.push(step);
        }
        self.go_on(steps, until.goal).map(Some)
    }

    fn keeps(&mut self, term: Term) -> bool {
        if self.notes[term.node].fixed.is_none() {
            self.survey();
        }
        self.notes[term.node].fixed == Some(term.holds)
    }

    /// `steps`, which have led here, and then what shows `term`.
    fn go_on(&mut self, mut steps: Vec<CommandId>, term: Term) -> Result<Trail, Halt> {
        let (rest, knot) = self.show(term)?.unwrap_or_default();
        let knot = knot.map(|knot| steps.len() + knot);
        steps.extend(rest);
        Ok((steps, knot))
    }
}
