//! The model of an unfolded net, which still knows its coloured nodes.

use std::collections::HashSet;
use std::ops::Range;

use spelunk_ir::{Colouring, CommandId, Model, VarId};

use super::{Colour, ColouredNet, Unfolding};
use crate::lower::labels;

/// The model of `unfolding`, which came from `net`. Names and labels are the same as [`fold`](super::fold) gives.
pub fn lower(net: &ColouredNet, unfolding: &Unfolding) -> Model {
    let parts =
        unfolding.places.iter().map(|parts| parts.iter().map(|&(colour, place)| (colour, VarId(place.0))).collect());
    let commands =
        unfolding.transitions.iter().scan(0, |end, own| Some(std::mem::replace(end, *end + own.len() as u32)..*end));
    let (mut model, colouring) = (crate::lower(&unfolding.net), colouring(net, parts, commands));
    for ((transition, own), shown) in
        net.transitions.iter().zip(unfolding.transitions.iter()).zip(&colouring.transitions)
    {
        for &id in own {
            let binding = &unfolding.net.transitions[id].id[transition.id.len()..];
            model.commands[CommandId(id.0)].label = format!("{}{binding}", shown.name);
        }
    }
    Model { colouring: Some(colouring), aliases: Vec::new(), ..model }
}

/// The nodes of `net`, given the variables of each place and the commands of each transition. They are named as those
/// of a plain net are.
pub(super) fn colouring(
    net: &ColouredNet,
    parts: impl Iterator<Item = Vec<(Colour, VarId)>>,
    commands: impl Iterator<Item = Range<u32>>,
) -> Colouring {
    let places = net.places.iter().zip(parts).map(|(place, parts)| spelunk_ir::ColouredPlace {
        name: place.id.clone(),
        alias: place.name.clone(),
        domain: place.domain.clone(),
        parts,
    });
    let names = Vec::from_iter(net.transitions.iter().map(|transition| (&*transition.id, transition.name.as_deref())));
    let ids: HashSet<&str> = names.iter().map(|&(id, _)| id).collect();
    let transitions = names.iter().zip(labels(&names)).zip(commands).map(|((&(id, name), label), commands)| {
        let alias = if label == id { name.filter(|name| !ids.contains(name)) } else { Some(id) };
        spelunk_ir::ColouredTransition { name: label.into(), alias: alias.map(String::from), commands }
    });
    Colouring { places: places.collect(), transitions: transitions.collect() }
}
