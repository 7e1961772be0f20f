//! Representatives where cells relate points to each other, found as nauty labels a graph (McKay, 1981).
//!
//! The points are ordered by what a state says of them. Those that are still level form a *block*. If the state does not
//! change however a block is shuffled, its points are *twins*, and their order does not matter. Otherwise each of them is
//! put first in turn, and the greatest image wins. Hashes only guide this, so a collision costs time and nothing else.

mod labelling;
mod repeats;
mod siblings;

use spelunk_base::mix;
use spelunk_ir::Model;
use spelunk_ir::symmetry::{Interchange, Point};
use spelunk_runtime::Control;
use spelunk_runtime::batch::Edge;

use self::labelling::{Labelling, Partition};
use self::repeats::Repeats;
use super::Canoniser;
use super::slots::Slots;

/// Successors of one state that are fewer than this are not compared with each other.
const MANY_SIBLINGS: usize = 16;

pub(super) struct Refiner {
    group: Interchange,
    slots: Slots,
    control: Control,
    /// The moved cell that each bit of a state belongs to.
    owners: Vec<u32>,
    /// A bit of each moved cell that may hold a point even when it is all zeros.
    holders: Vec<u64>,
    /// Whether each point is in a class.
    moves: Vec<bool>,
    /// One block for each class.
    classes: Partition,
    repeats: Option<Repeats>,
}

/// The value of a moved cell.
#[derive(Clone, Copy)]
struct Fact {
    cell: u32,
    raw: u64,
    /// The point that it stands for, if that can move.
    held: Option<Point>,
    /// A hash of what no permutation changes about it.
    kind: u64,
}

impl Refiner {
    pub fn new(model: &Model, group: Interchange, slots: Slots, control: Control) -> Self {
        let (mut owners, mut holders) = (vec![0; 64 * slots.words()], vec![0; slots.words()]);
        for &cell in &slots.moved {
            let slot = slots.of(cell);
            owners[slot.field().start..][..slot.bits.into()].fill(cell);
            slot.flip(&mut holders, group.sites[cell as usize].holds.is_some().into());
        }
        let mut moves = vec![false; group.points];
        group.classes.iter().flat_map(|class| &class.points).for_each(|&point| moves[point as usize] = true);
        let (classes, repeats) = (Partition::of_classes(&group), Repeats::new(model, &group));
        Self { group, slots, control, owners, holders, moves, classes, repeats }
    }

    /// The facts of `state` about the moved cells that have one of the `chosen` bits.
    fn facts(&self, state: &[u64], chosen: impl Iterator<Item = u64>) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (word, (chosen, moved)) in chosen.zip(&self.slots.mask).enumerate() {
            let mut bits = chosen & moved;
            while bits != 0 {
                let cell = self.owners[64 * word + bits.trailing_zeros() as usize];
                let slot = self.slots.of(cell);
                bits &= !(slot.top() << slot.shift);
                facts.push(self.fact(cell, slot.read(state)));
            }
        }
        facts
    }

    fn fact(&self, cell: u32, raw: u64) -> Fact {
        let point =
            self.group.sites[cell as usize].holds.and_then(|holding| holding.point(self.slots.of(cell).value(raw)));
        let held = point.filter(|&point| self.moves[point as usize]);
        let value = if held.is_some() { u64::MAX } else { raw };
        Fact { cell, raw, held, kind: mix(u64::from(self.slots.orbits[cell as usize]) << 32 ^ value) }
    }

    fn points(&self, fact: &Fact) -> impl Iterator<Item = Point> {
        self.group.sites[fact.cell as usize].indices.iter().map(|&(point, _)| point).chain(fact.held)
    }

    /// The cell and the raw value that `fact` becomes when each point goes to its `image`.
    fn moved(&self, fact: &Fact, image: &[Point]) -> (u32, u64) {
        let renamed = fact.held.zip(self.group.sites[fact.cell as usize].holds);
        let raw = renamed.map(|(point, holding)| self.slots.of(fact.cell).raw(holding.value(image[point as usize])));
        (self.group.image(fact.cell, image), raw.unwrap_or(fact.raw))
    }

    /// Most cells of a wide state are zero, and those need no look.
    fn labelling<'a>(&'a self, state: &'a [u64]) -> Labelling<'a> {
        let facts = self.facts(state, state.iter().zip(&self.holders).map(|(word, holders)| word | holders));
        Labelling { refiner: self, state, facts }
    }
}

impl Canoniser for Refiner {
    fn represent(&self, states: &mut [u64]) {
        for state in states.chunks_exact_mut(self.slots.words()) {
            let leaf = self.labelling(state).greatest();
            state.copy_from_slice(&leaf.image);
        }
    }

    fn represent_successors(&self, sources: &[u64], edges: &[Edge], mut targets: &mut [u64]) {
        let words = self.slots.words();
        for edges in edges.chunk_by(|first, second| first.parent == second.parent) {
            let siblings = targets.split_off_mut(..edges.len() * words).expect("each edge has a target");
            if edges.len() < MANY_SIBLINGS {
                self.represent(siblings);
            } else {
                self.represent_siblings(&sources[edges[0].parent as usize * words..][..words], siblings);
            }
        }
    }

    fn repeats(&self, states: &[u64]) -> Option<Vec<u64>> {
        Some(self.repeats.as_ref()?.in_each(states, self))
    }

    fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>> {
        states.chunks_exact(self.slots.words()).map(|state| self.labelling(state).greatest().stabiliser).collect()
    }
}
