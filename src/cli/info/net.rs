//! What `info` says about the structure of a place/transition net.

use serde_json::Value;

use super::plain;

/// `idle + 2 * "in use" - done == 3`, which is also a formula. That of transitions has no right side.
pub fn invariant_text(invariant: &Value) -> String {
    let mut text = String::new();
    for (id, weight) in invariant["weights"].as_object().into_iter().flatten() {
        let weight = weight.as_i64().unwrap_or_default();
        let sign = [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(weight < 0)];
        let factor = if weight.unsigned_abs() == 1 { String::new() } else { format!("{} * ", weight.unsigned_abs()) };
        text += &format!("{sign}{factor}{}", plain(&spelunk::spell(id).into()));
    }
    invariant.get("tokens").iter().fold(text, |text, tokens| format!("{text} == {}", plain(tokens)))
}

/// `idle, "in use"`
pub fn set_text(places: &Value) -> String {
    let ids = places.as_array().into_iter().flatten().filter_map(Value::as_str);
    Vec::from_iter(ids.map(|id| plain(&spelunk::spell(id).into()))).join(", ")
}
