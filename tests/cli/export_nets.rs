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
    let sandbox = Sandbox::with("kept", "old");
    sandbox.run("export models/peterson.dve --to pnml -o kept").refuses("for Petri nets");
    assert_eq!(sandbox.read("kept"), b"old");
}
