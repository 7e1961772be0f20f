//! Which steps lead towards a condition, and how far away it is.
//!
//! A false sum needs a command that raises it, and a disabled command needs its guard. Following that backwards, breadth
//! first, ends at enabled commands: the nearest members of an attractor set (Kristensen, Schmidt and Valmari, 2006).
//! The distance is that of Jensen, Nielsen, Oestergaard and Srba (TAPAAL's best-first search, 2016).

use std::collections::VecDeque;

use spelunk_ir::{CommandId, IdVec};

use super::circuit::{Gate, GateId};
use super::movers::Movers;
use super::{Literal, Stepper};

pub(crate) struct Guide {
    pub(super) movers: Movers,
    /// When each gate was last visited, and its distance then.
    visits: IdVec<GateId, (u32, u64)>,
    visit: u32,
    queue: VecDeque<Literal>,
    /// Decides which of several missing conjuncts is pursued. Keeping it avoids dithering between them.
    pub preference: u64,
}

impl Guide {
    pub fn new(stepper: &Stepper<'_>) -> Self {
        let visits = vec![(0, 0); stepper.wiring.circuit.gates.len()].into();
        Self { movers: Movers::new(stepper), visits, visit: 0, queue: VecDeque::new(), preference: 0 }
    }

    /// Sets `helpful` to about `wanted` enabled commands on the way to `goal`, which is false, the nearest first.
    /// If there is none, the goal cannot be reached from here.
    pub fn helpful(&mut self, stepper: &mut Stepper<'_>, goal: Literal, wanted: usize, helpful: &mut Vec<CommandId>) {
        let mut work = 0;
        self.begin();
        helpful.clear();
        self.queue.clear();
        self.queue.push_back(goal);
        while let Some(literal) = self.queue.pop_front().filter(|_| helpful.len() < wanted) {
            let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] else {
                let Self { movers, visits, visit, queue, .. } = self;
                let movers = movers.of(stepper, literal);
                for &command in movers {
                    let guard = Literal::enabled(command);
                    if stepper.holds(guard) {
                        helpful.extend((!helpful.contains(&command)).then_some(command));
                    } else if std::mem::replace(&mut visits[guard.gate].0, *visit) != *visit {
                        queue.push_back(guard);
                    }
                }
                work += 2 * movers.len();
                continue;
            };
            work += 4 + 2 * operands.len();
            if literal.holds {
                let missing = operands
                    .iter()
                    .filter(|&&operand| !stepper.holds(operand))
                    .max_by_key(|operand| self.rank(operand.gate));
                missing.into_iter().for_each(|&operand| self.pursue(operand));
            } else {
                let first = self.rank(literal.gate) as usize % operands.len().max(1);
                operands[first..].iter().chain(&operands[..first]).for_each(|&operand| self.pursue(!operand));
            }
        }
        stepper.charge(work);
    }

    /// Zero where `goal` holds. A conjunction adds up what its operands lack, and a disjunction takes the least.
    pub fn distance(&mut self, stepper: &mut Stepper<'_>, goal: Literal) -> u64 {
        let mut work = 0;
        self.begin();
        let distance = self.measure(stepper, goal, &mut work);
        stepper.charge(work);
        distance
    }

    fn measure(&mut self, stepper: &Stepper<'_>, literal: Literal, work: &mut usize) -> u64 {
        let level = stepper.now.levels[literal.gate];
        if (level >= 0) == literal.holds {
            return 0;
        }
        let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] else {
            return level.unsigned_abs() + u64::from(!literal.holds);
        };
        if self.visits[literal.gate].0 != self.visit {
            *work += 2 * operands.len();
            let parts = operands
                .iter()
                .map(|&operand| self.measure(stepper, if literal.holds { operand } else { !operand }, work));
            let distance =
                if literal.holds { parts.fold(0, u64::saturating_add) } else { parts.min().unwrap_or(u64::MAX) };
            self.visits[literal.gate] = (self.visit, distance);
        }
        self.visits[literal.gate].1
    }

    fn begin(&mut self) {
        self.visit = self.visit.checked_add(1).unwrap_or_else(|| {
            self.visits.fill((0, 0));
            1
        });
    }

    /// Operands go to the front, so that a step back from a goal to a command is what the search counts.
    fn pursue(&mut self, literal: Literal) {
        if std::mem::replace(&mut self.visits[literal.gate].0, self.visit) != self.visit {
            self.queue.push_front(literal);
        }
    }

    fn rank(&self, gate: GateId) -> u32 {
        (rank(self.preference, gate.0) >> 32) as u32
    }
}

/// Where `number` comes in the random order that `preference` stands for.
#[inline]
pub(crate) fn rank(preference: u64, number: u32) -> u64 {
    let mixed = (preference ^ u64::from(number)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
