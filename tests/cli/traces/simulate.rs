//! `simulate`, at random and with commands from a pipe.

use std::fs::File;

use serde_json::json;

use crate::support::{Run, Sandbox};

fn handover() -> Sandbox {
    Sandbox::with("m.dve", include_str!("../../fixtures/handover.dve"))
}

fn script(sandbox: &Sandbox, arguments: &str, commands: &str) -> Run {
    sandbox.write("commands", commands);
    Run::of(sandbox.command(&format!("simulate {arguments}")).stdin(File::open(sandbox.path("commands")).unwrap()))
}

#[test]
fn a_deadlock_says_what_each_process_waits_for() {
    let run = handover().run("simulate m.dve --steps 9").exits(0).prints("c!7").prints("c?7").prints("box = [7]");
    let run = run.prints("S has ended at done").prints("R waits at b").prints("`x < 5` is false: x = 7");
    run.prints("box is full").prints("waits for a sender on c (S)");
    Sandbox::with(
        "m.dve",
        "process P { state a; init a; commit a; } process Q { state a; init a; trans a -> a {}; } system async;",
    )
    .run("simulate m.dve --steps 1")
    .prints("only committed processes may move: P");
}

#[test]
fn a_seed_fixes_the_run_and_what_is_saved_replays() {
    let sandbox = Sandbox::new();
    for model in ["alternating_bit.dve", "starvation.dve", "readers-writers.pnml"] {
        let run =
            |seed| sandbox.run(&format!("simulate models/{model} --steps 60 --seed {seed} --json --trace t")).json();
        assert_eq!(run(1), run(1));
        assert_ne!(run(1)["trace"], run(2)["trace"]);
        sandbox.run(&format!("replay models/{model} t")).exits(0).prints("fits");
    }
}

#[test]
fn steps_are_taken_undone_watched_saved_and_resumed() {
    let sandbox = handover();
    let run = script(&sandbox, "m.dve", "watch x + 1\r\n1\nstep done\nundo 2\nredo\nsave t\n").exits(0);
    let watched = Vec::from_iter(run.stdout.lines().filter_map(|line| line.strip_prefix("Watch 1: x + 1 is ")));
    assert_eq!(watched, ["1", "8", "8", "1", "8"]);
    script(&sandbox, "m.dve --from t", "print S.b\n").exits(0).prints("S.b is 1");
    sandbox
        .run("simulate m.dve --steps 9 --watch x --json")
        .reports(json!({"stopped": "deadlock", "watches": {"x": 7}}));
}

#[test]
fn a_fault_is_explained_and_not_taken() {
    let sandbox = Sandbox::with(
        "m.dve",
        "byte x; process P { state a; init a; trans a -> a { effect x = 1 / x; }; } system async;",
    );
    script(&sandbox, "m.dve", "1\n").exits(1).prints("Fault: division by zero").prints("not taken");
    sandbox.run("simulate m.dve --steps 3 --json").exits(1).reports(json!({"stopped": "fault"}));
}

#[test]
fn a_mistake_ends_a_script() {
    for (command, message) in
        [("jump", "no command"), ("5", "no step [5]"), ("watch y", "`y`"), ("save m.dve", "it is the model")]
    {
        script(&handover(), "m.dve", &format!("# first\n{command}\n")).exits(2).says(message).says("line 2");
    }
}
