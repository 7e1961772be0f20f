//! The incidence matrix, without the transitions that can never fire and without repeated columns.

use std::collections::HashSet;

use spelunk_ir::{IdVec, Transfer, define_id};

use super::{PerPlace, place_of};
use crate::PlaceId;

define_id! {
    /// A change of the marking that one or more transitions make.
    pub(super) EffectId
}

pub(super) struct Incidence<'n> {
    pub initial: &'n PerPlace<i64>,
    /// The nonzero entries by column.
    pub effects: IdVec<EffectId, Vec<(PlaceId, i64)>>,
    /// The same entries by row.
    pub changes: PerPlace<Vec<(EffectId, i64)>>,
    /// How many transitions test each place.
    pub readers: PerPlace<u32>,
}

impl<'n> Incidence<'n> {
    pub fn new(initial: &'n PerPlace<i64>, transfers: &[Transfer], markable: &PerPlace<bool>) -> Self {
        let mut readers: PerPlace<u32> = vec![0; initial.len()].into();
        let mut effects: Vec<Vec<_>> = Vec::new();
        for transfer in transfers.iter().filter(|transfer| inputs(transfer).all(|place| markable[place])) {
            inputs(transfer).for_each(|place| readers[place] += 1);
            let changed = transfer.changes.iter().filter(|change| change.adds != 0);
            effects.push(changed.map(|change| (place_of(change.variable), change.adds)).collect());
        }
        let mut seen = HashSet::with_capacity(effects.len());
        let is_new: Vec<bool> = effects.iter().map(|effect| seen.insert(effect)).collect();
        let effects: IdVec<_, _> =
            effects.into_iter().zip(is_new).filter_map(|(effect, new)| new.then_some(effect)).collect();

        let mut changes: PerPlace<Vec<_>> = vec![Vec::new(); initial.len()].into();
        for (id, effect) in effects.entries() {
            effect.iter().for_each(|&(place, adds)| changes[place].push((id, adds)));
        }
        Self { initial, effects, changes, readers }
    }

    pub fn is_constant(&self, place: PlaceId) -> bool {
        self.changes[place].is_empty()
    }
}

fn inputs(transfer: &Transfer) -> impl Iterator<Item = PlaceId> {
    transfer.changes.iter().filter(|change| change.needs > 0).map(|change| place_of(change.variable))
}

/// The places that tokens could reach if no transition used any up. The rest is the greatest empty siphon.
pub(super) fn markable(initial: &PerPlace<i64>, transfers: &[Transfer]) -> PerPlace<bool> {
    let mut markable: PerPlace<bool> = initial.iter().map(|&tokens| tokens > 0).collect();
    let mut waiting: PerPlace<Vec<usize>> = vec![Vec::new(); initial.len()].into();
    let mut missing = vec![0_u32; transfers.len()];
    for (index, transfer) in transfers.iter().enumerate() {
        for place in inputs(transfer).filter(|&place| !markable[place]) {
            waiting[place].push(index);
            missing[index] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..transfers.len()).filter(|&index| missing[index] == 0).collect();
    while let Some(index) = ready.pop() {
        for place in transfers[index].changes.iter().map(|change| place_of(change.variable)) {
            markable[place] = true;
            for reader in std::mem::take(&mut waiting[place]) {
                missing[reader] -= 1;
                if missing[reader] == 0 {
                    ready.push(reader);
                }
            }
        }
    }
    markable
}
