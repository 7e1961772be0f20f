//! The exact checker: all that stands between the simplex method and a proof.
//!
//! The simplex method suggests a multiplier for each equation. Whatever they are, the sum of the multiples is an equation
//! that every solution satisfies, and it is computed here in integers. Bad multipliers give a useless equation, never a
//! false one.

use crate::integers::gcd;
use crate::trail::{Lit, MAX_BOUND, Side, Trail, UNBOUNDED, Var};

/// No coefficient is larger than this, so that sums of products fit 128 bits.
pub const MAX_COEFFICIENT: i64 = 1 << 40;

/// `Σ coefficient · unknown = constant`.
#[derive(Clone, Debug)]
pub struct Equation {
    /// The left side.
    pub terms: Vec<(Var, i64)>,
    /// The right side.
    pub constant: i64,
}

/// `Σ coefficient · side ≤ most`, with positive coefficients and each unknown once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inequality {
    pub terms: Vec<(Side, i64)>,
    pub most: i128,
}

impl Equation {
    /// The sum of `multiplier · equations[index]`, unless its numbers are too large.
    pub(crate) fn combine(equations: &[Self], multipliers: &[(usize, i64)], unknowns: usize) -> Option<Self> {
        let (mut sums, mut constant) = (vec![0i128; unknowns], 0i128);
        for &(index, multiplier) in multipliers {
            let add = |sum: i128, value: i64| sum.checked_add(i128::from(multiplier) * i128::from(value));
            constant = add(constant, equations[index].constant)?;
            for &(var, coefficient) in &equations[index].terms {
                sums[var.0 as usize] = add(sums[var.0 as usize], coefficient)?;
            }
        }
        let within = |value: i128, limit: i64| (value.unsigned_abs() <= limit as u128).then_some(value as i64);
        let terms = (0..).map(Var).zip(sums).filter(|&(_, sum)| sum != 0);
        let terms = terms.map(|(var, sum)| Some((var, within(sum, MAX_COEFFICIENT)?))).collect::<Option<_>>()?;
        Some(Self { terms, constant: within(constant, MAX_BOUND)? })
    }

    /// The two inequalities that say the same.
    pub(crate) fn halves(&self) -> [Inequality; 2] {
        [1, -1].map(|sign| {
            let term = |&(var, a): &(Var, i64)| (if a * sign > 0 { var.plus() } else { -var.plus() }, a.abs());
            Inequality { terms: self.terms.iter().map(term).collect(), most: (sign * self.constant).into() }
        })
    }

    /// A clause that every integer solution satisfies and the current bounds do not, if divisibility gives one: the
    /// unknowns that are not fixed add up to a multiple of their coefficients' greatest common divisor.
    pub(crate) fn indivisible(&self, trail: &Trail) -> Option<Vec<Lit>> {
        let value = |var: Var| Some(trail.lower(var.plus())).filter(|&v| v != UNBOUNDED && trail.holds(var.at_most(v)));
        let divisor = self.terms.iter().filter(|term| value(term.0).is_none()).fold(0, |all, term| gcd(all, term.1));
        let (mut rest, mut clause) = (i128::from(self.constant), Vec::new());
        for &(var, coefficient) in self.terms.iter().filter(|term| divisor > 1 && term.1 % divisor != 0) {
            let value = value(var)?;
            rest -= i128::from(coefficient) * i128::from(value);
            clause.extend([!var.at_least(value), !var.at_most(value)]);
        }
        (divisor > 1 && rest % i128::from(divisor) != 0).then_some(clause)
    }
}

impl Inequality {
    /// Replaces each side that is not `worth_keeping` by its proved lower bound, then divides and rounds down.
    pub fn weaken(mut self, trail: &Trail, worth_keeping: impl Fn(Side) -> bool) -> Self {
        self.terms.retain(|&(side, coefficient)| {
            let stays = trail.root(side) == UNBOUNDED || worth_keeping(side);
            if !stays {
                self.most -= i128::from(coefficient) * i128::from(trail.root(side));
            }
            stays
        });
        let divisor = self.terms.iter().fold(0, |all, term| gcd(all, term.1)).max(1);
        self.terms.iter_mut().for_each(|term| term.1 /= divisor);
        self.most = self.most.div_euclid(divisor.into());
        self
    }

    /// Whether no values within the current bounds satisfy it.
    pub fn is_violated(&self, trail: &Trail) -> bool {
        let least = |&(side, coefficient): &(Side, i64)| {
            (trail.lower(side) != UNBOUNDED).then(|| i128::from(coefficient) * i128::from(trail.lower(side)))
        };
        self.terms.iter().map(least).sum::<Option<i128>>().is_some_and(|least| least > self.most)
    }
}
