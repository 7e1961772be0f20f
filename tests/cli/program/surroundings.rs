//! rustc, signals, and the limits that the system sets.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::json;

use crate::exploring::limits::endless;
use crate::support::{Run, Running, Sandbox, wait_until};

/// A run for which the shell's `script` stands in for rustc. `$LOG` is the file `log`, and `tmp` the temporary folder.
fn with_rustc(sandbox: &Sandbox, script: &str, line: &str) -> Command {
    // A file that this process has just written could still be open in a child of another test, and then cannot be run.
    let written = sandbox.program("sh").args(["-c", r#"printf '#!/bin/sh\n%s\n' "$0" > rustc"#, script]).status();
    assert!(written.unwrap().success());
    fs::set_permissions(sandbox.path("rustc"), Permissions::from_mode(0o755)).unwrap();
    fs::create_dir_all(sandbox.path("tmp")).unwrap();
    sandbox.write("log", "");
    let mut command = sandbox.command(line);
    command.env("RUSTC", "./rustc").env("LOG", sandbox.path("log")).env("TMPDIR", sandbox.path("tmp"));
    command
}

fn entries(sandbox: &Sandbox, folder: &str) -> usize {
    fs::read_dir(sandbox.path(folder)).unwrap().count()
}

#[test]
fn rustc_starts_below_no_toolchain_file_and_works_in_private() {
    let (sandbox, script) = (Sandbox::new(), r#"[ "$1" = --version ] || { pwd; ls -ld "$TMPDIR"; } > "$LOG"; exit 1"#);
    Run::of(&mut with_rustc(&sandbox, script, "compile models/peterson.dve -o m.so")).refuses("rustc failed");
    let log = String::from_utf8(sandbox.read("log")).unwrap();
    assert!(log.starts_with("/\ndrwx------"), "{log}");
}

#[test]
fn a_rustc_that_is_too_old_is_named_as_the_cause() {
    for (version, cause) in [("1.87.0", "is version 1.87.0, and generated code needs 1.88"), ("1.88.0", "rustc failed")]
    {
        let (sandbox, script) = (Sandbox::new(), format!(r#"[ "$1" = --version ] && echo "rustc {version} (0 2025)""#));
        Run::of(&mut with_rustc(&sandbox, &script, "compile models/peterson.dve -o m.so")).refuses(cause);
    }
}

#[test]
fn a_signal_leaves_neither_rustc_nor_a_file_behind() {
    // Under `nohup`, the tests would pass that on.
    let is_heeded = |signal: &Signal| !spelunk_platform::signals::is_ignored(signal.as_raw());
    for signal in [Signal::HUP, Signal::TERM].into_iter().filter(is_heeded) {
        let (sandbox, script) = (Sandbox::new(), r#"touch "$TMPDIR/litter"; echo $$ > "$LOG"; exec sleep 600"#);
        let running = Running::start(with_rustc(&sandbox, script, "compile models/peterson.dve -o tmp/m.so"));
        wait_until(|| sandbox.read("log").ends_with(b"\n"));
        running.signal(signal);
        running.finish().exits(3).says("nothing was written");
        let rustc = String::from_utf8(sandbox.read("log")).unwrap().trim().parse().unwrap();
        assert!(test_kill_process(Pid::from_raw(rustc).unwrap()).is_err());
        assert_eq!(entries(&sandbox, "tmp"), 0);
    }
}

#[test]
fn a_command_that_waits_for_its_reader_heeds_a_signal() {
    let sandbox = Sandbox::with("m.net", String::from_iter((0..8000).map(|at| format!("tr t{at} p{at} -> q{at}\n"))));
    for line in ["compile m.net --emit ir", "export m.net --to pnml"] {
        let mut running = Running::start(sandbox.command(line));
        let mut pipe = running.1.as_mut().unwrap().stdout.take().unwrap();
        pipe.read_exact(&mut [0]).unwrap();
        running.signal(Signal::TERM);
        running.finish().exits(3).says("interrupted");
    }
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_leaves_nothing() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("out")).unwrap();
    Run::of(&mut sandbox.limited("-f 1", "compile models/hanoi.dve --emit rust -o out/m.rs")).refuses("too large");
    assert_eq!(entries(&sandbox, "out"), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn little_address_space_is_enough_for_a_small_model_and_a_result_for_a_large_one() {
    let sandbox = endless();
    let run = |line: &str| Run::of(&mut sandbox.limited("-v 300000", &format!("{line} --threads 8 --json")));
    run("explore models/hanoi.dve").exits(0).reports(json!({"states": 2187}));
    Run::of(&mut sandbox.limited("-v 300000", "explore models/hanoi.dve --processes 3 --threads 1")).exits(0);
    run("check models/peterson.dve --deadlock-free --ltl 'G (P0.wait -> F P0.critical)'").exits(0);
    for line in ["explore endless.dve", "stats endless.dve"] {
        run(line).exits(3).reports(json!({"stopped": "memory"}));
    }
}

/// Readers take their memory from no budget.
#[test]
#[cfg(target_os = "linux")]
fn an_allocation_that_the_system_refuses_is_a_result() {
    let sandbox =
        Sandbox::with("m.net", String::from_iter((0..400_000).map(|at| format!("tr t{at} p{at} -> q{at}\n"))));
    Run::of(&mut sandbox.limited("-v 150000", "info m.net")).exits(3).says("the memory limit was reached");
}
