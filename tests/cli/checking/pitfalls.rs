//! Faults that other model checkers have shipped, each with a tiny input that exposes its kind.

use serde_json::{Value, json};
use spelunk::Technique;

use crate::checking::check::{labels, net, verdicts};
use crate::support::Sandbox;

const THREADS: [usize; 3] = [1, 2, 4];
const LOOP: &str = "a=1; t1: a -> b; t2: b -> a";
const ONE_STEP: &str = "p=1; t: p -> q";

/// Checks the model at each thread count, and replays the traces. Returns the results, which may differ only in how
/// they were found.
#[track_caller]
fn answers(model: &str, flags: &str, expected: &[bool]) -> Vec<Value> {
    let sandbox = Sandbox::with("model", model);
    let runs = THREADS.map(|threads| {
        let run = sandbox.run(&format!("check model {flags} --json --trace traces.json --threads {threads}"));
        let run = run.exits(expected.contains(&false).into());
        assert_eq!(verdicts(&run), json!(expected), "{run}");
        let mut results = run.json()["results"].as_array().unwrap().clone();
        if results.iter().any(|result| !result["trace"].is_null()) {
            sandbox.run("replay model traces.json").exits(0);
        }
        for field in ["states", "technique", "aids"] {
            results.iter_mut().for_each(|result| result[field] = Value::Null);
        }
        results
    });
    assert!(runs.iter().all(|results| *results == runs[0]), "{runs:?}");
    Technique::switches().skip(1).for_each(|technique| alone(&sandbox, flags, technique, expected));
    runs[0].clone()
}

/// A technique need not answer, but it may not be wrong.
#[track_caller]
fn alone(sandbox: &Sandbox, flags: &str, technique: Technique, expected: &[bool]) {
    let only = format!("--only {} --max-states 1000 --backend interpret", technique.name());
    let run = sandbox.run(&format!("check model {flags} --json --trace traces.json {only}"));
    let results = run.json()["results"].as_array().unwrap().clone();
    assert!(results.iter().zip(expected).all(|(result, &holds)| result["holds"] != !holds), "{run}");
    if results.iter().any(|result| !result["trace"].is_null()) {
        sandbox.run("replay model traces.json").exits(0);
    }
}

#[track_caller]
fn counts(model: &str, [states, transitions, deadlocks]: [u64; 3]) {
    for threads in THREADS {
        let run = Sandbox::with("model", model).run(&format!("explore model --json --threads {threads}"));
        run.exits(0).reports(json!({"states": states, "transitions": transitions, "deadlocks": deadlocks}));
    }
}

#[test]
fn a_full_store_is_not_taken_for_success() {
    let sandbox = Sandbox::with("model", net("p=100000000; t: p -> q"));
    for threads in THREADS {
        let run =
            sandbox.run(&format!("check model --json --memory 32M --store exact --disable bitmap --threads {threads}"));
        assert_eq!(verdicts(&run), json!([null]), "{run}");
        run.exits(3).reports(json!({"stopped": "memory"}));
    }
    for technique in Technique::switches() {
        alone(&sandbox, "--memory 200M", technique, &[false]);
    }
}

#[test]
fn no_transition_is_ignored_for_ever() {
    answers(&net("a=1,c=1; t1: a -> b; t2: b -> a; t3: c -> d"), "--ltl 'G d==0' --invariant d==0", &[false, false]);
}

#[test]
fn next_sees_both_orders_of_independent_steps() {
    answers(&net("a=1,c=1; t1: a -> b; t2: c -> d"), "--ltl 'X b==1' --ltl 'X b==0'", &[false, false]);
}

#[test]
fn a_cycle_through_several_acceptance_sets_is_found() {
    answers(&net(LOOP), "--ltl 'FG a==1 or FG b==1'", &[false]);
}

#[test]
fn an_empty_automaton_ends_the_search_at_once() {
    answers(&net(ONE_STEP), "--ltl 'G (p==0 or p!=0)'", &[true]);
    answers(&net("t: -> p"), "--ltl 'G (p==0 or p!=0)'", &[true]);
}

#[test]
fn the_lasso_of_a_cycle_replays_on_every_run() {
    for _ in 0..5 {
        let trace = &answers(&net(LOOP), "--ltl 'FG a==1'", &[false])[0]["trace"];
        assert_eq!((labels(trace), &trace["loop_from"]), (vec!["t1", "t2"], &json!(0)));
    }
}

