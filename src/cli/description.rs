//! What `info` lists of a BEEM description.

use serde_json::Value;

use super::output::printable;

/// `2: N = 3, ERROR = 1`
pub fn instance_text(instance: &Value) -> String {
    let settings = instance["parameters"].as_object().into_iter().flatten();
    let settings = Vec::from_iter(settings.map(|(name, value)| format!("{name} = {}", text(value))));
    format!(
        "{}: {}",
        text(&instance["id"]),
        if settings.is_empty() { "the defaults".into() } else { settings.join(", ") }
    )
}

/// `ltl 2: G (wait -> F enter)  # Whoever waits gets in.`
pub fn property_text(property: &Value) -> String {
    let [id, kind, formula, words] = ["id", "kind", "formula", "description"].map(|field| text(&property[field]));
    format!("{kind} {id}: {formula}{}{words}", if words.is_empty() { "" } else { "  # " })
}

fn text(value: &Value) -> String {
    printable(value.as_str().unwrap_or_default())
}
