//! The editor's questions. In a text, `‸` marks the cursor.

use spelunk_dve::editor::{Analysis, Heading};

use crate::{examples, model, tokens};

const MODEL: &str = "const byte N = 2; byte x, v[N] = {1}; channel go; channel {byte, int} pair[N];
    process P { int x = -1; state idle, busy; init idle; commit busy;
        trans idle -> busy { guard Q.idle; sync go!x; effect v[0] = 1; }, -> idle { guard v[N - 1]; }; }
    process Q { byte got; state idle; init idle; trans idle -> idle { guard P->x > x; sync go?got; }; }
    system async;";

fn cursor(marked: &str) -> (String, usize) {
    (marked.replace('‸', ""), marked.find('‸').unwrap())
}

/// The place of `‸` in `fragment`, within the model.
fn place(fragment: &str) -> usize {
    let (text, offset) = cursor(fragment);
    MODEL.find(&text).unwrap() + offset
}

#[test]
fn references_follow_scopes() {
    let analysis = Analysis::new(MODEL);
    for same in [
        &["byte ‸x", "> ‸x"][..],
        &["int ‸x", "go!‸x", "P->‸x"],
        &["state ‸idle, busy", "init ‸idle; commit", "‸idle -> busy", "-> ‸idle { guard v"],
        &["byte ‸N", "v[‸N]", "pair[‸N]", "v[‸N - 1"],
        &["channel ‸go", "‸go!", "‸go?"],
        &["process ‸P", "‸P->"],
    ] {
        let starts: Vec<_> = same.iter().map(|it| place(it)).collect();
        for &start in &starts {
            assert_eq!(Vec::from_iter(analysis.references(start + 1).iter().map(|it| it.span.start)), starts);
            assert_eq!(analysis.definition(start).unwrap().start, starts[0]);
        }
    }
    assert_eq!(analysis.definition(place("Q.‸idle")).unwrap().start, place("got; state ‸idle"));
    assert_eq!(analysis.definition(place("gu‸ard")), None);
}

#[test]
fn hover_gives_type_range_and_users() {
    let analysis = Analysis::new(MODEL);
    for (fragment, expected) in [
        ("P->‸x", "int x = -1: Local to `P`. Holds -32768 to 32767. Read by `P`, `Q`. Written by no process."),
        ("‸v[0]", "byte v[2] = {1, 0}: Global. Each element holds 0 to 255. Read by `P`. Written by `P`."),
        ("?‸got", "byte got = 0: Local to `Q`. Holds 0 to 255. Read by no process. Written by `Q`."),
        ("[‸N]", "const byte N = 2: Global, and constant. Read by `P`."),
        ("‸go!", "channel go: A rendezvous. A message has 1 value. Sent on by `P`. Received from by `Q`."),
        ("‸Q.", "process Q: 1 location and 1 transition."),
        (
            "commit ‸busy",
            "state busy: A location of `P`, committed. Entered from `idle`. Leads to nowhere. Tested by no process.",
        ),
    ] {
        let hover = analysis.hover(place(fragment)).unwrap();
        assert_eq!(format!("{}: {}", hover.declaration, hover.facts.join(" ")), expected);
    }
    assert_eq!(analysis.hover(place("‸pair")).unwrap().declaration, "channel {byte, int} pair[2]");
}

#[test]
fn the_outline_nests_what_a_process_declares() {
    fn words(headings: &[Heading]) -> String {
        let word = |it: &Heading| format!("{} {}", it.name, words(&it.children));
        if headings.is_empty() { String::new() } else { format!("({})", headings.iter().map(word).collect::<String>()) }
    }
    assert_eq!(words(&Analysis::new(MODEL).outline()), "(N x v go pair P (x idle busy )Q (got idle ))");
}

