//! The structure of a place/transition net.

use serde_json::{Value, json};
use spelunk_ir::Model;
use spelunk_petri::{ArcKind, Invariant, Net};

use crate::{Diagnostic, Error, Run};

/// The features beyond ordinary arcs that the net has any of, and its classes.
pub fn structure(net: &Net, model: &Model) -> Vec<(&'static str, Value)> {
    let arcs = |kind| {
        net.transitions.iter().flat_map(|transition| transition.arcs()).filter(|(found, _)| *found == kind).count()
    };
    let counts = [
        ("inhibitor_arcs", arcs(ArcKind::Inhibitor)),
        ("reset_arcs", arcs(ArcKind::Reset)),
        ("read_arcs", arcs(ArcKind::Read)),
        ("capacities", net.places.iter().filter(|place| place.capacity.is_some()).count()),
        ("priority_rules", net.priorities.len()),
        ("final_markings", net.finals.len()),
    ];
    let workflow = spelunk_explicit::branching::is_workflow_net(model).then(|| "workflow net".to_owned());
    let classes = net.classes().into_iter().map(|class| class.to_string()).chain(workflow);
    let counts = counts.into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, json!(count)));
    counts.chain([("classes", classes.collect())]).collect()
}

/// The place invariants of `net`, which is absent if the model has no net to look at.
pub fn invariants(net: Option<&Net>, run: &Run) -> Result<Value, Error> {
    let net = net.ok_or_else(|| Error::unsupported("--invariants needs a net's own file, and its unfolding"))?;
    let Some(invariants) = net.invariants() else {
        run.say(Diagnostic::warning("the invariants of this net take too much work, and are left out"));
        return Ok(Value::Null);
    };
    if invariants.is_empty() {
        run.say(Diagnostic::note("the net has no place invariant"));
    }
    let describe = |Invariant { terms, tokens, .. }| {
        let weights: Value = terms.iter().map(|&(weight, place)| (&*net.places[place].id, weight)).collect();
        json!({"weights": weights, "tokens": tokens})
    };
    Ok(invariants.into_iter().map(describe).collect())
}
