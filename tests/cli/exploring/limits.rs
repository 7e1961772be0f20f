//! A search that is cut short, or may have missed states, says so and exits with status 3.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Run, Sandbox, looping, wait_until};

/// `endless.dve` has more states than any machine holds.
pub fn endless() -> Sandbox {
    let steps = [0, 1, 2, 3, 4, 5].map(|i| format!("effect x[{i}] = (x[{i}] * 5 + x[{}] + 1) % 32749;", (i + 1) % 6));
    Sandbox::with("endless.dve", looping("int x[6];", &steps.each_ref().map(String::as_str)))
}

#[track_caller]
fn stopped_by(run: Run, cause: &str) -> Run {
    run.exits(3).reports(json!({"stopped": cause, "complete": false}))
}

#[test]
fn running_out_of_memory_is_a_result_within_the_limit() {
    for flags in ["--store auto", "--store exact --threads 7", "--store compact", "--order dfs --threads 1"] {
        let run = stopped_by(endless().run(&format!("explore endless.dve --json --memory 48M {flags}")), "memory");
        assert!(run.json()["peak_bytes"].as_u64().unwrap() <= 48 << 20, "{run}");
        assert!(run.json()["states"].as_u64().unwrap() > 10_000, "{run}");
    }
}

/// Each formula gets several jobs, and each of those has tables as large as the net.
#[test]
fn the_memory_limit_holds_for_all_techniques_together() {
    const SEATS: usize = 4000;
    let seat = |n: usize| {
        let right = (n + 1) % SEATS;
        format!(
            "pl think{n} (1)\npl fork{n} (1)\ntr take{n} think{n} fork{n} -> wait{n}\n\
             tr dine{n} wait{n} fork{right} -> eat{n}\ntr rest{n} eat{n} -> think{n} fork{n} fork{right}\n"
        )
    };
    let sandbox = Sandbox::with("table.net", String::from_iter((0..SEATS).map(seat)));
    let formula = |n: usize| format!("--ctl 'AG (eat{n} == 1 -> EX EF (wait{} == 1 && AX EF eat{n} == 1))' ", n + 99);
    let formulas = String::from_iter((0..24).map(formula));
    let flags = "--json --traces 0 --memory 140M --time-limit 4s --backend interpret --threads 1";
    let run = sandbox.run(&format!("check table.net {formulas} {flags}"));
    assert!(run.json()["peak_bytes"].as_u64().unwrap() <= 140 << 20, "{run}");
}

#[test]
fn too_little_memory_to_start_is_a_result_too() {
    stopped_by(endless().run("explore endless.dve --json --memory 1M"), "memory");
}

#[test]
fn the_time_limit_ends_searching_and_compiling() {
    for flags in ["--time-limit 300ms --backend interpret", "--time-limit 20ms --backend native"] {
        stopped_by(endless().run(&format!("explore endless.dve --json {flags}")), "time");
    }
    let sandbox = endless();
    sandbox.run("compile endless.dve -o m.so --time-limit 1ms").exits(3).says("nothing was written");
    assert!(!sandbox.path("m.so").exists());
}

#[test]
fn a_limit_on_states_stops_only_a_model_that_has_more() {
    let explore = |limit| Sandbox::new().run(&format!("explore models/hanoi.dve --json --max-states {limit}"));
    explore(2187).exits(0).reports(json!({"states": 2187, "complete": true}));
    for limit in [1, 1000, 2186] {
        stopped_by(explore(limit), "states").reports(json!({"states": limit}));
    }
}

#[test]
fn a_long_search_says_that_it_has_no_rustc_and_an_interrupt_prints_what_was_counted() {
    let sandbox = endless();
    // The search is under way once it has found that there is no rustc.
    let mut command = sandbox.command("explore endless.dve --json --threads 1 --time-limit 5m");
    command.env("RUSTC", "absent").stdout(Stdio::piped());
    let child = command.stderr(std::fs::File::create(sandbox.path("notes")).unwrap()).spawn().unwrap();
    wait_until(|| String::from_utf8_lossy(&sandbox.read("notes")).contains("interpreting, which is slower"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let run = stopped_by(Run::new(&command, child.wait_with_output().unwrap()), "interrupt");
    assert!(run.json()["states"].as_u64().unwrap() > 0 && run.json()["backend"] == "interpret", "{run}");
}

#[test]
fn a_lossy_store_never_claims_a_proof() {
    for store in ["hash", "bitstate"] {
        let line = format!("explore models/peterson.dve --store {store}");
        Sandbox::new().run(&line).exits(3).prints("No proof");
        stopped_by(Sandbox::new().run(&format!("{line} --json")), "lossy").reports(json!({"states": 20}));
    }
}

#[test]
fn an_unbounded_net_names_a_growing_place() {
    let line = "explore models/overflowing-inbox.pnml";
    Sandbox::new().run(line).exits(3).prints("place `inbox` grows");
    let run = stopped_by(Sandbox::new().run(&format!("{line} --json")), "unbounded");
    assert_eq!(run.json()["unbounded"]["place"], "inbox");
}
