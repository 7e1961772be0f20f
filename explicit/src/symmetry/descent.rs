//! Representatives under a chain of stabilisers: the greatest image, found level by level (Linton, 2004).
//!
//! Each level settles some cells for good, so only the images that are greatest in those go on to the next.

use std::cmp::Ordering;

use foldhash::HashMap;
use spelunk_ir::symmetry::{Chain, Level};
use spelunk_runtime::Control;

use super::Canoniser;
use super::slots::Slots;

pub(super) struct Descent {
    group: Chain,
    slots: Slots,
    control: Control,
}

/// An image of a state.
struct Candidate {
    state: Vec<u64>,
    /// How many products of the levels so far give it.
    ways: u64,
}

/// Among more candidates, the control is worth a look.
const MANY: usize = 64;

impl Descent {
    pub fn new(group: Chain, slots: Slots, control: Control) -> Self {
        Self { group, slots, control }
    }

    /// The greatest image of `state`, or any image, if the run is cut off.
    fn greatest(&self, state: &[u64]) -> Candidate {
        let mut candidates = vec![Candidate { state: state.to_vec(), ways: 1 }];
        for level in &self.group.levels {
            if candidates.len() > MANY && self.control.check().is_err() {
                break;
            }
            candidates = self.step(level, &candidates);
        }
        candidates.swap_remove(0)
    }

    fn step(&self, level: &Level, candidates: &[Candidate]) -> Vec<Candidate> {
        let settled = |(candidate, member): (&Candidate, &[u32]), cell: u32| {
            self.slots.of(member[cell as usize]).read(&candidate.state)
        };
        let compare = |first, second| {
            let mut orders = level.settles.iter().map(|&cell| settled(first, cell).cmp(&settled(second, cell)));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        };
        let mut best = Vec::new();
        for next in
            candidates.iter().flat_map(|candidate| level.transversal.iter().map(move |member| (candidate, &member[..])))
        {
            match best.first().map_or(Ordering::Equal, |&first| compare(next, first)) {
                Ordering::Less => continue,
                Ordering::Equal => {}
                Ordering::Greater => best.clear(),
            }
            best.push(next);
        }
        let mut images = HashMap::default();
        for (candidate, member) in best {
            *images.entry(self.image(&candidate.state, member)).or_insert(0) += candidate.ways;
        }
        images.into_iter().map(|(state, ways)| Candidate { state, ways }).collect()
    }

    /// The state in which each cell has the value that its `source` has in `state`.
    fn image(&self, state: &[u64], source: &[u32]) -> Vec<u64> {
        let mut image = state.to_vec();
        self.slots.clear(&mut image);
        for &cell in &self.slots.moved {
            self.slots.of(cell).flip(&mut image, self.slots.of(source[cell as usize]).read(state));
        }
        image
    }
}

impl Canoniser for Descent {
    fn represent(&self, states: &mut [u64]) {
        for state in states.chunks_exact_mut(self.slots.words()) {
            let greatest = self.greatest(state);
            state.copy_from_slice(&greatest.state);
        }
    }

    fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>> {
        states.chunks_exact(self.slots.words()).map(|state| vec![self.greatest(state).ways]).collect()
    }
}
