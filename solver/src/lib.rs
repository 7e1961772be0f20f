//! Decides Boolean combinations of linear constraints over the integers. It knows nothing of nets or models.
//!
//! The simplex method finds a point within the current bounds, and the search splits only on what that point violates.
//! Where there is no point, the certificate is an inequality, which then propagates like any other. So floating point
//! picks the cases and the inequalities, and every deduction is made by the engine, in integers.
//!
//! [`sparse`] has systems of equations in exact arithmetic, and a [`Cone`] optimises by the same simplex method. [`sat`]
//! is for constraints that are Boolean alone.

#![forbid(unsafe_code)]

mod certificate;
mod circuit;
mod cone;
mod engine;
mod factor;
mod integers;
mod rational;
pub mod sat;
mod simplex;
pub mod sparse;
mod trail;

use foldhash::HashMap;
use spelunk_base::bits::BitMatrix;
use spelunk_base::{GaveUp, Id, Meter};

pub use self::certificate::{Equation, MAX_COEFFICIENT};
use self::circuit::Circuit;
pub use self::circuit::Junction;
pub use self::cone::Cone;
use self::engine::Engine;
use self::simplex::Simplex;
pub use self::simplex::TOLERANCE;
pub use self::trail::{Lit, Side, Trail, Var};
pub use crate::integers::gcd;

const CONFLICTS_PER_RESTART: u32 = 64;

/// `Σ coefficient · unknown`, in the order of the unknowns and without zeros.
pub type Terms = Vec<(Var, i64)>;

/// Constraints, and what has been learnt from them. It serves one question after another.
pub struct Solver {
    engine: Engine,
    simplex: Simplex,
    circuit: Circuit,
    sums: HashMap<Terms, Var>,
    /// The goals of the last search. The lowest levels, as far as they still stand, are theirs.
    goals: Vec<Lit>,
    /// The unknowns below this one describe a state. Inequalities among them are worth keeping whole.
    state_end: Var,
    /// Whether the simplex method has ruled anything out since this was last cleared.
    pub simplex_helped: bool,
}

impl Solver {
    /// A solver in which the first `state_size` unknowns to be added describe a state.
    pub fn new(state_size: usize) -> Self {
        let (engine, simplex, circuit, sums, goals) = Default::default();
        let state_end = Var::new(state_size + 1);
        let mut solver = Self { engine, simplex, circuit, sums, goals, state_end, simplex_helped: false };
        solver.add_unknown(0.0, Some(0), Some(0));
        solver
    }

    /// A new unknown. Solutions of a low total `cost` are preferred.
    pub fn add_unknown(&mut self, cost: f64, least: Option<i64>, most: Option<i64>) -> Var {
        let var = self.engine.add_unknown();
        self.simplex.add_unknown(cost, 0.1 * cost);
        let bounds = least.map(|least| var.at_least(least)).into_iter().chain(most.map(|most| var.at_most(most)));
        bounds.for_each(|bound| self.engine.trail.declare(bound));
        var
    }

    /// A new Boolean.
    pub fn add_switch(&mut self) -> Lit {
        self.add_unknown(0.0, Some(0), Some(1)).at_least(1)
    }

    /// States that `var`, which is in no equation yet, is `constant` plus `terms`. Only the simplex method reads that.
    pub fn define(&mut self, var: Var, constant: i64, terms: &[(Var, i64)]) -> Equation {
        let terms = terms.iter().map(|&(term, coefficient)| (term, -coefficient)).chain([(var, 1)]).collect();
        let equation = Equation { terms, constant };
        self.simplex.define(var, equation.clone());
        equation
    }

    /// Lets bounds propagate through `equation`, which every solution satisfies.
    pub fn propagate_through(&mut self, equation: &Equation) {
        equation.halves().into_iter().for_each(|half| self.engine.add_inequality(half));
    }

    /// States that every solution satisfies `lit`.
    pub fn add_fact(&mut self, lit: Lit) {
        self.engine.add_clause(vec![lit]);
    }

    /// States which unknowns of the state are never positive together.
    pub fn set_exclusions(&mut self, exclusions: BitMatrix) {
        self.engine.exclusions = exclusions;
    }

    /// What [`Solver::set_exclusions`] has stated.
    pub fn exclusions(&self) -> &BitMatrix {
        &self.engine.exclusions
    }

    /// States that every solution has `terms ≥ least`, without taking back a decision.
    pub fn add_cut(&mut self, terms: &[(Var, i64)], least: i64) {
        let var = self.add_unknown(0.0, Some(least), None);
        let [lower, _] = self.define(var, 0, terms).halves();
        self.engine.add_inequality(lower);
    }

    /// A side and a positive factor whose product is `terms`.
    pub fn sum(&mut self, mut terms: Terms) -> (Side, i64) {
        let Some(&(first, leading)) = terms.first() else { return (Var::ZERO.plus(), 1) };
        let factor = terms.iter().fold(0, |all, term| gcd(all, term.1));
        terms.iter_mut().for_each(|term| term.1 /= factor * leading.signum());
        let var = if terms.len() == 1 { first } else { self.sum_unknown(terms) };
        (if leading > 0 { var.plus() } else { -var.plus() }, factor)
    }

    fn sum_unknown(&mut self, terms: Terms) -> Var {
        if let Some(&var) = self.sums.get(&terms) {
            return var;
        }
        let var = self.add_unknown(0.0, None, None);
        let equation = self.define(var, 0, &terms);
        self.propagate_through(&equation);
        self.sums.insert(terms, var);
        var
    }

