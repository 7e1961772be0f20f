//! Hunts for witnesses: a stepper that watches all goals at once, and episodes that start afresh.

mod best_first;
mod novelty;

use std::sync::Arc;

use foldhash::HashMap;
use spelunk_ir::{BinaryOp, CommandId, Expr, Model};

use crate::Limits;
use crate::limits::POLL;
use crate::stepper::{Chooser, Circuit, Guide, Literal, Stepper};

/// How an episode chooses its steps.
#[derive(Clone, Copy, Debug)]
pub enum Tactic {
    /// At random, with a bias and a length of its own.
    Random,
    /// From the state that is nearest to one goal.
    BestFirst,
}

/// Something to look for.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What the client calls it.
    pub id: u32,
    /// A condition, or a value.
    pub expr: Arc<Expr>,
    /// What is wanted of it.
    pub aim: Aim,
    /// Whether it is worth pursuing. Others are only watched for.
    pub is_decisive: bool,
}

/// What is wanted of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// That it holds.
    Holds,
    /// That it is at least this.
    Reaches(i64),
    /// The same, and then ever more.
    Rises(i64),
}

/// Who has goals, and hears of what is found. Paths are only as sure as a stepper is, which may take a condition
/// that faults for true or for false.
pub trait Client {
    /// The goals that are open now.
    fn goals(&mut self) -> Vec<Goal>;

    /// Whether those may have changed. It is asked every millisecond or so, and once more at the end.
    fn has_news(&mut self) -> bool;

    /// `path` meets a goal, which is not looked for again unless it is still among the [goals](Self::goals).
    fn met(&mut self, goal: u32, path: &[CommandId]);

    /// `path` takes a rising goal past `sought`, to `value`.
    fn raised(&mut self, goal: u32, sought: i64, value: i64, path: &[CommandId]);

    /// Some step cannot be taken after `path`.
    fn faulted(&mut self, path: &[CommandId]);
}

/// Hunts until `client` has no goals, and then returns `true`, or until it reaches a limit or finds `model` unfit.
pub fn hunt(model: &Model, tactic: Tactic, limits: &Limits<'_>, client: &mut dyn Client) -> bool {
    let episode = match tactic {
        Tactic::Random => walk,
        Tactic::BestFirst => best_first::episode,
    };
    let mut chooser = Chooser::new(model, limits);
    loop {
        let goals = client.goals();
        if goals.is_empty() {
            return true;
        }
        let Some(mut hunt) = Hunt::new(model, goals, chooser, limits, client) else { return false };
        while hunt.phase == Phase::Hunting {
            hunt.stepper.restart();
            match hunt.chooser.begin_episode() {
                Some(length) => episode(&mut hunt, length),
                None => hunt.phase = Phase::Stopped,
            }
            hunt.goes_on();
        }
        hunt.client.has_news();
        if hunt.phase == Phase::Stopped {
            return false;
        }
        chooser = hunt.chooser;
    }
}

fn walk(hunt: &mut Hunt<'_>, length: usize) {
    for _ in 0..length {
        let Some(command) = hunt.chooser.pick(&mut hunt.stepper) else { return };
        if !hunt.step(command) || !hunt.goes_on() {
            return;
        }
    }
}

struct Hunt<'a> {
    client: &'a mut dyn Client,
    limits: &'a Limits<'a>,
    stepper: Stepper<'a>,
    guide: Guide,
    chooser: Chooser,
    quarry: Vec<Quarry>,
    /// The positions in `quarry` that each literal stands for.
    watchers: HashMap<Literal, Vec<usize>>,
    /// The position of the goal that was last pursued.
    target: usize,
    next_poll: u64,
    has_faulted: bool,
    phase: Phase,
}

struct Quarry {
    goal: Goal,
    literal: Literal,
    /// For a meter, the value at which it holds. It goes up each time.
    threshold: Option<i64>,
    is_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Hunting,
    /// The goals have changed so much that a new circuit pays.
    Stale,
    Stopped,
}

impl Quarry {
    fn new(goal: Goal, circuit: &mut Circuit<'_>) -> Self {
        let meter =
            if let Aim::Rises(least) = goal.aim { circuit.meter(&goal.expr, least).zip(Some(least)) } else { None };
        let literal = match (meter, goal.aim) {
            (Some((literal, _)), _) => literal,
            (None, Aim::Holds) => circuit.literal(&goal.expr),
            (None, Aim::Reaches(least) | Aim::Rises(least)) => {
                circuit.literal(&Expr::binary(BinaryOp::Ge, Expr::clone(&goal.expr), Expr::Const(least)))
            }
        };
        Self { goal, literal, threshold: meter.map(|(_, least)| least), is_open: true }
    }

    /// Whether its literal serves for the `latest` of its goal.
    fn serves(&self, latest: &Goal) -> bool {
        self.is_open && (self.goal.aim == latest.aim || self.threshold.is_some() && matches!(latest.aim, Aim::Rises(_)))
    }
}

