//! A sparse basis of the place invariants, by Gaussian elimination one effect at a time.

use fastrand::Rng;
use spelunk_base::Meter;
use spelunk_solver::sparse::{Column, Row, RowId, System};

use super::budget::keep_for_polish;
use super::incidence::Incidence;
use crate::PlaceId;

/// Equations that hold in every reachable marking. The budget may not suffice for any.
pub(super) fn basis(matrix: &Incidence, meter: Meter<'static>) -> Option<Vec<Row>> {
    let unchanged = matrix.initial.entries().map(|(place, &tokens)| Row::sum(&[place], tokens));
    let mut system = System::new(matrix.initial.len(), unchanged);

    // Small effects cause little fill. In file order, one row would swallow a chain link by link, in quadratic time.
    // Passes that each take a random half of the rest merge rows as a balanced tree, and still run through memory in order.
    let (mut effects, mut rng) =
        (Vec::from_iter(matrix.effects.entries().map(|(_, effect)| effect)), Rng::with_seed(0));
    effects.sort_by_cached_key(|effect| (effect.len(), rng.u32(..).trailing_zeros()));
    for effect in effects {
        restrict(&mut system, effect, &meter);
        if meter.is_spent() {
            return None;
        }
    }
    keep_for_polish(&meter);
    while shorten_all(&mut system, &meter) {}

    let mut rows: Vec<Row> = system.rows().iter().filter(|row| !row.terms.is_empty()).cloned().collect();
    rows.iter_mut().filter(|row| row.terms[0].1 < 0).for_each(Row::negate);
    Some(rows)
}

/// Keeps the combinations of rows that `effect` preserves. A row whose numbers overflow is given up.
fn restrict(system: &mut System, effect: &[(PlaceId, i64)], meter: &Meter) {
    let mut parts = Vec::new();
    for &(place, adds) in effect {
        let column = system.column(place.into(), meter);
        parts.extend(column.into_iter().map(|(id, weight)| (id, i128::from(weight) * i128::from(adds))));
    }
    parts.sort_unstable_by_key(|part| part.0);
    let mut broken: Vec<(RowId, i64)> = Vec::new();
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        match i64::try_from(parts.iter().map(|part| part.1).sum::<i128>()) {
            Ok(0) => {}
            Ok(gain) if gain != i64::MIN => broken.push((parts[0].0, gain)),
            _ => drop(system.replace(parts[0].0, Row::default())),
        }
    }
    let shortest = broken.iter().min_by_key(|&&(id, gain)| (system.rows()[id].terms.len(), gain.abs()));
    let Some(&(pivot_id, pivot_gain)) = shortest else { return };
    let pivot = system.replace(pivot_id, Row::default());
    for (id, gain) in broken.into_iter().filter(|&(id, _)| id != pivot_id) {
        let row = &system.rows()[id];
        meter.charge(8 + row.terms.len() + pivot.terms.len());
        if meter.is_spent() {
            return;
        }
        system.replace(id, row.cancel(gain, &pivot, pivot_gain).unwrap_or_default());
    }
}

/// Tries each row, shortest first, as a means to shorten the others. Returns whether any got shorter.
fn shorten_all(system: &mut System, meter: &Meter) -> bool {
    let mut ids: Vec<RowId> = system.rows().ids().filter(|&id| !system.rows()[id].terms.is_empty()).collect();
    ids.sort_by_key(|&id| system.rows()[id].terms.len());
    meter.charge(system.rows().len());
    let mut progress = false;
    for id in ids {
        if meter.is_spent() {
            return false;
        }
        progress |= shorten_with(system, id, meter);
    }
    progress
}

fn shorten_with(system: &mut System, pivot_id: RowId, meter: &Meter) -> bool {
    let pivot = system.rows()[pivot_id].clone();
    let mut shared: Vec<(RowId, bool, Column)> = Vec::new();
    for &(column, ours) in &pivot.terms {
        let others = system.column(column, meter).into_iter().filter(|&(id, _)| id != pivot_id);
        shared.extend(others.map(|(id, theirs)| (id, (ours > 0) == (theirs > 0), column)));
    }
    shared.sort_unstable();
    let mut progress = false;
    // A row can only get shorter if more than half of the pivot cancels against it.
    for overlap in
        shared.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|overlap| 2 * overlap.len() > pivot.terms.len())
    {
        let (id, _, column) = overlap[0];
        let row = &system.rows()[id];
        meter.charge(row.terms.len() + pivot.terms.len());
        if let Some(shorter) = row.without(column, &pivot).filter(|new| new.terms.len() < row.terms.len()) {
            system.replace(id, shorter);
            progress = true;
        }
    }
    progress
}
