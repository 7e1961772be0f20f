//! `bench` and `formulas`, with shell scripts that stand in for other tools.

mod formulas;
mod judges;
mod mistakes;
mod resume;
mod runs;
mod scores;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::Value;

use crate::support::Sandbox;

/// Says that there is no deadlock.
const NO_DEADLOCK: &str = "echo FORMULA ReachabilityDeadlock FALSE TECHNIQUES GUESS";

/// `suite.toml` has `head`, and a tool for each script. These find the sandbox in `$BK_BIN_PATH`.
fn laboratory(head: &str, scripts: &[(&str, &str)]) -> Sandbox {
    let (sandbox, mut suite) = (Sandbox::new(), format!("{head}\n"));
    for (name, script) in scripts {
        sandbox.write(&format!("{name}.sh"), format!("{script}\n"));
        sandbox.write(name, format!("#!/bin/sh\n. \"${{BK_BIN_PATH}}{name}.sh\"\n"));
        std::fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
        suite += &format!("[tools.{name}]\ncommand = './{name}'\n");
    }
    sandbox.write("suite.toml", suite);
    sandbox
}

/// The start of a suite about the deadlocks of some examples in DVE, after further `keys`.
fn deadlocks(keys: &str, models: &[&str]) -> String {
    let files = Vec::from_iter(models.iter().map(|name| format!("models/{name}.dve")));
    format!("{keys}\nexaminations = ['ReachabilityDeadlock']\n[[models]]\nfiles = {files:?}")
}

fn report(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("bench {arguments} --json")).exits(0).json()
}

/// The items of a list in a report, each as some of its fields with spaces between.
fn rows(list: &Value, fields: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let row = |item: &Value| Vec::from_iter(fields.split(' ').map(|field| text(&item[field]))).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let pause = |_: &u32| std::thread::sleep(Duration::from_millis(20));
    assert!((0..6000).inspect(pause).any(|_| is_so()), "it never came true");
}

/// Whether any of the processes whose ids are in the file `pids` is still there.
fn has_survivor(sandbox: &Sandbox) -> bool {
    let ids = String::from_utf8(sandbox.read("pids")).unwrap();
    assert!(!ids.is_empty());
    ids.split_whitespace().any(|id| std::path::Path::new("/proc").join(id).exists())
}
