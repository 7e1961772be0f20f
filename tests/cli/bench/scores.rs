//! Whole campaigns, and what they earn.

use serde_json::Value;

use super::{NO_DEADLOCK, deadlocks, laboratory, report, rows};
use crate::support::{Sandbox, looping};

const SUITE: &str = "
examinations = ['StateSpace', 'ReachabilityDeadlock']
time-limit = '5s'
known = 'known.txt'
scoring = { penalty = 2, fastest = 0, smallest = 0 }
[[models]]
files = ['models/peterson.dve', 'models/bank.dve']
[[models]]
files = 'faulty.dve'
examinations = ['StateSpace']
[tools.spelunk]
flags = '--backend interpret'";

const KNOWN: &str = "
peterson StateSpace
STATE_SPACE STATES 20
STATE_SPACE TRANSITIONS 34
peterson ReachabilityDeadlock
FORMULA ReachabilityDeadlock FALSE";

/// Neither model has a deadlock, and spelunk gives up on the faulty one.
///
/// | line               | settled by                              | spelunk | modest | crash | liar     |
/// |--------------------|-----------------------------------------|---------|--------|-------|----------|
/// | peterson, states   | the known answer                        | 10 + 2  |        |       | -20 - 4  |
/// | peterson, deadlock | the known answer                        | 16      | 16     | 16    | -32      |
/// | bank, deadlock     | three against one                       | 16      | 16     | 16    | -32      |
/// | bank, states       | spelunk's reliability against the liar's | 10 + 2  |        |       | -20 - 4  |
/// | faulty, states     | nothing, as only the liar answers       |         |        |       | insecure |
#[test]
fn tools_that_lie_crash_and_hang_get_the_scores_that_are_worked_out_here() {
    let scripts = [
        ("modest", &*format!("echo CANNOT_COMPUTE; {NO_DEADLOCK}")),
        ("liar", "printf 'STATE_SPACE STATES 1\\nSTATE_SPACE TRANSITIONS 1\\nFORMULA ReachabilityDeadlock TRUE\\n'"),
        ("crash", &format!("{NO_DEADLOCK}; kill -KILL $$")),
        ("hang", "[ $BK_INPUT = bank ] && sleep 1000; echo DO_NOT_COMPETE"),
    ];
    let sandbox = laboratory(SUITE, &scripts);
    sandbox.write("known.txt", KNOWN);
    sandbox.write("faulty.dve", looping("byte x;", &["effect x = x + 1;"]));
    let first = report(&sandbox, "suite.toml --jobs 3");
    let totals = [
        "null crash 32.0 2 0 0 1.0",
        "null hang 0.0 0 0 0 null",
        "null liar -112.0 0 6 2 0.0",
        "null modest 32.0 2 0 0 1.0",
        "null spelunk 56.0 6 0 0 1.0",
    ];
    assert_eq!(rows(&first["scores"], "examination tool points right wrong insecure reliability")[..5], totals);
    let disagreements = [
        "bank STATES 62 reliability",
        "bank TRANSITIONS 102 reliability",
        "bank ReachabilityDeadlock FALSE majority",
        "peterson STATES 20 known",
        "peterson TRANSITIONS 34 known",
        "peterson ReachabilityDeadlock FALSE known",
    ];
    assert_eq!(rows(&first["disagreements"], "instance question value basis"), disagreements);
    assert_eq!(
        rows(&first["lines"][0]["entries"], "outcome"),
        ["crashed", "timeout", "answered", "gave up", "answered"]
    );

    // Other rules need no new run. On the states spelunk has no rival, and on the deadlocks three tools compete.
    sandbox.write("suite.toml", String::from_utf8(sandbox.read("suite.toml")).unwrap().replace("scoring", "#"));
    let second = report(&sandbox, "suite.toml");
    assert_eq!(second["runs"], first["runs"]);
    let bonus = |tool: &str| -> f64 {
        let measures = ["bank", "peterson"].into_iter().flat_map(|it| [(it, "wall_seconds"), (it, "peak_bytes")]);
        let of = |tool: &str, (instance, field): (&str, &str)| {
            let is_meant =
                |it: &&Value| it["tool"] == tool && it["instance"] == instance && it["examination"] != "StateSpace";
            first["runs"].as_array().unwrap().iter().find(is_meant).unwrap()[field].as_f64().unwrap()
        };
        let is_best = |&it: &_| ["crash", "modest", "spelunk"].iter().all(|rival| of(tool, it) <= of(rival, it));
        2.0 * measures.filter(is_best).count() as f64
    };
    let points = [32.0 + bonus("crash"), 0.0, 0.0, 32.0 + bonus("modest"), 56.0 + 8.0 + bonus("spelunk")];
    assert_eq!(rows(&second["scores"], "points")[..5], points.map(|it| format!("{it:?}")));
    sandbox.run("bench suite.db").exits(0).prints("FALSE: crash, modest, spelunk; TRUE: liar");
}

#[test]
fn against_shows_an_answer_that_has_changed() {
    let sandbox = laboratory(&deadlocks("", &["bank", "hanoi"]), &[("tool", NO_DEADLOCK)]);
    sandbox.run("bench suite.toml -o old.db").exits(0);
    sandbox.run("bench old.db --against old.db").exits(0).prints("Changes\n  None.");
    sandbox.write("tool.sh", "[ $BK_INPUT = bank ] && echo FORMULA ReachabilityDeadlock TRUE || echo CANNOT_COMPUTE");
    let run = sandbox.run("bench suite.toml --against old.db --json").exits(1);
    assert_eq!(
        rows(&run.json()["changes"], "instance change old new"),
        ["bank changed FALSE TRUE", "hanoi lost FALSE null"]
    );
    sandbox.run("bench suite.db --against old.db").exits(1).prints("ReachabilityDeadlock: FALSE -> TRUE");
}

/// All of it is read, but only one shard is run.
#[test]
fn the_shipped_suite_has_no_mistake() {
    let report = report(&Sandbox::new(), "models/suite.toml --shard 3/11");
    assert!(rows(&report["scores"], "wrong insecure").iter().all(|row| row == "0 0"), "{}", report["scores"]);
    assert!(report["scores"][0]["right"].as_u64().unwrap() > 10, "{}", report["scores"]);
}

#[test]
fn a_repeat_without_an_answer_does_not_count_in_the_median() {
    let answer = "echo FORMULA ReachabilityDeadlock TRUE";
    let once = format!("mkdir \"$BK_BIN_PATH/ran\" || exit 1; sleep 0.2; {answer}");
    let sandbox = laboratory(&deadlocks("repeats = 3", &["hanoi"]), &[("flaky", &once)]);
    let csv = sandbox.run("bench suite.toml --csv entries").exits(0).stdout;
    let [headings, row] = [0, 1].map(|line| csv.lines().nth(line).unwrap().split(','));
    let (_, median) = headings.zip(row).find(|(heading, _)| heading.starts_with("wall")).unwrap();
    assert!(median.parse::<f64>().unwrap() >= 0.2, "{csv}");
}

#[test]
fn a_known_answer_to_no_question_is_a_warning() {
    let sandbox = laboratory(&deadlocks("known = 'known.txt'", &["hanoi"]), &[("mute", "true")]);
    sandbox.write("known.txt", "hanoi ReachabilityDeadlock\nFORMULA hanoi-0 FALSE\n");
    sandbox.run("bench suite.toml").exits(0).says("has no question `hanoi-0`");
}
