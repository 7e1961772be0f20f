//! The ways in which one search differs from the next, and the choice of a step.

use fastrand::Rng;
use spelunk_ir::{CommandId, IdVec};
use spelunk_logic::ctl::{Node, NodeId, Term, Until};

use super::memory::Mark;
use super::prover::{Halt, LEAST, Prover, Work};
use crate::stepper::{Literal, rank};

/// How many of the enabled commands are compared.
const SAMPLE: usize = 6;

/// Which step is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Random,
    /// The one that was enabled last. One process runs alone, which makes short cycles.
    Recent,
    /// By a fixed priority, which starves some commands and so empties or fills places.
    Ranked,
    /// The one that has been taken least.
    Rare,
    /// The one that is on the path least often. Taking each once leads back to the start in many nets.
    Even,
    /// One that the guide finds on the way to the goal.
    Helpful,
    /// The one after which the goal is nearest.
    Nearest,
    /// The one that leaves the fewest enabled. Near a deadlock, claims about all paths are cheap.
    Choking,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub order: Order,
    /// Ranks commands, and the operands of the goal.
    pub preference: u64,
    /// The chance in 256 of a random step instead.
    pub noise: u8,
    /// Whether a step to a state that ends the search comes before all others.
    pub homes: bool,
    /// Whether it follows the node's plan as far as it can.
    pub replays: bool,
    /// Whether it takes stubborn sets, and harmless ones even where it knows a leading one.
    pub reduces: bool,
    pub trusts_harmless: bool,
    /// Whether `through` is examined on the way, rather than once a path has been found.
    pub is_wary: bool,
    /// The most work for an operand in one state.
    pub patience: Work,
    /// How much the search itself must work for each unit that goes into a goal, in sixteenths.
    pub thrift: Work,
    /// How often it may go back before it starts afresh.
    pub retreats: u64,
    /// The most work for the whole search.
    pub length: Work,
}

impl Style {
    pub fn random(rng: &mut Rng, length: Work) -> Self {
        use Order::{Choking, Even, Helpful, Nearest, Random, Ranked, Rare, Recent};
        let patience = LEAST << rng.u32(..=(length / LEAST).max(1).ilog2());
        Self {
            order: pick(
                rng,
                [Random, Random, Recent, Ranked, Ranked, Rare, Even, Even, Helpful, Helpful, Helpful, Nearest, Choking],
            ),
            preference: rng.u64(..),
            noise: pick(rng, [0, 0, 4, 40]),
            homes: rng.bool(),
            replays: rng.u8(..4) == 0,
            reduces: rng.u8(..6) == 0,
            trusts_harmless: rng.bool(),
            is_wary: rng.u8(..3) > 0,
            patience,
            thrift: pick(rng, [0, 0, 1, 16]),
            retreats: pick(rng, [4, 100, u64::MAX]),
            length,
        }
    }

    fn rank(&self, number: u32) -> u64 {
        rank(self.preference, number)
    }

    /// The position of the best of `commands` by a fixed rule. `taken` counts those on the path.
    pub fn favourite(&self, commands: &[CommandId], taken: &IdVec<CommandId, u32>) -> usize {
        let rank = |&index: &usize| match (self.order, commands[index]) {
            (Order::Recent | Order::Helpful, _) => (0, !(index as u64)),
            (Order::Even | Order::Rare, command) => (taken[command], self.rank(command.0)),
            (Order::Choking, command) => (command.0, 0),
            (_, command) => (0, self.rank(command.0)),
        };
        (0..commands.len()).min_by_key(rank).unwrap_or(0)
    }
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, items: [T; N]) -> T {
    items[rng.usize(..N)]
}

