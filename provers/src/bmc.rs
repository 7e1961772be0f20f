//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, TACAS 1999), with steps that chain commands.
//!
//! A step may fire any of the commands, in the model's order. That costs no more gates than a step of one command, and a few such
//! steps get far where there is much concurrency. A step may also fire none, so an unrolling has all shorter runs too.

use foldhash::HashMap;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Expr, Model};
use spelunk_solver::sat::{Bit, Sat};

use crate::circuit::{Layout, Step, Stride};
use crate::{Answer, Prover};

/// Finds witnesses and faults, and proves nothing.
pub struct Bmc<'a> {
    layout: Layout<'a>,
    meter: &'a Meter<'a>,
    sat: Sat<'a>,
    steps: Vec<Step>,
    /// For each goal, the number of steps to try next.
    depths: HashMap<Expr, usize>,
    /// So many steps are known to have no trouble. It is no longer sought once there is a fault.
    untroubled: usize,
}

impl<'a> Bmc<'a> {
    /// There is none for a model with binders.
    pub fn new(model: &'a Model, meter: &'a Meter<'a>) -> Option<Self> {
        let (layout, sat) = (Layout::new(model)?, Sat::new(meter));
        Some(Self { layout, meter, sat, steps: Vec::new(), depths: HashMap::default(), untroubled: 0 })
    }

    /// A run of at most `depth` steps to `goal`, or else to trouble.
    fn search(&mut self, goal: &Expr, depth: usize) -> Result<Option<Vec<CommandId>>, GaveUp> {
        while self.steps.len() < depth {
            self.meter.spend(self.layout.ranges.len())?;
            let source = self.steps.last().map_or_else(|| self.layout.initial(), |step| step.target.clone());
            self.steps.push(self.layout.step(&mut self.sat, &source, Stride::Chained));
        }
        let truth = self.layout.truth(&mut self.sat, &self.steps[depth - 1].target, goal);
        if self.sat.solve(&[truth.holds, !truth.faults])? {
            return Ok(Some(self.run(depth, false)));
        }
        let troubles = self.steps[..depth].iter().skip(self.untroubled).flat_map(|step| step.troubles.iter().copied());
        let trouble = self.sat.any(troubles);
        if trouble != Bit::FALSE && self.sat.solve(&[trouble])? {
            return Ok(Some(self.run(depth, true)));
        }
        self.untroubled = self.untroubled.max(depth);
        Ok(None)
    }

    fn run(&self, depth: usize, ends_at_trouble: bool) -> Vec<CommandId> {
        let turns = self.steps[..depth].iter().flat_map(|step| step.fires.ids().map(move |id| (id, step)));
        let turns = turns.take_while(|(id, step)| !(ends_at_trouble && self.sat.holds(step.troubles[*id])));
        turns.filter(|(id, step)| self.sat.holds(step.fires[*id])).map(|(id, _)| id).collect()
    }
}

impl Prover for Bmc<'_> {
    fn decide(&mut self, goal: &Expr) -> Result<Answer, GaveUp> {
        while !self.sat.has_failed() {
            let depth = self.depths.get(goal).copied().unwrap_or(1);
            let Some(run) = self.search(goal, depth)? else {
                // Steps in which nothing can fire have no gates, so no limit on the circuit would end the unrolling.
                if self.steps[0].fires.iter().all(|&fires| fires == Bit::FALSE) {
                    break;
                }
                self.depths.insert(goal.clone(), depth + depth.div_ceil(2));
                continue;
            };
            match self.layout.judge(run, goal) {
                None => (self.sat, self.steps, self.untroubled) = (Sat::new(self.meter), Vec::new(), 0),
                Some(answer @ (Answer::Reached(_) | Answer::Inconsistent)) => return Ok(answer),
                Some(answer) => {
                    self.untroubled = usize::MAX;
                    return Ok(answer);
                }
            }
        }
        Ok(Answer::Hopeless)
    }
}
