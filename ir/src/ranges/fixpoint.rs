//! Grows an invariant until no rule leaves it, and then narrows it.
//!
//! The invariant has one range for each cell over all states, and for each location that a process reaches, one for
//! each cell that the process owns.

use super::Ranges;
use super::cells::Cells;
use super::machine::Machine;
use super::plan::{Plan, Rule};
use super::thresholds::Thresholds;
use crate::{IdVec, Model, ProcessId, Range, Role, VarId};

/// The work allowed, in visits to expressions and cells: a fixed part, and a part for each command.
const FUEL: usize = 4_000_000;
const FUEL_PER_COMMAND: usize = 500;

/// Nothing is widened during this much work, within which most models reach their least fixpoint.
const PATIENCE: usize = 60_000;

const NARROWING_PASSES: usize = 2;

/// `None` if the work allowed does not suffice.
pub(super) fn solve(model: &Model, limits: &IdVec<VarId, Range>) -> Option<Ranges> {
    let fuel = FUEL + FUEL_PER_COMMAND * model.commands.len();
    let cells = Cells::new(model);
    let plan = Plan::new(model, &cells, fuel)?;
    let mut solver = Solver::new(model, &plan, limits, Machine::new(model, &cells, limits, fuel));
    solver.ascend()?;
    let mut ranges = solver.ranges();
    for _ in 0..NARROWING_PASSES {
        let Some(()) = solver.descend() else { break };
        ranges = solver.ranges();
    }
    Some(ranges)
}

/// Counts the rules run so far.
type Time = usize;

/// A range that only grows.
#[derive(Clone, Copy)]
struct Bound {
    range: Range,
    /// In how many rounds it has grown since widening began.
    growths: u32,
    grown_at: Time,
}

/// What holds while a process is at one location.
#[derive(Clone)]
struct Frame {
    /// In the order of [`Plan::locals`].
    bounds: Vec<Bound>,
    grown_at: Time,
}

#[derive(Clone, Default)]
struct Invariant {
    overall: Vec<Bound>,
    /// `None` for a location that is not reached.
    frames: IdVec<ProcessId, Vec<Option<Frame>>>,
}

impl Bound {
    fn new(range: Range) -> Self {
        Self { range, growths: 0, grown_at: 0 }
    }
}

impl Frame {
    fn new(locals: &[usize], values: &[Range], grown_at: Time) -> Self {
        Self { bounds: locals.iter().map(|&cell| Bound::new(values[cell])).collect(), grown_at }
    }
}

impl Invariant {
    /// The initial state, except that each place starts with all of its limit and so never grows.
    fn initial(model: &Model, plan: &Plan, limits: &IdVec<VarId, Range>) -> Self {
        let start =
            |id, value| if model.variables[id].role == Role::Tokens { limits[id] } else { Range::single(value) };
        let values = model
            .variables
            .entries()
            .flat_map(|(id, variable)| variable.initial.iter().map(move |&value| start(id, value)));
        let values: Vec<Range> = values.collect();
        let frames = model.processes.entries().map(|(id, process)| {
            let location = &model.variables[process.location];
            let mut frames = vec![None; location.range.max as usize + 1];
            frames[location.initial[0] as usize] = Some(Frame::new(&plan.locals[id], &values, 0));
            frames
        });
        Self { frames: frames.collect(), overall: values.into_iter().map(Bound::new).collect() }
    }

    fn ranges(&self) -> impl Iterator<Item = Range> {
        self.overall.iter().map(|bound| bound.range)
    }

    /// Whether anything that `rule` depends on has grown since it ran at `time`.
    fn has_grown_for(&self, plan: &Plan, rule: &Rule, time: Time) -> bool {
        let frame = |&(process, location): &(ProcessId, usize)| self.frames[process][location].as_ref();
        rule.tests.iter().flatten().filter_map(frame).any(|frame| frame.grown_at >= time)
            || plan.inputs(rule).any(|cell| self.overall[cell].grown_at >= time)
    }
}

/// Decides how far a bound grows.
struct Growth {
    thresholds: Thresholds,
    widens: bool,
    now: Time,
    round_began: Time,
}

impl Growth {
    /// Makes `bound` cover `range`, staying within `limit`. Says whether it has grown.
    fn include(&self, bound: &mut Bound, range: Range, limit: Range) -> bool {
        if bound.range.covers(range) {
            return false;
        }
        let joined = bound.range.join(range);
        let widened = self.widens.then(|| self.thresholds.widen(bound.range, joined, bound.growths));
        bound.range = widened.and_then(|widened| widened.meet(limit)).map_or(joined, |widened| widened.join(joined));
        bound.growths += u32::from(self.widens && bound.grown_at <= self.round_began);
        bound.grown_at = self.now;
        true
    }
}

struct Solver<'m> {
    model: &'m Model,
    plan: &'m Plan<'m>,
    /// For each cell.
    limits: Vec<Range>,
    machine: Machine<'m>,
    initial: Invariant,
    invariant: Invariant,
    growth: Growth,
    /// For each rule, as of its last run.
    dead: Vec<bool>,
}

