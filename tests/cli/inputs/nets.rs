//! Nets with special arcs, markings that are set or declared, and what `info` says.

use serde_json::json;

use crate::support::{Sandbox, net};

fn counts(states: u64, transitions: u64, deadlocks: u64) -> serde_json::Value {
    json!({"states": states, "transitions": transitions, "deadlocks": deadlocks})
}

#[test]
fn an_inhibitor_arc_loses_no_deadlock() {
    let sandbox = Sandbox::with("m.net", "pl a (1) pl c (1) tr t1 a -> b tr t2 c b?-1 -> d");
    for backend in ["interpret", "native"] {
        sandbox.run(&format!("explore m.net --json --backend {backend}")).exits(0).reports(counts(4, 3, 2));
    }
    sandbox.run("check m.net --reach 'deadlock && d == 1' --reach 'deadlock && c == 1'").exits(0);
}

#[test]
fn an_inhibited_transition_leaves_a_deadlock_and_says_why() {
    let sandbox = Sandbox::with("m.net", "pl p (1) tr t p?-1 -> q");
    sandbox.run("explore m.net --json").exits(0).reports(counts(1, 0, 1));
    sandbox.run("check m.net").exits(1).prints("p is not empty");
    sandbox.run("check m.net --reach 'fireable(t)'").exits(1);
}

#[test]
fn growth_is_unbounded_only_if_nothing_stops_it() {
    let sandbox = Sandbox::with("free.net", "pl s (1) tr fill s stop?-1 -> s heap tr halt s -> stop");
    sandbox.run("explore free.net --json").exits(3).reports(json!({"stopped": "unbounded"}));
    sandbox.run("check free.net --reach 'heap == 1000000'").exits(0);
    sandbox.write("ranked.net", "pl s (1) tr fill s -> s heap tr halt s heap?70000 -> pr halt > fill");
    sandbox.run("explore ranked.net --json").exits(0).reports(counts(70_002, 70_001, 1));
}

#[test]
fn a_reset_workflow_is_not_called_unsound_for_being_unbounded() {
    let steps: [(&[_], &[_]); 4] = [
        (&[("i", 1)], &[("busy", 1)]),
        (&[("busy", 1)], &[("busy", 1), ("heap", 1)]),
        (&[("busy", 1), ("heap", 1)], &[("busy", 1)]),
        (&[("busy", 1)], &[("o", 1)]),
    ];
    let places = [("i", 1), ("busy", 0), ("heap", 0), ("o", 0)];
    let sandbox = Sandbox::with("plain.pnml", net(&places, &steps, ""));
    sandbox.write("reset.pnml", net(&places, &steps, "<arc source='heap' target='t3' type='reset'/>"));
    sandbox.run("check plain.pnml --sound").exits(1);
    sandbox.run("check reset.pnml --sound").exits(3);
    sandbox.run("check models/cancellable-order.pnml --sound").exits(0);
}

#[test]
fn a_declared_final_marking_is_no_deadlock_even_in_a_library() {
    let sandbox = Sandbox::new();
    sandbox.run("compile models/cancellable-order.pnml -o order.so").exits(0);
    for model in ["models/cancellable-order.pnml", "order.so"] {
        sandbox.run(&format!("check {model}")).exits(0).says("final marking");
        sandbox.run(&format!("check {model} --final false")).exits(1);
        sandbox.run(&format!("check {model} --reach deadlock")).exits(0);
    }
    sandbox.run("check models/cancellable-order.pnml --initial ordered=2").exits(1);
    sandbox.run("explore order.so --initial ordered").refuses("this is a compiled library");
}

