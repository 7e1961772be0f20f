//! What names mean.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Expr, Model};
use spelunk_logic::Scope;

use crate::{describe, net, program};

fn initially(model: &Model, expr: &Expr) -> i64 {
    let semantics = Semantics::new(model);
    semantics.evaluate(expr, &semantics.initial()).unwrap()
}

fn check(model: &Model, values: &[(&str, i64)], errors: &[(&str, &str)]) {
    // A model out of a compiled library has been through the text form.
    let model: Model = model.to_string().parse().unwrap();
    let scope = Scope::new(&model);
    for &(text, value) in values {
        assert_eq!(initially(&model, &scope.state(text).unwrap().value), value, "{text}");
    }
    for &(text, expected) in errors {
        assert_eq!(describe(text, &scope.state(text).unwrap_err()), expected);
    }
}

#[test]
fn names_of_a_program() {
    let values = [
        ("N * 10 + P->K", 39),
        ("T[a] - A[2]", 2),
        ("P.idle + P.cs + F.on", 2),
        ("P->v + P->w[1] + \"P->v\" + \"X\"", 19),
        ("deadlock", 0),
        ("c <-> a", 1),
        ("i < 3 -> A[i] == 0", 1),
        ("-7 / 2 * 10 + -7 % 2", -31),
    ];
    let errors = [
        ("P.idel", "idel: process `P` has no location `idel` (did you mean `idle`?)"),
        ("P.v", "v: process `P` has no location `v` (did you mean `P->v`?)"),
        ("cs", "cs: unknown name `cs` (did you mean `P.cs`?)"),
        ("Fp0", "Fp0: unknown name `Fp0` (did you mean `F p0`?)"),
        ("p.cs", "p: unknown process `p` (did you mean `P`?)"),
        ("A > 1", "A: `A` is an array and needs an index"),
        ("A[3]", "A: `A` has no index 3, only 0 to 2"),
        ("a[0]", "a: `a` is not an array"),
    ];
    check(&program(), &values, &errors);
}

#[test]
fn names_of_a_net() {
    let model =
        net("p1/idle=1 p2/twin=2 p3/twin=0 p4/p1=7 big-one=3000000000 q.1=5 t1/go:p1>p3 t2/back:p3>p1 t3/back:p3>p2");
    let values = [
        ("idle + p2", 3),
        ("p1", 1),
        ("\"big-one\" + q.1", 3_000_000_005),
        ("fireable(go) + fireable(t1) + fireable(t2, t1)", 3),
        ("fireable(t2, t3)", 0),
    ];
    let errors = [
        ("twin", "twin: `twin` has 2 meanings (did you mean `p2` or `p3`?)"),
        ("fireable(back)", "back: `back` has 2 meanings (did you mean `t2` or `t3`?)"),
        ("fireable(og)", "og: unknown transition `og` (did you mean `go`?)"),
        ("go", "go: `go` is a transition, not a value (did you mean `fireable(go)`?)"),
        ("big-one", "big: unknown name `big` (did you mean `\"big-one\"`?)"),
    ];
    check(&model, &values, &errors);
}

#[test]
fn names_of_a_coloured_net() {
    // `Msg` has counters for two of its six colours, as after unfolding, and the other places are folded.
    let model = r#"spelunk-ir 1
        source "colours"
        place Fork = [1, 0, 2]
        place m1 = 4
        place m5 = 5
        place CPU = [7, 8]
        place Lock = 3
        sort 3 from -1
        sort "Site" [a, "b c"]
        coloured
        multiset "Fork" or "cutlery" of [0] = [0: Fork]
        multiset "Msg" of [1, 0] = [1: m1, 5: m5]
        multiset "CPU" of [1] = [0: CPU]
        multiset "Lock" of [] = [0: Lock]
        end"#;
    let values = [
        ("Fork", 3),
        ("Fork(-1) * 100 + Fork(0) * 10 + cutlery (1)", 102),
        ("Msg", 9),
        ("Msg(a, 0)", 4),
        ("Msg(\"b c\",1)", 5),
        ("Msg(a, -1) + Msg(a, 1)", 0),
        ("\"CPU\"(a) + CPU + Lock", 25),
    ];
    let errors = [
        ("Fork(2)", "2: unknown colour `2` (the colours here are -1 to 1)"),
        ("Msg(b, 0)", "b: unknown colour `b` (did you mean `\"b c\"`?)"),
        ("Msg(a)", "Msg: `Msg` has colours such as `(a,-1)`"),
        ("Lock(a)", "Lock: `Lock` has no colours"),
        ("m1", "m1: unknown name `m1`"),
    ];
    let model = model.parse().unwrap();
    check(&model, &values, &errors);
    let (scope, text) = (Scope::new(&model), "F CPU(a)");
    let advice = "CP: unknown name `CP` (before a bracket, the last letter of `CPU` is an operator; write `\"CPU\"`)";
    assert_eq!(describe(text, &scope.ltl(text).unwrap_err()), advice);
    let echo = scope.state(r#""CPU"("a") < Msg("b c",-1)"#).unwrap().to_string();
    assert_eq!(echo, r#""CPU"(a) < Msg("b c", -1)"#);
}

#[test]
fn a_difference_that_is_also_a_name_gets_a_warning() {
    let model = net("p=1 p-1=5");
    let warnings = |text| Scope::new(&model).state(text).unwrap().warnings.len();
    assert_eq!([warnings("p-1 > 0"), warnings("(p-1)"), warnings("p - 1 > 0")], [1, 1, 0]);
}

#[test]
fn a_definition_hides_a_name_of_the_model() {
    let model = program();
    let mut scope = Scope::new(&model);
    scope.define("a", scope.definition("X + 1", &[]).unwrap().value);
    scope.define("P", Expr::Const(1));
    assert_eq!(initially(&model, &scope.state("a * 2").unwrap().value), 10);
    assert_eq!(scope.state("P->b").unwrap().to_string(), "P -> b");
}

#[test]
fn definitions_cannot_grow_without_bound() {
    let model = program();
    for (text, message) in
        [("a + a + a + a + a + a + a + a + a + a + a + a + a + a", "passes the limit"), ("!a", "nests too deeply")]
    {
        let mut scope = Scope::new(&model);
        let error =
            (0..600).find_map(|_| scope.definition(text, &[]).map(|parsed| scope.define("a", parsed.value)).err());
        assert!(error.unwrap().message.contains(message));
    }
}

#[test]
fn a_condition_that_guards_an_index_stays_one_atom() {
    let model = program();
    let atoms =
        |text| Vec::from_iter(Scope::new(&model).ltl(text).unwrap().value.atoms.iter().map(|atom| atom.text.clone()));
    assert_eq!(atoms("G (i < 3 && F a && A[i] == 0)"), ["(i < 3) && (A[i] == 0)", "a"]);
    assert_eq!(atoms("!a U (a && A[1] == 0)"), ["a", "A[1] == 0"]);
}

#[test]
fn premises_are_the_state_formulas_left_of_an_arrow() {
    let model = program();
    let parsed = Scope::new(&model).ltl("F a -> G (P.cs && b -> F c) && (i < 3 && (A[i] -> b))").unwrap();
    assert_eq!(Vec::from_iter(parsed.premises.iter().map(|premise| &premise.text)), ["P.cs && b"]);
}
