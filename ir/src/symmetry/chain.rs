//! A group as a chain of stabilisers (Sims, 1970). Each element is, in one way, a product of one member of each level.

use std::collections::HashSet;

use super::automorphisms::Stabiliser;

/// Finding a representative may take time and memory in proportion to the order, so a larger group is cut to a subgroup.
const MOST_ELEMENTS: usize = 1 << 22;
/// The most cells in all the permutations of a chain.
const MOST_ENTRIES: usize = 1 << 23;

/// A group on cells that hold no symmetric values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    /// From the whole group down.
    pub levels: Vec<Level>,
    pub(super) generators: Vec<Vec<u32>>,
}

/// The step from one group of a [`Chain`] to the next, which fixes one more cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    /// For each cell that this one can go to, a permutation that takes it there. The first is the identity.
    pub transversal: Vec<Vec<u32>>,
    /// The cells that this level moves and no later one does.
    pub settles: Vec<u32>,
}

impl Chain {
    /// The group of as many of the last `stabilisers` as the limits allow.
    pub(super) fn new(stabilisers: &[Stabiliser]) -> Option<Self> {
        let mut chain = Self { levels: Vec::new(), generators: Vec::new() };
        let (mut order, mut entries, mut moved) = (1, 0, HashSet::new());
        for Stabiliser { base, generators } in stabilisers.iter().rev().filter(|it| !it.generators.is_empty()) {
            let (all, cells) = ([&chain.generators[..], generators].concat(), generators[0].len());
            let Some(transversal) =
                transversal(*base, &all, (MOST_ELEMENTS / order).min((MOST_ENTRIES - entries) / cells))
            else {
                break;
            };
            (order, entries) = (order * transversal.len(), entries + transversal.len() * cells);
            let is_moved = |&cell: &u32| generators.iter().any(|generator| generator[cell as usize] != cell);
            let settles = (0..cells as u32).filter(is_moved).filter(|&cell| moved.insert(cell)).collect();
            chain.levels.insert(0, Level { transversal, settles });
            chain.generators = all;
        }
        (!chain.levels.is_empty()).then_some(chain)
    }

    pub(super) fn elements(&self) -> Vec<Vec<u32>> {
        let identity = self.levels[0].transversal[..1].to_vec();
        self.levels.iter().fold(identity, |elements, level| {
            elements.iter().flat_map(|outer| level.transversal.iter().map(|inner| after(outer, inner))).collect()
        })
    }
}

/// Nothing, if `base` can go to more than `most` cells.
fn transversal(base: u32, generators: &[Vec<u32>], most: usize) -> Option<Vec<Vec<u32>>> {
    let (mut transversal, mut reached) = (vec![Vec::from_iter(0..generators[0].len() as u32)], HashSet::from([base]));
    let mut next = 0;
    while next < transversal.len() {
        for generator in generators {
            if reached.insert(generator[transversal[next][base as usize] as usize]) {
                transversal.push(after(generator, &transversal[next]));
            }
        }
        (transversal.len() <= most).then(|| next += 1)?;
    }
    Some(transversal)
}

fn after(second: &[u32], first: &[u32]) -> Vec<u32> {
    first.iter().map(|&cell| second[cell as usize]).collect()
}
