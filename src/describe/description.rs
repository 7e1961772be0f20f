//! What a BEEM description offers.

use serde_json::{Value, json};
use spelunk_dve::description::{Description, Preset, Property};
use spelunk_load::kind_of;

pub fn facts(description: &Description) -> [(&'static str, Value); 3] {
    [
        ("summary", json!(description.summary)),
        ("instances", description.instances.iter().map(instance).collect()),
        ("properties", description.properties.iter().map(property).collect()),
    ]
}

fn instance(Preset { id, settings, .. }: &Preset) -> Value {
    let parameters = Value::from_iter(settings.iter().map(|setting| (&setting.name, &*setting.value)));
    json!({"id": id, "parameters": parameters})
}

fn property(property: &Property) -> Value {
    let formula = Vec::from_iter(property.formula.text().split_whitespace()).join(" ");
    json!({"id": property.id, "kind": kind_of(property).keyword(), "formula": formula, "description": property.comment})
}
