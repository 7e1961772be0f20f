//! Typed DVE: what it is written out as, and what it is refused for. `tests/models/typed_*` has its meaning.

use spelunk_dve::{Instance, Options};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Model, Severity};

use crate::expectations::{explore, stated};
use crate::{examples, model, one_step, read};

/// The typed examples that the reference semantics explores quickly.
fn typed_examples() -> Vec<(String, String, Model)> {
    let is_small =
        |text: &str| stated(text, "expect").is_none_or(|counts| counts.find(' ') < Some("states=12345".len()));
    let small = examples().into_iter().filter(|(_, text)| is_small(text) && stated(text, "overflow").is_none());
    let lowered = small.map(|(name, text)| (name, model(&text), text));
    let typed = Vec::from_iter(lowered.filter(|(_, model, _)| model.to_string().starts_with("spelunk-ir 2")));
    assert!(typed.len() > 15);
    typed.into_iter().map(|(name, model, text)| (name, text, model)).collect()
}

/// The counts and how many invariants fail, or nothing after a fault.
fn behaviour(model: &Model) -> Option<[usize; 4]> {
    let semantics = Semantics::new(model);
    let space = explore(&semantics).ok()?;
    let fails = |condition| space.states.iter().any(|state| semantics.evaluate(condition, state) == Ok(0));
    let failed = Vec::from_iter(model.invariants()).iter().filter(|it| fails(&it.condition)).count();
    Some([space.states.len(), space.transitions, space.deadlocks.len(), failed])
}

#[test]
fn the_plain_export_behaves_alike() {
    // Plain DVE has no narrow types to overflow.
    let fits = |text: &str| !stated(text, "fault").is_some_and(|fault| fault.contains("does not fit"));
    for (name, text, typed) in typed_examples().into_iter().filter(|(_, text, _)| fits(text)) {
        let mut plain = Vec::new();
        spelunk_dve::export::dve(&Instance::new(&name, &text, &[]).unwrap(), &typed, &mut plain).unwrap();
        let plain = read(str::from_utf8(&plain).unwrap());
        assert_eq!(plain.diagnostics, [], "{name}");
        let plain = plain.model.unwrap();
        assert!(plain.to_string().starts_with("spelunk-ir 1"), "{name}");
        assert_eq!(behaviour(&plain), behaviour(&typed), "{name}");
    }
}

#[test]
fn the_text_form_keeps_the_types() {
    for (name, _, typed) in typed_examples() {
        assert_eq!(typed.to_string().parse(), Ok(typed), "{name}");
    }
}

/// The message of the only error, or nothing.
fn refusal(text: &str) -> Option<String> {
    let errors = Vec::from_iter(
        spelunk_dve::lint(text, &Options::default()).into_iter().filter(|it| it.severity == Severity::Error),
    );
    assert!(errors.len() <= 1, "{text}: {errors:?}");
    errors.first().map(|error| format!("{error}; {}", error.help.as_deref().unwrap_or_default()))
}

const SYMMETRIC: &str = "type T = symmetric 0..2; type U = symmetric 0..2; optional T p, q, next[T]; optional U u;
    byte n, a[T], b[T], m[T][T]; bool seen; channel c; function first(): byte = count t in T: a[t] > 0;";

#[test]
fn whatever_would_break_a_symmetry_is_refused() {
    let bodies = [
        "guard p < q;",
        "guard p == 0;",
        "guard p == u;",
        "guard a[0];",
        "guard m[p][n];",
        "effect n = p;",
        "effect p = 1;",
        "effect n = q + 1;",
        "effect p = seen ? q : 0;",
        "sync c!p;",
        "sync c?p;",
        "effect for t in T { p = t };",
        "effect for t in T { n = n + a[t] };",
        "effect for t in T { n = a[t] };",
        "effect for t in T { a[t] = a[next[t]] };",
        "effect for t in T { a[t] = first() };",
        "effect for t in T { if not seen { a[t] = 1, seen = true } };",
        "effect for t in T { if a[t] { n = 1 } else { n = 2 } };",
        "effect for s, t in T { m[s][t] = m[t][s] };",
        "effect for s in T { for t in T { a[s] = b[t] } };",
    ];
    let declarations = ["T t;", "T t = 0;", "byte l[T] = {1, 2, 3};", "record { T t; } r;"];
    let texts = bodies.map(|body| one_step(SYMMETRIC, body));
    for text in texts.into_iter().chain(declarations.map(|more| one_step(&format!("{SYMMETRIC} {more}"), ""))) {
        let message = refusal(&text).unwrap_or_else(|| panic!("{text}"));
        assert!(message.contains("symmetry"), "{text}: {message}");
    }
}

#[test]
fn loops_that_do_not_depend_on_the_order_are_accepted() {
    let effects = [
        "for t in T { a[t] = a[t] + b[t], next[t] = p }",
        "for t in T { if a[t] > 0 { seen = true } }",
        "for t in T { b[next[t]] = n }",
        "for s, t in T { m[s][t] = a[s] + a[t] }",
        "for t in T { m[p][t] = 0 }",
        "for i in 0..2 { n = n + i }",
    ];
    effects.iter().for_each(|effect| assert_eq!(refusal(&one_step(SYMMETRIC, &format!("effect {effect};"))), None));
}

#[test]
fn what_grows_past_a_limit_when_written_out_is_refused() {
    let doubling = (1..40).map(|n| format!("function f{n}(v: int): bool = f{0}(v) == f{0}(v + 0);", n - 1));
    let chain = (1..2000).map(|n| format!("function f{n}(v: bool): bool = not f{}(v);", n - 1));
    let records = (1..2000).map(|n| format!("type R{n} = record {{ R{} r; }};", n - 1));
    let first = "byte x; function f0(v: int): bool = v > x;";
    let cases = [
        (one_step("byte x;", "guard forall i, j, k, l in 0..999: x != i + j + k + l;"), "operators and operands"),
        (one_step("byte x;", "effect for i, j in 0..30000 { x = 0 };"), "operators and operands"),
        (one_step(&format!("{first} {}", String::from_iter(doubling)), "guard f39(x);"), "operators and operands"),
        (one_step(&format!("{first} {}", String::from_iter(chain)), "guard f1999(x);"), "nests deeper"),
        (one_step(&format!("type R0 = bool; {}", String::from_iter(records)), ""), "1024 characters"),
        (one_step("bool a[0..999][0..999];", ""), "65536 values"),
        (one_step("channel c[0..999][0..999];", ""), "65536 values"),
        (one_step(&format!("{}bool x;", "optional ".repeat(9999)), ""), "nest deeper"),
        (one_step("bool x;", &format!("effect {}", "if x { ".repeat(9999))), "nest deeper"),
        (one_step("bool x;", &format!("guard {}x;", "x ? x : ".repeat(9999))), "nest deeper"),
        ("process P[i: 0..999][j: 0..999] { state s; init s; } system async;".to_owned(), "65536 values"),
        (
            "process P { state s; init s; trans T(i, j: 0..30000): s -> s {}; } system async;".to_owned(),
            "250000 commands",
        ),
    ];
    for (text, limit) in cases {
        let reading =
            std::thread::Builder::new().stack_size(64 << 20).spawn(move || read(&text)).unwrap().join().unwrap();
        assert!(reading.diagnostics.iter().any(|it| it.message.contains(limit)), "{limit}: {:?}", reading.diagnostics);
    }
}
