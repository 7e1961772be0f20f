//! The order of a coloured net by its colours, which puts all that belongs to one process together.

use foldhash::HashMap;
use spelunk_ir::Model;

use super::graph::{Arrangement, Graph};
use crate::cells::Cells;

/// The groups of an unfolded net, sorted by the first or else the last component of their colours.
pub(super) fn by_colour(model: &Model, cells: &Cells, graph: &Graph, by_last: bool) -> Option<Arrangement> {
    let mut keys = HashMap::default();
    for place in &model.colouring.as_ref()?.places {
        // The largest sort is the one that the net is scaled by.
        let largest = place.domain.sorts.iter().map(|sort| sort.size()).max();
        for &(colour, variable) in &place.parts {
            let components = place.domain.values(colour).zip(&place.domain.sorts);
            let mut key =
                Vec::from_iter(components.filter(|(_, sort)| Some(sort.size()) == largest).map(|(value, _)| value));
            if by_last {
                key.reverse();
            }
            keys.insert(cells.at(variable, 0), key);
        }
    }
    let mut arrangement = Vec::from_iter(graph.groups.ids());
    arrangement.sort_by_cached_key(|&group| {
        let mut own = Vec::from_iter(graph.groups[group].iter().filter_map(|cell| keys.get(cell)));
        own.sort_unstable();
        own.get(own.len() / 2).copied()
    });
    Some(arrangement)
}
