//! Files of properties.

use spelunk_logic::Scope;
use spelunk_logic::properties::{self, Kind};

use crate::{describe, program};

const FILE: &str =
    "# A comment\ndefine busy = a#1 == 1 // why\n\n  ltl  live : GF \"a # b\" # why\ndeadlock-free\nbound top:a\n";

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for text in
        [FILE.to_owned(), FILE.replace('\n', "\r\n"), FILE.replace('\n', "\r"), format!("\u{feff}{}", FILE.trim_end())]
    {
        let file = properties::read(&text).unwrap();
        assert_eq!(
            Vec::from_iter(file.definitions.iter().map(|definition| (definition.name, &*definition.text))),
            [("busy", "a#1 == 1")]
        );
        assert_eq!(
            Vec::from_iter(file.properties.iter().map(|(kind, entry)| (*kind, entry.name, &*entry.text))),
            [(Kind::Ltl, "live", "GF \"a # b\""), (Kind::DeadlockFree, "deadlock-free", ""), (Kind::Bound, "top", "a")]
        );
    }
}

#[test]
fn a_mistake_in_a_formula_has_its_place_in_the_file() {
    let (text, model) = ("reach one: a\r\nctl two: AG zebra", program());
    let (kind, entry) = &properties::read(text).unwrap().properties[1];
    let error = Scope::new(&model).property(*kind, &entry.text).unwrap_err();
    assert_eq!(describe(&text[entry.start..], &error), "zebra: unknown name `zebra`");
}

#[test]
fn a_line_that_is_no_entry_is_refused() {
    for (text, expected) in [
        ("lt x: a", "lt: unknown kind of property `lt`"),
        ("ltl G a", "ltl G a: expected `ltl NAME: FORMULA`"),
        ("ltl x:", "ltl x:: expected `ltl NAME: FORMULA`"),
        ("define x: a", "define x: a: expected `define NAME = EXPRESSION`"),
        ("deadlock-free x: a", ": a: `deadlock-free` takes no formula"),
        ("reach x: a\nltl x: a", "x: the name `x` is used twice"),
        ("# nothing", ": the file has no property"),
    ] {
        let found = describe(text, &properties::read(text).unwrap_err());
        assert!(found.starts_with(expected), "{found}");
    }
}
