//! The depth-first search for one path operator, with Tarjan's components for the states that fail.
//!
//! A search that *seeks* a witness passes over what it cannot decide soon, and from then on concludes nothing from
//! finding none. One that *exhausts* must rule out the goal in every state, and passes any state that may be in `through`.
//! Either may put off `through` until it has a path.

use spelunk_ir::CommandId;
use spelunk_logic::ctl::{NodeId, TRUE, Until};

use super::memory::{Mark, StateId};
use super::prover::{Attempt, Halt, LEAST, Prover, Work};
use super::style::Style;

/// How many steps of a plan may wait to be enabled.
const LOOKAHEAD: usize = 64;

/// A state on the path.
struct Frame {
    state: StateId,
    visit: u64,
    /// The earliest visit to an open state that it is known to reach.
    low: u64,
    /// Where its untried steps begin, and its place among the open states.
    untried: usize,
    open: usize,
    steps: Steps,
    /// Whether its component, so far, has a step out of it or a state that took more than a harmless set.
    is_fair: bool,
    has_exit: bool,
    is_passable: bool,
}

/// How far the steps of a frame have been listed. Most frames of a successful search need only one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Steps {
    None,
    First(CommandId),
    Listed,
}

/// What a search does next.
enum Turn {
    /// It goes on from the last frame, in whose state it is.
    Advance,
    /// It takes back the step to a state that has no frame.
    Retreat,
    /// It has a witness, if `through` holds in all frames. A lasso leads back to a frame.
    Confirm {
        knot: Option<usize>,
    },
    GiveUp,
}

struct Search<'p, 'a> {
    prover: &'p mut Prover<'a>,
    node: NodeId,
    until: Until,
    style: Style,
    seeks: bool,
    end: Work,
    /// The lengths of the prover's path and untried steps at the start, and its number of visits.
    depth: usize,
    untried: usize,
    since: u64,
    frames: Vec<Frame>,
    /// The states whose components are not complete.
    open: Vec<StateId>,
    /// Whether nothing has been passed over.
    is_thorough: bool,
    /// The work from which on the goal may be examined again.
    next_try: Work,
    /// The next steps of the node's plan, and how many of its steps have been there.
    agenda: Vec<CommandId>,
    planned: usize,
}

impl Prover<'_> {
    /// Tries searches of many styles, ever longer. The one that worked last time comes first.
    pub fn seek(&mut self, node: NodeId, until: Until, end: Work) -> Attempt {
        let (mut length, mut proven) = (4 * LEAST, self.notes[node].style.filter(|_| self.rng.u8(..8) > 0));
        while self.work() < end {
            let (start, left) = (self.work(), end - self.work());
            let mut style = proven.take().unwrap_or_else(|| Style::random(&mut self.rng, length.min(left)));
            if style.replays {
                style.length = style.length.max(LEAST * self.notes[node].plan.len() as Work);
            }
            let value = Search::new(self, node, until, style, true, end.min(start + style.length)).run(end)?;
            if value.is_some() {
                self.notes[node].style = Some(Style { length: style.length.max(2 * (self.work() - start)), ..style });
                return Ok(value);
            }
            length += (self.work() - start).min(length) / 4;
        }
        Ok(None)
    }

    /// Searches to the end. It starts again only after a path that `through` did not confirm.
    pub fn exhaust(&mut self, node: NodeId, until: Until, end: Work) -> Attempt {
        let mut is_wary = self.rng.bool();
        while self.work() < end {
            let length = end - self.work();
            let style = Style::random(&mut self.rng, length / 8);
            let style = Style { reduces: true, homes: false, retreats: u64::MAX, is_wary, ..style };
            if let value @ Some(_) = Search::new(self, node, until, style, false, end).run(end)? {
                return Ok(value);
            }
            is_wary = true;
        }
        Ok(None)
    }
}

impl<'p, 'a> Search<'p, 'a> {
    fn new(prover: &'p mut Prover<'a>, node: NodeId, until: Until, style: Style, seeks: bool, end: Work) -> Self {
        prover.stepper.charge(100);
        let (depth, untried, since) = (prover.stepper.path().len(), prover.untried.len(), prover.visits);
        let (frames, open) = (Vec::new(), Vec::new());
        Self {
            prover,
            node,
            until,
            style,
            seeks,
            end,
            depth,
            untried,
            since,
            frames,
            open,
            is_thorough: true,
            next_try: 0,
            agenda: Vec::new(),
            planned: 0,
        }
    }

