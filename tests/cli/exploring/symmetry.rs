//! Symmetry from the outside.

use serde_json::Value;

use crate::support::Sandbox;

fn figures(sandbox: &Sandbox, arguments: &str) -> [Value; 3] {
    let report = sandbox.run(&format!("count {arguments} --json --backend interpret")).exits(0).json();
    ["states", "transitions", "deadlocks"].map(|figure| report[figure].clone())
}

#[test]
fn the_orbits_of_the_examples_add_up_to_their_states() {
    let sandbox = Sandbox::new();
    for name in ["paxos.dve", "treiber_stack.dve", "two_phase_commit.dve", "coloured-philosophers.pnml"] {
        let [all, orbits] =
            ["search", "symmetry"].map(|only| figures(&sandbox, &format!("models/{name} --only {only}")));
        assert_eq!(all, orbits, "{name}");
    }
}

#[test]
fn both_back_ends_find_the_same_orbits() {
    let sandbox = Sandbox::new();
    let explore = |flags: &str| sandbox.run(&format!("explore models/paxos.dve --json {flags}")).exits(0).json();
    let [all, interpreted, native] = ["", "--symmetry --backend interpret", "--symmetry --backend native"].map(explore);
    assert_eq!((&interpreted["states"], &native["reduced"]), (&native["states"], &Value::Bool(true)));
    assert!(4 * native["states"].as_u64().unwrap() < all["states"].as_u64().unwrap());
}

#[test]
fn a_counterexample_among_orbits_replays() {
    let sandbox = Sandbox::new();
    sandbox
        .run("check models/paxos.dve -D QUORUM=1 --only symmetry --trace run.json")
        .exits(1)
        .prints("FAILS    invariant agreement");
    sandbox.run("replay models/paxos.dve run.json -D QUORUM=1").exits(0).prints("fits");
}

#[test]
fn exploring_says_when_there_is_no_symmetry_to_use() {
    let sandbox = Sandbox::new();
    sandbox.run("explore models/peterson.dve --symmetry").exits(0).says("no symmetry of the model was found");
    sandbox.run("explore models/paxos.dve --symmetry --reduce").exits(2);
}
