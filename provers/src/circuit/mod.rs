//! A model as a circuit: from a state, and a choice of commands, to the next state.

mod evaluation;
mod words;

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{CommandId, Expr, IdVec, Model, Range, Role, VarId};
use spelunk_solver::sat::{Bit, Sat};

use self::evaluation::Evaluation;
pub use self::words::{Word, width};
use crate::Answer;

/// No place is given more room.
const MOST_TOKENS: i64 = 1 << 30;

/// The values that each cell of a state has room for.
///
/// A range is proved, or else a guess. A step that would leave a guess is [trouble](Step::troubles), so no proof rests on one.
pub struct Layout<'m> {
    pub model: &'m Model,
    starts: IdVec<VarId, usize>,
    pub ranges: Vec<Range>,
    is_guess: Vec<bool>,
}

/// What comes of a state.
pub struct Step {
    pub target: Vec<Word>,
    /// Whether each command is tried. These are its inputs.
    pub choices: IdVec<CommandId, Bit>,
    pub fires: IdVec<CommandId, Bit>,
    /// Whether each command, tried or not, would fault or outgrow the layout.
    pub troubles: IdVec<CommandId, Bit>,
}

/// How many commands a step has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// One or none.
    Single,
    /// Any, in the order of the model, each on the state that those before it have left.
    Chained,
}

/// Whether a goal holds, which only means something if it does not fault.
pub struct Truth {
    pub holds: Bit,
    pub faults: Bit,
}

impl<'m> Layout<'m> {
    /// There is none for a model with binders.
    pub fn new(model: &'m Model) -> Option<Self> {
        model.commands.iter().all(|command| command.binders.is_empty()).then_some(())?;
        let places = model.variables.iter().filter(|variable| variable.role == Role::Tokens);
        let guess = places.flat_map(|place| place.initial.iter().copied()).fold(1, i64::max);
        let bounds = foldhash::HashMap::from_iter(model.facts.bounds.iter().copied());
        let (analyses, mut layout) =
            (model.analyses(), Self { model, starts: IdVec::default(), ranges: Vec::new(), is_guess: Vec::new() });
        for (id, variable) in model.variables.entries() {
            layout.starts.push(layout.ranges.len());
            for element in 0..variable.initial.len() {
                let proved = match variable.role {
                    Role::Tokens => bounds.get(&id).map(|&most| Range::new(0, most)),
                    _ => Some(analyses.ranges().element(id, element)),
                };
                layout.ranges.push(proved.unwrap_or(Range::new(0, guess)));
                layout.is_guess.push(proved.is_none());
            }
        }
        Some(layout)
    }

    pub fn cells(&self, variable: VarId) -> std::ops::Range<usize> {
        self.starts[variable]..self.starts[variable] + self.model.variables[variable].initial.len()
    }

    pub fn initial(&self) -> Vec<Word> {
        self.model.variables.iter().flat_map(|variable| &variable.initial).map(|&value| Word::constant(value)).collect()
    }

    pub fn value(&self, sat: &mut Sat<'_>, state: &[Word], expr: &Expr) -> Word {
        Evaluation::new(sat, self, state).value(expr)
    }

    pub fn truth(&self, sat: &mut Sat<'_>, state: &[Word], goal: &Expr) -> Truth {
        let mut evaluation = Evaluation::new(sat, self, state);
        let (holds, faults) = (evaluation.truth(goal), evaluation.faults);
        Truth { holds, faults: sat.any(faults) }
    }

    /// A command that is tried and cannot fire does nothing, so every state and choice has a target.
    pub fn step(&self, sat: &mut Sat<'_>, source: &[Word], stride: Stride) -> Step {
        let (choices, fires, troubles) = Default::default();
        let mut step = Step { target: source.to_vec(), choices, fires, troubles };
        for command in self.model.commands.iter() {
            if sat.has_failed() {
                break;
            }
            let mut evaluation =
                Evaluation::new(sat, self, if stride == Stride::Single { source } else { &step.target });
            let (enabled, Evaluation { written, faults, .. }) = (evaluation.command(command), evaluation);
            let (mut troubles, choice) = (faults, if enabled == Bit::FALSE { enabled } else { sat.fresh() });
            let mut conditions = vec![choice, enabled, !sat.any(troubles.iter().copied())];
            for (&cell, value) in &written {
                let outside = value.leaves(sat, self.ranges[cell]);
                conditions.push(!outside);
                troubles.extend(self.is_guess[cell].then(|| sat.all([enabled, outside])));
            }
            let fires = sat.all(conditions);
            for (cell, value) in written {
                step.target[cell] = Word::choose(sat, fires, &value.narrowed(self.ranges[cell]), &step.target[cell]);
            }
            step.choices.push(choice);
            step.fires.push(fires);
            step.troubles.push(sat.any(troubles));
        }
        if stride == Stride::Single {
            sat.at_most_one(&Vec::from_iter(step.choices.iter().copied()));
        }
        step
    }

    /// What `run` shows on the reference semantics, given that it ends at `goal` or in trouble. If it only shows that the
    /// guesses are too small, they are widened, and there is no answer.
    pub fn judge(&mut self, run: Vec<CommandId>, goal: &Expr) -> Option<Answer> {
        let semantics = Semantics::new(self.model);
        let end = run.iter().map(|&id| &self.model.commands[id]).try_fold(semantics.initial(), |state, command| {
            semantics
                .enabled(command, &state)
                .ok()
                .filter(|&enabled| enabled)
                .and_then(|_| semantics.fire(command, &state).ok())
        });
        let Some(end) = end else { return Some(Answer::Inconsistent) };
        let fits = |values: &[i64]| self.ranges.iter().zip(values).all(|(range, &value)| range.contains(value));
        Some(match (semantics.evaluate(goal, &end), semantics.successors(&end)) {
            (Ok(value), _) if value != 0 => Answer::Reached(run),
            (_, Err(fault)) if !fault.is_limit() => Answer::Fault(run),
            (Err(_), _) | (_, Err(_)) => Answer::Hopeless,
            (_, Ok(steps)) if steps.iter().all(|step| fits(&step.target.0)) => Answer::Inconsistent,
            _ => return self.widen(),
        })
    }

    fn widen(&mut self) -> Option<Answer> {
        let guesses = self
            .ranges
            .iter_mut()
            .zip(&self.is_guess)
            .filter(|(range, is_guess)| **is_guess && range.max < MOST_TOKENS);
        let widened = guesses.map(|(range, _)| range.max = 2 * range.max + 1).count();
        (widened == 0).then_some(Answer::Hopeless)
    }
}

#[cfg(test)]
mod tests;
