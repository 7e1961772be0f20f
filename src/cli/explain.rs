//! Faults, pumps and traces, for people and as JSON.

use serde_json::{Map, Value, json};
use spelunk::ir::Model;
use spelunk::{FaultReport, Trace, Unbounded};

use super::output::{counted, printable};

/// Of a longer path, only so many steps at each end are printed. JSON has them all.
const ENDS: usize = 100;

pub fn fault(report: &FaultReport, model: &Model) -> String {
    let (fault, source) = (&report.fault, &model.source);
    let mut lines = vec![format!("Fault: {fault}"), format!("  at {}:{}, in {}", source.name, fault.line, fault.label)];
    lines.extend(source.lines.get(&fault.line).map(|text| format!("  {} | {}", fault.line, text.trim())));
    lines.push(String::new());
    match &report.trace {
        None => lines.push("The limits did not allow finding the steps that lead there.".into()),
        Some(trace) if trace.steps.is_empty() => lines.push("It happens in the initial state.".into()),
        Some(trace) => {
            lines.push(format!("It happens after {}:", counted(trace.steps.len(), "step")));
            lines.extend(steps(trace));
        }
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn steps(trace: &Trace) -> Vec<String> {
    let (count, width) = (trace.steps.len(), trace.steps.len().to_string().len() + 2);
    let line = |number: usize| {
        let step = &trace.steps[number];
        let place = if step.line == 0 { String::new() } else { format!(" (line {})", step.line) };
        let changes: Vec<String> = step.changes.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        format!("{:width$}. {}{place}   {}", number + 1, step.label, changes.join(", ")).trim_end().to_owned()
    };
    if count <= 2 * ENDS {
        return (0..count).map(line).collect();
    }
    let gap = format!("  ... {} more, which --json lists ...", count - 2 * ENDS);
    (0..ENDS).map(line).chain([gap]).chain((count - ENDS..count).map(line)).collect()
}

pub fn unbounded(proof: &Unbounded) -> String {
    let list = |labels: &[String]| {
        let rest = if labels.len() > ENDS { format!(" and {} more", labels.len() - ENDS) } else { String::new() };
        printable(&labels[..labels.len().min(ENDS)].join(", ")) + &rest
    };
    let start = if proof.prefix.is_empty() {
        "From the initial marking".into()
    } else {
        format!("After {}", list(&proof.prefix))
    };
    let (place, cycle) = (printable(&proof.place), list(&proof.cycle));
    format!("Unbounded: place `{place}` grows without end.\n{start}, this can fire again and again: {cycle}\n")
}

pub fn fault_json(report: &FaultReport, model: &Model) -> Value {
    let fault = &report.fault;
    json!({
        "message": fault.to_string(),
        "label": fault.label,
        "file": model.source.name,
        "line": fault.line,
        "trace": report.trace.as_ref().map(trace_json),
    })
}

fn trace_json(trace: &Trace) -> Value {
    let number_or_name = |value: &str| value.parse::<i64>().map_or_else(|_| json!(value), |number| json!(number));
    let values = |values: &[(String, String)]| -> Map<_, _> {
        values.iter().map(|(name, it)| (name.clone(), number_or_name(it))).collect()
    };
    let steps = trace
        .steps
        .iter()
        .map(|step| json!({"label": step.label, "line": step.line, "changes": values(&step.changes)}));
    json!({"initial": values(&trace.initial), "steps": Vec::from_iter(steps), "loop_from": null})
}
