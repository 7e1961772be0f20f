//! Bounds from the state equation `m - C·σ = m₀` with `m, σ ≥ 0`, by the simplex method in exact arithmetic.
//!
//! Every row of the tableau is `y·m - y·C·σ = y·m₀` for some weights `y`. Once a place is at its maximum, its row has no
//! negative coefficient, so `y ≥ 0` and `y·C ≤ 0`: the row is the sub-invariant that proves the bound. `σ = 0` is
//! feasible, and each place starts from the optimum of the one before.

use spelunk_base::Meter;
use spelunk_ir::Id;
use spelunk_solver::Tableau;
use spelunk_solver::sparse::{Column, Row};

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
        let tableau = tableau.get_or_insert_with(|| state_equation(matrix));
        if let Some(optimum) = tableau.maximise(place.into(), &meter) {
            let weights = optimum.terms.iter().take_while(|(column, _)| column.index() < matrix.initial.len());
            checker.offer_sub_invariant(&Row { terms: weights.copied().collect(), constant: optimum.constant });
        }
    }
}

fn state_equation(matrix: &Incidence) -> Tableau {
    let places = matrix.initial.len();
    let rows = matrix.changes.entries().map(|(place, changes)| {
        let firings = changes.iter().map(|&(effect, adds)| (Column::new(places + effect.index()), -adds));
        Row { terms: [(place.into(), 1)].into_iter().chain(firings).collect(), constant: matrix.initial[place] }
    });
    Tableau::new(places + matrix.effects.count(), rows)
}
