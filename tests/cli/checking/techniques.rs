//! Answers that do not come from the plain search, as the user sees them.

use serde_json::json;

use crate::checking::check::verdicts;
use crate::support::Sandbox;

const FORK: &str = "pl a (1) pl c (1) tr t1 a -> b tr t3 c -> d";

#[test]
fn the_greatest_number_is_a_bound_like_any_other() {
    let run = Sandbox::with("m.net", FORK).run("check m.net --bound 9223372036854775806+d --only stubborn --json");
    assert_eq!(run.exits(0).json()["results"][0]["bound"], i64::MAX);
}

#[test]
fn a_prefix_refutes_ltl_on_a_net_without_cycles() {
    let sandbox = Sandbox::with("m.net", "pl a (1) tr t a -> a b");
    for only in ["lasso", "walk,rewriting"] {
        let run = sandbox.run(&format!("check m.net --ltl 'G b==0' --only {only} --trace t.json"));
        run.exits(1).prints("1.  t  b = 1").prints("Every run that begins like this").prints("Decided by");
        sandbox.run("replay m.net t.json").exits(0);
    }
}

#[test]
fn a_walk_reports_the_fault_that_it_meets() {
    let model = "byte k, z; process P { state s; init s; trans s -> s { effect k = k + 100; }; } system async;";
    let run = Sandbox::with("m.dve", model).run("check m.dve --invariant z==0 --only walk");
    run.exits(1).prints("300 does not fit in `k`");
}

#[test]
fn a_verdict_that_takes_two_paths_shows_none() {
    let flags = "--ctl 'AG c || AG a' --ctl 'EF d && EF b' --ctl '!EF d' --only walk,rewriting --json";
    let run = Sandbox::with("m.net", FORK).run(&format!("check m.net {flags}"));
    assert_eq!(verdicts(&run), json!([false, true, false]));
    assert_eq!([0, 1, 2].map(|at| run.json()["results"][at]["trace"].is_null()), [true, true, false]);
}

#[test]
fn a_dead_transition_does_not_pump() {
    let sandbox = Sandbox::with("m.net", "pl a (1) tr t a -> b tr never c -> c b");
    sandbox.run("check m.net --bounded --only induction").exits(0).prints("Decided by state-equation");
}

#[test]
fn it_says_why_nothing_ran() {
    let run = Sandbox::with("m.net", FORK).run("check m.net --reach d --only walk --store hash");
    run.exits(3).says("only the plain search runs");
}

#[test]
fn reduced_counts_are_marked() {
    let sandbox = Sandbox::with("m.net", FORK);
    sandbox
        .run("explore m.net --reduce --json")
        .exits(0)
        .reports(json!({"states": 3, "deadlocks": 1, "reduced": true}));
    sandbox.run("explore m.net --reduce").exits(0).prints("Reduced:");
}
