use spelunk_ir::{CommandId, Expr, Flaw, MAX_DEPTH, Model, ProcessId, Site, TableId, UnaryOp, VarId, verify};

use crate::parse;

#[test]
fn each_broken_rule_is_found_at_its_place() {
    let base = "data x: 0..1 = 0 data a: 0..1 = [0] location L: [s] = 0 place p = 1 place q = 0";
    let edge = |body: &str| format!("property N at L accepting [] {{ edge 0 to 0 {{ {body} }} }}");
    let cases = [
        ("", "data y: 0..1 = 2", "initial value 2"),
        ("", "data y: 0..1 = []", "at least one"),
        ("", "table t@0 = []", "at least one"),
        ("", "place r = [1]", "part of one multiset"),
        ("", "location M: [s, s] = 0", "used twice"),
        ("", "process P at x", "does not hold locations"),
        ("process P at L", "process Q at L", "already the location"),
        ("process P at L", r#"command "" by [P, P] { }"#, "listed twice"),
        ("", r#"command "" { when a; }"#, "needs an index"),
        ("", r#"command "" { x[0] = 0; }"#, "takes no index"),
        ("", r#"command "" { let $0 = $0; }"#, "not in scope"),
        ("", r#"command "" { if x { let $0 = 0; } x = $0; }"#, "not in scope"),
        (r#"command "" { let $0 = 0; }"#, r#"command "" { when $0; }"#, "not in scope"),
        ("", r#"command "" { if x { let $0 = 0; } else { let $0 = 1; } }"#, "set twice"),
        ("", r#"command "" { when deadlock(); }"#, "deadlock"),
        ("", "property N at L accepting [1] { }", "no location 1"),
        (&edge(""), r#"command "" { L = 0; }"#, "only taking an edge"),
        ("bound p <= 1", r#"command "" { p = 1; }"#, "only the firings"),
        ("", "bound x <= 1", "does not hold tokens"),
        ("", "bound p <= 0", "initial state"),
        ("", "dependency p = 0 + 1 * q", "initial state"),
        ("", "dependency p = 0 + 1 * p", "is dependent"),
        ("dependency p = 1", "dependency p = 1", "is dependent"),
        ("dependency p = 1", "unit [p]", "is dependent"),
        ("unit [p]", "unit [q, p]", "already in a unit"),
    ];
    let check = |text: String, culprit: &str, message| {
        let error = text.parse::<Model>().unwrap_err();
        assert!(error.message.contains(message), "{culprit}: {error}");
        assert_eq!(&text[error.span], culprit);
    };
    for (context, culprit, message) in cases {
        check(format!("spelunk-ir 1 {base} {context} {culprit} end"), culprit, message);
    }
    for (body, message) in [("x = 1;", "both a command and"), ("L = 0;", "only taking"), ("a[0] = deadlock();", "ask")]
    {
        let text = format!(r#"spelunk-ir 1 {base} command "" {{ x = 0; }} {} end"#, edge(body));
        check(text, &format!("edge 0 to 0 {{ {body} }}"), message);
    }
}

fn flaw_after(damage: impl FnOnce(&mut spelunk_ir::Command)) -> Option<Flaw> {
    let mut model = parse(r#"command "" { }"#);
    damage(&mut model.commands[CommandId(0)]);
    verify(&model).err().inspect(|error| assert_eq!(error.site, Site::Command(CommandId(0)))).map(|error| error.flaw)
}

#[test]
fn ids_have_to_exist() {
    let lookup = Expr::Lookup(TableId(1), Box::new(Expr::Const(0)));
    assert_eq!(flaw_after(|command| command.guard.push(Expr::Var(VarId(0)))), Some(Flaw::UnknownVariable(VarId(0))));
    assert_eq!(flaw_after(|command| command.guard.push(lookup)), Some(Flaw::UnknownTable(TableId(1))));
    assert_eq!(flaw_after(|command| command.processes.push(ProcessId(2))), Some(Flaw::UnknownProcess(ProcessId(2))));
}

#[test]
fn depth_is_bounded() {
    let nested = |depth| (1..depth).fold(Expr::Const(0), |inner, _| Expr::unary(UnaryOp::Not, inner));
    assert_eq!(flaw_after(|command| command.guard.push(nested(MAX_DEPTH))), None);
    assert_eq!(flaw_after(|command| command.guard.push(nested(MAX_DEPTH + 1))), Some(Flaw::TooDeep));
}
