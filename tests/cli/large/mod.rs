//! Checkpoints, and runs on several processes. Every socket is on loopback.

mod checkpoints;
mod hosts;
mod processes;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Run, Running, Sandbox, looping, wait_until};

/// `grid.dve` has so many counters, each of which goes from 0 to 9.
fn grid(counters: u32) -> Sandbox {
    let steps = Vec::from_iter((0..counters).map(|it| format!("guard x[{it}] < 9; effect x[{it}] = x[{it}] + 1;")));
    Sandbox::with(
        "grid.dve",
        looping(&format!("byte x[{counters}];"), &Vec::from_iter(steps.iter().map(String::as_str))),
    )
}

/// The result of exploring a [`grid`].
fn counts(counters: u32) -> Value {
    let states = 10_u64.pow(counters);
    let transitions = u64::from(counters) * states / 10 * 9;
    json!({"complete": true, "states": states, "transitions": transitions, "deadlocks": 1, "depth": 9 * counters})
}

const EXPLORE: &str = "explore grid.dve --json --backend interpret";

/// The states of the checkpoint in `saved`, if there is one.
fn saved_states(sandbox: &Sandbox) -> Option<u64> {
    let manifest = std::fs::read_to_string(sandbox.path("saved/manifest")).ok()?;
    serde_json::from_str::<Value>(manifest.split_once('\n')?.1).unwrap()["states"].as_u64()
}
