//! What `info` says about the structure of a place/transition net.

use serde_json::Value;

use super::plain;

/// `idle + 2 * "in use" - done == 3`, which is also a formula.
pub fn invariant_text(invariant: &Value) -> String {
    let mut text = String::new();
    for (id, weight) in invariant["weights"].as_object().into_iter().flatten() {
        let weight = weight.as_i64().unwrap_or_default();
        let sign = [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(weight < 0)];
        let factor = if weight.unsigned_abs() == 1 { String::new() } else { format!("{} * ", weight.unsigned_abs()) };
        text += &format!("{sign}{factor}{}", plain(&spelunk::spell(id).into()));
    }
    format!("{text} == {}", invariant["tokens"])
}
