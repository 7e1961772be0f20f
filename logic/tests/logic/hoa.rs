//! Reading and writing HOA.

use spelunk_logic::hoa::{self, Error};
use spelunk_logic::random::{self, Lasso};
use spelunk_logic::{Buchi, Budget, Refusal, Scope, Temporal, parse_ltl};

use crate::{describe, net};

fn read(text: &str) -> Result<Temporal<Buchi>, Error> {
    hoa::read(text, &Scope::new(&net("a=1 b=0 c-d=0")), Budget::default()).map(|(automaton, _)| automaton)
}

fn file(header: &str, body: &str) -> String {
    format!("HOA: v1\nAP: 2 \"a\" \"b\"\n{header}\n--BODY--\n{body}\n--END--\n")
}

const BUCHI: &str = "Start: 0 Acceptance: 1 Inf(0)";

#[test]
fn each_way_to_write_an_automaton_is_read() {
    for (formula, header, body) in [
        ("a U b", BUCHI, "State: 0 \"waiting\" [0 & !1] 0 [1] 1 State: 1 {0} [t] 1"),
        ("a U b", BUCHI, "State: 0 2 0 1 1 State: 1 {0} 1 1 1 1"),
        ("GF a && GF b", "Start: 0 Acceptance: 3 (Inf(2) & t) & Inf(0)", "State: 0 0 {1} 0 {0} 0 {2} 0 {0 2}"),
        ("GF a", "Start: 0 Start: 7 Acceptance: 1 Inf(0)", "State: [0] 0 {0} 0 7 State: [!0] 7 0 7"),
        ("G (a -> b)", "Start: 0 Alias: @a 0 Alias: @ok !(@a & !1) | f Acceptance: 0 t", "State: 0 [@ok] 0"),
        ("G a", "tool: \"x\" /* a /* nested */ comment */ note: 1 two Start: 0 Acceptance: 0 t", "State: 0 [0] 0"),
        ("false", "Start: 0 Acceptance: 0 f", "State: 0 [t] 0"),
        ("false", "States: 0 Acceptance: 0 t", ""),
    ] {
        let (text, formula) = (file(header, body), parse_ltl(formula).unwrap().0);
        let automaton = read(&text).unwrap();
        assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), automaton);
        for word in (0..200).map(|seed| Lasso::random(2, seed)) {
            assert_eq!(word.is_accepted_by(&automaton.formula), word.satisfies(&formula), "{text}");
        }
    }
}

#[test]
fn what_is_written_reads_back() {
    let model = net("a=1 b=0 c-d=0 t:a>b");
    let scope = Scope::new(&model);
    for seed in 0..300 {
        let claim = scope.ltl(&random::ltl(&model, seed, 7)).unwrap().value;
        let text = hoa::write(
            &claim.violations(Budget::default()).unwrap(),
            &claim.atoms.iter().map(|atom| atom.text.clone()).collect(),
        );
        let (again, _) = hoa::read(&text, &scope, Budget::default()).unwrap();
        assert_eq!(again.atoms, claim.atoms);
        for word in (0..20).map(|number| Lasso::random(claim.atoms.len(), seed + number)) {
            assert_ne!(word.is_accepted_by(&again.formula), word.satisfies(&claim.formula), "{text}");
        }
    }
}

#[test]
fn a_proposition_is_a_name_or_a_state_formula() {
    let atoms = read(r#"HOA: v1 AP: 2 "c-d" "\"c-d\" + a > 1" Acceptance: 0 t --BODY-- --END--"#).unwrap().atoms;
    assert_eq!(Vec::from_iter(atoms.iter().map(|atom| &atom.text)), ["\"c-d\"", "(\"c-d\" + a) > 1"]);
}

#[test]
fn the_rest_is_refused_by_name() {
    for (text, expected) in [
        (file("Acceptance: 1 Fin(0)", ""), "Fin: an acceptance condition with `Fin` is not supported"),
        (file("Acceptance: 2 Inf(0) | Inf(1)", ""), "|: an acceptance condition with `|`"),
        (file("Acceptance: 1 Inf(!0)", ""), "!: an acceptance condition with a complemented set"),
        (file("Start: 0&1", ""), "&: alternating automata"),
        (file(BUCHI, "State: 0 [t] 0&1"), "&: alternating automata"),
        (file("Alphabet: 2", ""), "Alphabet:: the header item `Alphabet:` is not supported"),
        (file("", ""), "--BODY--: the header has no `Acceptance:`"),
        (file("AP: 0", ""), "AP:: `AP:` comes twice"),
        (file("Alias: @x 2 Acceptance: 0 t", ""), "2: there is no proposition 2"),
        (file("States: 1 Start: 1 Acceptance: 0 t", ""), "1: there is no state 1"),
        (file(BUCHI, "State: 0 [2] 0"), "2: there is no proposition 2"),
        (file(BUCHI, "State: 0 {1}"), "1: there is no acceptance set 1"),
        (file(BUCHI, "State: 0 [@x] 0"), "@x: unknown alias"),
        (file(BUCHI, "State: 0 0 0"), "0: state 0 has implicit labels, but not one edge for each letter"),
        (file(BUCHI, "State: 0 [t] 0 0"), "0: state 0 has edges with labels and edges without"),
        (file(BUCHI, "State: 0 State: 0"), "0: state 0 is described twice"),
        (file(BUCHI, "--ABORT--"), "--ABORT--: the tool that wrote this automaton gave up"),
        (file(BUCHI, &format!("State: 0 [{}", "(".repeat(9999))), "(: this nests deeper"),
        (file(BUCHI, "").repeat(2), "HOA:: a file with several automata"),
        (file(BUCHI, "").replace("\"b\"", "\"bb\""), "\"bb\": unknown name `bb` (did you mean `b`?)"),
        ("never { skip }".to_owned(), "never: expected `HOA:`"),
    ] {
        let Err(Error::Input(error)) = read(&text) else { panic!("{text}") };
        assert!(describe(&text, &error).starts_with(expected), "{}", describe(&text, &error));
    }
    let sets = Vec::from_iter((0..65).map(|set| format!("Inf({set})"))).join("&");
    assert_eq!(read(&file(&format!("Acceptance: 65 {sets}"), "")), Err(Error::Refused(Refusal::AcceptanceSets)));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let text = file("Alias: @a !0 /* é */ Start: 0 Acceptance: 1 Inf(0)", "State: 0 \"s\" {0} [@a | (1)] 0");
    for (length, _) in text.trim_end().char_indices() {
        assert!(matches!(read(&text[..length]), Err(Error::Input(error)) if text.get(error.span.clone()).is_some()));
    }
}