impl<'a> Hunt<'a> {
    fn new(
        model: &'a Model,
        goals: Vec<Goal>,
        chooser: Chooser,
        limits: &'a Limits<'a>,
        client: &'a mut dyn Client,
    ) -> Option<Self> {
        let mut circuit = Circuit::new(model)?;
        let quarry = Vec::from_iter(goals.into_iter().map(|goal| Quarry::new(goal, &mut circuit)));
        let (mut stepper, mut watchers) = (Stepper::new(circuit), HashMap::<_, Vec<_>>::default());
        for (position, quarry) in quarry.iter().enumerate() {
            stepper.watch(quarry.literal, true);
            watchers.entry(quarry.literal).or_default().push(position);
        }
        let (guide, phase) = (Guide::new(&stepper), Phase::Hunting);
        let mut hunt = Self {
            client,
            limits,
            stepper,
            guide,
            chooser,
            quarry,
            watchers,
            target: 0,
            next_poll: 0,
            has_faulted: false,
            phase,
        };
        (0..hunt.quarry.len()).for_each(|position| hunt.catch(position));
        Some(hunt)
    }

    /// The next goal in turn that is worth pursuing.
    fn next_target(&mut self) -> Option<usize> {
        let mut positions = (self.target + 1..self.quarry.len()).chain(0..=self.target);
        let next = positions.find(|&position| self.quarry[position].is_open && self.quarry[position].goal.is_decisive);
        if next.is_none() {
            self.next_poll = 0;
        }
        self.guide.preference = self.chooser.dice.u64(..);
        next.inspect(|&position| self.target = position)
    }

    /// The literal of a target, while it is to be pursued.
    fn pursued(&mut self, target: usize) -> Option<Literal> {
        (self.goes_on() && self.quarry[target].is_open).then_some(self.quarry[target].literal)
    }

    /// How far a target is. It stays comparable when a meter is raised.
    fn distance(&mut self, target: usize) -> i128 {
        let Quarry { literal, threshold, .. } = self.quarry[target];
        i128::from(self.guide.distance(&mut self.stepper, literal)) - i128::from(threshold.unwrap_or(0))
    }

    /// Fires an enabled command, unless it faults, and notes the goals that it meets.
    fn step(&mut self, command: CommandId) -> bool {
        let has_fired = self.stepper.fire(command);
        self.chooser.count(command);
        if !has_fired && !std::mem::replace(&mut self.has_faulted, true) {
            self.client.faulted(self.stepper.path());
        }
        while let Some(literal) = self.stepper.take_flipped() {
            for index in 0..self.watchers.get(&literal).map_or(0, Vec::len) {
                self.catch(self.watchers[&literal][index]);
            }
        }
        has_fired
    }

    fn goes_on(&mut self) -> bool {
        if self.stepper.work() >= self.next_poll && self.phase == Phase::Hunting {
            self.next_poll = self.stepper.work() + POLL.max(16 * self.quarry.len() as u64);
            let has_news = self.client.has_news();
            if !self.limits.goes_on() {
                self.phase = Phase::Stopped;
            } else if has_news {
                self.refresh();
            }
        }
        self.phase == Phase::Hunting
    }

    fn catch(&mut self, position: usize) {
        let Quarry { goal, literal, threshold, is_open } = &mut self.quarry[position];
        if !*is_open || !self.stepper.holds(*literal) {
            return;
        }
        if let Some(threshold) = threshold {
            let sought = *threshold;
            *threshold += self.stepper.raise(*literal);
            self.client.raised(goal.id, sought, *threshold - 1, self.stepper.path());
        } else {
            self.client.met(goal.id, self.stepper.path());
            self.close(position);
        }
    }

    fn close(&mut self, position: usize) {
        let literal = self.quarry[position].literal;
        self.quarry[position].is_open = false;
        let mut sharers = [literal, !literal].into_iter().filter_map(|side| self.watchers.get(&side)).flatten();
        self.stepper.watch(literal, sharers.any(|&other| self.quarry[other].is_open));
    }

    /// Follows the changes to the client's goals.
    fn refresh(&mut self) {
        let mut goals = HashMap::from_iter(self.client.goals().into_iter().map(|goal| (goal.id, goal)));
        let (count, is_idle) = (goals.len(), goals.values().all(|goal| !goal.is_decisive));
        for position in 0..self.quarry.len() {
            let quarry = &mut self.quarry[position];
            let serves = goals.get(&quarry.goal.id).is_some_and(|latest| quarry.serves(latest));
            match serves.then(|| goals.remove(&quarry.goal.id)).flatten() {
                Some(latest) => quarry.goal = latest,
                None if quarry.is_open => self.close(position),
                None => {}
            }
        }
        let misses = goals.values().any(|goal| is_idle || goal.is_decisive) || 4 * goals.len() > count;
        if misses || 4 * count <= self.quarry.len() {
            self.phase = Phase::Stale;
        }
    }
}
