//! Successors that differ only in which twins have moved are in one orbit, so one of them is labelled for all.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use spelunk_ir::symmetry::Point;

use super::Refiner;
use super::labelling::Partition;
use crate::symmetry::Canoniser;

/// How a successor differs from its source, after a permutation that keeps the source.
#[derive(PartialEq, Eq, Hash)]
struct Difference {
    /// Moved cells with their new raw values.
    moved: Vec<(u32, u64)>,
    /// Words, with the other bits that change in them.
    fixed: Vec<(usize, u64)>,
}

impl Refiner {
    /// Replaces each of `targets`, which are successors of `source`, by its representative.
    pub(super) fn represent_siblings(&self, source: &[u64], targets: &mut [u64]) {
        let (twins, mut image, words) = (self.labelling(source).twins(), self.group.cycle(&[]), source.len());
        let mut labelled = HashMap::default();
        for start in (0..targets.len()).step_by(words) {
            match labelled.entry(self.difference(source, &targets[start..][..words], &twins, &mut image)) {
                Entry::Occupied(equal) => targets.copy_within(*equal.get()..equal.get() + words, start),
                Entry::Vacant(new) => self.represent(&mut targets[*new.insert(start)..][..words]),
            }
        }
    }

    /// The permutation takes the points that are concerned to the first of their `twins`. `image` is room for it.
    fn difference(&self, source: &[u64], target: &[u64], twins: &Partition, image: &mut [Point]) -> Difference {
        let changes = || source.iter().zip(target).map(|(old, new)| old ^ new);
        let (facts, mut concerned) = (self.facts(target, changes()), Vec::<Point>::new());
        for point in facts.iter().flat_map(|fact| self.points(fact)) {
            if !concerned.contains(&point) {
                let rank = twins.ranks[point as usize];
                let earlier = concerned.iter().filter(|&&other| twins.ranks[other as usize] == rank).count();
                image[point as usize] = twins.order[rank as usize + earlier];
                concerned.push(point);
            }
        }
        let mut moved = Vec::from_iter(facts.iter().map(|fact| self.moved(fact, image)));
        moved.sort_unstable();
        let fixed = changes().zip(&self.slots.mask).map(|(change, moved)| change & !moved);
        Difference { moved, fixed: fixed.enumerate().filter(|&(_, change)| change != 0).collect() }
    }
}
