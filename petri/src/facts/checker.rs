//! The one part of the analysis that has to be right. It tests each finding against the transitions themselves.
//!
//! Every argument is an induction over firings: the statement holds initially, and no transition that can fire breaks it.

use spelunk_base::{Lists, Meter};
use spelunk_ir::{Dependency, Firing, Id, Transfer};
use spelunk_solver::sparse::Row;

use super::{PerPlace, place_of};
use crate::PlaceId;

pub(super) struct Checker<'n> {
    initial: &'n PerPlace<i64>,
    /// What each transition that may fire adds to the place.
    changes: Lists<PlaceId, (usize, i64)>,
    /// A sum for each transition; all zero between calls.
    gains: Vec<i128>,
    bounds: PerPlace<Option<i64>>,
    meter: Meter<'static>,
}

impl<'n> Checker<'n> {
    /// Confirms that the places outside `markable` stay empty: they start so, and whatever feeds one needs one.
    pub fn new(
        initial: &'n PerPlace<i64>,
        transfers: &[Transfer],
        markable: &PerPlace<bool>,
        meter: Meter<'static>,
    ) -> Option<Self> {
        let may_fire =
            |transfer: &Transfer| transfer.changes.iter().all(|c| c.needs == 0 || markable[place_of(c.variable)]);
        let entries =
            transfers.iter().enumerate().filter(|(_, transfer)| may_fire(transfer)).flat_map(|(index, transfer)| {
                transfer.changes.iter().filter(|c| c.adds != 0).map(move |c| (place_of(c.variable), (index, c.adds)))
            });
        let changes = Lists::group(initial.len(), entries);
        let sound = initial.ids().all(|place| markable[place] || initial[place] == 0 && changes[place].is_empty());
        let bounds = vec![None; initial.len()].into();
        sound.then(|| Self { initial, changes, gains: vec![0; transfers.len()], bounds, meter })
    }

    /// The least bound proved so far for each place.
    pub fn bounds(&self) -> &PerPlace<Option<i64>> {
        &self.bounds
    }

    /// Whether the weighted sum in `row` never exceeds its constant. If so, that bounds each of its places.
    pub fn offer_sub_invariant(&mut self, row: &Row) -> bool {
        let weights: Vec<_> =
            row.terms.iter().map(|&(column, weight)| (PlaceId::new(column.index()), weight)).collect();
        let holds = weights.iter().all(|&(_, weight)| weight > 0)
            && self.initial_sum(&weights) <= row.constant.into()
            && self.every_gain(&weights, |gain| gain <= 0);
        if holds {
            for (place, weight) in weights {
                self.tighten(place, row.constant / weight);
            }
        }
        holds
    }

    /// Bounds each place that only gets tokens when it has few: by a capacity, an inhibitor arc or a reset.
    pub fn bound_by_guards(&mut self, firings: &[Firing]) {
        let mut most: PerPlace<Option<i64>> = self.initial.iter().copied().map(Some).collect();
        for firing in firings.iter().filter(|firing| firing.clauses.iter().all(|clause| !clause.0.is_empty())) {
            let mut ceilings: Vec<_> = firing.ceilings().chain(firing.resets.iter().map(|&place| (place, 1))).collect();
            ceilings.sort_unstable();
            for change in firing.transfer.changes.iter().filter(|change| change.adds > 0) {
                let lowest = ceilings.get(ceilings.partition_point(|&(place, _)| place < change.variable));
                let after =
                    lowest.filter(|ceiling| ceiling.0 == change.variable).map(|(_, ceiling)| ceiling - 1 + change.adds);
                let most = &mut most[place_of(change.variable)];
                *most = most.zip(after).map(|(most, after)| most.max(after));
            }
        }
        most.entries().for_each(|(place, most)| most.iter().for_each(|&most| self.tighten(place, most)));
    }

    fn tighten(&mut self, place: PlaceId, bound: i64) {
        self.bounds[place] = Some(self.bounds[place].map_or(bound, |known| known.min(bound)));
    }

    /// Whether `dependency` holds in every reachable marking.
    pub fn confirms(&mut self, dependency: &Dependency) -> bool {
        let terms = dependency.terms.iter().map(|&(coefficient, term)| (place_of(term), -coefficient));
        let weights: Vec<_> = terms.chain([(place_of(dependency.variable), 1)]).collect();
        self.is_conserved(&weights, dependency.constant)
    }

    /// Whether the weighted sum equals `constant` in every reachable marking.
    pub fn is_conserved(&mut self, weights: &[(PlaceId, i64)], constant: i64) -> bool {
        self.initial_sum(weights) == constant.into() && self.every_gain(weights, |gain| gain == 0)
    }

    /// Sums fit 128 bits: a weight has 63, a marking or a change 40, and the number of places 22.
    fn initial_sum(&self, weights: &[(PlaceId, i64)]) -> i128 {
        weights.iter().map(|&(place, weight)| i128::from(weight) * i128::from(self.initial[place])).sum()
    }

    /// Whether what each transition adds to the weighted sum is acceptable. Past the budget, nothing is.
    fn every_gain(&mut self, weights: &[(PlaceId, i64)], acceptable: impl Fn(i128) -> bool) -> bool {
        if self.meter.is_spent() {
            return false;
        }
        for &(place, weight) in weights {
            self.meter.charge(self.changes[place].len());
            for &(transition, adds) in &self.changes[place] {
                self.gains[transition] += i128::from(weight) * i128::from(adds);
            }
        }
        let touched = weights.iter().flat_map(|&(place, _)| &self.changes[place]);
        let refused = touched.filter(|(transition, _)| !acceptable(std::mem::take(&mut self.gains[*transition])));
        refused.count() == 0
    }
}

#[cfg(test)]
mod tests {
    use spelunk_ir::{Change, VarId};

    use super::*;

    #[test]
    fn false_findings_are_rejected() {
        // One transition turns a token of place 0 into two of place 1.
        let changes = [(0, 1, -1), (1, 0, 2)].map(|(id, needs, adds)| Change { variable: VarId(id), needs, adds });
        let (initial, transfers) = (vec![3, 0].into(), [Transfer { changes: changes.into() }]);
        let checker = |markable: [bool; 2]| {
            Checker::new(&initial, &transfers, &markable.to_vec().into(), crate::facts::budget::for_net(0, 1))
        };
        assert!(checker([true, false]).is_none() && checker([false, false]).is_none());
        let mut checker = checker([true, true]).unwrap();

        let row = |a, b, constant| Row { terms: vec![(PlaceId(0).into(), a), (PlaceId(1).into(), b)], constant };
        for false_row in [row(1, 1, 3), row(2, 1, 5), row(1, -1, 3)] {
            assert!(!checker.offer_sub_invariant(&false_row));
        }
        assert!(checker.offer_sub_invariant(&row(2, 1, 6)));
        assert_eq!(**checker.bounds(), [Some(3), Some(6)]);

        let dependency =
            |constant, factor| Dependency { variable: VarId(1), constant, terms: vec![(factor, VarId(0))] };
        assert!(!checker.confirms(&dependency(5, -2)) && !checker.confirms(&dependency(9, -3)));
        assert!(checker.confirms(&dependency(6, -2)));
    }
}
