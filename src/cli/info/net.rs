//! What `info` says about the structure of a place/transition net.

use serde_json::{Value, json};
use spelunk_ir::Model;
use spelunk_petri::{ArcKind, Invariant, Net};

use super::plain;
use crate::cli::{Failed, messages};

/// The features beyond ordinary arcs that the net has any of, and its classes.
pub fn structure(net: &Net, model: &Model) -> Vec<(&'static str, Value)> {
    let arcs = |kind| net.transitions.iter().flat_map(|it| it.arcs()).filter(|(found, _)| *found == kind).count();
    let counts = [
        ("inhibitor_arcs", arcs(ArcKind::Inhibitor)),
        ("reset_arcs", arcs(ArcKind::Reset)),
        ("read_arcs", arcs(ArcKind::Read)),
        ("capacities", net.places.iter().filter(|place| place.capacity.is_some()).count()),
        ("priority_rules", net.priorities.len()),
        ("final_markings", net.finals.len()),
    ];
    let workflow = spelunk_checker::is_workflow_net(model).then(|| "workflow net".to_owned());
    let classes = net.classes().into_iter().map(|class| class.to_string()).chain(workflow);
    let counts = counts.into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, json!(count)));
    counts.chain([("classes", classes.collect())]).collect()
}

/// The place invariants of `net`, which is absent if the model has no net to look at.
pub fn invariants(net: Option<&Net>) -> Result<Value, Failed> {
    let net = net.ok_or_else(|| messages::error("--invariants needs a net's own file, and its unfolding"))?;
    let Some(invariants) = net.invariants() else {
        messages::warning("the invariants of this net take too much work, and are left out");
        return Ok(Value::Null);
    };
    if invariants.is_empty() {
        messages::note("the net has no place invariant");
    }
    let describe = |Invariant { terms, tokens, .. }| {
        let weights: Value = terms.iter().map(|&(weight, place)| (&*net.places[place].id, weight)).collect();
        json!({"weights": weights, "tokens": tokens})
    };
    Ok(invariants.into_iter().map(describe).collect())
}

/// `idle + 2 * "in use" - done == 3`, which is also a formula.
pub fn invariant_text(invariant: &Value) -> String {
    let mut text = String::new();
    for (id, weight) in invariant["weights"].as_object().into_iter().flatten() {
        let weight = weight.as_i64().unwrap_or_default();
        let sign = [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(weight < 0)];
        let factor = if weight.unsigned_abs() == 1 { String::new() } else { format!("{} * ", weight.unsigned_abs()) };
        text += &format!("{sign}{factor}{}", plain(&spelunk_logic::spell(id).into()));
    }
    format!("{text} == {}", invariant["tokens"])
}
