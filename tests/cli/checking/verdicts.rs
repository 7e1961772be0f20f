//! Verdicts that must not be wrong, unsteady, late or bare.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::checking::check::verdicts;
use crate::support::{Sandbox, looping, net};

/// Processes that toggle for ever, each of which doubles the states.
fn toggles(count: usize) -> String {
    (0..count).map(|n| format!("process T{n} {{ state a, b; init a; trans a -> b {{}}, b -> a {{}}; }}\n")).collect()
}

fn process(name: &str, transitions: &str) -> String {
    format!("process {name} {{ state s; init s; trans {transitions}; }}\n")
}

#[test]
fn the_limit_on_tokens_proves_nothing() {
    let sandbox = Sandbox::with("m.net", "tr t -> p");
    let flags = "--invariant 'p<=2000000000000' --ltl 'G p<=2000000000000' --reach 'p>2000000000000'";
    let run = sandbox.run(&format!("check m.net {flags} --max-states 5000 --json")).exits(3);
    assert_eq!(verdicts(&run), json!([null, null, null]));
}

#[test]
fn reaching_the_limit_on_tokens_is_no_fault() {
    let sandbox = Sandbox::with("m.net", "pl p (1099511627775) pl r (1) tr t r -> p q");
    sandbox.run("explore m.net --json").exits(3).reports(json!({"stopped": "tokens"}));
    for property in ["--invariant q==0", "--ltl 'G q==0'", "--ctl 'AF q==1'"] {
        sandbox.run(&format!("check m.net {property} --only search")).exits(3).prints("all that spelunk can count");
    }
}

#[test]
fn a_witness_that_cannot_be_replayed_gives_no_verdict() {
    let sandbox = Sandbox::with("m.net", "pl r (3) tr t r -> p*1T q");
    let run = sandbox.run("check m.net --reach q==3 --only reductions --json").exits(3);
    assert_eq!(run.json()["results"][0]["stopped"], "tokens");
}

#[test]
fn a_witness_stands_whether_or_not_a_fault_is_nearer() {
    let counters = process("Overflow", "s -> s { effect k = k + 100; }")
        + &process("Up", "s -> s { guard z < 6; effect z = z + 1; }");
    for (others, only) in [(0, "search"), (0, "walk"), (40, "search,walk,best-first")] {
        let sandbox = Sandbox::with("m.dve", format!("byte k, z;\n{}{counters}system async;", toggles(others)));
        for property in ["--reach z==6", "--ctl 'EF z==6'"] {
            let run = sandbox.run(&format!("check m.dve {property} --only {only} --json"));
            run.exits(0).reports(json!({"fault": null}));
        }
    }
    let sandbox = Sandbox::with("m.dve", format!("byte k, z;\n{counters}system async;"));
    sandbox.run("check m.dve --reach z==6").exits(0).says("300 does not fit").prints("Witness, 6 steps");
    sandbox.run("check m.dve --reach z==7").exits(1).prints("300 does not fit");
    sandbox.run("check m.dve --reach z==6 --invariant 'z<7'").exits(1);
}

#[test]
fn a_rule_that_never_fires_is_not_hidden_by_another_process() {
    let client = process("Client", "s -> s { effect asked = 1; }, s -> s { effect asked = 0; }");
    let server = process("Server", "s -> s { guard asked == 1; }, s -> s { guard asked == 2; effect owner = 1; }");
    let sandbox = Sandbox::with("m.dve", format!("byte asked, owner;\n{client}{server}system async;"));
    sandbox.run("check m.dve --invariant owner==0").exits(0).says("never fired: `Server: s -> s` (line 3)");

    let member = |n| process(&format!("P_{n}"), &format!("s -> s {{}}, s -> s {{ guard {n} == 0; }}"));
    sandbox.write("m.dve", format!("{}{}system async;", member(0), member(1)));
    assert!(!sandbox.run("check m.dve").exits(0).stderr.contains("never"));
}

