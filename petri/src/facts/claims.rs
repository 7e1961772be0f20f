//! The sets of places that a file's nested units claim to hold at most one token.

use spelunk_ir::{Id, IdVec};

use super::PerPlace;
use super::sample::Sample;
use crate::{Net, PlaceId, UnitId};

/// Disjoint sets, each of which a sample of markings bears out.
///
/// A unit is never marked together with one inside it. So each is joined with its largest subunit, that with its own
/// largest, and so on: one field for such a chain is never wider than one for each link.
pub(super) fn exclusive_sets(net: &Net, sample: &Sample) -> Vec<Vec<PlaceId>> {
    let mut unit_taken: IdVec<UnitId, bool> = vec![false; net.units.len()].into();
    let mut place_taken: PerPlace<bool> = vec![false; net.places.len()].into();
    let mut open: Vec<UnitId> = net.units.ids().collect();
    let mut is_subunit = vec![false; net.units.len()];
    net.units.iter().flat_map(|unit| &unit.subunits).for_each(|subunit| is_subunit[subunit.index()] = true);
    open.retain(|unit| !is_subunit[unit.index()]);

    let mut sets = Vec::new();
    while let Some(head) = open.pop() {
        let (mut set, mut link) = (Vec::new(), Some(head));
        while let Some(id) = link.filter(|&id| !std::mem::replace(&mut unit_taken[id], true)) {
            let unit = &net.units[id];
            set.extend(unit.places.iter().filter(|&&place| !std::mem::replace(&mut place_taken[place], true)));
            open.extend(&unit.subunits);
            link = unit.subunits.iter().copied().max_by_key(|&subunit| net.units[subunit].places.len());
        }
        set.sort_unstable();
        sets.push(set);
    }
    sets.retain(|set| !set.is_empty() && sample.allows_unit(set));
    sets
}
