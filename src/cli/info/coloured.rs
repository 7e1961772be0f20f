//! What `info` says about a coloured net, in that net's own terms.

use serde_json::Value;
use spelunk::trace;

use super::plain;

/// The most colours in one row of text. JSON has all.
const SHOWN: usize = 12;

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
