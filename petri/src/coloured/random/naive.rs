//! Unfolding by the definition: every colour, every binding, and each weight counted on its own.

use crate::coloured::{Colour, ColouredArc, ColouredNet, Component, Domain, Multiset, Tuple, Value};
use crate::{Arc, Net, Place, PlaceId, Transition};

/// A place for each colour, and a transition for each binding that meets its guard.
///
/// The nodes have the ids and the order that [`unfold`](crate::coloured::unfold) gives to those that it keeps.
pub fn unfold_naively(coloured: &ColouredNet) -> Net {
    let (mut net, mut first_places) = (Net::default(), Vec::new());
    for place in coloured.places.iter() {
        first_places.push(net.places.len() as u64);
        for colour in 0..place.domain.size() {
            let initial = count(&place.initial, &place.domain, &[], colour);
            net.places.push(Place { id: place.id.clone() + &place.suffix(colour), initial, ..Place::default() });
        }
    }
    let arcs = |arcs: &[ColouredArc], binding: &[Value]| {
        let mut unfolded = Vec::new();
        for ColouredArc { place, inscription } in arcs {
            let (domain, first) = (&coloured.places[*place].domain, first_places[place.0 as usize]);
            unfolded.extend((0..domain.size()).map(|colour| Arc {
                place: PlaceId((first + colour) as u32),
                weight: count(inscription, domain, binding, colour),
            }));
        }
        unfolded.retain(|arc| arc.weight > 0);
        unfolded
    };
    for transition in coloured.transitions.iter() {
        let space = Domain { sorts: transition.variables.iter().map(|variable| variable.sort.clone()).collect() };
        let bindings = (0..space.size()).map(|index| space.values(index).collect::<Vec<_>>());
        for binding in bindings.filter(|binding| transition.guard.holds(binding)) {
            net.transitions.push(Transition {
                id: transition.id.clone() + &transition.suffix(&binding),
                inputs: arcs(&transition.inputs, &binding),
                outputs: arcs(&transition.outputs, &binding),
                ..Transition::default()
            });
        }
    }
    net
}

fn count(term: &Multiset, domain: &Domain, binding: &[Value], colour: Colour) -> i64 {
    let has_colour = |tuple: &&Tuple| {
        tuple.components.iter().zip(domain.values(colour)).all(|(component, value)| match component {
            Component::One(scalar) => scalar.evaluate(binding) == value,
            Component::All => true,
        })
    };
    let side = |term| count(term, domain, binding, colour);
    let differences =
        term.differences.iter().map(|difference| (side(&difference.left) - side(&difference.right)).max(0));
    term.tuples.iter().filter(has_colour).map(|tuple| tuple.weight).chain(differences).sum()
}
