//! Picks disjoint units from overlapping one-token sets: greedy set cover, improved by local search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use spelunk_base::Meter;
use spelunk_solver::sparse::Row;

use super::PerPlace;
use super::budget::keep_for_polish;
use super::encoding::{Encoder, Encoding};
use crate::PlaceId;

/// Limits on the terms of a dependency. Guards pay for each term, so a later limit has to buy a smaller store.
const TERM_LIMITS: [usize; 3] = [4, 10, 32];
/// The changes without gain after which the local search ends.
const PATIENCE: usize = 60;
/// The same, once a marking fits the smallest store and little is left to win.
const SHORT_PATIENCE: usize = 6;
const SMALLEST_STORE_BITS: u32 = 32;

/// The best encoding found with the file's `claims` and the `proved` sets.
pub(super) fn best_encoding(
    encoder: &Encoder,
    claims: Vec<Vec<PlaceId>>,
    proved: Vec<Vec<PlaceId>>,
    meter: Meter<'static>,
) -> Encoding {
    let claimed: Vec<usize> = (0..claims.len()).collect();
    let mut sets: Vec<_> = claims.into_iter().chain(proved).collect();
    sets.iter_mut().for_each(|set| set.retain(|&place| encoder.widths[place] > 0));
    let equations = sets.iter().map(|set| encoder.matrix.one_token_equation(set)).collect();
    let mut search = Search { encoder, sets, equations, rng: Rng::with_seed(0), meter };

    // The largest set may cut across all processes, as a critical section does, and leave each a field of its own still.
    // The file's units and the conservative sets tend to be the processes themselves.
    let mut conservative: Vec<usize> = (0..search.sets.len()).filter(|&set| search.equations[set].is_some()).collect();
    conservative.sort_by_key(|&set| Reverse(search.sets[set].len()));
    let mut best = search.attempt(&claimed);
    keep_for_polish(&search.meter);
    for start in [conservative, Vec::new()] {
        if !search.meter.is_spent() {
            best = best.or_better(search.attempt(&start));
        }
    }
    let mut idle = 0;
    while idle < best.patience().min(search.sets.len()) && !search.meter.is_spent() {
        let (bits, start) = (best.encoding.bits, search.neighbour(&best.cover));
        best = best.or_better(search.attempt(&start));
        idle = if best.encoding.bits < bits { 0 } else { idle + 1 };
    }
    best.encoding
}

/// What a marking takes in a store, whose slots come in few sizes.
fn stored_bytes(encoding: &Encoding) -> u32 {
    match encoding.bits {
        ..=SMALLEST_STORE_BITS => 4,
        33..=48 => 6,
        bits => 8 * bits.div_ceil(64),
    }
}

/// The part of one set that no earlier unit has taken.
struct Unit {
    set: usize,
    places: Vec<PlaceId>,
}

struct Attempt {
    cover: Vec<Unit>,
    encoding: Encoding,
    /// The limit on terms that the encoding keeps.
    max_terms: usize,
}

impl Attempt {
    fn patience(&self) -> usize {
        if self.encoding.bits <= SMALLEST_STORE_BITS { SHORT_PATIENCE } else { PATIENCE }
    }

    /// A tie goes to `other`, so that the search drifts across plateaus.
    fn or_better(self, other: Self) -> Self {
        let cost = |Self { encoding, max_terms, .. }: &Self| {
            (stored_bytes(encoding), *max_terms, encoding.bits, encoding.terms)
        };
        if cost(&other) <= cost(&self) { other } else { self }
    }
}

struct Search<'e> {
    encoder: &'e Encoder<'e>,
    sets: Vec<Vec<PlaceId>>,
    /// For each set that never loses its token, the equation that says so.
    equations: Vec<Option<Row>>,
    rng: Rng,
    meter: Meter<'static>,
}

impl Search<'_> {
    /// Encodes with a cover that begins with the sets `start`.
    fn attempt(&mut self, start: &[usize]) -> Attempt {
        let cover = self.cover(start);
        let units: Vec<&[PlaceId]> = cover.iter().map(|unit| &*unit.places).collect();
        let equations: Vec<&Row> = cover.iter().filter_map(|unit| self.equations[unit.set].as_ref()).collect();
        let encode = |max_terms, meter: &Meter| self.encoder.encode(&units, &equations, max_terms, meter);

        let (mut encoding, mut max_terms) = (encode(TERM_LIMITS[0], &self.meter), TERM_LIMITS[0]);
        for &limit in &TERM_LIMITS[1..] {
            if encoding.was_cramped && encoding.bits > SMALLEST_STORE_BITS && !self.meter.is_spent() {
                let longer = encode(limit, &self.meter);
                if 8 * stored_bytes(&longer) <= 7 * stored_bytes(&encoding) {
                    (encoding, max_terms) = (longer, limit);
                }
            }
        }
        Attempt { cover, encoding, max_terms }
    }

    /// After `start`, always takes the set with the most places left.
    fn cover(&mut self, start: &[usize]) -> Vec<Unit> {
        let mut taken: PerPlace<bool> = vec![false; self.encoder.widths.len()].into();
        let mut cover = Vec::new();
        let forced = start.iter().enumerate().map(|(rank, &set)| (usize::MAX - rank, Reverse(set)));
        let by_size = self.sets.iter().enumerate().map(|(set, places)| (places.len(), Reverse(set)));
        let mut queue: BinaryHeap<_> = forced.chain(by_size).collect();
        while let Some((priority, Reverse(set))) = queue.pop() {
            self.meter.charge(8 + self.sets[set].len() / 2);
            let places: Vec<PlaceId> = self.sets[set].iter().copied().filter(|&place| !taken[place]).collect();
            if places.is_empty() {
                continue;
            }
            let is_outdated = priority <= taken.len() && places.len() < priority;
            if is_outdated && !self.meter.is_spent() {
                queue.push((places.len(), Reverse(set)));
            } else {
                places.iter().for_each(|&place| taken[place] = true);
                cover.push(Unit { set, places });
            }
        }
        cover
    }

    /// The start of a cover like `cover`, in which a random set has pushed aside the units in its way.
    fn neighbour(&mut self, cover: &[Unit]) -> Vec<usize> {
        let newcomer = self.rng.usize(..self.sets.len());
        let is_clear = |unit: &&Unit| unit.places.iter().all(|place| self.sets[newcomer].binary_search(place).is_err());
        [newcomer].into_iter().chain(cover.iter().filter(is_clear).map(|unit| unit.set)).collect()
    }
}
