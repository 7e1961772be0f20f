//! Representatives by sorting, where no cell relates two points.
//!
//! All that a state then says of a point fits in a *key*: its element of each array, and whether each variable holds it.
//! The representative has the keys of each class in order.

use std::collections::HashMap;
use std::ops::Range;

use spelunk_ir::symmetry::{Interchange, Point, Site};
use spelunk_platform::cpu::accelerated;

use super::slots::{Slot, Slots};
use super::tables::{Input, Tables};
use super::{Canoniser, factorial};

pub(super) struct Sorter {
    /// The positions of the keys of each class.
    classes: Vec<Range<usize>>,
    words: usize,
    /// From a state to its keys.
    keys: Tables,
    /// From the bits that change in the keys to those that change in the state.
    changes: Tables,
}

/// A field of a key.
struct Part {
    key: Slot,
    cell: u32,
    /// Unless the field is a copy of the cell, the raw value for which its one bit is set.
    held: Option<u64>,
}

impl Sorter {
    /// Nothing, if a cell relates two points, a key needs more than a word, or the tables would be too large.
    pub fn new(group: &Interchange, slots: &Slots) -> Option<Self> {
        let (parts, mut classes) = (parts(group, slots)?, Vec::<Range<usize>>::new());
        for class in &group.classes {
            let start = classes.last().map_or(0, |last| last.end);
            classes.push(start..start + class.points.len());
        }
        let by_cell = Vec::from_iter(parts.chunk_by(|first, second| first.cell == second.cell));
        let cells =
            by_cell.iter().map(|parts| Input { slot: slots.of(parts[0].cell), is_linear: parts[0].held.is_none() });
        let keys = Tables::new(&Vec::from_iter(cells), classes.last()?.end, |input, raw, keys| {
            by_cell[input]
                .iter()
                .for_each(|part| part.key.flip(keys, part.held.map_or(raw, |held| (held == raw).into())));
        })?;
        let fields = Vec::from_iter(parts.iter().map(|part| Input { slot: part.key, is_linear: true }));
        let changes = Tables::new(&fields, slots.words(), |input, raw, state| {
            slots.of(parts[input].cell).flip(state, raw * parts[input].held.unwrap_or(1));
        })?;
        Some(Self { classes, words: slots.words(), keys, changes })
    }

    #[inline(always)]
    fn sort_all(&self, states: &mut [u64]) {
        let (mut keys, mut sorted, mut change) = (self.keys.output(), self.keys.output(), self.changes.output());
        for state in states.chunks_exact_mut(self.words) {
            self.keys.apply(state, &mut keys);
            let (keys, sorted) = (keys.as_flattened(), sorted.as_flattened_mut());
            self.classes.iter().for_each(|class| sort(&keys[class.clone()], &mut sorted[class.clone()]));
            sorted.iter_mut().zip(keys).for_each(|(sorted, key)| *sorted ^= key);
            self.changes.apply(sorted, &mut change);
            state.iter_mut().zip(change.as_flattened()).for_each(|(word, change)| *word ^= change);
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

    fn stabiliser(&self, state: &[u64]) -> Vec<u64> {
        let (mut keys, mut factors) = (self.keys.output(), Vec::new());
        self.keys.apply(state, &mut keys);
        for class in &self.classes {
            let keys = &mut keys.as_flattened_mut()[class.clone()];
            keys.sort_unstable();
            factors.extend(keys.chunk_by(u64::eq).flat_map(|equals| factorial(equals.len())));
        }
        factors
    }
}

/// An insertion sort without a branch that depends on the keys, since none could be predicted.
#[inline(always)]
fn sort(keys: &[u64], sorted: &mut [u64]) {
    for (count, &key) in keys.iter().enumerate() {
        let mut greatest = key;
        for earlier in &mut sorted[..count] {
            (*earlier, greatest) = (greatest.min(*earlier), greatest.max(*earlier));
        }
        sorted[count] = greatest;
    }
}

/// The fields of all keys, in the order of their cells.
fn parts(group: &Interchange, slots: &Slots) -> Option<Vec<Part>> {
    let members =
        group.classes.iter().enumerate().flat_map(|(class, it)| it.points.iter().map(move |&point| (point, class)));
    let places = HashMap::<Point, (u32, usize)>::from_iter(
        (0..).zip(members).map(|(word, (point, class))| (point, (word, class))),
    );
    let (mut parts, mut shifts, mut widths) = (Vec::new(), HashMap::new(), vec![0; group.classes.len()]);
    let mut add = |cell: u32, point: Point, bits: u8, held: Option<u64>| {
        let Some(&(word, class)) = places.get(&point) else { return Some(()) };
        let shift = *shifts.entry((class, slots.orbits[cell as usize])).or_insert_with(|| {
            widths[class] += bits;
            widths[class] - bits
        });
        (widths[class] <= 64).then(|| parts.push(Part { key: Slot { word, shift, bits, min: 0 }, cell, held }))
    };
    for &cell in &slots.moved {
        let (Site { indices, holds, .. }, slot) = (&group.sites[cell as usize], slots.of(cell));
        match (&indices[..], holds) {
            (&[(point, _)], None) => add(cell, point, slot.bits, None)?,
            ([], Some(holding)) => {
                holding.points().try_for_each(|point| add(cell, point, 1, Some(slot.raw(holding.value(point)))))?
            }
            _ => return None,
        }
    }
    Some(parts)
}