    /// The literal for `terms ≥ least`.
    pub fn at_least(&mut self, terms: Terms, least: i64) -> Lit {
        let (side, factor) = self.sum(terms);
        Lit { side, least: -(-least).div_euclid(factor) }
    }

    /// The present bounds.
    pub fn trail(&self) -> &Trail {
        &self.engine.trail
    }

    /// The value of `var` at the point.
    pub fn value(&self, var: Var) -> f64 {
        self.simplex.point[var]
    }

    /// Makes the unknowns and constraints so far outlast every question.
    pub fn keep_all(&mut self) {
        self.engine.keep_all();
    }

    /// Forgets the sums and gates, and all that mentions them.
    pub fn end_question(&mut self) {
        self.engine.end_question();
        self.simplex.truncate(self.engine.lasting_unknowns());
        (self.circuit, self.sums) = Default::default();
    }

    /// Charges the work done outside a search.
    pub fn charge(&mut self, meter: &Meter) -> Result<(), GaveUp> {
        meter.spend(std::mem::take(&mut self.engine.work) + 1)
    }

    /// Takes back all assumptions, and draws the consequences of the facts.
    pub fn settle(&mut self) -> Result<(), GaveUp> {
        self.engine.backtrack(0);
        self.engine.propagate().map_err(|_| GaveUp)
    }

    /// Whether there is a point at which all `goals` hold, and the first so many unknowns are `integers`. `object` sees
    /// each point that satisfies the goals, and may add constraints that rule it out, in which case it returns `true`.
    pub fn satisfy(
        &mut self,
        goals: &[Lit],
        integers: usize,
        meter: &Meter,
        object: &mut dyn FnMut(&mut Self, &Meter) -> Result<bool, GaveUp>,
    ) -> Result<bool, GaveUp> {
        self.engine.backtrack(goals.iter().zip(&self.goals).take_while(|(new, old)| new == old).count() as u32);
        goals.clone_into(&mut self.goals);
        // Moving the point costs a pass over all unknowns. So while nothing fails, ever more cases are taken in between.
        let (mut conflicts, mut streak, mut cases) = (0, 0, Vec::new());
        let mut latest = None;
        loop {
            if let Err(conflict) = self.engine.propagate() {
                self.engine.learn(conflict).then_some(()).ok_or(GaveUp)?;
                (conflicts, streak) = (conflicts + 1, streak / 2);
                cases = Vec::from_iter(latest.take());
                if conflicts % CONFLICTS_PER_RESTART == 0 {
                    self.engine.backtrack(0);
                }
            } else if let Some(&goal) = goals.get(self.trail().level() as usize) {
                // Each goal has a level of its own, so only earlier goals and facts can have made this one false.
                if self.trail().holds(!goal) {
                    return Ok(false);
                }
                self.engine.decide(goal);
            } else if let Some(disjunction) = cases.pop() {
                latest = self.take_case(disjunction).then_some(disjunction);
            } else if self.move_point(meter)? {
                cases = self.violated(1 + streak / 2);
                streak += cases.len();
                if cases.is_empty() && !object(self, meter)? && !self.branch(integers, meter)? {
                    return Ok(true);
                }
            }
            self.charge(meter)?;
        }
    }

    /// Finds a point within the bounds, or else adds an inequality that they violate.
    fn move_point(&mut self, meter: &Meter) -> Result<bool, GaveUp> {
        for _attempt in 0..2 {
            let range = |var| self.engine.trail.range(var);
            let Some(multipliers) = self.simplex.solve(&range, meter)? else { return Ok(true) };
            let halves = self.combine(&multipliers).into_iter().flat_map(|equation| equation.halves());
            let trail = self.trail();
            let matters = |side: Side| {
                let is_constant = trail.most(side) == Some(trail.root(side));
                trail.lower(side) > trail.root(side) || side.var() < self.state_end && !is_constant
            };
            let violated = halves.map(|half| half.weaken(trail, matters)).find(|half| half.is_violated(trail));
            if let Some(inequality) = violated {
                self.engine.add_inequality(inequality);
                self.simplex_helped = true;
                return Ok(false);
            }
            self.simplex.reset();
        }
        Err(GaveUp)
    }

    fn combine(&mut self, multipliers: &[f64]) -> Option<Equation> {
        let (equations, multipliers) = (self.simplex.equations(), rational::proportions(multipliers)?);
        let terms: usize = multipliers.iter().map(|&(index, _)| equations[index].terms.len()).sum();
        self.engine.work += 4 * (terms + self.engine.trail.len());
        Equation::combine(equations, &multipliers, self.engine.trail.len())
    }

    /// Rules out a fractional value of the point, if it has one: by divisibility, or else by a decision.
    fn branch(&mut self, integers: usize, meter: &Meter) -> Result<bool, GaveUp> {
        meter.spend(2 * integers)?;
        let is_fractional = |&var: &Var| (self.value(var) - self.value(var).round()).abs() > 10.0 * TOLERANCE;
        // Branching on the first could raise it for ever, while the cause lies with another.
        let fractional = (0..integers).map(Var::new).filter(is_fractional);
        let smallest = fractional.min_by(|&a, &b| self.value(a).total_cmp(&self.value(b)));
        let Some(var) = smallest else { return Ok(false) };
        let row = self.simplex.multipliers_of(var).and_then(|multipliers| self.combine(&multipliers));
        if let Some(clause) = row.and_then(|row| row.indivisible(self.trail())) {
            self.simplex_helped = true;
            self.engine.add_clause(clause);
            return Ok(true);
        }
        let above = var.at_least(self.value(var).ceil() as i64);
        if self.trail().holds(above) || self.trail().holds(!above) {
            return Err(GaveUp);
        }
        self.engine.decide(above);
        Ok(true)
    }
}
