//! Bounds from the state equation `m - C·σ = m₀` with `m, σ ≥ 0`, by the simplex method in exact arithmetic.
//!
//! Every row of the tableau is `y·m - y·C·σ = y·m₀` for some weights `y`. Once a place is at its maximum, its row has no
//! negative coefficient, so `y ≥ 0` and `y·C ≤ 0`: the row is the sub-invariant that proves the bound. `σ = 0` is
//! feasible, and each place starts from the optimum of the one before.

use spelunk_base::Meter;
use spelunk_ir::{Id, IdVec};
use spelunk_solver::sparse::{Column, Row, RowId, System};

use super::bits;
use super::checker::Checker;
use super::incidence::Incidence;
use super::sample::Sample;

/// Maximises each place whose bound could still lose a bit.
pub(super) fn tighten_bounds(matrix: &Incidence, sample: &Sample, checker: &mut Checker, meter: Meter<'static>) {
    let mut tableau = None;
    for place in matrix.initial.ids() {
        if meter.is_spent() {
            return;
        }
        if checker.bounds()[place].is_some_and(|bound| bits(bound) <= bits(sample.peak[place]).max(1)) {
            continue;
        }
        let tableau = tableau.get_or_insert_with(|| Tableau::new(matrix));
        if let Some(optimum) = tableau.maximise(place.into(), &meter) {
            let weights = optimum.terms.iter().take_while(|(column, _)| column.index() < matrix.initial.len());
            checker.offer_sub_invariant(&Row { terms: weights.copied().collect(), constant: optimum.constant });
        }
    }
}

struct Tableau {
    system: System,
    /// The unknown that each row solves for. Its coefficient is positive, and no other row has it.
    basic: IdVec<RowId, Column>,
}

impl Tableau {
    fn new(matrix: &Incidence) -> Self {
        let places = matrix.initial.len();
        let rows = matrix.changes.entries().map(|(place, changes)| {
            let firings = changes.iter().map(|&(effect, adds)| (Column::new(places + effect.index()), -adds));
            Row { terms: [(place.into(), 1)].into_iter().chain(firings).collect(), constant: matrix.initial[place] }
        });
        Self {
            system: System::new(places + matrix.effects.count(), rows),
            basic: (0..places).map(Column::new).collect(),
        }
    }

    /// The row of `objective` at its maximum, unless that is infinite or out of reach.
    fn maximise(&mut self, objective: Column, meter: &Meter) -> Option<&Row> {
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
