//! CTL on an unbounded net, as far as the markings along its pump decide it.
//!
//! Each set of the plan gets one of three values in each marking. Other successors are not looked at, so the pump can
//! show that a path exists, and only a marking's own tokens that none does.

use spelunk_ir::scout::Pump;
use spelunk_ir::semantics::State;
use spelunk_ir::{IdVec, Model};
use spelunk_logic::ctl::{Set, SetId};

use super::Answer;
use super::fixpoints::Claim;
use super::walk::Walker;
use crate::Options;

/// The pump is followed for this many steps at most, and for fewer if they would visit more nodes and sets than `WORK`.
const MOST_STEPS: usize = 2000;
const WORK: usize = 1 << 22;

/// A truth value, and how many steps of the path it rests on.
#[derive(Clone, Copy)]
struct Shown {
    value: bool,
    steps: usize,
}

/// `None` is unknown.
type Value = Option<Shown>;

pub(super) fn decide(claim: &Claim<'_>, model: &Model, pump: &Pump, options: &Options) -> Option<Answer> {
    let step_work = model.variables.len() + model.commands.len() + claim.plan.sets.len();
    let walker = Walker::pumping(model, pump, (WORK / step_work).min(MOST_STEPS), options).ok()?;
    let states: Vec<&State> = walker.states().collect();
    let mut next: IdVec<SetId, Value> = vec![None; claim.plan.sets.len()].into();
    for (steps, state) in states.into_iter().enumerate().rev() {
        options.control.check().ok()?;
        let mut here: IdVec<SetId, Value> = IdVec::default();
        for (id, set) in claim.plan.sets.entries() {
            here.push(match *set {
                Set::All => Some(Shown { value: true, steps }),
                Set::Atom(atom) => {
                    let value = walker.semantics.evaluate(&claim.atoms[atom].expr, state).ok()?;
                    Some(Shown { value: value != 0, steps })
                }
                Set::Not(f) => not(here[f]),
                Set::And(ref operands) => operands.iter().map(|&operand| here[operand]).reduce(and).flatten(),
                Set::ExistsNext(f) => exists(next[f]),
                Set::ExistsUntil(f, g) => or(here[g], and(here[f], exists(next[id]))),
                Set::ExistsGlobally(f) => and(here[f], None),
            });
        }
        next = here;
    }
    let (Shown { value, steps }, mut path) = (next[claim.plan.root()]?, walker.into_path(None));
    path.steps.truncate(steps);
    Some(Answer { holds: value, path: Some(path), culprits: Vec::new() })
}

/// Whether some successor is in a set, given whether the next one on the path is.
fn exists(next: Value) -> Value {
    next.filter(|shown| shown.value)
}

fn not(operand: Value) -> Value {
    operand.map(|shown| Shown { value: !shown.value, ..shown })
}

fn and(left: Value, right: Value) -> Value {
    let refutation = left.into_iter().chain(right).filter(|shown| !shown.value).min_by_key(|shown| shown.steps);
    refutation.or_else(|| Some(Shown { value: true, steps: left?.steps.max(right?.steps) }))
}

fn or(left: Value, right: Value) -> Value {
    not(and(not(left), not(right)))
}
