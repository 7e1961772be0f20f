//! ABCD and the PNML of SNAKES, in every command.

use serde_json::json;

use crate::support::Sandbox;

const COUNTER: &str =
    "const N = 5\nbuffer n : int = 0\nbuffer last : int = N\n[n-(x), last?(y), n+(x + 1) if x != y] * [False]\n";
const ENDLESS: &str = "buffer n : int = 0\n[n-(x), n+(x + 1)] * [False]\n";

fn counts(text: &str, [states, transitions]: [u64; 2]) {
    let expected = json!({"states": states, "transitions": transitions});
    Sandbox::with("m.abcd", text).run("explore m.abcd --json").exits(0).reports(expected);
}

#[test]
fn the_operators_of_processes_fuse_their_control_places() {
    counts("[True] ; [True]", [3, 2]);
    counts("[True] | [True]", [4, 4]);
    counts("[True] + ([True] ; [True])", [3, 3]);
    counts("([True] ; [True]) * [True]", [3, 3]);
    // The loop returns to the choice.
    counts("([True] * [False]) + [True]", [2, 2]);
}

#[test]
fn each_access_has_its_meaning() {
    let buffers = "buffer a : int = 1, 2, 2\nbuffer b : enum(1, 3) = ()\n";
    let cases = [
        ("[a-(x), a-(y)]", [3, 3]),
        ("[a?(x), a-(y)]", [3, 4]),
        ("[a-(x), b+(x)]", [2, 1]),
        ("[a<>(x = x + 1)]", [3, 2]),
        ("[b>>(v), a+(len(v))]", [2, 1]),
        ("[a>>(v), b<<(2 * x - 1 for x in v)] ; [b-(3), b-(3), b-(1)]", [3, 2]),
    ];
    cases.into_iter().for_each(|(process, sizes)| counts(&format!("{buffers}{process}"), sizes));
}

#[test]
fn other_line_ends_and_a_byte_order_mark_change_nothing() {
    for text in [COUNTER.replace('\n', "\r\n"), COUNTER.replace('\n', "\r"), format!("\u{feff}{}", COUNTER.trim_end())]
    {
        counts(&text, [6, 5]);
    }
}

#[test]
fn a_search_goes_on_past_the_colours_that_reading_has_found() {
    let sandbox = Sandbox::with("m.abcd", ENDLESS);
    sandbox.run("compile m.abcd --emit ir").exits(0).says("found in advance");
    sandbox.run("check m.abcd --reach 'n(3) == 1' --json").exits(0);
    sandbox.run("check m.abcd --invariant 'n == 1' --max-states 100").exits(3);
    sandbox.run("check m.abcd --ltl 'F G n(0) == 0' --max-states 100").exits(3);
    sandbox.run("explore m.abcd --max-states 1000 --json").exits(3).reports(json!({"stopped": "states"}));
}

#[test]
fn formulas_and_traces_speak_of_buffers_and_values() {
    let sandbox = Sandbox::with("m.abcd", format!("{COUNTER}assert 3 not in n\n"));
    let run =
        sandbox.run("check m.abcd -D N=4 --invariant 'n(4) == 0' --ctl 'AF n(4) == 1' --trace t.json --json").exits(1);
    let results = &run.json()["results"];
    assert_eq!([0, 1, 2].map(|nth| results[nth]["holds"].as_bool()), [Some(false), Some(true), Some(false)]);
    assert_eq!(results[0]["trace"]["steps"][3]["changes"]["n"], json!({"4": 1}));
    sandbox.run("replay m.abcd t.json -D N=4").exits(0).prints("fits, 4 steps");
    sandbox.run("compile m.abcd -D N=4 -o m.so").exits(0);
    sandbox.run("explore m.so --json").exits(0).reports(json!({"states": 5}));
}

#[test]
fn an_exception_is_a_fault_with_its_line() {
    let sandbox = Sandbox::with("m.abcd", "buffer n : int = 2\n\n[n-(x), n+(x - 1) if 6 % x == 0] * [False]\n");
    sandbox.run("explore m.abcd").exits(1).prints("ZeroDivisionError").prints("m.abcd:3").prints("after 2 steps");
}

