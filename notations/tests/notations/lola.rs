//! LoLA's place/transition nets.

use spelunk_notations::lola::{read, recognises};

use crate::{assert_refused, assert_survives_damage, sketch};

#[test]
fn amounts_default_to_one_and_add_up() {
    let text = "{ A shop. }\nPLACE SAFE 1: a, 7; SAFE: b.[x=1]/* c */; c;\nMARKING a: 2, a, 7 : 0;
        TRANSITION t CONSUME a, a:2, c:0; PRODUCE b.[x=1]:4;\nTRANSITION u CONSUME ; PRODUCE 7;
        FORMULA EXPATH EVENTUALLY (a = 0)";
    for text in [text, &text.replace('\n', "\r\n")] {
        let reading = read(text).unwrap();
        assert!(recognises(text));
        assert_eq!(sketch(&reading), "pl a (3) pl 7 pl {b.[x=1]} pl c tr t a*3 -> {b.[x=1]}*4 tr u -> 7");
        assert_eq!(reading.net.transitions.first().unwrap().line, 4);
        assert_eq!(reading.ignored, ["bounds", "queries"]);
    }
}

#[test]
fn other_texts_are_not_taken_for_lola() {
    for text in ["", "pl PLACE", "/* PLACE */ byte x;", "{ PLACE", "PLACES"] {
        assert!(!recognises(text), "{text}");
    }
}

#[test]
fn a_mistake_is_named_where_it_stands() {
    for (text, place, part) in [
        ("SORT s = [1, 3];", "SORT", "high-level"),
        ("PLACE a : s; MARKING;", ":", "high-level"),
        ("PLACE a, a; MARKING;", "a", "already declared"),
        ("PLACE a b; MARKING;", "b", "expected `,` or `;`"),
        ("PLACE a;", "", "but the file ends"),
        ("PLACE a; MARKING b;", "b", "no place has this name"),
        ("PLACE a; MARKING a: -1;", "-1", "a whole number"),
        ("PLACE a; MARKING a: 1099511627775, a;", "a", "limit"),
        ("PLACE a; MARKING a; { open", "{", "not closed"),
        ("PLACE \u{fffd}; MARKING;", "\u{fffd}", "not UTF-8"),
        ("PLACE a; MARKING; TRANSITION t STRONG FAIR CONSUME; PRODUCE;", "STRONG", "fairness"),
        ("PLACE a; MARKING; TRANSITION t VAR x: s;", "VAR", "high-level"),
        ("PLACE a; MARKING; TRANSITION t CONSUME a;", "", "expected `PRODUCE`"),
        ("PLACE a; MARKING; FORMULA a = 1 TRANSITION t CONSUME; PRODUCE;", "FORMULA", "expected `TRANSITION`"),
    ] {
        assert_refused(read, text, place, part);
    }
}

#[test]
fn damage_is_never_a_panic() {
    assert_survives_damage(read, include_str!("../../../models/shared-printers.lola"));
}
