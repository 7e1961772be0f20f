//! The report as one JSON object.

use serde_json::{Value, json};
use spelunk_checker::{Claim, Doubt, Outcome, Status, Stop, Technique};
use spelunk_platform::machine;
use spelunk_runtime::Cutoff;

use super::{Checked, text};
use crate::cli::explain;

pub fn report(checked: &Checked, status: &Status) -> Value {
    json!({
        "stopped": if checked.has_fault() { Some("fault") } else { checked.doubts().next().map(Doubt::name) },
        "results": Vec::from_iter(checked.results().map(|(claim, outcome)| result(claim, outcome))),
        "fault": checked.faults().first().map(|fault| explain::fault_json(fault, &checked.model)),
        "warnings": checked.report.warnings,
        "peak_bytes": machine::peak_bytes(),
        "seconds": {
            "load": status.seconds.load.as_secs_f64(),
            "compile": status.seconds.compile.as_secs_f64(),
            "search": status.seconds.search.as_secs_f64(),
        },
    })
}

/// The report of a run that did not get as far as knowing its properties.
pub fn nothing(cutoff: Cutoff) -> Value {
    json!({"stopped": cutoff.name(), "results": []})
}

fn result(claim: &Claim, outcome: &Outcome) -> Value {
    let (holds, mut traces) = (outcome.holds(), outcome.traces.iter().map(explain::trace_json));
    let unbounded = match outcome.doubt() {
        Some(Doubt::Stopped(Stop::Unbounded(proof))) => Some(proof),
        _ => outcome.unbounded.as_ref(),
    };
    json!({
        "name": claim.name,
        "kind": claim.property.kind(),
        "formula": claim.formula,
        "holds": holds,
        "technique": outcome.technique.map(Technique::name),
        "aids": Vec::from_iter(outcome.aids.iter().map(|aid| aid.name())),
        "bound": outcome.greatest.filter(|_| holds.is_some()),
        "at_least": outcome.greatest,
        "stopped": outcome.doubt().map(Doubt::name),
        "reason": outcome.doubt().map(text::reason),
        "culprits": outcome.culprits,
        "unbounded": unbounded.map(|it| json!({"place": it.place, "prefix": it.prefix, "cycle": it.cycle})),
        "states": outcome.states,
        "trace": traces.next(),
        "more_traces": Vec::from_iter(traces),
    })
}
