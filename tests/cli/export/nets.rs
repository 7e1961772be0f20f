//! `export` of nets.

use crate::support::Sandbox;

#[test]
fn an_exported_net_has_the_same_states() {
    let sandbox = Sandbox::new();
    let states = |model: &str| sandbox.run(&format!("explore {model} --json")).exits(0).json()["states"].clone();
    sandbox.run("export models/conveyor.pnml --to pnml -o copy").exits(0);
    assert_eq!(states("copy"), states("models/conveyor.pnml"));
}

#[test]
fn only_a_net_is_written_as_a_net() {
    let sandbox = Sandbox::with("kept", "des (0, 0, 1)");
    sandbox.run("export models/peterson.dve --to pnml -o kept").refuses("for Petri nets");
    assert_eq!(sandbox.read("kept"), b"des (0, 0, 1)");
}

#[test]
fn a_notation_keeps_the_behaviour_or_refuses() {
    let sandbox = Sandbox::new();
    sandbox.run("export models/triage.net --to pnml -o a").exits(0).says("standard PNML has no");
    sandbox.run("export a --to net -o b").exits(0);
    sandbox.run("explore b --json").exits(0).reports(serde_json::json!({"states": 11, "transitions": 10}));
    sandbox
        .run("export models/cancellable-order.pnml --to net -o c")
        .refuses(r#"the reset arc of the transition "cancel""#);
    assert!(!sandbox.path("c").exists());
    let finals = "<finalmarkings><marking><place idref='p'><text>1</text></place></marking></finalmarkings>";
    sandbox.write("d", crate::support::net(&[("p", 1)], &[], finals));
    sandbox.run("export d --to net").exits(0).says("final markings");
}

#[test]
fn names_stay_text_in_a_picture() {
    let sandbox = Sandbox::with("m.net", "pl {\"];x[<b>&amp;\\\\N\ny} (2) tr t {\"];x[<b>&amp;\\\\N\ny}?-3 ->");
    let picture = sandbox.run("export m.net --to dot").exits(0);
    picture
        .prints(r#"p0 [xlabel="\"];x[<b>&amp;amp;\\N\ny", label="2"];"#)
        .prints("p0 -> t0 [arrowhead=odot, label=3];");
}