#[test]
fn a_net_without_tokens_warns_and_can_be_given_some() {
    let sandbox = Sandbox::with("m.net", "tr t {in, \"here\"} -> o pl o : twin pl x : twin t -> pl y : out t ->");
    let offer = r#"--initial '"in, \"here\""'"#;
    for command in ["explore", "info", "check --reach true", "export --to net", "compile --emit ir"] {
        sandbox.run(&format!("{command} m.net")).exits(0).says("no place has a token").says(offer);
    }
    let marked = sandbox.run(&format!("explore m.net --json {offer}")).exits(0).reports(counts(2, 1, 1));
    assert_eq!(marked.stderr, "");
    sandbox.run("check m.net --initial o=2,out --initial o=3 --invariant 'o == 3 && y == 1'").exits(0);
    sandbox.run("explore m.net --initial twin").refuses("several places");
    sandbox.run("explore m.net --initial z").refuses(r#"no place has the id or the name "z""#);
    sandbox.run("explore m.net --initial o=-1").refuses("whole number");
    sandbox.run("explore m.net --initial o=9999999999999").refuses("at most");
    sandbox.run("explore models/peterson.dve --initial turn=1").refuses("this is DVE");
}

#[test]
fn a_coloured_net_without_tokens_warns_too() {
    let sandbox =
        Sandbox::with("m.pnml", net(&[], &[], "<place id='p'><type><structure><dot/></structure></type></place>"));
    sandbox.run("explore m.pnml").exits(0).says("no place has a token at the start\n");
    sandbox.run("explore m.pnml --initial p").refuses("this is a coloured net");
}

#[test]
fn a_typed_net_is_read_however_it_is_saved() {
    let sandbox = Sandbox::new();
    let text = String::from_utf8(sandbox.read("models/bounded-buffer.net")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = [b"# caf\xe9\n", text.trim_end().as_bytes()].concat();
    for content in [text.replace('\n', "\r").into_bytes(), windows.into_bytes(), utf16, latin] {
        sandbox.write("unnamed", content);
        sandbox.run("explore unnamed --json").exits(0).reports(counts(16, 28, 0));
    }
    sandbox.write("timed.net", "pl a (1)\ntr t [1,2] a -> b");
    sandbox.run("explore timed.net").refuses("a time interval is not supported").says("timed.net:2:6");
}

#[test]
fn info_gives_the_structure_and_invariants_that_check_confirms() {
    let sandbox = Sandbox::with("m.net", "pl {a \"b\"\n} (4) tr t {a \"b\"\n}*2 x?-1 -> c tr u c -> {a \"b\"\n}*2 x");
    sandbox.run("info m.net --invariants --json").exits(0).reports(json!({
        "dialect": "Tina .net, place/transition net",
        "inhibitor_arcs": 1,
        "classes": ["pure"],
        "invariants": [{"weights": {"a \"b\"\n": 1, "c": 2}, "tokens": 4}],
    }));
    let listing = sandbox.run("info models/triage.net --invariants").exits(0).stdout;
    let lines = listing.lines().filter(|line| line.contains(" == "));
    let flags: Vec<_> = lines.map(|line| format!("--invariant '{}'", &line["inhibitor arcs".len()..])).collect();
    assert_eq!(flags.len(), 6, "{listing}");
    sandbox.run(&format!("check models/triage.net {}", flags.join(" "))).exits(0);
}

#[test]
fn the_notation_of_a_net_is_told_by_its_content() {
    let lola = "\u{feff}PLACE a;\r\nMARKING a: 4;\r\nTRANSITION t CONSUME a: 2; PRODUCE;\r\n";
    let drawing = "\u{feff}p 1.0 1.0 a 4 n\r\nt 9.0 1.0 t 0 w n\r\ne a t 2 n\r\nh net\r\n";
    for (text, dialect) in [(lola, "LoLA"), (drawing, "Tina .ndr")] {
        let sandbox = Sandbox::with("m.net", text);
        sandbox.run("explore m.net --json").exits(0).reports(counts(3, 2, 1));
        sandbox.run("info m.net").exits(0).prints(dialect);
    }
    Sandbox::with("m.lola", "PLAEC a;").run("explore m.lola").refuses("expected `PLACE`");
}
