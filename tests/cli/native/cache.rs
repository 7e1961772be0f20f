//! The cache saves calls of rustc. Whatever state it is in, the answer is right.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Run, Sandbox};

const EXPLORE: &str = "explore models/peterson.dve --backend native --json";

#[track_caller]
fn assert_right(run: Run) {
    run.exits(0).reports(json!({"states": 20, "backend": "native"}));
}

fn warm() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_right(sandbox.run(EXPLORE));
    sandbox
}

fn entries(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(sandbox.path("cache/libraries")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn set_mode(sandbox: &Sandbox, mode: u32) {
    fs::set_permissions(sandbox.path("cache/libraries"), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_second_run_needs_no_rustc_unless_the_model_has_changed() {
    let sandbox = warm();
    assert_right(sandbox.run_without_rustc(EXPLORE));
    let model = String::from_utf8(sandbox.read("models/peterson.dve")).unwrap();
    sandbox.write("peterson.dve", model.replace("turn == 0", "turn == 1"));
    sandbox.run_without_rustc("explore peterson.dve --backend native").refuses("rustc");
}

#[test]
fn runs_may_compile_one_model_at_once() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_right(sandbox.run(EXPLORE)));
        }
    });
    assert_right(sandbox.run_without_rustc(EXPLORE));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let sandbox = warm();
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[4096..].fill(0xcc)];
    for damage in damages {
        for entry in entries(&sandbox) {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_right(sandbox.run(EXPLORE));
        assert_right(sandbox.run_without_rustc(EXPLORE));
    }
}

#[test]
fn a_read_only_cache_serves_what_it_has_and_hinders_nothing() {
    let sandbox = warm();
    set_mode(&sandbox, 0o500);
    assert_right(sandbox.run_without_rustc(EXPLORE));
    assert_right(sandbox.run(&format!("{EXPLORE} --disable packing")));
    set_mode(&sandbox, 0o700);
}

#[test]
fn a_cache_that_cannot_be_created_hinders_nothing() {
    assert_right(Sandbox::with("cache", "a file").run(EXPLORE));
}

#[test]
fn the_cache_is_private_or_else_unused() {
    let sandbox = warm();
    assert_eq!(fs::metadata(sandbox.path("cache/libraries")).unwrap().permissions().mode() & 0o077, 0);
    set_mode(&sandbox, 0o777);
    sandbox.run_without_rustc(EXPLORE).refuses("rustc");
}

#[test]
fn it_is_shown_and_cleared() {
    let sandbox = Sandbox::new();
    sandbox.run("cache clear --json").exits(0).reports(json!({"entries": 0, "bytes": 0}));
    sandbox.run("explore models/peterson.dve --backend native").exits(0);
    sandbox.write("cache/libraries/notes", "precious");
    sandbox.run("cache").exits(0).prints("cache/libraries").prints("entries  1 of");
    sandbox.run("cache clear --json").exits(0).reports(json!({"entries": 0, "bytes": 0}));
    assert_eq!(sandbox.read("cache/libraries/notes"), b"precious");
}
