//! Representatives under a small group: the greatest of all the images of a state.

use spelunk_ir::symmetry::Group;
use spelunk_platform::cpu::accelerated;

use super::Canoniser;
use super::slots::Slots;
use super::tables::{Input, Tables};

/// Beyond this, finding the one image that is needed takes less time than making them all.
const MOST_ELEMENTS: u64 = 120;

pub(super) struct Images {
    /// From a state to what each element changes in it, one after another.
    changes: Tables,
    elements: usize,
    words: usize,
}

impl Images {
    /// Nothing, if the group or the tables would be too large.
    pub fn new(group: &Group, slots: &Slots) -> Option<Self> {
        let (elements, words) = (group.elements(MOST_ELEMENTS)?, slots.words());
        let input = |&cell: &u32| Input { slot: slots.of(cell), is_linear: !elements[0].renames(cell) };
        let changes = Tables::new(
            &Vec::from_iter(slots.moved.iter().map(input)),
            elements.len() * words,
            |input, raw, changes| {
                let (cell, slot) = (slots.moved[input], slots.of(slots.moved[input]));
                for (element, change) in elements.iter().zip(changes.chunks_exact_mut(words)) {
                    slot.flip(change, raw);
                    slots.of(element.cells[cell as usize]).flip(change, slot.raw(element.value(cell, slot.value(raw))));
                }
            },
        )?;
        Some(Self { changes, elements: elements.len(), words })
    }

    #[inline(always)]
    fn choose_all(&self, states: &mut [u64]) {
        let mut changes = self.changes.output();
        for state in states.chunks_exact_mut(self.words) {
            self.changes.apply(state, &mut changes);
            let images = &mut changes.as_flattened_mut()[..self.elements * self.words];
            for image in images.chunks_exact_mut(self.words) {
                image.iter_mut().zip(&*state).for_each(|(change, word)| *change ^= word);
            }
            state.copy_from_slice(images.chunks_exact(self.words).max().expect("a group has its identity"));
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

    fn stabiliser(&self, state: &[u64]) -> Vec<u64> {
        let mut changes = self.changes.output();
        self.changes.apply(state, &mut changes);
        let changes = changes.as_flattened().chunks_exact(self.words).take(self.elements);
        vec![changes.filter(|change| change.iter().all(|&word| word == 0)).count() as u64]
    }
}
