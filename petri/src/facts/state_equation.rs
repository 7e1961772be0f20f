//! Bounds from the state equation `m - C·σ = m₀` with `m, σ ≥ 0`.
//!
//! The most that it allows in a place p is, by duality, the least `y·m₀ / y(p)` over the weights `y ≥ 0` with `y·C ≤ 0`. Those
//! weights are the sub-invariant that proves the bound.

use spelunk_base::Meter;
use spelunk_ir::Id;
use spelunk_solver::Cone;
use spelunk_solver::sparse::{Column, Row};

use super::bits;
use super::checker::Checker;
use super::incidence::Incidence;
use super::sample::Sample;
use crate::PlaceId;

/// Maximises each place whose bound could still lose a bit.
pub(super) fn tighten_bounds(matrix: &Incidence, sample: &Sample, checker: &mut Checker, meter: Meter<'static>) {
    let mut cone = None;
    for place in matrix.initial.ids() {
        if meter.is_spent() {
            return;
        }
        if checker.bounds()[place].is_some_and(|bound| bits(bound) <= bits(sample.peak[place]).max(1)) {
            continue;
        }
        let cone = cone.get_or_insert_with(|| sub_invariants(matrix));
        if let Some(row) = cone.cheapest_ray(place.into(), &meter).and_then(|ray| initial_sum(matrix, ray)) {
            checker.offer_sub_invariant(&row);
        }
    }
}

fn initial_sum(matrix: &Incidence, terms: Vec<(Column, i64)>) -> Option<Row> {
    let tokens = |column: Column| matrix.initial[PlaceId::new(column.index())];
    let constant =
        terms.iter().try_fold(0i64, |sum, &(column, weight)| sum.checked_add(tokens(column).checked_mul(weight)?))?;
    Some(Row { terms, constant })
}

fn sub_invariants(matrix: &Incidence) -> Cone {
    let sums = matrix.effects.entries().map(|(_, effect)| effect.iter().map(|&(place, adds)| (place.into(), adds)));
    Cone::new(matrix.initial, sums)
}
