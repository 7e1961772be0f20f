//! Where the cells that a group moves are in a packed state. To move their bits, all of one orbit must be stored alike.

use spelunk_compiler::{Guesses, Layout, Reading, Term, Tuning};
use spelunk_ir::access::Access;
use spelunk_ir::symmetry::Group;
use spelunk_ir::{Id, Model};

use super::wiring::Field;

/// Some adjacent bits of one word, which hold a number as its distance from `min`. That distance is its *raw* value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub word: u32,
    pub shift: u8,
    pub bits: u8,
    pub min: i64,
}

pub(super) struct Slots {
    /// One for each cell.
    pub all: Vec<Slot>,
    /// The cells that have bits, and that the group moves or renames. One without bits is the same in all reachable states.
    pub moved: Vec<u32>,
    /// For each cell, the least of its orbit.
    pub orbits: Vec<u32>,
    /// The bits of the moved cells. It is as long as a state.
    pub mask: Vec<u64>,
}

impl Slot {
    fn of(reading: &Reading) -> Option<Self> {
        match reading.terms[..] {
            [] => Some(Self::default()),
            [Term { factor: 1, word, shift, bits, code: 0 }] => Some(Self { word, shift, bits, min: reading.constant }),
            _ => None,
        }
    }

    pub fn field(self) -> Field {
        Field { start: 64 * self.word as usize + usize::from(self.shift), bits: self.bits }
    }

    /// The greatest raw value.
    #[inline(always)]
    pub fn top(self) -> u64 {
        u64::MAX.checked_shr(64 - u32::from(self.bits)).unwrap_or(0)
    }

    #[inline(always)]
    pub fn read(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.top()
    }

    /// Inverts the bits that are set in `raw`. That stores it in an empty slot.
    #[inline(always)]
    pub fn flip(self, state: &mut [u64], raw: u64) {
        state[self.word as usize] ^= (raw & self.top()) << self.shift;
    }

    pub fn value(self, raw: u64) -> i64 {
        self.min.wrapping_add_unsigned(raw)
    }

    pub fn raw(self, value: i64) -> u64 {
        value.wrapping_sub(self.min) as u64
    }
}

impl Slots {
    /// Nothing, unless `layout` stores the cells of each orbit alike, and each in bits of its own.
    pub fn new(layout: &Layout, group: &Group) -> Option<Self> {
        let (all, orbits) = (layout.readings().iter().map(Slot::of).collect::<Option<Vec<_>>>()?, group.cell_orbits());
        let format = |cell: usize| (all[cell].bits, all[cell].min);
        if orbits.iter().enumerate().any(|(cell, &least)| format(cell) != format(least as usize)) {
            return None;
        }
        let generators = group.generators();
        let is_moved = |&cell: &u32| generators.iter().any(|it| it.cells[cell as usize] != cell || it.renames(cell));
        let moved =
            Vec::from_iter((0..orbits.len() as u32).filter(is_moved).filter(|&cell| all[cell as usize].bits > 0));
        let mut mask = vec![0; layout.words()];
        moved.iter().for_each(|&cell| all[cell as usize].flip(&mut mask, u64::MAX));
        Some(Self { all, moved, orbits, mask })
    }

    #[inline(always)]
    pub fn of(&self, cell: u32) -> Slot {
        self.all[cell as usize]
    }

    pub fn words(&self) -> usize {
        self.mask.len()
    }

    /// Empties the slots of the moved cells.
    pub fn clear(&self, state: &mut [u64]) {
        state.iter_mut().zip(&self.mask).for_each(|(word, mask)| *word &= !mask);
    }
}

/// A layout that has [`Slots`]. The analysis of ranges may prove more of one cell than of its like, and then goes unused.
pub(crate) fn symmetric_layout(
    model: &Model,
    probed: &[Access],
    guesses: &Guesses,
    mut tuning: Tuning,
    group: &Group,
) -> Layout {
    (tuning.units, tuning.invariants) = (false, false);
    let attempt = |tuning| {
        let layout = Layout::new(model, probed, guesses, tuning);
        if model.processes.is_empty() {
            Layout::new(model, probed, &levelled(model, &layout, guesses, group), tuning)
        } else {
            layout
        }
    };
    Some(attempt(tuning)).filter(|layout| Slots::new(layout, group).is_some()).unwrap_or_else(|| {
        tuning.ranges = false;
        attempt(tuning)
    })
}

/// `guesses` with as much room for each place of a net as any of its orbit has in `layout`.
fn levelled(net: &Model, layout: &Layout, guesses: &Guesses, group: &Group) -> Guesses {
    let (orbits, mut most) = (group.cell_orbits(), vec![0; net.variables.len()]);
    // The location of a property comes after the places, and has no orbit.
    let least = |place: usize| orbits.get(place).map_or(place, |&least| least as usize);
    for place in net.variables.ids() {
        most[least(place.index())] = layout.range(place).max.max(most[least(place.index())]);
    }
    let mut levelled = guesses.clone();
    levelled.inherit(net, &Vec::from_iter((0..most.len()).map(|place| most[least(place)])), &[], guesses.widenings());
    levelled
}