impl<'m> Solver<'m> {
    fn new(model: &'m Model, plan: &'m Plan, limits: &IdVec<VarId, Range>, machine: Machine<'m>) -> Self {
        let initial = Invariant::initial(model, plan, limits);
        let thresholds = Thresholds::new(model, plan.rules.iter().map(|rule| &*rule.command));
        Self {
            model,
            plan,
            limits: model
                .variables
                .entries()
                .flat_map(|(id, variable)| vec![limits[id]; variable.initial.len()])
                .collect(),
            machine,
            invariant: initial.clone(),
            initial,
            growth: Growth { thresholds, widens: false, now: 0, round_began: 0 },
            dead: vec![false; plan.rules.len()],
        }
    }

    /// Runs rules until the invariant covers all that they lead to.
    fn ascend(&mut self) -> Option<()> {
        let mut invariant = std::mem::take(&mut self.invariant);
        self.begin(&invariant);
        let (mut ran_at, fuel) = (vec![0; self.plan.rules.len()], self.machine.fuel);
        loop {
            self.growth.widens = fuel - self.machine.fuel > PATIENCE;
            self.growth.round_began = self.growth.now;
            for (index, rule) in self.plan.rules.iter().enumerate() {
                self.machine.spend(1 + self.plan.input_count(rule) / 4)?;
                if ran_at[index] == 0 || invariant.has_grown_for(self.plan, rule, ran_at[index]) {
                    self.growth.now += 1;
                    ran_at[index] = self.growth.now;
                    let fired = self.fire(index, &invariant);
                    let grown = fired.map(|()| self.record(rule, &mut invariant)).unwrap_or_default();
                    self.machine.undo(0);
                    grown.into_iter().for_each(|cell| self.machine.values[cell] = invariant.overall[cell].range);
                }
            }
            if self.growth.now == self.growth.round_began {
                self.invariant = invariant;
                return self.machine.spend(0);
            }
        }
    }

    /// Replaces the invariant by the initial state and what one rule leads to, which also covers all reachable states.
    fn descend(&mut self) -> Option<()> {
        let (wider, mut narrower) = (std::mem::take(&mut self.invariant), self.initial.clone());
        self.begin(&wider);
        self.growth.widens = false;
        for (index, rule) in self.plan.rules.iter().enumerate() {
            if self.fire(index, &wider).is_some() {
                self.record(rule, &mut narrower);
            }
            self.machine.undo(0);
        }
        self.invariant = narrower;
        self.machine.spend(0)
    }

    fn begin(&mut self, invariant: &Invariant) {
        self.machine.load(invariant.ranges());
        self.machine.held = self.initial.ranges().collect();
    }

    /// Leaves the machine with the states that one rule leads to from `invariant`.
    fn fire(&mut self, index: usize, invariant: &Invariant) -> Option<()> {
        let rule = &self.plan.rules[index];
        self.machine.may_fault = false;
        rule.command.binders.temps().for_each(|(binder, size)| self.machine.bind(binder, Range::below(size)));
        let enabled = rule.command.guard.iter().zip(&rule.tests).try_for_each(|(conjunct, test)| {
            let Some((process, location)) = *test else { return self.machine.assume(conjunct, true) };
            let (locals, frame) = (&self.plan.locals[process], invariant.frames[process][location].as_ref()?);
            self.machine.spend(locals.len())?;
            locals.iter().zip(&frame.bounds).try_for_each(|(&cell, bound)| self.machine.narrow(cell, bound.range))
        });
        self.dead[index] = enabled.is_none() && !self.machine.may_fault;
        enabled?;
        if rule.is_edge {
            self.machine.undo(0);
        }
        self.machine.stored.clear();
        self.machine.run(&rule.command.effect)
    }

    /// Makes `invariant` cover the states of the machine. Gives the cells whose overall range has grown.
    fn record(&mut self, rule: &Rule, invariant: &mut Invariant) -> Vec<usize> {
        let Machine { values, stored, .. } = &self.machine;
        let mut grown = stored.clone();
        grown.retain(|&cell| self.growth.include(&mut invariant.overall[cell], values[cell], self.limits[cell]));
        for &process in &rule.movers {
            let locals = &self.plan.locals[process];
            let targets = self.machine.values[locals[0]];
            for location in targets.min..=targets.max {
                let Some(()) = self.machine.spend(locals.len()) else { break };
                self.machine.set(locals[0], Range::single(location));
                self.enter(locals, &mut invariant.frames[process][location as usize], &invariant.overall);
            }
        }
        grown
    }

    fn enter(&self, locals: &[usize], frame: &mut Option<Frame>, overall: &[Bound]) {
        let values = &self.machine.values;
        let frame = frame.get_or_insert_with(|| Frame::new(locals, values, self.growth.now));
        for (&cell, bound) in locals.iter().zip(&mut frame.bounds) {
            if self.growth.include(bound, values[cell], overall[cell].range) {
                frame.grown_at = self.growth.now;
            }
        }
    }

    fn ranges(&self) -> Ranges {
        let in_states: Vec<Range> = self.invariant.ranges().collect();
        let held = in_states.iter().zip(&self.machine.held).map(|(state, held)| state.join(*held)).collect();
        Ranges::new(self.model, in_states, held, self.dead[..self.model.commands.len()].to_vec().into())
    }
}
