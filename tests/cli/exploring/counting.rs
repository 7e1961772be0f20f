//! `spelunk count`.

use serde_json::json;

use crate::support::{Sandbox, looping};

/// So many tokens, each of which goes to and fro by itself.
fn toggles(count: usize) -> String {
    (0..count).map(|n| format!("pl a{n} (1)\ntr on{n} a{n} -> b{n}\ntr off{n} b{n} -> a{n}\n")).collect()
}

#[test]
fn a_state_space_beyond_enumeration_is_counted_exactly() {
    let sandbox = Sandbox::with("toggles.net", toggles(100));
    let (states, transitions) = (1u128 << 100, 100u128 << 100);
    sandbox.run("count toggles.net --json").exits(0).reports(json!({
        "states": states.to_string(), "transitions": transitions.to_string(), "deadlocks": "0",
        "max_token_in_place": "1", "max_token_per_marking": "100", "complete": true, "technique": "diagrams",
    }));
    sandbox.run("count toggles.net").exits(0).prints("1.26e30 = 1,267,650,600,228,229,401,496,703,205,376\n");
    let line = format!("STATE_SPACE STATES {states} TECHNIQUES DECISION_DIAGRAMS DIAGRAMS");
    sandbox.run("mcc toggles.net --examination StateSpace").exits(0).prints(&line);
}

#[test]
fn the_maxima_are_given_where_the_markings_are_not_counted() {
    let sandbox = Sandbox::with("toggles.net", toggles(100));
    sandbox.run("count toggles.net --only state-equation,walk --json").exits(3).reports(json!({
        "states": null, "max_token_in_place": "1", "max_token_per_marking": "100", "complete": false, "stopped": "undecided",
    }));
}

#[test]
fn limits_are_results_and_explore_points_to_count() {
    let sandbox = Sandbox::with("toggles.net", toggles(100));
    sandbox
        .run("count toggles.net --max-states 1000 --disable symmetry --json")
        .exits(3)
        .reports(json!({"states": null, "stopped": "states"}));
    sandbox
        .run("count toggles.net --max-states 1000 --disable symmetry")
        .exits(3)
        .prints("Incomplete: the limit on states was reached.");
    sandbox.run("explore toggles.net --memory 48M --backend interpret").exits(3).says("`spelunk count` can often");
}

#[test]
fn diagrams_find_a_fault_with_its_trace() {
    let sandbox = Sandbox::with("double.dve", looping("byte x = 32;", &["effect x = 2 * x;"]));
    let run = sandbox.run("count double.dve --only diagrams").exits(1);
    run.prints("Fault: 256 does not fit in `x`").prints("It happens after 2 steps");
}