#[test]
fn no_race_between_workers_loses_a_violation() {
    let bit = "byte x; process P { state s; init s; trans s -> s { effect x = 0; }, s -> s { effect x = 1; }; }
               system async;";
    for _ in 0..5 {
        answers(bit, "--ltl 'G(x -> G(!x -> G !x))'", &[false]);
    }
}

#[test]
fn a_negated_atom_is_read_in_the_right_state() {
    answers(&net(ONE_STEP), "--ctl 'AX !(p==1)' --ctl 'EX p==1'", &[true, false]);
}

#[test]
fn tokens_outgrow_every_machine_integer() {
    for most in [255, 65535, (1u64 << 31) - 1, (1 << 32) - 1] {
        let model = net(&format!("p={most},r=1; t: r -> p"));
        counts(&model, [2, 1, 1]);
        let results = answers(&model, &format!("--bound p --reach p=={}", most + 1), &[true, true]);
        assert_eq!(results[0]["bound"], most + 1);
    }
}

#[test]
fn a_large_count_is_not_negative() {
    answers(&net("p=3000000000"), "--ctl 'AG p>=1' --invariant p>=1 --ltl 'G p>=1'", &[true; 3]);
}

#[test]
fn parallel_arcs_add_up() {
    for (tokens, expected) in [(1, [1, 0, 1]), (2, [2, 1, 1])] {
        let model = net(&format!("p={tokens}; t: p,p -> q"));
        counts(&model, expected);
        answers(&model, "--reach q==1", &[tokens == 2]);
    }
}

#[test]
fn a_deadlock_in_the_first_state_has_a_trace_of_no_steps() {
    let trace = &answers("process P { state s; init s; } system async;", "", &[false])[0]["trace"];
    assert_eq!((&trace["initial"], &trace["steps"]), (&json!({"P": "s"}), &json!([])));
}

#[test]
fn fairness_asks_nothing_of_processes_that_have_ended() {
    let model = "byte n; process P { state s, t; init s; trans s -> t { effect n = 1; }; }
                 process Q { state s, t; init s; trans s -> t { effect n = 2; }; } system async;";
    answers(model, "--ltl 'FG n==1'", &[false]);
    answers(model, "--ltl 'FG n==1' --fair", &[false]);
}

#[test]
fn a_false_ctl_claim_has_its_counterexample() {
    let results = answers(&net(ONE_STEP), "--ctl 'AG q==0' --ctl 'AG p==0'", &[false, false]);
    assert_eq!([0, 1].map(|it| labels(&results[it]["trace"])), [vec!["t"], vec![]]);
}

#[test]
fn an_isolated_place_stays() {
    let results = answers(&net("z=5,p=1; t: p -> q"), "--ctl 'AG z==5' --deadlock-free", &[true, false]);
    assert_eq!(results[1]["trace"]["initial"]["z"], 5);
}

#[test]
fn formulas_of_one_run_do_not_disturb_each_other() {
    let others = [("AG p==1", false), ("EF q==1", true), ("AG p+q==1", true), ("EG p==1", false), ("AF q>p", true)];
    let mut claims = Vec::from_iter(others.into_iter().cycle().take(15));
    claims.insert(7, ("AG p<=p", true));
    let (flags, expected): (Vec<_>, Vec<_>) = claims.iter().map(|(it, holds)| (format!("--ctl '{it}'"), holds)).unzip();
    answers(&net(ONE_STEP), &flags.join(" "), &expected);
}

#[test]
fn a_formula_is_echoed_as_it_was_parsed() {
    let model = net("a=1,b=1; t: a,b -> c");
    assert_eq!(answers(&model, "--ltl 'a && b U c'", &[true])[0]["formula"], "a && (b U c)");
    Sandbox::with("model", model).run("check model --ltl 'a && b U c'").prints("a && (b U c)");
}

#[test]
fn a_mistyped_file_name_is_no_formula() {
    let sandbox = Sandbox::with("model", net(ONE_STEP));
    for line in ["check modle", "check model --properties claims.txt", "check model --hoa claim.hoa"] {
        sandbox.run(line).refuses("no such file");
    }
}