    /// Ends in the state in which it began. Confirming a path may take until `last`.
    fn run(mut self, last: Work) -> Attempt {
        self.prover.patrol()?;
        let mut turn = self.arrive()?;
        let value = loop {
            turn = match turn {
                Turn::Retreat if self.frames.is_empty() => break self.is_thorough.then_some(false),
                Turn::Retreat => {
                    self.prover.undo();
                    Turn::Advance
                }
                Turn::Advance if self.prover.work() < self.end => self.advance()?,
                Turn::Advance | Turn::GiveUp => break None,
                Turn::Confirm { knot } => break self.confirm(knot, last)?.then_some(true),
            }
        };
        self.prover.rewind(self.depth);
        self.prover.untried.truncate(self.untried);
        Ok(value.or_else(|| self.prover.glance(self.node.into())))
    }

    /// If the goal lasts, it is enough to rule it out in the terminal components.
    fn defers_goal(&self) -> bool {
        !self.seeks && self.until.through == TRUE && self.prover.formula.lasts(self.until.goal)
    }

    fn arrive(&mut self) -> Result<Turn, Halt> {
        let mut value = self.prover.glance(self.node.into());
        if value.is_none() {
            match self.prover.mark(self.node) {
                Mark::Open(visit) if visit > self.since => return Ok(self.meet(visit)),
                _ if self.prover.survey_if_due() => value = self.prover.glance(self.node.into()),
                _ => {}
            }
        }
        if let Some(value) = value {
            return Ok(self.conclude(value));
        }
        let through = self.through()?;
        let goal = if through == Some(false) && self.until.is_weak { through } else { self.goal()? };
        match (goal, through) {
            (Some(true), _) => return Ok(self.conclude(true)),
            (Some(false), Some(false)) => return Ok(self.conclude(false)),
            (None, _) if self.seeks => self.is_thorough = false,
            (None, _) if !self.defers_goal() => return Ok(Turn::GiveUp),
            _ => {}
        }
        self.prover.visits += 1;
        let (state, visit) = (self.prover.here(), self.prover.visits);
        self.prover.set(self.node, Mark::Open(visit));
        if through == Some(false) || through.is_none() && self.seeks && self.style.is_wary {
            self.is_thorough = false;
            return Ok(Turn::Retreat);
        }
        let (untried, open, is_passable) = (self.prover.untried.len(), self.open.len(), through.is_some());
        let (low, steps, is_fair, has_exit) = (visit, Steps::None, false, false);
        self.frames.push(Frame { state, visit, low, untried, open, steps, is_fair, has_exit, is_passable });
        self.open.push(state);
        Ok(Turn::Advance)
    }

    /// The operator has `value` in the state that has just been reached.
    fn conclude(&mut self, value: bool) -> Turn {
        if value {
            self.prover.set(self.node, Mark::Holds(None));
            return Turn::Confirm { knot: None };
        }
        self.frames.last_mut().into_iter().for_each(|frame| frame.has_exit = true);
        Turn::Retreat
    }

    /// The state has been reached before in this search.
    fn meet(&mut self, visit: u64) -> Turn {
        let knot =
            self.until.is_weak.then(|| self.frames.binary_search_by_key(&visit, |frame| frame.visit).ok()).flatten();
        self.frames.last_mut().into_iter().for_each(|frame| frame.low = frame.low.min(visit));
        if knot.is_some() { Turn::Confirm { knot } } else { Turn::Retreat }
    }

    fn patience(&self) -> Work {
        self.end.min(self.prover.work() + self.style.patience)
    }

    fn through(&mut self) -> Attempt {
        if !self.style.is_wary {
            return Ok(self.prover.glance(self.until.through));
        }
        let value = self.prover.prove(self.until.through.is(self.seeks), self.patience())?;
        Ok(value.map(|value| value == self.seeks))
    }

    fn goal(&mut self) -> Attempt {
        let (goal, start) = (self.until.goal, self.prover.work());
        if self.defers_goal() || self.seeks && start < self.next_try {
            Ok(self.prover.glance(goal))
        } else if self.seeks {
            let value = self.prover.prove(goal, self.patience())?;
            self.next_try = self.prover.work() + (self.prover.work() - start) * self.style.thrift / 16;
            Ok(value)
        } else {
            Ok(self.prover.prove(!goal, self.end)?.map(|value| !value))
        }
    }

    fn advance(&mut self) -> Result<Turn, Halt> {
        let Some(command) = self.next_step()? else { return self.finish() };
        self.prover.fire(command)?;
        self.arrive()
    }

