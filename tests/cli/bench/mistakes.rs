//! A mistake is reported with its line, before anything runs.

use super::{NO_DEADLOCK, deadlocks, laboratory};
use crate::support::Sandbox;

const BANK: &str = "[[models]]\nfiles = 'models/bank.dve'\n";

#[track_caller]
fn is_refused(suite: &str, place: &str, message: &str) {
    let sandbox = Sandbox::with("s.toml", suite);
    sandbox.write("broken.dve", "byte x;\nprocess {");
    sandbox.write("bank.net", "pl p (1)");
    sandbox.write("twice.txt", "bank StateSpace\nSTATE_SPACE STATES 1\nSTATE_SPACE STATES 2");
    sandbox.write("odd.txt", "bank StateSpace\nSTATE_SPACE STATS 1");
    sandbox.write("other.txt", "river StateSpace\nSTATE_SPACE STATES 1");
    sandbox.run("bench s.toml").refuses(message).says(&format!("{place}:"));
    assert!(!sandbox.path("s.db").exists());
}

#[test]
fn in_the_keys_at_the_top() {
    let cases = [
        ("time-limit = 10s", "s.toml:2", "error"),
        ("timeout = '10s'", "s.toml:2", "unknown field `timeout`"),
        ("time-limit = 'soon'", "s.toml:2", "expected a time"),
        ("time-limit = 0", "s.toml:2", "expected a time"),
        ("memory = 512", "s.toml:2", "a size needs its unit"),
        ("repeats = 0", "s.toml:2", "from 1 to 1000"),
        ("examinations = ['Deadlock']", "s.toml:2", "did you mean `ReachabilityDeadlock`?"),
        ("examinations = []", "s.toml:2", "expected some examination"),
        ("examinations = ['OneSafe']", "s.toml:4", "none of these models is one"),
        ("scoring = { confidence = 0.2 }", "s.toml:2", "`confidence` must be"),
        ("scoring = { deadlock = nan }", "s.toml:2", "points"),
        ("formulas = { depth = 99 }", "s.toml:2", "`depth` must be from 1 to 8"),
        ("known = 'absent.txt'", "s.toml:2", "matches no file"),
        ("known = 'other.txt'", "s.toml:2", "none of these answers"),
        ("known = 'twice.txt'", "twice.txt:3", "already given as 1"),
        ("known = 'odd.txt'", "odd.txt:2", "expected an answer to StateSpace"),
        (&format!("name = {}", "[".repeat(100_000)), "s.toml:2", "error"),
    ];
    cases.iter().for_each(|(line, place, message)| is_refused(&format!("#\n{line}\n{BANK}"), place, message));
}

#[test]
fn in_models() {
    let cases = [
        ("files = 'nowhere/*.dve'", "matches no file"),
        ("files = 'a[.dve'", "is no pattern"),
        ("files = 7", "expected a pattern"),
        ("files = 'broken.dve'", "`broken` cannot be read: line 2"),
        ("files = 'models'", "model.pnml"),
        ("files = ['models/bank.dve', 'bank.net']", "two instances are called `bank`"),
        ("files = 'bank.net'\nexcept = '*.net'", "leaves none"),
        ("files = 'models/conveyor.pnml'\nparameters.N = 1", "only DVE and ABCD have parameters"),
        ("files = 'models/queens.dve'\nparameters.M = [1, 2]", "`M`"),
        ("parameters.N = { from = 5, to = 2 }\nfiles = 'models/queens.dve'", "no value"),
        ("files = 'models/queens.dve'\nparameters.N = { from = 0, to = 9000000000 }", "more than 100000 instances"),
    ];
    cases.iter().for_each(|(lines, message)| is_refused(&format!("[[models]]\n{lines}"), "s.toml:2", message));
    is_refused("", "s.toml:1", "the suite has no models");
}

#[test]
fn in_tools() {
    let cases = [
        ("flags = '--thread 1'", "unexpected argument '--thread'"),
        ("flags = '--store big'", "invalid value 'big'"),
        ("flags = '-x'\ncommand = 'true'", "`flags` are for spelunk"),
        ("command = ''", "the command is empty"),
        ("command = 'echo \"a'", "a quote is not closed"),
        ("command = 'no-such-checker'", "no program `no-such-checker` on the path"),
        ("command = './odd.txt'", "is not executable"),
        ("command = 'cat {modle}'", "unknown placeholder"),
        ("version = './absent'", "there is no program"),
    ];
    cases.iter().for_each(|(lines, message)| is_refused(&format!("{BANK}[tools.t]\n{lines}"), "s.toml:4", message));
}

#[test]
fn in_the_files_on_the_command_line() {
    let sandbox = laboratory(&deadlocks("", &["bank"]), &[("tool", NO_DEADLOCK)]);
    let suite = sandbox.read("suite.toml");
    sandbox.run("bench absent.toml").refuses("no such file");
    sandbox.run("bench suite.toml --against absent.db").refuses("absent.db: no such file");
    sandbox.run("bench suite.toml -o suite.toml").refuses("no file of spelunk's results");
    sandbox.run("bench suite.toml --shard 0/2").exits(2).says("from 1 to N");
    assert_eq!(sandbox.read("suite.toml"), suite);
    sandbox.run("bench suite.toml").exits(0);
    sandbox.run("bench suite.db suite.db").refuses("-o FILE");
    sandbox.run("bench suite.db --jobs 2").refuses("for running one suite");
    sandbox.run("bench suite.db suite.toml -o all.db").refuses("suite.toml: this is no file");
    sandbox.write("cut.db", &sandbox.read("suite.db")[..5000]);
    sandbox.run("bench cut.db").refuses("cut.db");
}

#[test]
fn files_may_be_saved_as_windows_does() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::with("s.toml", windows(&format!("known = 'k.txt'\n{BANK}")));
    sandbox.write("k.txt", windows("bank StateSpace\nSTATE_SPACE STATES 62\n"));
    sandbox.run("bench s.toml --csv answers").exits(0).prints("bank,StateSpace,spelunk,STATES,62,62,known\n");
}
