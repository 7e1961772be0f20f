//! Representatives by sorting, where no cell relates two points.
//!
//! All that a state then says of a point fits in a *key*: its element of each array, and whether each variable holds it.
//! The representative has the keys of each class in order.

use std::collections::HashMap;

use spelunk_ir::symmetry::{Interchange, Point, Site};
use spelunk_platform::cpu::accelerated;

use super::columns::{Column, LANES, columns, differ, flip, load, order};
use super::slots::Slots;
use super::wiring::{Field, Wiring};
use super::{Canoniser, factorial};

/// With more, a state has so many equal successors that it is quicker to find those out.
const MOST_KEY_COLUMNS: usize = 256;

pub(super) struct Sorter {
    classes: Vec<Keys>,
    /// The columns of all keys.
    width: usize,
    /// The first columns of the keys that the sorting network compares, and their width.
    comparisons: Vec<[usize; 3]>,
    words: usize,
    /// From a state to its keys.
    keys: Wiring,
    /// From the bits that change in the keys to those that change in the state.
    changes: Wiring,
}

/// The keys of a class, which are in a row.
#[derive(Clone, Copy)]
struct Keys {
    first: usize,
    count: usize,
    /// The columns of each.
    width: usize,
}

/// A field of a key.
struct Part {
    class: usize,
    /// Whose key it is in, counted within the class.
    member: usize,
    within_key: Field,
    cell: u32,
    /// Unless the field is a copy of the cell, the raw value for which its one bit is set.
    held: Option<u64>,
}

impl Sorter {
    /// Nothing, if a cell relates two points or the keys are too many.
    pub fn new(group: &Interchange, slots: &Slots) -> Option<Self> {
        let ((parts, bits), mut classes, mut width) = (parts(group, slots)?, Vec::new(), 0);
        for (class, bits) in group.classes.iter().zip(bits) {
            let keys = Keys { first: width, count: class.points.len(), width: bits.div_ceil(32).max(1) };
            width = Some(keys.start(keys.count)).filter(|&width| width <= MOST_KEY_COLUMNS)?;
            classes.push(keys);
        }
        let (mut keys, mut changes) = (Wiring::new(width), Wiring::new(2 * slots.words()));
        for Part { class, member, within_key, cell, held } in parts {
            let key = Field { start: 32 * classes[class].start(member) + within_key.start, ..within_key };
            let cell = slots.of(cell).field();
            if let Some(raw) = held {
                keys.flip_if(cell, raw, key, 1);
                changes.flip_if(key, 1, cell, raw);
            } else {
                keys.copy(cell, key);
                changes.copy(key, cell);
            }
        }
        let comparisons = classes.iter().flat_map(|keys| {
            network(keys.count).into_iter().map(|(lower, upper)| [keys.start(lower), keys.start(upper), keys.width])
        });
        Some(Self { comparisons: comparisons.collect(), classes, width, words: slots.words(), keys, changes })
    }

    #[inline(always)]
    fn sort(&self, keys: &mut [Column]) {
        for &[lower, upper, width] in &self.comparisons {
            let (before, after) = keys.split_at_mut(upper);
            order(&mut before[lower..][..width], &mut after[..width]);
        }
    }

    #[inline(always)]
    fn sort_all(&self, states: &mut [u64]) {
        let [mut halves, mut keys, mut sorted] = [2 * self.words, self.width, self.width].map(columns);
        for tile in states.chunks_mut(LANES * self.words) {
            load(tile, &mut halves);
            self.keys.apply(&halves, &mut keys);
            sorted.copy_from_slice(&keys);
            self.sort(&mut sorted);
            differ(&mut sorted, &keys);
            self.changes.apply(&sorted, &mut halves);
            flip(tile, &halves);
        }
    }
}

impl Canoniser for Sorter {
    fn represent(&self, states: &mut [u64]) {
        accelerated(
            #[inline(always)]
            || self.sort_all(states),
        );
    }

    fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>> {
        let ([mut halves, mut keys], mut stabilisers) = ([2 * self.words, self.width].map(columns), Vec::new());
        for tile in states.chunks(LANES * self.words) {
            load(tile, &mut halves);
            self.keys.apply(&halves, &mut keys);
            self.sort(&mut keys);
            let stabiliser = |lane| self.classes.iter().flat_map(|class| class.stabiliser(&keys, lane)).collect();
            stabilisers.extend((0..tile.len() / self.words).map(stabiliser));
        }
        stabilisers
    }
}

impl Keys {
    /// The first column of a key.
    fn start(&self, member: usize) -> usize {
        self.first + member * self.width
    }

    /// Equal keys may be shuffled at will.
    fn stabiliser(&self, sorted: &[Column], lane: usize) -> Vec<u64> {
        let keys = Vec::from_iter(sorted[self.first..self.start(self.count)].chunks_exact(self.width));
        let are_equal = |one: &&[Column], other: &&[Column]| one.iter().zip(*other).all(|(a, b)| a[lane] == b[lane]);
        keys.chunk_by(are_equal).flat_map(|equals| factorial(equals.len())).collect()
    }
}

/// The pairs that Batcher's odd-even merge sort puts in order, one after another, to sort `count` things.
fn network(count: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for level in 0..count.next_power_of_two().ilog2() {
        let run = 1 << level;
        for distance in (0..=level).rev().map(|step| 1 << step) {
            let starts = (distance % run..count).step_by(2 * distance);
            let all = starts.flat_map(|start| start..start + distance).map(|lower| (lower, lower + distance));
            pairs.extend(all.filter(|&(lower, upper)| upper < count && lower / (2 * run) == upper / (2 * run)));
        }
    }
    pairs
}

/// The fields of all keys, and the bits in a key of each class.
fn parts(group: &Interchange, slots: &Slots) -> Option<(Vec<Part>, Vec<usize>)> {
    let mut places = HashMap::<Point, (usize, usize)>::new();
    for (number, class) in group.classes.iter().enumerate() {
        places.extend(class.points.iter().enumerate().map(|(member, &point)| (point, (number, member))));
    }
    let (mut parts, mut starts, mut widths) = (Vec::new(), HashMap::new(), vec![0; group.classes.len()]);
    let mut add = |cell: u32, point: Point, bits: u8, held: Option<u64>| {
        let Some(&(class, member)) = places.get(&point) else { return };
        let start = *starts.entry((class, slots.orbits[cell as usize])).or_insert_with(|| {
            widths[class] += usize::from(bits);
            widths[class] - usize::from(bits)
        });
        parts.push(Part { class, member, within_key: Field { start, bits }, cell, held });
    };
    // In the order of the layout, neighbours in the state are neighbours in the key, and so move together.
    let mut cells = slots.moved.clone();
    cells.sort_unstable_by_key(|&cell| slots.of(cell).field().start);
    for cell in cells {
        let (Site { indices, holds, .. }, slot) = (&group.sites[cell as usize], slots.of(cell));
        match (&indices[..], holds) {
            (&[(point, _)], None) => add(cell, point, slot.bits, None),
            ([], Some(holding)) => {
                let raws = holding.points().map(|point| (point, slot.raw(holding.value(point))));
                // Range analysis may have shown that the cell holds no point, and have left too few bits for one.
                raws.filter(|&(_, raw)| raw <= slot.top()).for_each(|(point, raw)| add(cell, point, 1, Some(raw)));
            }
            _ => return None,
        }
    }
    Some((parts, widths))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_network_sorts() {
        let mut dice = fastrand::Rng::with_seed(1);
        for count in (1..70).chain([255]) {
            let network = super::network(count);
            for _ in 0..50 {
                let mut keys = Vec::from_iter((0..count).map(|_| dice.usize(..count)));
                for &(lower, upper) in &network {
                    (keys[lower], keys[upper]) = (keys[lower].min(keys[upper]), keys[lower].max(keys[upper]));
                }
                assert!(keys.is_sorted(), "{count} keys");
            }
        }
    }
}
