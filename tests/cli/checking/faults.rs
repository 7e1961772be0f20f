//! A fault in a model comes with its source line and the steps that lead to it.

use serde_json::json;

use crate::support::{Sandbox, looping};

/// The step on line 4 faults after `steps` steps of the one on line 3.
fn assert_faults(step: &str, message: &str, steps: usize) {
    let sandbox = Sandbox::with("m.dve", looping("byte x, y, a[3];", &["guard x < 9; effect x = x + 1;", step]));
    for flags in ["--backend native", "--backend interpret", "--order dfs --threads 7", "--store bitstate"] {
        let run = sandbox.run(&format!("explore m.dve {flags}")).exits(1).prints(message);
        run.prints("at m.dve:4").prints(step).prints(&format!("after {steps} steps"));
        let run = sandbox.run(&format!("explore m.dve --json {flags}")).exits(1);
        let fault = &run.reports(json!({"stopped": "fault", "complete": false})).json()["fault"];
        let changes = fault["trace"]["steps"].as_array().unwrap().iter().map(|step| step["changes"].clone());
        assert_eq!(Vec::from_iter(changes), Vec::from_iter((1..=steps).map(|x| json!({"x": x}))));
        assert_eq!(fault["line"], 4);
    }
}

#[test]
fn overflow() {
    assert_faults("effect y = 64 * x;", "256", 4);
}

#[test]
fn a_bad_index() {
    assert_faults("guard a[x] == 1;", "index", 3);
}

#[test]
fn division_by_zero() {
    assert_faults("effect y = 10 / (5 - x);", "zero", 5);
}

#[test]
fn values_wrap_around_on_request() {
    let sandbox = Sandbox::with("m.dve", looping("byte x; int y;", &["effect x = x + 1;", "effect y = y - 16384;"]));
    sandbox.run("explore m.dve --overflow error").exits(1);
    for backend in ["native", "interpret"] {
        let run = sandbox.run(&format!("explore m.dve --overflow wrap --json --backend {backend}"));
        run.exits(0).reports(json!({"states": 256 * 4, "transitions": 2 * 256 * 4}));
    }
}
