//! Input at each limit is read on a test thread's 2 MiB of stack, and input past it is refused.

use spelunk_dve::limits;
use spelunk_ir::Expr;

use crate::{model, one_step, read};

fn refused(text: &str, reason: &str) {
    let reading = read(text);
    assert!(reading.model.is_none());
    assert!(reading.diagnostics[0].message.contains(reason), "{:?}", reading.diagnostics[0]);
}

fn nested(before: &str, after: &str, times: usize) -> String {
    one_step("byte x, v[1];", &format!("guard {}x{};", before.repeat(times), after.repeat(times)))
}

fn depth(expr: &Expr) -> usize {
    1 + expr.operands().map(depth).max().unwrap_or(0)
}

#[test]
fn nesting() {
    let brackets = [("(", ")"), ("v[", "]"), ("x << (", ")"), ("x - x - (", ")"), ("(", " imply x)")];
    for (before, after) in brackets.into_iter().chain([("- ", ""), ("not ", ""), ("x * ", ""), ("x imply ", "")]) {
        let deepest = model(&nested(before, after, limits::NESTING));
        assert!(deepest.commands.iter().flat_map(|command| &command.guard).all(|conjunct| depth(conjunct) < 400));
        refused(&nested(before, after, limits::NESTING + 1), "deeper than the limit of 128");
        refused(&nested(before, after, 20_000), "deeper than the limit of 128");
    }
}

#[test]
fn every_level_inside_every_bracket() {
    let ladder = "x imply x or x | x == x < x << x + x * v[";
    refused(&nested(ladder, "]", limits::NESTING), "operators nest deeper");
    refused(&nested("(", "", limits::NESTING), "expected `)`");
    refused(&nested("x or x and ", "", limits::NESTING), "operators nest deeper");
}

#[test]
fn long_runs_are_flat() {
    for run in ["x and ", "x or ", "x + x - "] {
        let model = model(&nested(run, "", 20_000));
        assert!(model.commands.iter().flat_map(|command| &command.guard).all(|conjunct| depth(conjunct) <= 4));
    }
}

#[test]
fn file_size() {
    refused(&" ".repeat(limits::FILE_BYTES + 1), "limit of 16 MiB");
}

#[test]
fn values() {
    assert_eq!(model(&one_step("byte v[65535];", "")).variables.len(), 2);
    for globals in [
        "byte v[65536];",
        "byte v[2147483647], w = v[5];",
        "const byte v[2147483647], w = v[5];",
        "byte v[40000], w[40000];",
        "channel {byte, int} c[40000];",
    ] {
        refused(&one_step(globals, ""), "limit of 65536 values");
    }
}

fn process(name: &str, body: &str, transitions: usize) -> String {
    let transitions = vec![format!("s -> s {{ {body} }}"); transitions].join(",");
    format!("process {name} {{ state s; init s; trans {transitions}; }}")
}

#[test]
fn commands() {
    let pairs =
        |send: &str, n| format!("channel c; {} {} system async;", process("S", send, n), process("R", "sync c?;", n));
    refused(&pairs("sync c!;", 501), "pairs of senders and receivers take the model past the limit of 250000 commands");
    refused(&pairs(&format!("guard {}1; sync c!;", "1 + ".repeat(100)), 400), "limit of 64 MiB");

    let coins: String = (0..70).map(|number| process(&format!("P{number}"), "", 2)).collect();
    refused(&format!("{coins} system sync;"), "combinations of one transition from each process");

    let receives = process("R", "sync c?x;", 100);
    refused(&format!("channel {{byte}} c[60000]; byte x; {receives} system async;"), "limit of 64 MiB");
}

#[test]
fn diagnostics() {
    let reading = read(&one_step("", &format!("guard {}1;", "unknown + ".repeat(1000))));
    assert_eq!(reading.diagnostics.len(), limits::DIAGNOSTICS);
}

#[test]
fn a_name_has_a_greatest_length() {
    let diagnostics = |length| crate::read(&crate::one_step(&format!("byte {};", "n".repeat(length)), "")).diagnostics;
    assert_eq!(diagnostics(spelunk_dve::limits::NAME_CHARACTERS), []);
    let refusal = &diagnostics(spelunk_dve::limits::NAME_CHARACTERS + 1)[0];
    assert_eq!(refusal.message, "this name is longer than the limit of 1024 characters");
}
