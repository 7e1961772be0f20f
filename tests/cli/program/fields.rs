//! The fields of `--json`. Scripts rely on every line of the snapshot, so lines may only be added to it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Sandbox, looping};

/// The keys of these objects are the model's own names, or numbers.
const NAMED: &[&str] = &[
    "initial",
    "changes",
    "values",
    "watches",
    "weights",
    "tokens",
    "parameters",
    "answers",
    "votes",
    ".in",
    ".out",
    "sizes",
];

const RUNS: &[&str] = &[
    "explore models/readers-writers.pnml --checkpoint saved --processes 2",
    "explore models/readers-writers.pnml --resume saved --store hash",
    "explore models/overflowing-inbox.pnml",
    "explore faulty.dve",
    "count models/readers-writers.pnml",
    "count models/overflowing-inbox.pnml",
    "count faulty.dve",
    "check models/mutex_flag_first.dve --deadlock-free --ltl 'GF P0.critical' --bound P0.wait --traces 2 --trace t.json",
    "check models/alternating_bit.dve --ltl 'GF Receiver.deliver'",
    "check models/overflowing-inbox.pnml --bounded",
    "check models/dining-table.pnml",
    "check faulty.dve",
    "check stuck.dve --checkpoint checked --processes 2",
    "check starving.dve",
    "replay models/mutex_flag_first.dve t.json",
    "replay models/hanoi.dve t.json",
    "simulate models/peterson.dve --steps 3 --watch turn",
    "compile models/peterson.dve --emit ir -o m.ir",
    "info models/filter_lock.xml --layout",
    "info models/readers-writers.pnml --invariants",
    "info models/coloured-philosophers.pnml",
    "info models/paxos.dve",
    "profile models/peterson.dve --backend interpret --compare",
    "profile models/peterson.dve --backend interpret --processes 2",
    "stats models/peterson.dve",
    "lint idle.dve",
    "bench suite.toml",
    "bench suite.db --against suite.db",
    "cache",
];

const SUITE: &str = r#"
name = "Two models"
examinations = ["StateSpace", "ReachabilityDeadlock"]
time-limit = "30s"
models = [{ files = "models/peterson.dve" }, { files = "models/readers-writers.pnml" }]
tools.spelunk.flags = "--backend interpret"
"#;

fn collect(path: String, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| collect(format!("{path}[]"), item, fields));
            "array"
        }
        Value::Object(_) if NAMED.iter().any(|name| path.ends_with(name)) => "object",
        Value::Object(entries) => {
            return entries.iter().for_each(|(key, value)| collect(format!("{path}.{key}"), value, fields));
        }
    };
    fields.insert(format!("{path} {kind}"));
}

#[test]
fn the_fields_are_those_that_are_promised() {
    let (sandbox, mut fields) = (Sandbox::with("suite.toml", SUITE), BTreeSet::new());
    sandbox.write("faulty.dve", looping("byte x = 254;", &["effect x = x + 1;"]));
    sandbox.write("idle.dve", looping("byte x;", &[""]));
    sandbox.write("stuck.dve", looping("byte x; channel c; channel {byte} d[1];", &["sync c!;", "sync d?x;"]));
    let property = "process N { state n; init n; accept n; trans n -> n {}; } system async property N;";
    sandbox.write("starving.dve", looping("", &[""]).replace("system async;", property));
    for line in RUNS {
        collect(line.split(' ').next().unwrap().into(), &sandbox.run(&format!("{line} --json")).json(), &mut fields);
    }
    // A field that is null in some runs is listed with the type that it has in others.
    let is_told = |field: &String| {
        field.ends_with(' ')
            && fields.iter().any(|it| {
                it != field && it.strip_prefix(field.trim_end()).is_some_and(|rest| rest.starts_with([' ', '.']))
            })
    };
    let lines =
        String::from_iter(fields.iter().filter(|field| !is_told(field)).map(|field| format!("{}\n", field.trim_end())));
    snapbox::assert_data_eq!(lines, snapbox::file!["../../snapshots/fields.txt"].raw());
}
