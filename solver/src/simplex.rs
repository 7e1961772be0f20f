//! The revised dual simplex method with bounds and steepest-edge pricing, in floating point. Nothing here is trusted.
//!
//! A search changes a few bounds between two solves, so each starts from the basis of the one before. No crate in pure
//! Rust offers that together with the multipliers that show why there is no solution, which is why this is written here.
//!
//! There is no primal phase. When a bound goes away and leaves a reduced cost with the wrong sign, the cost is changed. So the
//! point is the cheapest only as long as each unknown keeps a lower bound and gets no upper one.

use spelunk_base::{GaveUp, Id, Meter};

use crate::certificate::Equation;
use crate::factor::{Factors, NOISE};
use crate::trail::Var;

/// By how much a value may miss a bound.
pub const TOLERANCE: f64 = 1e-6;
const LEAST_PIVOT: f64 = 1e-8;
const COST_TOLERANCE: f64 = 1e-9;
const PIVOTS_PER_FACTORISATION: usize = 60;

#[derive(Clone, Copy, Default)]
struct Unknown {
    cost: f64,
    reduced_cost: f64,
    /// The squared norm of its row of the inverse, while it is basic.
    weight: f64,
    is_basic: bool,
}

/// A basic unknown, with what pricing reads of it.
#[derive(Clone, Copy)]
struct Basic {
    var: Var,
    value: f64,
    range: (f64, f64),
}

/// The least and the greatest value of each unknown.
pub trait Ranges: Fn(Var) -> (f64, f64) {}

impl<F: Fn(Var) -> (f64, f64)> Ranges for F {}

#[derive(Default)]
pub struct Simplex {
    equations: Vec<Equation>,
    /// The unknown that each equation defines. Together they are a triangular basis.
    defined: Vec<Var>,
    columns: Vec<Vec<(u32, f64)>>,
    unknowns: Vec<Unknown>,
    /// The last solution.
    pub point: Vec<f64>,
    basis: Vec<Basic>,
    /// Absent when the basis has changed in another way than by a pivot.
    factors: Option<Factors>,
    pivots: usize,
    costs_changed: bool,
    /// The pivot row, which is all zeros between pivots.
    pivot_row: Vec<f64>,
}

impl Simplex {
    pub fn equations(&self) -> &[Equation] {
        &self.equations
    }

    /// Adds the next unknown. Its cost is raised by up to `spread`, since unequal costs keep the method from stalling on ties.
    pub fn add_unknown(&mut self, cost: f64, spread: f64) -> Var {
        let var = Var::new(self.columns.len());
        let cost = cost + spread * jitter(var);
        self.columns.push(Vec::new());
        self.unknowns.push(Unknown { cost, reduced_cost: cost, weight: 1.0, is_basic: false });
        self.point.push(0.0);
        self.pivot_row.push(0.0);
        var
    }

    /// Adds an equation that defines `var`, which costs nothing and is in no equation yet.
    pub fn define(&mut self, var: Var, equation: Equation) {
        let row = self.equations.len() as u32;
        equation.terms.iter().for_each(|&(var, coefficient)| self.columns[var].push((row, coefficient as f64)));
        self.equations.push(equation);
        self.defined.push(var);
        self.unknowns[var].is_basic = true;
        self.basis.push(Basic { var, value: 0.0, range: (0.0, 0.0) });
        self.factors = None;
    }

    /// Forgets all but the first `count` unknowns, and the equations that define the others.
    pub fn truncate(&mut self, count: usize) {
        let rows = self.defined.partition_point(|var| var.index() < count);
        let must_reset = self.costs_changed || rows < self.defined.len();
        for (var, _) in self.equations.drain(rows..).flat_map(|equation| equation.terms) {
            self.columns[var].pop();
        }
        self.defined.truncate(rows);
        self.columns.truncate(count);
        self.unknowns.truncate(count);
        self.point.truncate(count);
        self.pivot_row.truncate(count);
        if must_reset {
            self.reset();
        }
    }

    /// Returns to the first basis, which sheds all rounding errors.
    pub fn reset(&mut self) {
        for unknown in self.unknowns.iter_mut() {
            *unknown = Unknown { reduced_cost: unknown.cost, weight: 1.0, is_basic: false, ..*unknown };
        }
        self.defined.iter().for_each(|&var| self.unknowns[var].is_basic = true);
        self.basis = self.defined.iter().map(|&var| Basic { var, value: 0.0, range: (0.0, 0.0) }).collect();
        (self.factors, self.costs_changed) = (None, false);
    }

