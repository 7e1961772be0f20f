//! The cheapest rays of a cone. They are found in floating point and then rounded, so the caller has to check them.

use spelunk_base::{Id, Meter};

use crate::certificate::Equation;
use crate::rational;
use crate::simplex::Simplex;
use crate::sparse::Column;
use crate::trail::Var;

/// What is added to a cost at most. That breaks ties, and keeps unknowns that cost nothing out of a ray.
const TIE_BREAKER: f64 = 1e-4;

/// The points without a negative unknown at which none of some sums is positive.
pub struct Cone {
    simplex: Simplex,
    unknowns: usize,
}

impl Cone {
    /// There is an unknown for each of `costs`, none of which is negative.
    pub fn new<S: Iterator<Item = (Column, i64)>>(costs: &[i64], sums: impl Iterator<Item = S>) -> Self {
        let mut simplex = Simplex::default();
        for &cost in costs {
            simplex.add_unknown(cost as f64, TIE_BREAKER);
        }
        for sum in sums {
            let slack = simplex.add_unknown(0.0, 0.0);
            let terms = sum.map(|(column, factor)| (Var::new(column.index()), factor)).chain([(slack, 1)]).collect();
            simplex.define(slack, Equation { terms, constant: 0 });
        }
        Self { simplex, unknowns: costs.len() }
    }

    /// The ray that costs least for each unit of `column`, without its zeros. Each call starts from the ray before.
    pub fn cheapest_ray(&mut self, column: Column, meter: &Meter) -> Option<Vec<(Column, i64)>> {
        let range = |var: Var| (f64::from(var.index() == column.index()), f64::INFINITY);
        let None = self.simplex.solve(&range, meter).ok()? else { return None };
        let ray = rational::proportions(&self.simplex.point[..self.unknowns])?;
        Some(ray.into_iter().map(|(index, value)| (Column::new(index), value)).collect())
    }
}
