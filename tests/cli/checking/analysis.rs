//! The questions of net analysts, at sizes that no search reaches.

use serde_json::json;

use crate::support::Sandbox;

/// A workflow with 40 branches side by side, and `more` transitions.
fn wide(more: &str) -> Sandbox {
    let places = |letter| String::from_iter((0..40).map(|branch| format!(" {letter}{branch}")));
    let work = String::from_iter((0..40).map(|branch| format!("tr work{branch} a{branch} -> b{branch}\n")));
    Sandbox::with(
        "m.net",
        format!("pl i (1)\ntr split i ->{}\n{work}tr join{} -> o\n{more}\n", places('a'), places('b')),
    )
}

#[test]
fn a_wide_workflow_is_proved_sound_from_its_short_circuit() {
    let report = wide("").run("check m.net --sound --disable search --disable diagrams --json").exits(0).json();
    assert_eq!(report["results"][0]["holds"], true);
}

#[test]
fn each_broken_condition_of_a_wide_workflow_is_named() {
    let cases = [
        ("tr cancel a0 -> o", "no proper completion"),
        ("tr skip a0 a1 -> b0", "no option to complete"),
        ("tr never i a0 -> o", "`never`"),
    ];
    for (transition, culprit) in cases {
        let run = wide(transition).run("check m.net --sound --disable search --disable diagrams --json").exits(1);
        let result = &run.json()["results"][0];
        assert!(result["culprits"].to_string().contains(culprit), "{result}");
        assert_eq!(result["trace"].is_null(), culprit == "`never`", "{result}");
    }
}

#[test]
fn a_deadlock_refutes_reversibility_and_marked_traps_prove_it() {
    wide("").run("check m.net --reversible --only walk --only rewriting").exits(1).prints("no way back");
    wide("tr again o -> i").run("check m.net --reversible --only theory --only state-equation").exits(0);
    let net = "pl p0 (1)\npl p1 (1)\ntr a p0 -> p2\ntr b p0 -> p3\ntr c p1 -> p4\ntr d p1 -> p5\ntr e p2 p4 -> p0 p1\n";
    let verdicts = ["theory", "search"].map(|only| {
        let report = Sandbox::with("m.net", net).run(&format!("check m.net --reversible --only {only} --json")).json();
        report["results"][0]["holds"].as_bool()
    });
    assert_eq!(verdicts, [None, Some(false)], "the theorem is not for nets that are not live");
}

#[test]
fn all_places_get_their_bounds_and_the_unbounded_a_proof() {
    let sandbox = Sandbox::with("m.net", "pl a (2)\ntr t a -> b\ntr u b -> a c\ntr v c -> d");
    let report = sandbox.run("check m.net --bounds --json").exits(1).json();
    let results = report["results"].as_array().unwrap().iter();
    let rows =
        Vec::from_iter(results.map(|result| json!([result["name"], result["bound"], result["unbounded"]["place"]])));
    assert_eq!(json!(rows), json!([["a", 2, null], ["b", 2, null], ["c", null, "c"], ["d", null, "d"]]));
    sandbox.run("check models/peterson.dve --bounds").refuses("only a net");
}

#[test]
fn semiflows_have_no_negative_weight_and_too_many_are_cut_short() {
    let net = "pl a (1)\npl b (1)\npl r (1)\ntr t a r -> x\ntr u x -> a r\ntr v b r -> y\ntr w y -> b r";
    Sandbox::with("m.net", net).run("info m.net --invariants --json").exits(0).reports(json!({
        "t_semiflows": [{"weights": {"t": 1, "u": 1}}, {"weights": {"v": 1, "w": 1}}],
        "siphons": [["a", "x"], ["b", "y"], ["r", "x", "y"]],
        "incomplete": [],
    }));
    let stages = String::from_iter(
        (0..20).map(|stage| format!("tr t{stage} a{stage} b{stage} -> a{0} b{0}\n", (stage + 1) % 20)),
    );
    Sandbox::with("m.net", stages).run("info m.net --invariants").exits(0).says("not all p-semiflows are listed");
}

#[test]
fn a_prefix_is_drawn_with_its_sizes_unless_the_net_is_not_safe() {
    wide("tr again o -> i")
        .run("export m.net --to prefix")
        .exits(0)
        .prints("dashed")
        .says("conditions: 83, events: 43, cut-offs among them: 1");
    wide("tr twice a0 -> b1").run("export m.net --to prefix").refuses("safe net");
}
