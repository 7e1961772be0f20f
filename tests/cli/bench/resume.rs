//! A campaign comes to the same results whether it is run at once, killed and resumed, or split and merged.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{deadlocks, eventually, has_survivor, laboratory, report, rows};
use crate::support::Sandbox;

/// Twelve runs, each of which is logged. The seventh hangs while there is a file `gate`.
fn campaign() -> Sandbox {
    let script = "cd \"$BK_BIN_PATH\"; echo $BK_INPUT $BK_TOOL >>log
                  if [ -e gate ] && [ $(wc -l <log) = 7 ]; then sleep 1000 & echo $$ $! >next; mv next pids; wait; fi
                  [ $BK_INPUT$BK_TOOL = hanoib ] && echo FORMULA ReachabilityDeadlock TRUE || echo FORMULA ReachabilityDeadlock FALSE";
    let keys = "repeats = 2\nknown = 'models/answers.txt'\nscoring = { fastest = 0, smallest = 0 }";
    laboratory(&deadlocks(keys, &["bank", "hanoi", "peterson"]), &[("a", script), ("b", script)])
}

/// All but the measurements.
fn essence(sandbox: &Sandbox, arguments: &str) -> [Vec<String>; 3] {
    let report = report(sandbox, arguments);
    [
        rows(&report["runs"], "instance examination tool repeat outcome answers stdout"),
        rows(&report["scores"], "examination tool points right wrong reliability"),
        rows(&report["disagreements"], "instance value votes"),
    ]
}

fn started(sandbox: &Sandbox) -> usize {
    sandbox.read("log").iter().filter(|&&byte| byte == b'\n').count()
}

#[test]
fn a_campaign_that_is_killed_halfway_resumes_to_the_same_results() {
    let expected = essence(&campaign(), "suite.toml");
    assert_eq!(expected[1][..2], ["null a 48.0 3 0 1.0", "null b 32.0 2 1 0.6666666666666666"]);
    for (signal, status) in [(Signal::KILL, None), (Signal::INT, Some(3))] {
        let sandbox = campaign();
        sandbox.write("gate", "");
        let mut child =
            sandbox.command("bench suite.toml").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| sandbox.path("pids").exists());
        let rival = sandbox.run("bench suite.toml");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        rival.refuses("another campaign is writing to it");
        eventually(|| !has_survivor(&sandbox));
        let finished = report(&sandbox, "suite.db")["runs"].as_array().unwrap().clone();
        assert_eq!(finished.len(), 6);
        assert_eq!(essence(&sandbox, "suite.toml"), expected);
        assert_eq!(started(&sandbox), 13);
        let all = report(&sandbox, "suite.db");
        assert!(finished.iter().all(|run| all["runs"].as_array().unwrap().contains(run)));
    }
}

#[test]
fn shards_merge_to_the_same_results() {
    let sandbox = campaign();
    (1..=4).for_each(|shard| _ = sandbox.run(&format!("bench suite.toml --shard {shard}/4")).exits(0));
    let merged =
        essence(&sandbox, "suite.1-of-4.db suite.2-of-4.db suite.3-of-4.db suite.4-of-4.db suite.1-of-4.db -o all.db");
    assert_eq!(started(&sandbox), 12);
    assert_eq!(merged, essence(&sandbox, "suite.toml --jobs 4"));
    sandbox.run("bench suite.toml -o all.db").exits(0).says("already has 12 of 12 runs");
}

#[test]
fn runs_of_another_setup_are_not_mixed_in() {
    let sandbox = campaign();
    let edit =
        |file: &str, old, new| sandbox.write(file, String::from_utf8(sandbox.read(file)).unwrap().replace(old, new));
    sandbox.write("bank.dve", sandbox.read("models/bank.dve"));
    edit("suite.toml", "models/bank", "bank");
    sandbox.run("bench suite.toml").exits(0);
    std::fs::copy(sandbox.path("suite.db"), sandbox.path("old.db")).unwrap();

    edit("suite.toml", "'./a'", "'./a --fast'");
    sandbox.run("bench suite.toml").refuses("runs of `a` with another command");
    sandbox.run("bench suite.toml --redo c").refuses("is called `c`");
    sandbox.run("bench suite.toml --redo a").exits(0).says("already has 6 of 12");
    sandbox.run("bench suite.db -o old.db").refuses("runs of `a` with another command");

    edit("bank.dve", "system async", "process Q { state q; init q; } system async");
    sandbox.run("portal suite.db --backend interpret").exits(0).says("its file has changed since the runs");
    sandbox.run("bench suite.toml").refuses("runs of `bank` with another model");
    sandbox.run("bench suite.toml --redo bank --against old.db").exits(0).prints("bank is not compared");

    edit("suite.toml", "repeats = 2", "time-limit = '99s'");
    sandbox.run("bench suite.toml").refuses("with other limits");
    sandbox.run("bench suite.toml --redo a").refuses("with other limits");
    sandbox.run("bench suite.db").exits(0).prints("12 runs");
    sandbox.run("bench suite.toml --fresh").exits(0).prints("6 runs");
}

#[test]
fn a_program_that_was_rebuilt_is_not_taken_for_the_old_one() {
    let sandbox = Sandbox::with("s.toml", "[[models]]\nfiles = 'models/hanoi.dve'\n[tools.own]\ncommand = './tool'");
    let build = |comment: &str| {
        let script = format!("printf '#!/bin/sh\\n# {comment}' > tool && chmod +x tool");
        assert!(sandbox.program("sh").args(["-c", &script]).status().unwrap().success());
    };
    build("first");
    sandbox.run("bench s.toml").exits(0);
    sandbox.run("bench s.toml").exits(0);
    build("second");
    sandbox.run("bench s.toml").refuses("another build of its program");
    sandbox.run("bench s.toml -o elsewhere.db").exits(0);
    sandbox.run("bench s.db elsewhere.db -o all.db").exits(0);
}
