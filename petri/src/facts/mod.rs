//! What the structure of a net says about its markings, so that they pack into few bits.
//!
//! The searches here are heuristic, and stop when their [`Meter`] is spent. None of them is trusted: a bound or a
//! dependency becomes a fact only by passing the [`Checker`].

mod budget;
mod checker;
mod claims;
mod components;
mod cover;
mod encoding;
mod incidence;
mod invariants;
mod relax;
mod sample;
mod state_equation;

use spelunk_base::Meter;
use spelunk_ir::{Facts, Firing, IdVec, MAX_TOKENS, Transfer, VarId};
use spelunk_solver::sparse::{Column, Row};

use self::checker::Checker;
use self::encoding::{Encoder, Encoding};
use self::incidence::Incidence;
use self::sample::Sample;
use crate::firing::firing;
use crate::{Net, PlaceId};

/// The simplex method gets no more time for a net larger than this: its tableau would fill up before it got far.
const SIMPLEX_SIZE: usize = 10_000;

/// Something for each place.
type PerPlace<T> = IdVec<PlaceId, T>;

/// The facts about `net`, whose transitions are `firings`.
pub(crate) fn find(net: &Net, firings: &[Firing]) -> Facts {
    search(net, firings, net.places.len() + net.arc_count(), &budget::for_net)
}

/// As [`find`] with a fraction of the work, and none once `go_on` says no. The transitions of `net` are not read.
pub(crate) fn find_quickly(net: &Net, firings: &[Firing], go_on: &dyn Fn() -> bool) -> Facts {
    let size = net.places.len() + firings.iter().map(|firing| firing.transfer.changes.len()).sum::<usize>();
    search(net, firings, size, &|size, effort| budget::hurried(size, if go_on() { effort } else { 0 }))
}

fn search(net: &Net, firings: &[Firing], size: usize, meter_for: &dyn Fn(usize, usize) -> Meter<'static>) -> Facts {
    let transfers = &relax::relax(firings);
    let initial: PerPlace<i64> = net.places.iter().map(|place| place.initial).collect();
    let meter = |effort| meter_for(size, effort);

    let readers = incidence::readers(initial.len(), transfers);
    let markable = incidence::markable(&initial, transfers, &readers);
    let Some(mut checker) = Checker::new(&initial, transfers, &markable, meter(8)) else { return Facts::default() };
    let matrix = Incidence::new(&initial, transfers, &readers, &markable);
    let sample = Sample::take(&initial, transfers, &readers, meter(1));

    let mut sets = components::find(&matrix, &sample, meter(8));
    let semiflows = || sets.iter().filter_map(|set| matrix.one_token_equation(set)).collect();
    let invariants = invariants::basis(&matrix, meter(4)).unwrap_or_else(semiflows);
    let constants = initial.ids().filter(|&place| matrix.is_constant(place));
    for place in constants {
        checker.offer_sub_invariant(&Row::sum(&[place], initial[place]));
    }
    sets.retain(|set| checker.offer_sub_invariant(&Row::sum(set, 1)));
    for invariant in invariants.iter().filter(|row| row.is_semipositive()) {
        checker.offer_sub_invariant(invariant);
    }
    state_equation::tighten_bounds(&matrix, &sample, &mut checker, meter_for(size.min(SIMPLEX_SIZE), 2));

    checker.bound_by_guards(firings);

    let widths = widths(transfers, &sample, checker.bounds());
    let claims = claims::exclusive_sets(net, &sample);
    let encoder = Encoder::new(&matrix, invariants, widths);
    let encoding = cover::best_encoding(&encoder, claims, sets, meter(3));
    publish(encoding, checker)
}

/// `Σ weight · tokens of the place = tokens` in every reachable marking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invariant {
    /// The weights, none of them zero, and the places.
    pub terms: Vec<(i64, PlaceId)>,
    /// The weighted sum.
    pub tokens: i64,
}

impl Net {
    /// A sparse basis of the place invariants, or `None` if that takes too much work.
    ///
    /// Transitions that need a place which never gets a token do not count. One whose weights overflow is left out.
    pub fn invariants(&self) -> Option<Vec<Invariant>> {
        let firings: Vec<Firing> = self.transitions.iter().map(|transition| firing(self, transition)).collect();
        let transfers = &relax::relax(&firings);
        let initial: PerPlace<i64> = self.places.iter().map(|place| place.initial).collect();
        let meter = || budget::for_net(self.places.len() + self.arc_count(), 64);
        let readers = incidence::readers(initial.len(), transfers);
        let markable = incidence::markable(&initial, transfers, &readers);
        let mut checker = Checker::new(&initial, transfers, &markable, meter())?;
        let rows = invariants::basis(&Incidence::new(&initial, transfers, &readers, &markable), meter())?;
        let confirmed = |row: Row| {
            let weights: Vec<_> = row.terms.iter().map(|&(column, weight)| (PlaceId::from(column), weight)).collect();
            let terms = weights.iter().map(|&(place, weight)| (weight, place)).collect();
            checker.is_conserved(&weights, row.constant).then_some(Invariant { terms, tokens: row.constant })
        };
        rows.into_iter().map(confirmed).collect()
    }
}

/// The bits that the values from 0 to `most` take.
fn bits(most: i64) -> u32 {
    i64::BITS - most.leading_zeros()
}

/// What each place would cost in a field of its own. Without a bound, that is an estimate on the high side.
fn widths(transfers: &[Transfer], sample: &Sample, bounds: &PerPlace<Option<i64>>) -> PerPlace<u32> {
    let mut widths: PerPlace<u32> = vec![0; bounds.len()].into();
    for change in transfers.iter().flat_map(|transfer| &transfer.changes).filter(|change| change.adds != 0) {
        let place = place_of(change.variable);
        widths[place] = bounds[place].map_or(bits(sample.peak[place]) + 1, bits);
    }
    widths
}

fn publish(encoding: Encoding, mut checker: Checker) -> Facts {
    let Encoding { mut units, mut dependencies, .. } = encoding;
    dependencies.retain(|dependency| checker.confirms(dependency));
    let bounds = checker.bounds();
    // A proof is cheaper at run time than a claim, which has to be watched.
    units.retain(|unit| unit.len() > 1 || bounds[unit[0]].is_none_or(|bound| bound > 1));
    let storable = |(place, bound): (_, &Option<i64>)| Some((variable_of(place), bound.filter(|b| *b <= MAX_TOKENS)?));
    Facts {
        bounds: bounds.entries().filter_map(storable).collect(),
        dependencies,
        units: units.into_iter().map(|unit| unit.into_iter().map(variable_of).collect()).collect(),
    }
}

/// In a system of equations, the first unknowns are the places, under their own numbers.
impl From<PlaceId> for Column {
    fn from(place: PlaceId) -> Self {
        Self(place.0)
    }
}

impl From<Column> for PlaceId {
    fn from(column: Column) -> Self {
        Self(column.0)
    }
}

fn place_of(variable: VarId) -> PlaceId {
    PlaceId(variable.0)
}

fn variable_of(place: PlaceId) -> VarId {
    VarId(place.0)
}
