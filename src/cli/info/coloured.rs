//! What `info` says about a coloured net, in that net's own terms.

use serde_json::{Value, json};
use spelunk_checker::trace::{self, Walk};
use spelunk_load::Loaded;
use spelunk_petri::coloured::ColouredNet;

use super::plain;

/// The most colours in one row of text. JSON has all.
const SHOWN: usize = 12;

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

/// `Fork = {1, 2*3} of 5 colours`, or `Lock = 1`
pub fn place_text(place: &Value) -> String {
    let (name, tokens) = (plain(&place["place"]), &place["tokens"]);
    let Some(marked) = tokens.as_object() else { return format!("{name} = {tokens}") };
    let shown = marked.iter().take(SHOWN).map(|(colour, count)| (colour.clone(), count.as_i64().unwrap_or_default()));
    let multiset = plain(&trace::Value::Multiset(shown.collect()).to_string().into());
    let more = if marked.len() > SHOWN { format!(" and {} more,", marked.len() - SHOWN) } else { String::new() };
    format!(
        "{name} = {multiset}{more} of {} {}",
        place["colours"],
        if place["colours"] == 1 { "colour" } else { "colours" }
    )
}

/// `receive(s, r): 12`, with the number of bindings that the unfolding keeps.
pub fn transition_text(transition: &Value) -> String {
    let variables = Vec::from_iter(transition["variables"].as_array().into_iter().flatten().map(plain));
    let variables = if variables.is_empty() { String::new() } else { format!("({})", variables.join(", ")) };
    let kept = transition["unfolded"].as_u64().map(|kept| format!(": {kept}")).unwrap_or_default();
    format!("{}{variables}{kept}", plain(&transition["transition"]))
}
