//! What `explore`, `compile` and `info` promise to scripts.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn explore_has_the_promised_fields() {
    let run =
        Sandbox::new().run("explore models/readers-writers.pnml --json --threads 3 --store exact --backend interpret");
    let run = run.exits(0).reports(json!({
        "states": 6, "transitions": 10, "deadlocks": 0, "depth": 4, "complete": true, "stopped": null,
        "max_token_in_place": 6, "max_token_per_marking": 10, "backend": "interpret", "store": "exact", "threads": 3,
    }));
    let report = run.json();
    for field in ["state_bits", "store_bytes", "peak_bytes"] {
        assert!(report[field].as_u64().is_some_and(|it| it > 0), "{field} of {run}");
    }
    assert!(["load", "compile", "search"].iter().all(|phase| report["seconds"][phase].is_f64()), "{run}");
    assert_eq!(run.stderr, "");
}

#[test]
fn the_last_of_a_repeated_flag_wins() {
    let first = "--threads 5 --store hash --backend native --order dfs --max-states 1 --memory 1M --time-limit 1ms";
    let last = "--threads 2 --store exact --backend interpret --order bfs --max-states 99 --memory 1G --time-limit 1h";
    let run = Sandbox::new().run(&format!("explore --json {first} models/peterson.dve {last} --json"));
    run.exits(0).reports(json!({"states": 20, "threads": 2, "store": "exact", "backend": "interpret"}));
}

#[test]
fn without_rustc_a_search_is_interpreted_and_compiling_is_refused() {
    let sandbox = Sandbox::new();
    let run = sandbox.run_without_rustc("explore models/peterson.dve --json");
    run.exits(0).reports(json!({"states": 20, "backend": "interpret"}));
    sandbox.run_without_rustc("explore models/peterson.dve --backend native").refuses("install Rust");
    sandbox.run_without_rustc("compile models/peterson.dve -o m.so").refuses("install Rust");
}

#[test]
fn info_counts_what_was_read() {
    let info = |example| Sandbox::new().run(&format!("info models/{example} --json")).exits(0);
    info("peterson.dve").reports(json!({"dialect": "DVE", "processes": 2, "commands": 8, "assertions": 2}));
    info("readers-writers.pnml").reports(json!({"places": 4, "transitions": 4, "arcs": 12, "tokens": 10}));
}

#[test]
fn compile_loses_no_file() {
    let sandbox = Sandbox::with("kept", "spelunk-ir 1");
    sandbox.write("m.dve", sandbox.read("models/peterson.dve"));
    sandbox.run("compile m.dve").refuses("-o FILE");
    sandbox.run("compile m.dve -o ./m.dve").refuses("it is the model");
    sandbox.run("compile m.dve -o absent/m.so").refuses("cannot write absent/m.so");
    sandbox.run_without_rustc("compile m.dve -o kept").exits(2);
    assert_eq!(sandbox.read("kept"), b"spelunk-ir 1");
    assert_eq!(sandbox.read("m.dve"), sandbox.read("models/peterson.dve"));
}

#[test]
fn the_help_lists_every_optimisation() {
    let help = Sandbox::new().run("explore --help").exits(0);
    spelunk::Optimisation::ALL.iter().fold(help, |help, it| help.prints(&format!("- {}:", it.name())));
}