impl Prover<'_> {
    /// A false condition that would bring `term` nearer.
    fn wish(&self, term: Term, style: &Style) -> Option<Literal> {
        if self.notes[term.node].fixed.is_some() {
            return None;
        } else if let Some(literal) = self.literal(term) {
            return (!self.stepper.holds(literal)).then_some(literal);
        }
        match self.formula[term] {
            Node::Atom(_) => None,
            Node::And(ref operands) if term.holds => {
                let first = style.rank(term.node.0) as usize % operands.len();
                operands[first..].iter().chain(&operands[..first]).find_map(|&operand| self.wish(operand, style))
            }
            Node::And(ref operands) => self.wish(!operands[style.rank(term.node.0) as usize % operands.len()], style),
            Node::Next(operand) => self.wish(operand.is(term.holds), style),
            Node::Until(Until { through, goal, is_weak }) => match (term.holds, is_weak) {
                (true, true) => self.wish(through, style).or_else(|| self.wish(goal, style)),
                (true, false) => self.wish(goal, style),
                (false, true) => self.wish(!through, style),
                (false, false) => self.wish(!goal, style).or_else(|| self.wish(!through, style)),
            },
        }
    }

    /// An enabled command after which `node` seems to hold, or to have had a visit after `since`.
    pub fn homeward(&mut self, node: NodeId, since: u64) -> Option<CommandId> {
        let recent = || self.stepper.enabled().iter().rev().take(3 * SAMPLE);
        let is_home = |&&command: &&CommandId| {
            let state = self.stepper.fingerprint_after(command).and_then(|print| self.memory.guess(print));
            state.is_some_and(|state| match self.memory.mark(node, state) {
                Mark::Open(visit) => visit > since,
                mark => mark != Mark::Fails,
            })
        };
        let (found, count) = (recent().find(is_home).copied(), recent().len());
        self.stepper.charge(15 * count);
        found
    }

    /// The step to try first on the way to `goal`. There must be one.
    pub fn choose(&mut self, goal: Term, style: &Style) -> Result<CommandId, Halt> {
        let count = self.stepper.enabled().len();
        let (any, last) = (self.stepper.enabled()[self.rng.usize(..count)], self.stepper.enabled()[count - 1]);
        if count == 1 || self.rng.u8(..) < style.noise {
            return Ok(any);
        }
        let wish = matches!(style.order, Order::Helpful | Order::Nearest).then(|| self.wish(goal, style)).flatten();
        Ok(match (style.order, wish) {
            (Order::Helpful, Some(wish)) => {
                let mut helpful = Vec::new();
                self.guide.preference = style.preference;
                self.guide.helpful(&mut self.stepper, wish, 1 + style.preference as usize % 3, &mut helpful);
                self.rng.choice(helpful).unwrap_or(any)
            }
            (Order::Nearest, Some(wish)) => self.best(|walker| walker.guide.distance(&mut walker.stepper, wish))?,
            (Order::Choking | Order::Nearest, _) => self.best(|walker| walker.stepper.enabled().len() as u64)?,
            (Order::Recent, _) => last,
            (Order::Ranked | Order::Even, _) => {
                self.stepper.charge(count);
                self.stepper.enabled()[style.favourite(self.stepper.enabled(), &self.taken)]
            }
            (Order::Rare, _) => self.sample().into_iter().min_by_key(|&command| self.uses[command]).unwrap_or(any),
            (Order::Random | Order::Helpful, _) => any,
        })
    }

    fn sample(&mut self) -> Vec<CommandId> {
        let enabled = self.stepper.enabled();
        let mut sample = Vec::from_iter((0..SAMPLE).map(|_| enabled[self.rng.usize(..enabled.len())]));
        if enabled.len() <= SAMPLE {
            enabled.clone_into(&mut sample);
            self.rng.shuffle(&mut sample);
        }
        self.stepper.charge(20);
        sample
    }

    /// Of a sample of the steps, the one after which `cost` is least.
    fn best(&mut self, cost: impl Fn(&mut Self) -> u64) -> Result<CommandId, Halt> {
        let sample = self.sample();
        let mut best = (u64::MAX, sample[0]);
        for command in sample {
            self.stepper.fire(command).then_some(()).ok_or(Halt::Unfit)?;
            best = std::cmp::min_by_key(best, (cost(self), command), |pair| pair.0);
            self.stepper.undo();
        }
        Ok(best.1)
    }
}
