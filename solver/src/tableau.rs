//! Maximises unknowns by the simplex method in exact arithmetic.
//!
//! The [solver](crate::Solver) only needs some point, and finds it in floating point. Here the optimal row is itself the
//! proof of a bound, so it has to be exact.

use spelunk_base::{Id, IdVec, Meter};

use crate::sparse::{Column, Row, RowId, System};

/// Equations over unknowns that are not negative, at a feasible point.
pub struct Tableau {
    system: System,
    /// The unknown that each row solves for. Its coefficient is positive, and no other row has it.
    basic: IdVec<RowId, Column>,
}

impl Tableau {
    /// Each row has to solve for the unknown of its own number, with a constant that is not negative.
    pub fn new(columns: usize, rows: impl Iterator<Item = Row>) -> Self {
        let system = System::new(columns, rows);
        Self { basic: (0..system.rows().len()).map(Column::new).collect(), system }
    }

    /// The row of `objective` at its maximum, unless that is infinite or out of reach.
    pub fn maximise(&mut self, objective: Column, meter: &Meter) -> Option<&Row> {
        let row = match *self.system.column(objective, meter) {
            [(row, _)] if self.basic[row] == objective => row,
            _ => self.enter(objective, meter)?,
        };
        // Taking the first column and the first basic unknown is Bland's rule, which cannot cycle.
        while let Some(&(column, _)) = self.system.rows()[row].terms.iter().find(|term| term.1 < 0) {
            meter.charge(self.system.rows()[row].terms.len());
            self.enter(column, meter).filter(|_| !meter.is_spent())?;
        }
        Some(&self.system.rows()[row])
    }

    /// Raises `column` as far as it goes, and returns the row that stops it.
    fn enter(&mut self, column: Column, meter: &Meter) -> Option<RowId> {
        let limiting = self.system.column(column, meter).into_iter().filter(|&(_, coefficient)| coefficient > 0);
        let product = |row, coefficient| i128::from(self.system.rows()[row].constant) * i128::from(coefficient);
        let (row, _) =
            limiting.min_by(|&(r, a), &(s, b)| (product(r, b), self.basic[r]).cmp(&(product(s, a), self.basic[s])))?;
        self.system.eliminate(column, row, meter)?;
        self.basic[row] = column;
        Some(row)
    }
}
