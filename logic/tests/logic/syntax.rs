//! How formulas group, and what is said of malformed ones.

use spelunk_ir::random::{net, program as random_program};
use spelunk_logic::{Scope, limits, random};

use crate::{describe, program};

#[test]
fn the_echo_shows_the_grouping_and_reads_back() {
    let model = program();
    let scope = Scope::new(&model);
    for (text, echo) in [
        ("a && b U c", "a && (b U c)"),
        ("a U b R c W a", "a U (b R (c W a))"),
        ("F a U b", "(F a) U b"),
        ("a -> b -> c <-> a or b", "(a -> (b -> c)) <-> (a || b)"),
        ("X b==1", "X (b == 1)"),
        ("[]<>a and not b", "(G (F a)) && (!b)"),
        ("GF(a || b) && XXG!a", "(G (F (a || b))) && (X (X (G (!a))))"),
        ("!p0U(p0U !a)", "(!p0) U (p0 U (!a))"),
        ("P.csU(a)", "P.cs U a"),
        ("a - b * c / 2 + -1 <= A[i % 3]", "(a - ((b * c) / 2) + (-1)) <= A[i % 3]"),
        ("a->b", "a -> b"),
        ("P->v->P -> w[1]", "P->v -> P->w[1]"),
        ("P.cs->F P->G", "P.cs -> (F P->\"G\")"),
        ("F F.on", "F \"F\".on"),
        ("\"X\" > \"a\"", "\"X\" > a"),
        ("\u{feff}\ta\u{a0}&&\r\n(b && c)", "a && (b && c)"),
    ] {
        let parsed = scope.ltl(text).unwrap();
        assert_eq!(parsed.to_string(), echo);
        assert_eq!(scope.ltl(echo).unwrap().value, parsed.value, "{text}");
    }
    for (text, echo) in [
        ("AGEF a", "AG (EF a)"),
        ("E[a && b U c || A[a U A[0] > 1]]", "E[(a && b) U (c || A[a U (A[0] > 1)])]"),
        ("AX !(a==1) -> EG deadlock", "(AX (!(a == 1))) -> (EG deadlock)"),
    ] {
        assert_eq!(scope.ctl(text).unwrap().to_string(), echo);
    }
}

#[test]
fn random_formulas_read_back_from_their_echo() {
    for seed in 0..300 {
        let model = if seed % 2 == 0 { net(seed) } else { random_program(seed) };
        let scope = Scope::new(&model);
        let state = scope.state(&random::state(&model, seed)).unwrap();
        assert_eq!(scope.state(&state.to_string()).unwrap().value, state.value);
        let ltl = scope.ltl(&random::ltl(&model, seed, 9)).unwrap();
        assert_eq!(scope.ltl(&ltl.to_string()).unwrap().value, ltl.value);
        let ctl = scope.ctl(&random::ctl(&model, seed, 9)).unwrap();
        let again = scope.ctl(&ctl.to_string()).unwrap();
        assert_eq!((again.value, again.warnings), (ctl.value, Vec::new()));
    }
}

#[test]
fn only_the_forms_that_dve_groups_otherwise_get_a_warning() {
    let model = program();
    let warnings = |text| Scope::new(&model).state(text).unwrap().warnings;
    for text in ["a or b and c", "a || b && c", "not a == b", "!a + 1 < b"] {
        assert_eq!(
            warnings(text).iter().map(|warning| warning.span.clone()).collect::<Vec<_>>(),
            vec![0..text.len(); 1]
        );
    }
    for text in ["a and b or c", "a or (b and c)", "not (a == b)", "(not a) == b", "!a && b"] {
        assert_eq!(warnings(text), []);
    }
}

#[test]
fn a_mistake_is_named_where_it_stands() {
    let model = program();
    let scope = Scope::new(&model);
    for (text, expected) in [
        ("", ": expected an operand, found the end of the formula"),
        ("G (a", ": expected an operator or `)`, found the end of the formula"),
        ("a & b", "&: expected an operator, found `&` (write `&&`)"),
        ("a = 1", "=: expected an operator, found `=` (equality is `==`, and implication is `->`)"),
        ("X == 1", "=: expected an operand, found `=` (`X` is an operator; as a name it is `\"X\"`)"),
        ("a < b < c", "<: comparisons do not chain (write `a < b && b < c`, or add brackets)"),
        ("F \"a", "\": this `\"` is never closed"),
        ("a > 9223372036854775808", "9223372036854775808: this number does not fit in 64 bits"),
        ("G EF a", "EF: `EF` is a CTL operator, but this is an LTL formula (drop"),
        ("E[a U b]", "E[a U b]: `E[ U ]` is a CTL operator"),
        ("1 + (F a) > 0", "F: `F` is a temporal operator, but a number is needed here"),
        ("fireable()", "): expected a name, found `)`"),
        ("a\u{1}b)", "a: `a` is not a function"),
    ] {
        let found = describe(text, &scope.ltl(text).unwrap_err());
        assert!(found.starts_with(expected), "{text}: {found}");
    }
    assert!(describe("AGF a", &scope.ctl("AGF a").unwrap_err()).starts_with("F: `F` is an LTL operator"));
    assert!(describe("E(a U b)", &scope.ctl("E(a U b)").unwrap_err()).ends_with("(CTL writes `EG f` and `E[f U g]`)"));
    assert!(describe("a U b", &scope.state("a U b").unwrap_err()).starts_with("U: `U` is a temporal operator"));
}

#[test]
fn nesting_is_bounded_and_long_runs_are_not() {
    let model = program();
    let scope = Scope::new(&model);
    for (before, after) in
        [("(", ")"), ("!", ""), ("-", ""), ("X ", ""), ("a U ", ""), ("a -> ", ""), ("", " * a"), ("A[", "]")]
    {
        let nested = |depth| format!("{}a{}", before.repeat(depth), after.repeat(depth));
        let deepest = scope.ltl(&nested(limits::NESTING)).unwrap();
        assert_eq!(scope.ltl(&deepest.to_string()).unwrap().value, deepest.value);
        for depth in [limits::NESTING + 1, 20_000] {
            assert!(
                scope.ltl(&nested(depth)).unwrap_err().message.contains("deeper than the limit"),
                "{before}{after}"
            );
        }
    }
    assert!(scope.ltl(&format!("{} a", "GF".repeat(20_000))).is_err());
    for operator in [" + ", " && ", " || "] {
        assert_eq!(scope.ltl(&format!("G ({})", ["a"; 20_000].join(operator))).unwrap().value.atoms.len(), 1);
    }
}

#[test]
fn no_sequence_of_tokens_panics() {
    let tokens: Vec<_> = "a P F A E X GF AG U R . -> ( ) [ ] [] <> ! - + * == && or , \" \\ é 1 v cs fireable not true"
        .split(' ')
        .collect();
    let (model, mut rng) = (program(), fastrand::Rng::with_seed(1));
    let scope = Scope::new(&model);
    for _ in 0..20_000 {
        let text: String =
            (0..rng.usize(1..8)).flat_map(|_| [tokens[rng.usize(..tokens.len())], ["", " "][rng.usize(..2)]]).collect();
        match scope.ltl(&text) {
            Ok(parsed) => assert_eq!(scope.ltl(&parsed.to_string()).unwrap().value, parsed.value, "{text}"),
            Err(error) => assert!(text.get(error.span).is_some(), "{text}"),
        }
    }
}
