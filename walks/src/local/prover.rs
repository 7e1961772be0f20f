//! Attempts to prove a term in the present state, with a bounded amount of work.
//!
//! An attempt works towards one value, but reports the other if it stumbles on it. It gives no value only when its work
//! is used up. Whatever has become certain is kept.

use std::rc::Rc;

use fastrand::Rng;
use spelunk_ir::{CommandId, Id, IdVec, Model};
use spelunk_logic::Atoms;
use spelunk_logic::ctl::{Node, NodeId, NormalForm, Term};
use spelunk_runtime::Cutoff;
use spelunk_runtime::memory::Lease;
use spelunk_runtime::stubborn::Commands;

use super::Limits;
use super::memory::{Mark, Memory, StateId};
use super::reduction::Reducer;
use super::style::Style;
use crate::stepper::{Circuit, Guide, Influence, Literal, Stepper, StubbornSets};

/// A reading of the stepper's count of work.
pub(super) type Work = u64;

/// The least work that is worth an attempt.
pub(super) const LEAST: Work = 400;
/// The work between two looks at the limits.
const PATROL: Work = 100_000;
/// What the stacks of a search need for one step of its path.
const STEP_BYTES: usize = 160;
/// Fewer states than this are not worth sweeping.
const CROWD: usize = 1 << 16;

/// Why all attempts end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Cutoff(Cutoff),
    /// The model has binders, or a place has overflowed.
    Unfit,
}

/// The value of a term, if one was found.
pub(super) type Attempt = Result<Option<bool>, Halt>;

/// What the prover keeps for one node.
#[derive(Default)]
pub(super) struct Notes {
    /// The condition that it is, if it is plain.
    pub literal: Option<Literal>,
    /// Its value in the present state and all that follow.
    pub fixed: Option<bool>,
    /// How the last search for a witness succeeded.
    pub style: Option<Style>,
    /// The steps of an earlier witness. From a state nearby, much the same ones may do.
    pub plan: Vec<CommandId>,
    pub reducer: Reducer,
    /// The commands that may make it true, and those that may make it false, once that has been asked.
    pub threats: [Option<Commands>; 2],
}

pub(super) struct Prover<'a> {
    pub formula: Rc<NormalForm>,
    pub stepper: Stepper<'a>,
    pub guide: Guide,
    pub influence: Influence,
    pub stubborn_sets: Option<StubbornSets>,
    pub memory: Memory,
    pub notes: IdVec<NodeId, Notes>,
    pub rng: Rng,
    /// The successors that the open attempts have yet to try, those of the innermost last.
    pub untried: Vec<CommandId>,
    /// How often each command has been taken, in all and on the present path.
    pub uses: IdVec<CommandId, u32>,
    pub taken: IdVec<CommandId, u32>,
    /// How many visits the searches have made.
    pub visits: u64,
    /// How many states have been stored, those included that were forgotten since.
    pub stored: u64,
    /// The nodes that are fixed, each with the length of the path at which it became so.
    pub trail: Vec<(usize, NodeId)>,
    /// The work from which on the next survey is affordable.
    pub next_survey: Work,
    here: Option<StateId>,
    limits: &'a Limits<'a>,
    lease: Lease,
    next_patrol: Work,
}

impl<'a> Prover<'a> {
    /// Starts in the initial state. Another `salt` gives other random choices.
    pub fn new(
        model: &'a Model,
        atoms: &Atoms,
        formula: Rc<NormalForm>,
        limits: &'a Limits<'a>,
        salt: u64,
    ) -> Result<Self, Halt> {
        let (mut circuit, mut notes) = (Circuit::new(model).ok_or(Halt::Unfit)?, IdVec::<NodeId, Notes>::default());
        for (id, node) in formula.nodes.entries() {
            let literal = match node {
                Node::Atom(atom) => Some(circuit.literal(&atoms[*atom].expr)),
                Node::And(operands) if formula.is_plain(id.into()) => {
                    let literals =
                        operands.iter().filter_map(|operand| Some(notes[operand.node].literal?.is(operand.holds)));
                    Some(circuit.all(literals.collect()))
                }
                _ => None,
            };
            notes.push(Notes { literal, ..Notes::default() });
        }
        let stepper = Stepper::new(circuit);
        let mut guide = Guide::new(&stepper);
        let influence = Influence::new(&stepper, &mut guide);
        Ok(Self {
            stubborn_sets: StubbornSets::new(&stepper),
            influence,
            memory: Memory::new(&stepper, notes.len()),
            rng: Rng::with_seed(limits.seed ^ salt.rotate_left(32)),
            untried: Vec::new(),
            uses: vec![0; model.commands.len()].into(),
            taken: vec![0; model.commands.len()].into(),
            visits: 0,
            stored: 0,
            trail: Vec::new(),
            next_survey: 0,
            here: None,
            lease: limits.budget.lease(),
            next_patrol: 0,
            formula,
            stepper,
            guide,
            notes,
            limits,
        })
    }

