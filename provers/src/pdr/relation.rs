//! One step of a model from any state, seen through the predicates that lemmas are made of.

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{BinaryOp, CommandId, Dependency, Expr, Role};
use spelunk_solver::sat::{Bit, Sat};

use crate::circuit::{Layout, Step, Stride, Word, width};

/// A cell with up to so many values has a predicate for each, since its bits mean little alone.
const MOST_VALUES: u64 = 32;
/// Longer invariants cost more in adders than they save in lemmas.
const MOST_TERMS: usize = 64;

/// A predicate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub predicate: usize,
    pub holds: bool,
}

/// The states in which all of these hold. They are sorted.
pub type Cube = Vec<Literal>;

pub struct Relation<'a> {
    pub sat: Sat<'a>,
    source: Vec<Word>,
    step: Step,
    /// Each predicate before the step, after it, and in the initial state.
    now: Vec<Bit>,
    next: Vec<Bit>,
    initially: Vec<bool>,
}

impl<'a> Relation<'a> {
    /// The source has the ranges and the equations that the model is known to keep.
    pub fn new(layout: &Layout<'_>, meter: &'a Meter<'a>) -> Self {
        let mut sat = Sat::new(meter);
        let source = Vec::from_iter(layout.ranges.iter().map(|&range| Word::fresh(&mut sat, range)));
        for dependency in
            layout.model.facts.dependencies.iter().filter(|dependency| dependency.terms.len() <= MOST_TERMS)
        {
            let holds = layout.truth(&mut sat, &source, &equation(dependency)).holds;
            sat.require([holds]);
        }
        let step = layout.step(&mut sat, &source, Stride::Single);
        let [now, next, first] =
            [&source, &step.target, &layout.initial()].map(|state| predicates(&mut sat, layout, state));
        Self { sat, source, step, now, next, initially: first.into_iter().map(|bit| bit == Bit::TRUE).collect() }
    }

    pub fn now(&self, literal: Literal) -> Bit {
        self.now[literal.predicate].under(literal.holds)
    }

    pub fn next(&self, literal: Literal) -> Bit {
        self.next[literal.predicate].under(literal.holds)
    }

    pub fn initial(&self) -> Cube {
        self.initially.iter().enumerate().map(|(predicate, &holds)| Literal { predicate, holds }).collect()
    }

    pub fn has_initial(&self, cube: &[Literal]) -> bool {
        cube.iter().all(|literal| self.initially[literal.predicate] == literal.holds)
    }

    /// That the source satisfies `goal`, or that the goal or a command gets into trouble there.
    pub fn bad(&mut self, layout: &Layout<'_>, goal: &Expr) -> Bit {
        let (truth, trouble) =
            (layout.truth(&mut self.sat, &self.source, goal), self.sat.any(self.step.troubles.iter().copied()));
        self.sat.any([truth.holds, truth.faults, trouble])
    }

    /// States that the source is not in `cube` if `switch` holds.
    pub fn exclude(&mut self, cube: &[Literal], switch: Bit) {
        let clause = Vec::from_iter(cube.iter().map(|&literal| !self.now(literal)).chain([!switch]));
        self.sat.require(clause);
    }

    /// The source in the last solution.
    pub fn solution(&self) -> Cube {
        self.now.iter().enumerate().map(|(predicate, &bit)| Literal { predicate, holds: self.sat.holds(bit) }).collect()
    }

    /// The command that fires in the last solution.
    pub fn fired(&self) -> Option<CommandId> {
        self.step.fires.ids().find(|&id| self.sat.holds(self.step.fires[id]))
    }

    /// A part of `state` under which `assumptions` have no solution, given that they have none in all of it.
    pub fn lift(&mut self, mut state: Cube, assumptions: &[Bit]) -> Result<Cube, GaveUp> {
        let all = Vec::from_iter(assumptions.iter().copied().chain(state.iter().map(|&literal| self.now(literal))));
        if !self.sat.solve(&all)? {
            state.retain(|&literal| self.sat.has_failed_for(self.now(literal)));
        }
        Ok(state)
    }

    /// A part of `state` from all of which `command` leads into `cube`, as it does from that.
    pub fn predecessors(&mut self, state: Cube, command: CommandId, cube: &[Literal]) -> Result<Cube, GaveUp> {
        let misses = self.sat.fresh();
        let clause = Vec::from_iter(cube.iter().map(|&literal| !self.next(literal)));
        self.sat.require(clause.into_iter().chain([!self.step.fires[command], !misses]));
        let lifted = self.lift(state, &[self.step.choices[command], misses]);
        self.sat.require([!misses]);
        lifted
    }
}

fn equation(Dependency { variable, constant, terms }: &Dependency) -> Expr {
    let term = |&(factor, term): &(i64, _)| Expr::with_constant(BinaryOp::Mul, term, factor);
    let sum = Expr::Sum(terms.iter().map(term).chain([Expr::Const(*constant)]).collect());
    Expr::binary(BinaryOp::Eq, Expr::Var(*variable), sum)
}

/// Together they tell all states apart. The first ones say that a unit has more than one token.
fn predicates(sat: &mut Sat<'_>, layout: &Layout<'_>, state: &[Word]) -> Vec<Bit> {
    let mut bits = Vec::new();
    for unit in &layout.model.facts.units {
        let tokens = layout.value(sat, state, &Expr::Sum(unit.iter().copied().map(Expr::Var).collect()));
        bits.push(Word::constant(1).less(sat, &tokens));
    }
    for (id, variable) in layout.model.variables.entries() {
        for (word, &range) in layout.cells(id).map(|cell| (&state[cell], &layout.ranges[cell])) {
            let values = (range.min..=range.max).map(Word::constant);
            match variable.role {
                _ if range.max.abs_diff(range.min) >= MOST_VALUES => {
                    bits.extend((0..width(range)).map(|at| word.bit(at)))
                }
                Role::Location(_) => bits.extend(values.map(|value| word.equals(sat, &value))),
                _ => bits.extend(values.skip(1).map(|value| word.less(sat, &value))),
            }
        }
    }
    bits
}
