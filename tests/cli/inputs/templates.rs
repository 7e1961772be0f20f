//! The example template with its properties, and `-D` on the command line.

use serde_json::json;

use crate::support::{Sandbox, looping};

fn check(sandbox: &Sandbox, name: &str, settings: &str) -> crate::support::Run {
    sandbox
        .run(&format!("check models/{name}.mdve --properties models/{name}.properties --backend interpret {settings}"))
}

#[test]
fn parameters_decide_the_verdicts() {
    let sandbox = Sandbox::new();
    check(&sandbox, "filter_lock", "").exits(0).prints("holds");
    check(&sandbox, "filter_lock", "-D N=4").exits(0);
    check(&sandbox, "filter_lock", "-D LEVELS=1").exits(1).prints("FAILS    invariant exclusion");
}

#[test]
fn info_lists_the_parameters() {
    let parameters = json!([
        {"name": "N", "default": "3", "value": "4"},
        {"name": "LEVELS", "default": "3", "value": "3"},
    ]);
    Sandbox::new().run("info models/filter_lock.mdve -D N=4 --json").reports(json!({"parameters": parameters}));
}

#[test]
fn a_fault_quotes_the_template() {
    let template = looping("define(`bump', `$1 = $1 + 200')byte a;", &["effect bump(a);"]);
    Sandbox::with("m.mdve", template).run("explore m.mdve").exits(1).prints("3 | s -> s { effect bump(a); }");
}

#[test]
fn settings_that_cannot_work_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run("info models/queens.dve -D N").refuses("expected NAME=VALUE");
    sandbox.run("info models/queens.dve -D 5=N").refuses("expected a name");
    sandbox.run("info models/conveyor.pnml -D N=2").exits(0).says("`N` has no effect here");
}

#[test]
fn traces_and_profiles_record_their_parameters() {
    let model = crate::support::looping("byte x;", &["guard x < N; effect x = x + ifdef(`FAST', 2, 1);"]);
    let sandbox = Sandbox::with("m.mdve", format!("default(N, 2)\n{model}"));
    sandbox.run("check m.mdve -D N=4 -D FAST=1 -D IDLE=1 --trace t.json").exits(1);
    let saved: serde_json::Value = serde_json::from_slice(&sandbox.read("t.json")).unwrap();
    assert_eq!(saved["parameters"], serde_json::json!({"FAST": "1", "N": "4"}));
    assert_eq!(sandbox.run("replay m.mdve t.json -D N=4 -D FAST=1").exits(0).stderr, "");
    sandbox.run("replay m.mdve t.json").exits(1).says("made with -D N=4, but here it is 2").says("`FAST` is not set");
    sandbox.run("profile m.mdve -D N=4 --html p.html").exits(0).prints("With N=4:");
    assert!(String::from_utf8(sandbox.read("p.html")).unwrap().contains("N=4"));
}
