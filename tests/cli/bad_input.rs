//! Bad input gets one message with its place, and exit status 2.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_syntax_error_shows_its_line() {
    let sandbox = Sandbox::with("m.dve", "byte x;\nprocess P { state a; init a; trans a => a {}; }\nsystem async;");
    sandbox.run("explore m.dve").refuses("m.dve:2:38").says("trans a => a");
}

#[test]
fn a_byte_order_mark_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dve", [b"\xef\xbb\xbf", &sandbox.read("models/peterson.dve")[..]].concat());
    sandbox.run("explore m.dve --json").exits(0).reports(json!({"states": 20})).prints("transitions");
}
