//! What the first steps of all runs, and the deadlock in which each ends, say about an LTL formula.

use spelunk_petri::Outlook;

use super::goals::{Condition, Goals};
use super::term::Term;

/// For each of the first positions, the value that a term has there on every run, if that is known.
type Start = [Option<bool>; Outlook::STEPS + 1];

/// The value of `term` on every run, if it follows from the conditions that cannot change at once.
pub(super) fn by_start(term: &Term, goals: &Goals<'_>) -> Option<bool> {
    start(term, goals)[0]
}

fn start(term: &Term, goals: &Goals<'_>) -> Start {
    match term {
        &Term::State(condition) => {
            let steps = if condition.as_constant().is_some() { Outlook::STEPS } else { goals.steady_steps(condition) };
            std::array::from_fn(|position| (position <= steps).then(|| goals.initially(condition)))
        }
        Term::Not(operand) => start(operand, goals).map(not),
        Term::And(operands) => operands
            .iter()
            .map(|operand| start(operand, goals))
            .fold([Some(true); _], |all, next| std::array::from_fn(|position| and(all[position], next[position]))),
        Term::Next(_, operand) => {
            let later = start(operand, goals);
            std::array::from_fn(|position| *later.get(position + 1)?)
        }
        Term::Until(_, left, right) => {
            let (left, mut values, mut later) = (start(left, goals), start(right, goals), None);
            for (value, waits) in values.iter_mut().zip(left).rev() {
                later = not(and(not(*value), not(and(waits, later))));
                *value = later;
            }
            values
        }
    }
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|holds| !holds)
}

fn and(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

/// Conditions on the deadlock in which a run ends, for one term.
pub(super) struct End {
    /// It implies that the term holds at every position of the run.
    pub always: Condition,
    /// It follows if the term holds at some position.
    sometime: Condition,
    /// It says whether the term holds once the run has come to rest.
    at_rest: Condition,
}

pub(super) fn end(term: &Term, goals: &mut Goals<'_>) -> End {
    match term {
        &Term::State(at_rest) => {
            let [always, sometime] =
                at_rest.as_constant().map_or([false, true], |holds| [holds; 2]).map(Condition::constant);
            End { always, sometime, at_rest }
        }
        Term::Not(operand) => {
            let End { always, sometime, at_rest } = end(operand, goals);
            End { always: !sometime, sometime: !always, at_rest: !at_rest }
        }
        Term::And(operands) => {
            let ends = Vec::from_iter(operands.iter().map(|operand| end(operand, goals)));
            let mut all = |part: fn(&End) -> Condition| goals.all(ends.iter().map(part));
            End { always: all(|end| end.always), sometime: all(|end| end.sometime), at_rest: all(|end| end.at_rest) }
        }
        Term::Next(_, operand) => end(operand, goals),
        Term::Until(_, left, right) => {
            let (left, right) = (end(left, goals), end(right, goals));
            let arrives = goals.all([left.always, right.at_rest]);
            End { always: goals.any([right.always, arrives]), ..right }
        }
    }
}