#[test]
fn completion_offers_what_fits_in_a_half_typed_process() {
    let (declarations, _) = MODEL.rsplit_once("system").unwrap();
    let process = "process R { byte own; state a, b; init a; trans a -> b {}";
    for (typed, expected) in [
        (", ‸", "a b fair strong"),
        (", a -> ‸", "a b"),
        (", a -> b { gu‸", "guard sync effect"),
        (", a -> b { guard ‸", "own N x v P Q R not true false none forall exists count"),
        (", a -> b { guard x ‸", "and or imply"),
        (", a -> b { guard (x == 1 and P.‸", "idle busy"),
        (", a -> b { guard P.bu‸sy", "idle busy"),
        (", a -> b { guard Q->‸", "got"),
        (", a -> b { guard Nobody.‸", ""),
        (", a -> b { sync ‸", "go pair"),
        (", a -> b { sync pair?{own, ‸", "own x v"),
        (", a -> b { sync pair!{1, 2}; ‸", "guard sync effect"),
        (", a -> b { effect own = 1, ‸", "own x v if for"),
        (", a -> b { effect // o‸", ""),
        ("; } process S { state ‸", ""),
        (
            "; } process S { state s; in‸",
            "byte int const state init commit accept final assert trans bool optional enum record",
        ),
        (
            "; } ‸",
            "byte int const channel process system bool optional enum record type function invariant reach ltl ctl",
        ),
        ("; } system ‸", "async sync"),
        ("; } system sync property ‸", "P Q R"),
    ] {
        for rest in ["", "\nsystem async;"] {
            let (text, offset) = cursor(&format!("{declarations}{process}{typed}{rest}"));
            let words: Vec<_> = Analysis::new(&text).completions(offset).into_iter().map(|it| it.word).collect();
            assert_eq!(words.join(" "), expected, "{typed}");
        }
    }
}

#[test]
fn a_rename_that_would_change_the_model_is_refused() {
    let analysis = Analysis::new(MODEL);
    for (fragment, name, reason) in [
        ("‸got", "x", "clash"),
        ("int ‸x", "v", "clash"),
        ("‸busy", "idle", "clash"),
        ("‸pair", "go", "clash"),
        ("‸got", "state", "reserved word"),
        ("‸got", "a b", "starts with"),
        ("‸got", "1", "starts with"),
        ("‸got", "", "starts with"),
        ("‸got", &"x".repeat(1025), "1024"),
        ("‸system", "y", "no declared name"),
    ] {
        assert!(analysis.rename(place(fragment), name).unwrap_err().contains(reason), "{fragment} to {name}");
    }
    assert_eq!(analysis.rename(place("‸got"), "idle").unwrap().len(), 2);
}

#[test]
fn an_error_stops_only_the_renames_that_it_obscures() {
    let broken = MODEL.replace("guard Q.idle;", "guard Q.idle @ x;");
    let analysis = Analysis::new(&broken);
    assert!(analysis.rename(place("int ‸x"), "y").unwrap_err().contains("an error hides"));
    assert_eq!(analysis.rename(place("byte ‸N"), "M").unwrap().len(), 4);
    let unclosed = MODEL.replace("guard Q.idle;", "/* N guard Q.idle;");
    assert!(Analysis::new(&unclosed).rename(place("byte ‸N"), "M").unwrap_err().contains("an error hides"));
}

#[test]
fn renaming_anything_in_an_example_leaves_its_commands() {
    let steps =
        |text: &str| Vec::from_iter(model(text).commands.iter().map(|it| (it.guard.clone(), it.effect.clone())));
    // The message of an explicit fault quotes a name.
    let quotes_names = |text: &str| format!("{:?}", steps(text)).contains("Fail(");
    for (name, text) in examples().into_iter().filter(|(_, text)| text.len() < 1500 && !quotes_names(text)) {
        let (analysis, before) = (Analysis::new(&text), steps(&text));
        for declared in tokens(&text).into_iter().filter(|it| analysis.definition(it.start).as_ref() == Some(it)) {
            let mut renamed = text.clone();
            for span in analysis.rename(declared.start, "fresh").unwrap().into_iter().rev() {
                renamed.replace_range(span, "fresh");
            }
            assert_eq!(steps(&renamed), before, "{name}");
        }
    }
}
