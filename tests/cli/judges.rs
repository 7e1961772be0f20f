//! Spin counts the same on the Promela twins of our models, in `tests/promela`.
//!
//! In a twin each DVE transition is one indivisible step, so that both have the same state graph.

use serde_json::json;

use crate::support::{Run, Sandbox, files};

/// The number that Spin's verifier prints in front of `label`.
fn figure(report: &str, label: &str) -> u64 {
    report.split_once(label).and_then(|(before, _)| before.split_whitespace().last()?.parse().ok()).expect(report)
}

#[test]
fn counts_equal_those_of_spin() {
    let twins = files("tests/promela");
    assert!(!twins.is_empty());
    for twin in twins {
        let sandbox = Sandbox::new();
        // Without these flags, Spin merges steps and forgets values that are not read again.
        Run::of(sandbox.program("spin").args(["-a", "-o1", "-o2", "-o3"]).arg(&twin)).exits(0);
        Run::of(sandbox.program("cc").args(["-DNOREDUCE", "-DSAFETY", "-w", "pan.c", "-o", "pan"])).exits(0);
        let report = Run::of(sandbox.program("./pan").args(["-E", "-m100000", "-w18"])).prints("errors: 0").stdout;
        // Spin counts the arrival in the initial state as a transition.
        let counts = json!({
            "states": figure(&report, "states, stored"),
            "transitions": figure(&report, "transitions (=") - 1,
        });
        let example = twin.file_stem().unwrap().display();
        sandbox.run(&format!("explore models/{example} --json")).exits(0).reports(counts);
    }
}
