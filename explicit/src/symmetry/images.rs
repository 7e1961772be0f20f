//! Representatives under a small group: the greatest of all the images of a state.

use spelunk_ir::symmetry::{Group, Permutation};
use spelunk_platform::cpu::accelerated;

use super::Canoniser;
use super::columns::{LANES, columns, differ, flip, load, order};
use super::slots::Slots;
use super::wiring::Wiring;

/// Beyond these, finding the one image that is needed takes less time than making them all.
const MOST_ELEMENTS: u64 = 120;
const MOST_MOVED_CELLS_IN_ALL: usize = 1 << 15;

pub(super) struct Images {
    /// From a state to the cells of it that the group moves.
    identity: Wiring,
    /// From a state to what each other element makes of those.
    others: Vec<Wiring>,
    words: usize,
}

impl Images {
    /// Nothing, if the group or the state is too large.
    pub fn new(group: &Group, slots: &Slots) -> Option<Self> {
        let most = MOST_ELEMENTS.min((MOST_MOVED_CELLS_IN_ALL / slots.moved.len().max(1)) as u64);
        let mut wirings = group.elements(most)?.into_iter().map(|element| wiring(&element, slots));
        Some(Self { identity: wirings.next()?, others: wirings.collect(), words: slots.words() })
    }

    #[inline(always)]
    fn choose_all(&self, states: &mut [u64]) {
        let [mut halves, mut own, mut image, mut greatest] = [2 * self.words; 4].map(columns);
        for tile in states.chunks_mut(LANES * self.words) {
            load(tile, &mut halves);
            self.identity.apply(&halves, &mut own);
            greatest.copy_from_slice(&own);
            for element in &self.others {
                element.apply(&halves, &mut image);
                order(&mut image, &mut greatest);
            }
            differ(&mut greatest, &own);
            flip(tile, &greatest);
        }
    }
}

impl Canoniser for Images {
    fn represent(&self, states: &mut [u64]) {
        accelerated(
            #[inline(always)]
            || self.choose_all(states),
        );
    }

    fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>> {
        let ([mut halves, mut own, mut image], mut stabilisers) = ([2 * self.words; 3].map(columns), Vec::new());
        for tile in states.chunks(LANES * self.words) {
            load(tile, &mut halves);
            self.identity.apply(&halves, &mut own);
            let mut counts = vec![1; tile.len() / self.words];
            for element in &self.others {
                element.apply(&halves, &mut image);
                for (lane, count) in counts.iter_mut().enumerate() {
                    *count += u64::from(image.iter().zip(&own).all(|(image, own)| image[lane] == own[lane]));
                }
            }
            stabilisers.extend(counts.into_iter().map(|count| vec![count]));
        }
        stabilisers
    }
}

/// Copies each cell to its image, and then corrects the values that `element` renames.
fn wiring(element: &Permutation, slots: &Slots) -> Wiring {
    let mut wiring = Wiring::new(2 * slots.words());
    for &cell in &slots.moved {
        let (slot, image) = (slots.of(cell), slots.of(element.cells[cell as usize]).field());
        wiring.copy(slot.field(), image);
        for raw in (0..=slot.top()).take_while(|_| element.renames(cell)) {
            wiring.flip_if(
                slot.field(),
                raw,
                image,
                (raw ^ slot.raw(element.value(cell, slot.value(raw)))) & slot.top(),
            );
        }
    }
    wiring
}