    pub fn work(&self) -> Work {
        self.stepper.work()
    }

    pub fn literal(&self, term: Term) -> Option<Literal> {
        self.notes[term.node].literal.map(|literal| literal.is(term.holds))
    }

    pub fn here(&mut self) -> StateId {
        *self.here.get_or_insert_with(|| {
            let (id, is_new) = self.memory.intern(&mut self.stepper);
            self.stored += u64::from(is_new);
            id
        })
    }

    pub fn mark(&mut self, node: NodeId) -> Mark {
        if !self.memory.knows(node) {
            return Mark::Open(0);
        }
        let here = self.here();
        self.memory.mark(node, here)
    }

    pub fn set(&mut self, node: NodeId, mark: Mark) {
        let here = self.here();
        self.memory.set(node, here, mark);
    }

    pub fn fire(&mut self, command: CommandId) -> Result<(), Halt> {
        self.patrol()?;
        self.stepper.fire(command).then_some(()).ok_or(Halt::Unfit)?;
        self.stepper.charge(20);
        self.memory.note(command);
        self.uses[command] = self.uses[command].saturating_add(1);
        self.taken[command] += 1;
        self.here = None;
        Ok(())
    }

    /// Takes back the last step, and returns it.
    pub fn undo(&mut self) -> CommandId {
        let (&command, before) = self.stepper.path().split_last().expect("there is a step to take back");
        self.leave(before.len());
        self.stepper.undo();
        command
    }

    /// Takes back all but the first `depth` steps. It may be quicker to take those again.
    pub fn rewind(&mut self, depth: usize) {
        self.leave(depth);
        if self.stepper.path().len() > 2 * depth + 8 + self.uses.len() / 100 {
            let steps = self.stepper.path()[..depth].to_vec();
            self.stepper.restart();
            steps.into_iter().for_each(|step| _ = self.stepper.fire(step));
        }
        (depth..self.stepper.path().len()).for_each(|_| self.stepper.undo());
    }

    /// Drops what rests on the steps after the first `depth`.
    fn leave(&mut self, depth: usize) {
        while let Some((_, node)) = self.trail.pop_if(|(length, _)| *length > depth) {
            self.notes[node].fixed = None;
        }
        for &command in &self.stepper.path()[depth..] {
            self.memory.note(command);
            self.taken[command] -= 1;
            self.here = None;
        }
    }

    /// Looks at the limits, if that is due.
    pub fn patrol(&mut self) -> Result<(), Halt> {
        if self.stored > self.limits.max_states || self.memory.len() >= 1 << 30 {
            return Err(Halt::Cutoff(Cutoff::States));
        }
        if self.work() >= self.next_patrol {
            self.next_patrol = self.work() + PATROL;
            self.limits.control.check().map_err(Halt::Cutoff)?;
            let stacks = STEP_BYTES * self.stepper.path().len() + 4 * (self.untried.capacity() + self.memory.len());
            self.lease.resize(self.memory.bytes() + stacks).map_err(|error| Halt::Cutoff(error.into()))?;
        }
        Ok(())
    }

    /// An attempt from the initial state. If memory runs out, it is made once more with all of it.
    pub fn attempt(&mut self, term: Term, work: Work) -> Attempt {
        if self.memory.len() > CROWD && self.memory.is_mostly_idle() {
            self.forget(true);
        }
        match self.prove(term, self.work() + work) {
            Err(Halt::Cutoff(Cutoff::Memory)) => {
                self.forget(false);
                self.prove(term, self.work() + work)
            }
            outcome => outcome,
        }
    }

    /// Goes back to the initial state, and forgets the states without a value, or all.
    pub fn forget(&mut self, keeps_values: bool) {
        self.rewind(0);
        self.stepper.charge(4 * self.memory.len());
        self.memory.forget(keeps_values);
        (self.here, self.untried) = (None, Vec::new());
    }

    /// The value of `term`, if that takes no step. In a deadlock it never does.
    pub fn glance(&mut self, term: Term) -> Option<bool> {
        let notes = &self.notes[term.node];
        if let Some(value) = notes.literal.map(|literal| self.stepper.holds(literal)).or(notes.fixed) {
            return Some(value == term.holds);
        }
        self.stepper.charge(6);
        let (formula, is_deadlock) = (self.formula.clone(), self.stepper.enabled().is_empty());
        let value = match &formula[term] {
            Node::Atom(_) => unreachable!("an atom has a literal"),
            Node::And(operands) => all(operands.iter().map(|&operand| self.glance(operand))),
            Node::Next(_) if is_deadlock => Some(false),
            Node::Next(_) => self.mark(term.node).value(),
            Node::Until(until) if is_deadlock => self.glance(if until.is_weak { until.through } else { until.goal }),
            Node::Until(until) => match self.glance(until.goal) {
                Some(true) => Some(true),
                goal if (until.is_weak || goal.is_some()) && self.glance(until.through) == Some(false) => Some(false),
                _ => self.mark(term.node).value(),
            },
        };
        value.map(|value| value == term.holds)
    }

