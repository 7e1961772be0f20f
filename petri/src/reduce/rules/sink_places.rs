//! A place that never loses a token cannot block a transition that it enables at the start. If it blocks none and
//! nobody looks at it, it only counts.

use spelunk_ir::VarId;

use super::{Action, EVERYTHING, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

pub(super) struct SinkPlaces;

impl Rule for SinkPlaces {
    const PRESERVES: &'static [Preserved] = EVERYTHING;
    const ACTION: Action = Action::Local(remove);
}

fn remove(net: &mut Graph, place: VarId) {
    let node = &net.places[place];
    if !node.never_falls() {
        return;
    }
    if node.is_hidden() && net.needers(place).all(|(_, arc)| arc.needs <= node.initial) {
        net.remove_place(place);
    } else if node.initial > 0 {
        let readers = net.needers(place).filter(|(_, arc)| arc.adds == 0 && arc.needs <= node.initial);
        Vec::from_iter(readers).into_iter().for_each(|(reader, _)| net.remove_arc(reader, place));
    }
}