#[test]
fn mistakes_and_what_needs_python_have_their_place() {
    let cases = [
        ("import os\n[True]", "an import needs real Python", "m.abcd:1:1"),
        ("buffer a : str = 'x'\n[a-(x), a+(x.upper())]", "needs real Python", "m.abcd:2:"),
        ("buffer a : int = 1\n[a-(x), a+(y + 1)]", "unknown name `y`", "m.abcd:2:"),
        ("buffer a : int = 'x'\n[a-(x)]", "is not of the type `int`", "m.abcd:1:18"),
        ("[b-(x)]", "`b` is no buffer", "m.abcd:1:2"),
        ("net n () :\n    n()\nn()", "no net may call itself", "m.abcd:2:5"),
    ];
    for (text, message, place) in cases {
        Sandbox::with("m.abcd", text).run("explore m.abcd").refuses(message).says(place);
    }
}

#[test]
fn a_pickle_is_never_opened() {
    let token = "<object type=\"pickle\">cos\nsystem\n(S'touch opened'\ntR.</object>";
    let marking = format!("<multiset><item><value>{token}</value><multiplicity>1</multiplicity></item></multiset>");
    let place =
        format!("<place id=\"p\"><type domain=\"universal\"/><initialMarking>{marking}</initialMarking></place>");
    let sandbox = Sandbox::with("m.pnml", format!("<pnml><net id=\"n\">{place}</net></pnml>"));
    sandbox.run("explore m.pnml").refuses("pickle");
    assert!(!sandbox.path("opened").exists());
    sandbox.write(
        "m.pnml",
        String::from_utf8(sandbox.read("m.pnml")).unwrap().replace(token, "<object type=\"int\">3</object>"),
    );
    sandbox.run("check m.pnml --invariant 'p(3) == 1'").exits(0);
}

#[test]
fn an_arc_of_snakes_that_takes_no_token_is_refused() {
    let marking = "<initialMarking><multiset/></initialMarking>";
    let place = format!("<place id=\"p\"><type domain=\"universal\"/>{marking}</place>");
    let arc = "<arc id=\"a\" source=\"p\" target=\"t\"><inscription><text>0</text></inscription></arc>";
    let sandbox =
        Sandbox::with("m.pnml", format!("<pnml><net id=\"n\">{place}<transition id=\"t\"/>{arc}</net></pnml>"));
    sandbox.run("explore m.pnml").refuses("at least one token");
}

#[test]
fn an_arc_of_snakes_may_come_before_its_ends() {
    let marking = "<initialMarking><text>2</text></initialMarking>";
    let place = format!("<place id='p'><type domain='universal'/>{marking}</place>");
    let arc = "<arc id='a' source='p' target='t'><inscription><variable>x</variable></inscription></arc>";
    let sandbox = Sandbox::with("m.pnml", format!("<pnml><net id='n'>{arc}{place}<transition id='t'/></net></pnml>"));
    assert_eq!(sandbox.run("explore m.pnml --json").exits(0).json()["states"], 3);
}

#[test]
fn an_assertion_about_whole_multisets_is_decided_on_those_that_occur() {
    let counter = |guard, most| {
        format!("buffer n : int = 0, 0\n[n-(x), n+(x + 1) {guard}] * [False]\nassert max(n) + sum(n) < {most}\n")
    };
    for (text, holds) in
        [(counter("if x < 40", 121), true), (counter("if x < 40", 120), false), (counter("", 20), false)]
    {
        let report = Sandbox::with("m.abcd", text).run("check m.abcd --reach 'n(1) == 2' --json").json();
        assert_eq!(report["results"][1]["holds"], holds);
    }
}

#[test]
fn a_path_settles_a_claim_about_an_infinite_net_even_if_no_trace_is_wanted() {
    let model = "buffer b : int = 0\nbuffer c : int = ()\n[b-(x), b+(x + 1)] * [b-(x), c+(1) if x == 3]\n";
    let report = Sandbox::with("m.abcd", model).run("check m.abcd --reach 'c >= 1' --traces 0 --json").exits(0).json();
    assert!(report["results"][0]["holds"] == true && report["results"][0]["trace"].is_null(), "{report}");
}