    /// Moves the point within `range`, or returns multipliers that seem to show that it cannot be done.
    pub fn solve(&mut self, range: &impl Ranges, meter: &Meter) -> Result<Option<Vec<f64>>, GaveUp> {
        self.start(range, meter)?;
        while let Some((row, target)) = self.leaving() {
            let multipliers = self.inverse_row(row);
            let (touched, work) = self.fill_pivot_row(&multipliers);
            let rises = target > self.basis[row].value;
            let entering = self.entering(&touched, rises, range);
            let is_sound = entering.is_some_and(|var| self.pivot(row, target, var, &multipliers, &touched, range));
            touched.iter().for_each(|&var| self.pivot_row[var] = 0.0);
            meter.spend(work + 6 * touched.len() + 6 * self.basis.len() + 2 * self.factors().size())?;
            if entering.is_none() {
                return Ok(Some(multipliers));
            }
            if !is_sound && self.pivots == 0 {
                self.reset();
                return Err(GaveUp);
            }
            if !is_sound || self.pivots >= PIVOTS_PER_FACTORISATION {
                self.factors = None;
                self.start(range, meter)?;
            }
        }
        self.basis.iter().for_each(|basic| self.point[basic.var] = basic.value);
        Ok(None)
    }

    /// The multipliers that express `var` by the unknowns outside the basis, if it is inside.
    pub fn multipliers_of(&self, var: Var) -> Option<Vec<f64>> {
        self.basis.iter().position(|basic| basic.var == var).map(|row| self.inverse_row(row))
    }

    fn factors(&self) -> &Factors {
        self.factors.as_ref().expect("each solve starts by factorising")
    }

    fn inverse_row(&self, row: usize) -> Vec<f64> {
        let mut multipliers = vec![0.0; self.basis.len()];
        multipliers[row] = 1.0;
        self.factors().solve_transposed(&mut multipliers);
        multipliers
    }

    /// Puts each unknown outside the basis at the bound that its cost asks for, and computes the others.
    fn start(&mut self, range: &impl Ranges, meter: &Meter) -> Result<(), GaveUp> {
        while self.factors.is_none() {
            self.factorise(meter)?;
        }
        let mut rest = Vec::from_iter(self.equations.iter().map(|equation| equation.constant as f64));
        for var in (0..self.unknowns.len()).map(Var::new) {
            if !self.unknowns[var].is_basic {
                let value = self.resting_value(var, range(var));
                self.point[var] = value;
                if value != 0.0 {
                    self.columns[var].iter().for_each(|&(row, entry)| rest[row as usize] -= entry * value);
                }
            }
        }
        self.factors().solve(&mut rest);
        for (basic, value) in self.basis.iter_mut().zip(rest) {
            (basic.value, basic.range) = (value, range(basic.var));
        }
        meter.spend(4 * self.unknowns.len() + 4 * self.basis.len() + self.factors().size())
    }

    fn factorise(&mut self, meter: &Meter) -> Result<(), GaveUp> {
        let columns = Vec::from_iter(self.basis.iter().map(|basic| &*self.columns[basic.var]));
        let mut work = 1;
        match Factors::of(&columns, &mut work) {
            Some((factors, owners)) => {
                self.basis = owners.into_iter().map(|index| self.basis[index]).collect();
                (self.factors, self.pivots) = (Some(factors), 0);
            }
            None => self.reset(),
        }
        meter.spend(work)
    }

    fn resting_value(&mut self, var: Var, (low, high): (f64, f64)) -> f64 {
        let cost = &mut self.unknowns[var].reduced_cost;
        let wanted = if *cost < -COST_TOLERANCE { high } else { low };
        if wanted.is_finite() {
            return wanted;
        }
        self.costs_changed = true;
        let (value, sign) = [(low, 1.0), (high, -1.0)].into_iter().find(|end| end.0.is_finite()).unwrap_or((0.0, 0.0));
        *cost = sign * 0.01 * (1.0 + jitter(var));
        value
    }

    /// The row whose unknown is furthest outside its bounds, and the bound that it misses.
    fn leaving(&self) -> Option<(usize, f64)> {
        let (mut best, mut best_score) = (None, 0.0);
        for (row, &Basic { var, value, range: (low, high) }) in self.basis.iter().enumerate() {
            let miss = (low - value).max(value - high);
            if miss > TOLERANCE && miss * miss > best_score * self.unknowns[var].weight {
                best_score = miss * miss / self.unknowns[var].weight;
                best = Some((row, if value < low { low } else { high }));
            }
        }
        best
    }

