//! All that is known to hold of a reachable marking and of the firing counts of a run to it, as a solver.
//!
//! Its core is the state equation: the marking is the initial one plus each effect times its count. A reset adds an
//! unknown loss. Further constraints come in only when a solution violates them, in [`refine`](super::refine).

use std::collections::BTreeSet;

use foldhash::HashSet;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Facts, Id, IdVec, VarId};
use spelunk_solver::{Equation, Junction, Lit, MAX_COEFFICIENT, Solver, TOLERANCE, Terms, Var};

use super::formula::{Atom, Formula, Sum};
use super::net::{ClassId, Structure, changes, needs};
use super::pairs::{self, Pairs};
use super::refine::{Candidate, Refiner};
use super::{Argument, Settings};

/// Each solution is checked against all invariants, so the oldest are forgotten when they are larger than this together.
const MAX_INVARIANTS_SIZE: usize = 1 << 17;
/// How hard a solution is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigour {
    /// It satisfies the known invariants that need no further equation. This is much the quickest.
    Rough,
    /// Its marking is whole and satisfies the invariants.
    Marking,
    /// Its counts are whole too, and each transition that they count can get its tokens from the others.
    Run,
}

pub struct Relaxation {
    pub solver: Solver,
    pub knowledge: Knowledge,
    refiner: Refiner,
    /// Present while it is not yet closed.
    pairs: Option<Pairs>,
}

/// What is known of a net beyond the equations.
pub struct Knowledge {
    pub settings: Settings,
    /// Formulas that hold in every reachable marking.
    pub invariants: Vec<Formula>,
    known: HashSet<Formula>,
    size: usize,
    pub is_dead: IdVec<CommandId, bool>,
    /// The strongest technique that this question has used, apart from the simplex method.
    pub argument: Argument,
}

impl Knowledge {
    pub fn remember(&mut self, invariant: &Formula) {
        if self.known.insert(invariant.clone()) {
            self.size += invariant.size();
            self.invariants.push(invariant.clone());
        }
    }

    fn make_room(&mut self) {
        while self.size > MAX_INVARIANTS_SIZE {
            for old in self.invariants.drain(..self.invariants.len().div_ceil(4)) {
                self.size -= old.size();
                self.known.remove(&old);
            }
        }
    }

    pub fn used(&mut self, argument: Argument) {
        self.argument = self.argument.max(argument);
    }
}

/// The unknown for the tokens in `place`.
pub fn tokens(place: VarId) -> Var {
    Var(place.0 + 1)
}

/// The unknown for the firings of `class`.
pub fn count(net: &Structure, class: ClassId) -> Var {
    Var::new(1 + net.initial.len() + class.index())
}

pub fn terms(sum: &Sum) -> Terms {
    sum.iter().map(|&(place, coefficient)| (tokens(place), coefficient)).collect()
}

/// Whether the solver's point satisfies `atom`.
pub fn is_met(solver: &Solver, atom: &Atom) -> bool {
    let value: f64 = atom.sum.iter().map(|&(place, factor)| factor as f64 * solver.value(tokens(place))).sum();
    value >= atom.least as f64 - 100.0 * TOLERANCE
}

/// A literal that implies `formula`.
pub fn encode(solver: &mut Solver, formula: &Formula, meter: &Meter) -> Result<Lit, GaveUp> {
    let lit = match formula {
        Formula::Atom(atom) => solver.at_least(terms(&atom.sum), atom.least),
        Formula::Gate(junction, parts) => {
            let inputs = parts.iter().map(|part| encode(solver, part, meter)).collect::<Result<Vec<_>, _>>()?;
            solver.gate(*junction, inputs)
        }
    };
    solver.charge(meter).map(|()| lit)
}

impl Relaxation {
    pub fn new(net: &Structure, facts: &Facts, settings: Settings, meter: &Meter) -> Result<Self, GaveUp> {
        let mut bounds: IdVec<VarId, Option<i64>> = vec![None; net.initial.len()].into();
        facts.bounds.iter().for_each(|&(place, bound)| bounds[place] = Some(bound));
        let mut solver = Solver::new(bounds.len());
        let unknowns = bounds.iter().map(|&bound| (0.0, bound)).chain((0..net.classes.count()).map(|_| (1.0, None)));
        for (cost, most) in unknowns {
            solver.add_unknown(cost, Some(0), most);
            meter.pass(100)?;
        }
        if settings.state_equation {
            state_equation(net, &mut solver, meter)?;
        }
        for dependency in &facts.dependencies {
            meter.pass(100 * dependency.terms.len())?;
            let mut sum = Sum::from_iter(dependency.terms.iter().map(|&(factor, place)| (place, -factor)));
            sum.push((dependency.variable, 1));
            if sum.iter().map(|term| term.1).chain([dependency.constant]).all(|number| number.abs() <= MAX_COEFFICIENT)
            {
                solver.propagate_through(&Equation { terms: terms(&sum), constant: dependency.constant });
            }
        }
        solver.keep_all();
        let bounds = bounds.iter().map(|bound| bound.unwrap_or(i64::MAX));
        let pairs = (net.initial.len() <= pairs::MAX_PLACES).then(|| Pairs::new(net, bounds.collect()));
        let knowledge = Knowledge {
            settings,
            invariants: Vec::new(),
            known: HashSet::default(),
            size: 0,
            is_dead: vec![false; net.firings.len()].into(),
            argument: Argument::Invariants,
        };
        Ok(Self { solver, knowledge, refiner: Refiner::new(net, meter)?, pairs })
    }

