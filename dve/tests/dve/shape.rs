//! The form of the IR that back ends and traces rely on.

use spelunk_ir::{BinaryOp, Command, Expr, IntType, Model, Stmt, UnaryOp, VarId};

use crate::{model, one_step};

const MEETING: &str = "channel c; const byte K[2] = {4, 5}; byte x;
process S { byte v; state a, b; init a; commit b; trans
    a -> b { guard x == K[1] - 1 and (v and true); sync c!v; }; }
process R { state a, b; init b; commit a; trans b -> a { sync c?x; },
    a -> a {}, b -> b {}; }
system async;";

fn variable(model: &Model, name: &str) -> VarId {
    model.variables.entries().find(|(_, variable)| variable.name == name).unwrap().0
}

#[test]
fn locations_stand_beside_their_locals() {
    let model = model(MEETING);
    assert_eq!(Vec::from_iter(model.variables.iter().map(|it| it.name.as_str())), ["x", "S", "S->v", "R"]);
}

#[test]
fn a_guard_tests_locations_then_commit_then_each_conjunct() {
    use BinaryOp::{Eq, Ne};
    let model = model(MEETING);
    let [x, s, v, r] = ["x", "S", "S->v", "R"].map(|name| variable(&model, name));
    let test = Expr::with_constant;
    let nobody_committed = Expr::And(vec![test(Ne, s, 1), test(Ne, r, 0)]);
    let [meeting, committed, plain] = &*model.commands else { panic!("{:?}", model.commands) };
    let expected = Command {
        binders: Default::default(),
        label: "S: a -> b (c!), R: b -> a (c?)".to_owned(),
        line: 3,
        processes: model.processes.ids().collect(),
        moves: vec![spelunk_ir::MoveId(0), spelunk_ir::MoveId(1)],
        guard: vec![test(Eq, s, 0), test(Eq, r, 1), nobody_committed.clone(), test(Eq, x, 4), test(Ne, v, 0)],
        effect: vec![Stmt::assign(x, Expr::Var(v)), Stmt::assign(r, Expr::Const(0)), Stmt::assign(s, Expr::Const(1))],
    };
    assert_eq!(meeting, &expected);
    assert_eq!(committed.guard, [test(Eq, r, 0)]);
    assert_eq!(plain.guard, [test(Eq, r, 1), nobody_committed]);
    assert_eq!(plain.label, "R: b -> b");
}

#[test]
fn a_counter_is_a_wrapped_addition_of_a_constant() {
    let model = model(&one_step("byte x;", "effect x = x + 1;"));
    let x = variable(&model, "x");
    let sum = Expr::unary(UnaryOp::Wrap(IntType::I32), Expr::with_constant(BinaryOp::Add, x, 1));
    assert_eq!(model.commands.first().unwrap().effect[1], Stmt::assign(x, sum));
}

#[test]
fn cited_lines_are_kept_and_long_ones_cut() {
    let lines = model(MEETING).source.lines;
    assert_eq!(Vec::from_iter(lines.keys().copied()), [3, 4, 5]);
    assert_eq!(lines[&5], "    a -> a {}, b -> b {}; }");

    let lines = model(&one_step("", &format!("/* {} */", "ž".repeat(500)))).source.lines;
    assert_eq!(lines[&2].chars().count(), 203);
}

#[test]
fn the_property_is_an_automaton_and_no_process() {
    let model = model(include_str!("../../../models/starvation.dve"));
    let property = model.property.unwrap();
    assert_eq!((property.name.as_str(), property.accepting, property.edges.len()), ("Starves", vec![1], 3));
    assert_eq!(model.processes.len(), 3);
}