    /// Returns the unknowns outside the basis that have an entry, and the work done.
    fn fill_pivot_row(&mut self, multipliers: &[f64]) -> (Vec<Var>, usize) {
        let (mut touched, mut work) = (Vec::new(), 0);
        for (equation, &multiplier) in self.equations.iter().zip(multipliers).filter(|row| row.1.abs() > NOISE) {
            work += 3 * equation.terms.len();
            for &(var, coefficient) in &equation.terms {
                let entry = &mut self.pivot_row[var];
                if *entry == 0.0 {
                    touched.push(var);
                }
                // An entry that cancels must not look untouched.
                *entry = *entry + multiplier * coefficient as f64 + f64::MIN_POSITIVE;
            }
        }
        touched.retain(|&var| {
            let matters = self.pivot_row[var].abs() > NOISE && !self.unknowns[var].is_basic;
            if !matters {
                self.pivot_row[var] = 0.0;
            }
            matters
        });
        (touched, work)
    }

    /// Harris's ratio test: of the unknowns whose reduced cost reaches zero about first, the one with the largest entry.
    fn entering(&self, touched: &[Var], rises: bool, range: &impl Ranges) -> Option<Var> {
        let candidate = |&var: &Var| {
            let (entry, (low, high)) = (self.pivot_row[var], range(var));
            let must_grow = (entry < 0.0) == rises;
            let can_move = if must_grow { self.point[var] < high } else { self.point[var] > low };
            let cost = self.unknowns[var].reduced_cost * if must_grow { 1.0 } else { -1.0 };
            (can_move && entry.abs() > LEAST_PIVOT).then_some((var, entry.abs(), cost.max(0.0)))
        };
        let candidates = Vec::from_iter(touched.iter().filter_map(candidate));
        let limit = candidates.iter().map(|(_, entry, cost)| (cost + 1e-7) / entry).fold(f64::INFINITY, f64::min);
        let near = candidates.into_iter().filter(|&(_, entry, cost)| cost <= limit * entry);
        near.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(var, ..)| var)
    }

    /// Exchanges the unknown of `row`, which goes to `target`, for `var`. Refuses if rounding errors have piled up.
    fn pivot(
        &mut self,
        row: usize,
        target: f64,
        var: Var,
        inverse: &[f64],
        touched: &[Var],
        range: &impl Ranges,
    ) -> bool {
        let mut dense = vec![0.0; self.basis.len()];
        self.columns[var].iter().for_each(|&(row, entry)| dense[row as usize] = entry);
        self.factors().solve(&mut dense);
        let pivot = dense[row];
        let agrees = (pivot - self.pivot_row[var]).abs() <= 1e-6 * pivot.abs();
        if !agrees {
            return false;
        }
        let column = Vec::from_iter((0..).zip(dense.iter().copied()).filter(|entry| entry.1.abs() > NOISE));
        dense.copy_from_slice(inverse);
        self.factors().solve(&mut dense);
        let norm: f64 = inverse.iter().map(|entry| entry * entry).sum();
        let (leaving, step) = (self.basis[row].var, (self.basis[row].value - target) / pivot);
        for &(other, entry) in &column {
            let (basic, ratio) = (&mut self.basis[other as usize], entry / pivot);
            basic.value -= step * entry;
            let weight = &mut self.unknowns[basic.var].weight;
            *weight = (*weight + ratio * (ratio * norm - 2.0 * dense[other as usize])).clamp(1e-4, 1e12);
        }
        let dual_step = self.unknowns[var].reduced_cost / pivot;
        touched.iter().for_each(|&other| self.unknowns[other].reduced_cost -= dual_step * self.pivot_row[other]);
        self.unknowns[leaving] = Unknown { reduced_cost: -dual_step, is_basic: false, ..self.unknowns[leaving] };
        let weight = (norm / (pivot * pivot)).clamp(1e-4, 1e12);
        self.unknowns[var] = Unknown { reduced_cost: 0.0, is_basic: true, weight, ..self.unknowns[var] };
        self.basis[row] = Basic { var, value: self.point[var] + step, range: range(var) };
        self.point[leaving] = target;
        self.factors.as_mut().expect("each solve starts by factorising").replace(row as u32, pivot, &column);
        self.pivots += 1;
        true
    }
}

/// A number from 0 to 1 that looks random.
fn jitter(var: Var) -> f64 {
    f64::from(var.0.wrapping_mul(var.0 ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX)
}
