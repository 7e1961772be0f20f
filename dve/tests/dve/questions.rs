//! Single expressions about a lowered model.

use spelunk_dve::read_expression;
use spelunk_ir::Model;
use spelunk_ir::semantics::Semantics;

const TEXT: &str = "const int N = 3; const byte T[2] = {7, 8}; byte X = 1, a[2] = {4, 5};
                    process P { const byte K = 9; byte v = 6; state idle, busy; init idle; } system async;";

/// Only what a compiled library keeps.
fn stored() -> Model {
    crate::model(TEXT).to_string().parse().unwrap()
}

#[test]
fn an_expression_means_what_it_would_in_the_model() {
    let model = stored();
    let semantics = Semantics::new(&model);
    for (text, value, warnings) in [
        ("N * 10 + P->K", 39, 0),
        ("T[X] + a + a[1] + P->v", 23, 1),
        ("0 imply X imply 0", 0, 1),
        ("0 imply (X imply 0)", 1, 0),
        ("N == 3 == 3", 0, 1),
        ("P.idle + P.idle + P.busy // a comment", 2, 0),
        ("2147483647 + X", i32::MIN.into(), 0),
        ("X or X and 0", 0, 1),
        ("a[not X == 2]", 4, 1),
    ] {
        let (expr, diagnostics) = read_expression(text, &model);
        assert_eq!(
            (semantics.evaluate(&expr.unwrap(), &semantics.initial()), diagnostics.len()),
            (Ok(value), warnings)
        );
    }
}

#[test]
fn a_mistake_is_named_where_it_stands() {
    for (text, place, message) in [
        (" ", " ", "the expression is empty"),
        ("X +", "", "expected an expression, found the end of the expression"),
        ("X) or (X", ")", "expected an operator or the end of the expression, found `)`"),
        ("1 + v", "v", "unknown variable `v`"),
        ("P->w", "P->w", "unknown variable `P->w`"),
        ("Q.idle", "Q", "unknown process `Q`"),
        ("P.idel", "idel", "process `P` has no location `idel`"),
        ("N[0]", "N", "`N` is not an array"),
        ("P", "P", "`P` is a process, not a variable"),
    ] {
        let (expr, diagnostics) = read_expression(text, &stored());
        assert_eq!((expr, &text[diagnostics[0].span.clone()], &*diagnostics[0].message), (None, place, message));
    }
}