    /// The step to try before any are listed.
    fn first_step(&mut self) -> Result<CommandId, Halt> {
        let since = if self.until.is_weak { self.since } else { u64::MAX };
        let step = self.style.homes.then(|| self.prover.homeward(self.node, since)).flatten();
        let step = step.or_else(|| self.style.replays.then(|| self.planned_step()).flatten());
        step.map_or_else(|| self.prover.choose(self.until.goal, &self.style), Ok)
    }

    /// The earliest step of the plan that is enabled and has not been taken.
    fn planned_step(&mut self) -> Option<CommandId> {
        let mut rest = self.prover.notes[self.node].plan.iter().skip(self.planned).take(LOOKAHEAD);
        let mut position = self.agenda.iter().position(|&command| self.prover.stepper.is_enabled(command));
        while let (None, Some(&step)) = (position, rest.next()) {
            position = self.prover.stepper.is_enabled(step).then_some(self.agenda.len());
            self.agenda.push(step);
            self.planned += 1;
        }
        let step = position.map(|index| self.agenda.remove(index));
        self.agenda.drain(..self.agenda.len().saturating_sub(LOOKAHEAD));
        self.prover.stepper.charge(2 * self.agenda.len());
        step
    }

    fn next_step(&mut self) -> Result<Option<CommandId>, Halt> {
        let last = self.frames.len() - 1;
        if self.frames[last].steps == Steps::None && !self.style.reduces {
            let step = self.first_step()?;
            self.frames[last].steps = Steps::First(step);
            return Ok(Some(step));
        }
        let Self { prover, node, until, style, .. } = self;
        let frame = &mut self.frames[last];
        if frame.steps != Steps::Listed {
            frame.is_fair |= !prover.expand(*node, *until, style, false);
            let tried =
                prover.untried[frame.untried..].iter().position(|&command| Steps::First(command) == frame.steps);
            tried.map(|index| prover.untried.swap_remove(frame.untried + index));
            frame.steps = Steps::Listed;
        }
        let left = frame.untried..prover.untried.len();
        Ok((!left.is_empty()).then(|| prover.untried.swap_remove(prover.rng.usize(left))))
    }

    /// Leaves the last frame, which has no step left, unless its component needs more.
    fn finish(&mut self) -> Result<Turn, Halt> {
        let mut frame = self.frames.pop().expect("a search advances from a frame");
        let is_root = frame.low == frame.visit;
        if is_root && !frame.has_exit && self.is_thorough {
            if !frame.is_fair {
                self.prover.expand(self.node, self.until, &self.style, true);
                self.frames.push(Frame { is_fair: true, ..frame });
                return Ok(Turn::Advance);
            } else if self.defers_goal() {
                match self.prover.prove(!self.until.goal, self.end)? {
                    Some(true) => {}
                    Some(false) => return Ok(self.conclude(true)),
                    None => return Ok(Turn::GiveUp),
                }
            }
        }
        if is_root && self.is_thorough {
            self.open.drain(frame.open..).for_each(|state| self.prover.memory.set(self.node, state, Mark::Fails));
            frame.has_exit = true;
        }
        if let Some(parent) = self.frames.last_mut() {
            parent.low = parent.low.min(frame.low);
            parent.is_fair |= frame.is_fair;
            parent.has_exit |= frame.has_exit;
        }
        self.style.retreats -= 1;
        Ok(if self.style.retreats == 0 && !self.frames.is_empty() { Turn::GiveUp } else { Turn::Retreat })
    }

    /// Goes back along the path, and marks the states that it is a witness for. Returns whether the first is one.
    fn confirm(&mut self, knot: Option<usize>, end: Work) -> Result<bool, Halt> {
        let (through, mut steps, mut is_implied) = (self.until.through, Vec::new(), false);
        let (path, plan) = (&self.prover.stepper.path()[self.depth..], &mut self.prover.notes[self.node].plan);
        // A much shorter path has most likely just joined the old one.
        if 2 * path.len() > plan.len() {
            path.clone_into(plan);
        }
        while let Some(frame) = self.frames.pop() {
            steps.push((frame.state, self.prover.undo()));
            if !frame.is_passable && !is_implied && self.prover.prove(through, end)? != Some(true) {
                return Ok(false);
            }
            is_implied = self.prover.formula.fades(through);
            if knot.is_none_or(|knot| self.frames.len() <= knot) {
                steps
                    .drain(..)
                    .for_each(|(state, step)| self.prover.memory.set(self.node, state, Mark::Holds(Some(step))));
            }
        }
        Ok(true)
    }
}