#[test]
fn an_assumption_that_no_run_meets_gets_a_warning() {
    let sandbox = Sandbox::with("m.dve", looping("byte x;", &["effect x = 1 - x;"]));
    for property in [
        "--ltl 'GF x==2 -> G x==7'",
        "--ltl 'G (FG x==1 -> x==7)'",
        "--ltl 'x==1 -> G x==7'",
        "--ctl 'EF x==2 -> AG x==7'",
    ] {
        sandbox.run(&format!("check m.dve {property}")).exits(0).says("no run meets the assumption");
    }
    assert_eq!(sandbox.run("check m.dve --ltl 'GF x==1 -> GF x==0'").exits(0).stderr, "");
}

/// Its assertion fails after three steps, and it has too many states to rule out a deadlock.
fn vast_with_a_violation() -> Sandbox {
    let counter = "process C { state s; init s; assert s: x < 3; trans s -> s { guard x < 5; effect x = x + 1; }; }";
    Sandbox::with("m.dve", format!("byte x;\n{}{counter}\nsystem async;", toggles(60)))
}

#[test]
fn without_a_named_property_the_first_violation_ends_the_run() {
    let run = vast_with_a_violation().run("check m.dve --only search --json").exits(1);
    assert_eq!(verdicts(&run), json!([null, false]));
    let results = &run.json()["results"];
    assert_eq!(
        (&results[0]["stopped"], results[1]["trace"]["steps"].as_array().unwrap().len()),
        (&json!("violation"), 3)
    );
}

#[test]
fn a_verdict_and_its_trace_are_printed_while_the_run_goes_on() {
    let sandbox = vast_with_a_violation();
    let mut command = sandbox.command("check m.dve --deadlock-free --only search --threads 1 --backend interpret");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("FAILS    C: assert"));
    assert!(lines.any(|line| line.contains("Counterexample, 3 steps")));
    assert_eq!(child.try_wait().unwrap(), None);
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn no_traces_means_verdicts_alone() {
    let sandbox = Sandbox::with("m.net", "pl a (1) tr t a -> b");
    let run = sandbox.run("check m.net --deadlock-free --ltl 'G a' --ctl 'AG a' --reversible --traces 0").exits(1);
    assert!(!run.stdout.contains("Counterexample") && !run.stdout.contains("trace"), "{run}");
}

#[test]
fn a_net_that_is_not_live_has_a_culprit_whoever_finds_it() {
    let sandbox = Sandbox::with("m.net", "pl a (1) pl c (1) tr go a -> b tr back b -> a tr once c -> d");
    for only in ["state-equation", "reductions", "local", "search"] {
        sandbox.run(&format!("check m.net --live --only {only}")).exits(1).prints("ransition `once` can become dead");
    }
}

#[test]
fn soundness_gives_its_pump_and_each_reason_once() {
    let sandbox = Sandbox::with("m.net", "pl i (1) tr a i -> p tr more p -> p q tr c p q -> o");
    let run = sandbox.run("check m.net --sound --json").exits(1);
    assert_eq!(run.json()["results"][0]["unbounded"]["cycle"], json!(["more"]));
    sandbox.write("m.net", "pl start (1) tr a start -> tr b -> end");
    let run = sandbox.run("check m.net --sound").exits(1);
    assert_eq!(run.stdout.matches("from place `start` to place `end`").count(), 1, "{run}");
}

#[test]
fn soundness_respects_a_declared_final_marking() {
    for (gives, declared, exit) in [(1, 1, 0), (1, 2, 1), (2, 2, 0), (3, 2, 1)] {
        let finals = format!(
            "<finalmarkings><marking><place idref='o'><text>{declared}</text></place></marking></finalmarkings>"
        );
        let text =
            net(&[("i", 1), ("o", 0)], &[(&[("i", 1)], &[("o", gives)])], "").replace("</net>", &(finals + "</net>"));
        let run = Sandbox::with("m.pnml", text).run("check m.pnml --sound").exits(exit);
        assert_eq!(run.stdout.contains("the declared final marking (o = 2)"), exit == 1, "{run}");
    }
}
