//! Faults, pumps and traces, for people and as JSON.

mod columns;
mod listing;

use serde_json::Value;
use spelunk::trace::Trace;
use spelunk::{Fault, FaultReport, Source, Unbounded};

pub use self::listing::{LISTED, changes, choices, deadlock, ending, state, steps, trace};
use super::output::{counted, printable};

/// Of a longer path, only so many steps at each end are printed. JSON has them all.
const ENDS: usize = 100;

pub fn fault(report: &FaultReport, source: &Source) -> String {
    let path = match &report.trace {
        None => "The limits did not allow finding the steps that lead there.\n".into(),
        Some(path) if path.steps.is_empty() => "It happens in the initial state.\n".into(),
        Some(path) => format!("It happens after {}:\n{}", counted(path.steps.len(), "step"), trace(path)),
    };
    format!("{}\n{path}", fault_site(&report.fault, source))
}

/// What went wrong, and on which line.
pub fn fault_site(fault: &Fault, source: &Source) -> String {
    let line = if fault.line == 0 { String::new() } else { format!(":{}", fault.line) };
    let mut lines = vec![format!("Fault: {fault}"), format!("  at {}{line}, in {}", source.name(), fault.label)];
    lines.extend(source.line(fault.line).map(|text| format!("  {} | {}", fault.line, text.trim())));
    lines.iter().map(|line| printable(line) + "\n").collect()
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

pub fn trace_json(trace: &Trace) -> Value {
    serde_json::to_value(trace).expect("every key of a trace is a string")
}
