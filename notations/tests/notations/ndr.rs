//! Tina's drawings.

use spelunk_notations::ndr::{read, recognises};

use crate::{assert_refused, assert_survives_damage, sketch};

const NODES: &str =
    "p 10.0 10.0 a 2K n\np 50 10 tr 0 sw {the till} ne\nt 30.0 10.0 t 0 w n\nt 1 1 {u 1} c 0 w n go s\n";

#[test]
fn edges_are_arcs_of_each_kind_or_priorities() {
    let edges =
        "e a t 2 n\ne t 0.25 40.5 tr 0.75 31.0 3 n\ne a {u 1} ?4 n\ne tr {u 1} ?-5 n\ne {u 1} a 0 n\ne {u 1} t 1 n";
    let text = format!("# A shop.\n{NODES}n 5.0 5.0 n0 1 {{a note}}\n{edges}\nh shop normal #ffffff\n");
    for text in [text.replace('\n', "\r\n"), text] {
        let reading = read(&text).unwrap();
        assert!(recognises(&text));
        assert_eq!(
            sketch(&reading),
            "pl a (2000) pl {tr} : {the till} tr t a*2 -> {tr}*3 tr {u 1} : go a?4 {tr}?-5 -> pr {u 1} > t"
        );
        assert_eq!((&*reading.net.name, reading.net.transitions.first().unwrap().line), ("shop", 4));
        assert_eq!(reading.ignored, ["graphics", "notes"]);
    }
}

#[test]
fn other_texts_are_not_taken_for_drawings() {
    for text in ["", "pl p (1)", "p", "process P { state a; init a; }", "t x y z"] {
        assert!(!recognises(text), "{text}");
    }
}

#[test]
fn a_mistake_is_named_where_it_stands() {
    for (line, place, part) in [
        ("t 1 1 v 2 5 n", "2 5", "a time interval is not supported"),
        ("e a t !1 n", "!1", "a stopwatch arc is not supported"),
        ("e t a ?1 n", "?1", "leads from a place"),
        ("e a t ?-0 n", "?-0", "at least 1"),
        ("e a t x n", "x", "a whole number"),
        ("e a v 1 n", "v", "no place or transition"),
        ("e a tr 1 n", "tr", "two places"),
        ("e t t 1 n", "t", "priorit"),
        ("e a t 1", "e a t 1", "e FROM TO WEIGHT ANCHOR"),
        ("p 1 1 a 0 n", "a", "already declared on line 1"),
        ("p 1 1 t 0 n", "t", "a transition has this name"),
        ("p 1 b 0 n n", "b", "a coordinate"),
        ("p 1 1 b 2T n", "2T", "limit"),
        ("q 1 1", "q", "expected a line that starts"),
    ] {
        assert_refused(read, &format!("{NODES}{line}\nh net"), place, part);
    }
    assert_refused(read, NODES, "", "expected the line `h NAME`, but the file ends");
}

#[test]
fn damage_is_never_a_panic() {
    assert_survives_damage(read, include_str!("../../../models/level-crossing.ndr"));
}
