//! `replay`, on a file of version 1 and edits of it and of its model.

use serde_json::json;

use crate::support::{Run, Sandbox};

const MODEL: &str = include_str!("../../fixtures/handover.dve");
const TRACES: &str = include_str!("../../fixtures/handover.v1.json");

fn replay(model: &str, traces: &str, flags: &str) -> Run {
    let sandbox = Sandbox::with("m.dve", model);
    sandbox.write("t.json", traces);
    sandbox.run(&format!("replay m.dve t.json {flags}"))
}

#[test]
fn version_1_fits_however_it_was_saved() {
    for traces in [TRACES.to_owned(), format!("\u{feff}{}", TRACES.replace('\n', "\r\n"))] {
        replay(MODEL, &traces, "").exits(0).prints("simulation: fits, 2 steps to a deadlock");
    }
}

#[test]
fn harmless_edits_do_not_matter() {
    let edited = format!("\n\nbyte ghost;\n{}", MODEL.replace("{ sync c!7; }", "{ sync c!7; effect ghost = 1; }"));
    replay(&edited, TRACES, "--json").exits(0).reports(json!({"fits": true}));
}

#[test]
fn the_first_misfit_is_named_with_its_cause() {
    for (old, new, spot, cause) in [
        ("byte x;", "byte x = 1;", "the initial state", "the trace has x = 0, but the model has x = 1"),
        ("c!7", "c!8", "step 1", "the trace has x = 7, but the model has x = 8"),
        ("c!7", "c!7 / x", "step 1", "it faults: division by zero"),
        ("{ sync box!x;", "{ guard x < 3; sync box!x;", "step 2", "`x < 3` is false: x = 7"),
        ("b -> done", "b -> a", "step 2", "no transition with this label"),
        ("x < 5", "x < 9", "the end", "`R: b -> a` is enabled"),
    ] {
        replay(&MODEL.replace(old, new), TRACES, "").exits(1).prints(&format!("does not fit at {spot}")).prints(cause);
    }
}

#[test]
fn bad_files_are_refused() {
    replay(MODEL, &TRACES[..200], "").refuses("not a valid trace file");
    replay(MODEL, "{}", "").refuses("not a trace file");
    replay(MODEL, &TRACES.replace("\"version\": 1", "\"version\": 2"), "").refuses("version 2");
    replay(MODEL, &TRACES.replace("\"loop_from\": null", "\"loop_from\": 3"), "").refuses("beyond the end");
    Sandbox::new().run("replay models/peterson.dve none.json").refuses("no such file");
}