    /// Tries to show that `term` holds, until the work reaches `end`.
    pub fn prove(&mut self, term: Term, end: Work) -> Attempt {
        if let value @ Some(_) = self.glance(term) {
            return Ok(value);
        }
        let (formula, node) = (self.formula.clone(), term.node);
        let value = match (&formula[term], term.holds) {
            (Node::Atom(_), _) => unreachable!("a glance decides an atom"),
            (Node::And(operands), true) => self.prove_all(operands, end)?,
            (Node::And(operands), false) => {
                let found =
                    self.prove_any(operands.clone(), end, |prover, operand, end| prover.prove(!operand, end))?;
                found.map(|culprit| culprit.is_none())
            }
            (&Node::Next(operand), holds) => self.next(node, operand, holds, end)?,
            (&Node::Until(until), true) => self.seek(node, until, end)?,
            (&Node::Until(until), false) => self.exhaust(node, until, end)?,
        };
        if let Some(value) = value.filter(|&value| formula.lasts(Term::from(node).is(value))) {
            self.fix(node, value);
        }
        Ok(value.map(|value| value == term.holds))
    }

    fn prove_all(&mut self, operands: &[Term], end: Work) -> Attempt {
        operands
            .iter()
            .map(|&operand| self.prove(operand, end))
            .find(|value| *value != Ok(Some(true)))
            .unwrap_or(Ok(Some(true)))
    }

    /// One of `cases` that holds, or that there is none. They take turns, so that a hopeless one does not block the rest.
    fn prove_any<T: Copy>(
        &mut self,
        mut cases: Vec<T>,
        end: Work,
        prove: impl Fn(&mut Self, T, Work) -> Attempt,
    ) -> Result<Option<Option<T>>, Halt> {
        let mut turn = LEAST;
        while !cases.is_empty() {
            let mut open = Vec::new();
            for (index, &case) in cases.iter().enumerate() {
                let (left, others) = (end.saturating_sub(self.work()), cases.len() - index - 1);
                let share = if others + open.len() == 0 { left } else { turn.min(left / (others as Work + 1).min(4)) };
                match prove(self, case, end.min(self.work() + share.max(LEAST)))? {
                    Some(true) => return Ok(Some(Some(case))),
                    Some(false) => {}
                    None if self.work() >= end => return Ok(None),
                    None => open.push(case),
                }
            }
            // Among many, a few get far more, in case that any of them would do.
            if open.len() > 4 {
                let case = open[self.rng.usize(..open.len())];
                if prove(self, case, end.min(self.work() + turn * open.len() as Work))? == Some(true) {
                    return Ok(Some(Some(case)));
                }
            }
            (cases, turn) = (open, turn.saturating_mul(4));
        }
        Ok(Some(None))
    }

    /// The value of `EX operand`, which is hoped to be `wanted`.
    fn next(&mut self, node: NodeId, operand: Term, wanted: bool, end: Work) -> Attempt {
        let after = |prover: &mut Self, command, end| {
            prover.fire(command)?;
            let value = prover.prove(operand.is(wanted), end)?;
            prover.undo();
            Ok(value.map(|value| value == wanted))
        };
        let mut commands = self.stepper.enabled().to_vec();
        self.stepper.charge(20 + 2 * commands.len());
        self.rng.shuffle(&mut commands);
        let found = if self.formula.is_plain(operand) {
            Some(self.step_to(operand, &commands)?)
        } else if wanted {
            self.prove_any(commands, end, after)?
        } else {
            let mut outcomes = commands.into_iter().map(|command| match self.work() < end {
                true => (command, after(self, command, end)),
                false => (command, Ok(None)),
            });
            match outcomes.find(|(_, value)| *value != Ok(Some(false))) {
                Some((command, value)) => value?.map(|_| Some(command)),
                None => Some(None),
            }
        };
        found.into_iter().for_each(|step| self.set(node, if step.is_some() { Mark::Holds(step) } else { Mark::Fails }));
        Ok(found.map(|step| step.is_some()))
    }

    /// One of `commands` after which `goal` holds, which is plain. Only those that can change it are tried.
    fn step_to(&mut self, goal: Term, commands: &[CommandId]) -> Result<Option<CommandId>, Halt> {
        let literal = self.literal(goal).expect("a plain term has a literal");
        let holds = self.stepper.holds(literal);
        let threats = self.threats(goal.is(holds));
        for &command in commands {
            let mut value = holds;
            if threats.contains(command.index()) {
                self.stepper.fire(command).then_some(()).ok_or(Halt::Unfit)?;
                value = self.stepper.holds(literal);
                self.stepper.undo();
            }
            if value {
                return Ok(Some(command));
            }
        }
        Ok(None)
    }
}

/// The conjunction of values that may be unknown. It looks no further than the first false one.
pub(super) fn all(values: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for value in values {
        result = result.and(value);
        if value == Some(false) {
            return value;
        }
    }
    result
}