    /// Whether the concurrency relation is still to come.
    pub fn awaits_pairs(&self) -> bool {
        self.pairs.is_some()
    }

    /// Works on the concurrency relation, and takes it in once it is closed.
    pub fn close_pairs(&mut self, net: &Structure, meter: &Meter) -> Result<(), GaveUp> {
        self.pairs.iter_mut().try_for_each(|pairs| pairs.close(net, meter))?;
        let Some(pairs) = self.pairs.take() else { return Ok(()) };
        for place in net.initial.ids() {
            pairs.bound(place).into_iter().for_each(|most| self.solver.add_fact(tokens(place).at_most(most)));
        }
        self.bury(net, net.firings.ids().filter(|&id| !pairs.may_fire[id]).collect());
        self.solver.set_exclusions(pairs.into_exclusions());
        Ok(())
    }

    /// Takes in that the `transitions` are never enabled.
    fn bury(&mut self, net: &Structure, transitions: Vec<CommandId>) {
        transitions.iter().for_each(|&id| self.knowledge.is_dead[id] = true);
        for class in BTreeSet::from_iter(transitions.iter().map(|&id| net.class_of[id])) {
            if net.classes[class].iter().all(|&id| self.knowledge.is_dead[id]) {
                self.solver.add_fact(count(net, class).at_most(0));
            }
        }
    }

    /// Takes in that `invariant` holds in every reachable marking. Unless it `is_hard` to prove, it only yields bounds
    /// and dead transitions.
    pub fn learn(&mut self, net: &Structure, invariant: &Formula, is_hard: bool) {
        for part in invariant.parts(Junction::All) {
            match part {
                Formula::Atom(Atom { sum, least }) if sum.len() == 1 => {
                    let bound = self.solver.at_least(terms(sum), *least);
                    self.solver.add_fact(bound);
                }
                _ if is_hard => self.knowledge.remember(part),
                _ => {}
            }
            if let Some(Formula::Atom(first)) = part.parts(Junction::Any).first() {
                let testers = net.testers[first.sum[0].0].iter().copied();
                let size = part.parts(Junction::Any).len();
                let is_ruled_out = |&id: &CommandId| {
                    let firing = &net.firings[id];
                    needs(firing).count() == size && Formula::guard(firing, false) == *part
                };
                self.bury(net, testers.filter(is_ruled_out).collect());
            }
        }
    }

    /// Literals that together imply `formula`.
    pub fn assume(&mut self, formula: &Formula, meter: &Meter) -> Result<Vec<Lit>, GaveUp> {
        self.solver.settle()?;
        match formula.parts(Junction::All) {
            parts if parts.len() < 64 => parts.iter().map(|part| encode(&mut self.solver, part, meter)).collect(),
            _ => Ok(vec![encode(&mut self.solver, formula, meter)?]),
        }
    }

    /// Whether some solution satisfies all `goals`. If so, it is the solver's point.
    pub fn satisfy(&mut self, net: &Structure, goals: &[Lit], rigour: Rigour, meter: &Meter) -> Result<bool, GaveUp> {
        let Self { solver, knowledge, refiner, .. } = self;
        let integers = match rigour {
            Rigour::Rough => 0,
            Rigour::Marking => 1 + net.initial.len(),
            Rigour::Run => 1 + net.initial.len() + net.classes.count(),
        };
        solver.satisfy(goals, integers, meter, &mut |solver, meter| {
            refiner.refine(&mut Candidate { net, knowledge, solver }, rigour, meter)
        })
    }

    /// Forgets what only the last question needed, and says what it took.
    pub fn end_question(&mut self) -> Argument {
        self.solver.end_question();
        self.refiner.end_question();
        self.knowledge.make_room();
        if std::mem::take(&mut self.solver.simplex_helped) && self.knowledge.settings.state_equation {
            self.knowledge.used(Argument::StateEquation);
        }
        std::mem::replace(&mut self.knowledge.argument, Argument::Invariants)
    }
}

fn state_equation(net: &Structure, solver: &mut Solver, meter: &Meter) -> Result<(), GaveUp> {
    let mut rows: IdVec<VarId, Terms> = net.initial.iter().map(|_| Vec::new()).collect();
    let mut is_reset: IdVec<VarId, bool> = vec![false; rows.len()].into();
    for (class, _) in net.classes.entries() {
        let effect = net.effect(class);
        changes(effect).for_each(|change| rows[change.variable].push((count(net, class), change.adds)));
        effect.resets.iter().for_each(|&place| is_reset[place] = true);
        meter.pass(30 * effect.transfer.changes.len())?;
    }
    for place in rows.ids() {
        if is_reset[place] {
            rows[place].push((solver.add_unknown(1.0, Some(0), None), -1));
        }
        solver.define(tokens(place), net.initial[place], &rows[place]);
        meter.pass(100 + 50 * rows[place].len())?;
    }
    Ok(())
}
