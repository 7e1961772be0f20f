//! A coloured net, in its own terms.

use serde_json::{Value, json};
use spelunk_load::Loaded;
use spelunk_petri::coloured::ColouredNet;
use spelunk_trace::Walk;

/// The places with their multisets, the transitions with their variables, and what became of the unfolding.
pub fn structure(net: &ColouredNet, loaded: &Loaded) -> Vec<(&'static str, Value)> {
    let start = Walk::new(&loaded.model).values().0;
    let places = net.places.iter().zip(start).map(|(place, (_, tokens))| {
        let colours = (!place.domain.sorts.is_empty()).then(|| place.domain.size());
        json!({"place": place.id, "colours": colours, "tokens": tokens})
    });
    let transitions = net.transitions.iter().zip(loaded.model.transitions()).map(|(transition, lowered)| {
        let variables = Vec::from_iter(transition.variables.iter().map(|variable| &variable.name));
        let unfolded = loaded.net.is_some().then(|| lowered.commands().count());
        json!({"transition": lowered.name, "variables": variables, "unfolded": unfolded})
    });
    let mut facts = vec![
        ("marking", places.collect()),
        ("bindings", transitions.collect()),
        ("unfolded", json!(loaded.net.is_some())),
        ("folded_because", json!(loaded.not_unfolded.as_ref().map(ToString::to_string))),
    ];
    if let Some(unfolding) = &loaded.net {
        facts.extend([
            ("unfolded_places", json!(unfolding.places.len())),
            ("unfolded_transitions", json!(unfolding.transitions.len())),
            ("unfolded_arcs", json!(unfolding.arc_count())),
            ("unfolded_classes", unfolding.classes().iter().map(ToString::to_string).collect()),
        ]);
    }
    facts
}
