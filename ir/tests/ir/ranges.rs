use spelunk_ir::random::{net, program, program_with_binders};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, Command, Expr, Model, Range, Stmt, Table, VarId};

use crate::{parse, reachable};

/// Every way to cut `block` short after a statement, at any depth.
fn beginnings(block: &[Stmt]) -> Vec<Vec<Stmt>> {
    let mut all = Vec::new();
    for (index, statement) in block.iter().enumerate() {
        let mut endings = vec![statement.clone()];
        if let Stmt::If(condition, then, otherwise) = statement {
            endings.extend(
                beginnings(then).into_iter().map(|beginning| Stmt::If(condition.clone(), beginning, Vec::new())),
            );
            endings.extend(
                beginnings(otherwise).into_iter().map(|beginning| Stmt::If(condition.clone(), Vec::new(), beginning)),
            );
        }
        all.extend(endings.into_iter().map(|last| [&block[..index], &[last]].concat()));
    }
    all
}

fn assert_covers(semantics: &Semantics, state: &State, range: impl Fn(VarId, usize) -> Range) {
    let model = semantics.model();
    for (id, variable) in model.variables.entries() {
        for (element, &value) in semantics.values(state, id).iter().enumerate() {
            let range = range(id, element);
            assert!(range.contains(value), "{} = {value} is outside {range:?} in\n{model}", variable.name);
            assert!(variable.range.covers(range));
        }
    }
}

fn assert_sound(model: &Model) {
    let (semantics, ranges) = (Semantics::new(model), model.analyses().ranges());
    let states = reachable(&semantics, 500);
    for state in &states {
        assert_covers(&semantics, state, |id, element| ranges.element(id, element));
        assert_covers(&semantics, state, |id, _| ranges.held(id));
    }
    for (id, command) in model.commands.entries() {
        let parts = beginnings(&command.effect).into_iter().map(|effect| Command { effect, ..Command::default() });
        let parts: Vec<Command> = parts.collect();
        for state in &states {
            let enabled = semantics.enabled(command, state);
            assert!(!ranges.is_dead(id) || enabled == Ok(false), "{} is alive in\n{model}", command.label);
            for midway in parts
                .iter()
                .filter(|_| enabled == Ok(true) && command.binders.is_empty())
                .flat_map(|part| semantics.fire(part, state))
            {
                assert_covers(&semantics, &midway, |id, element| ranges.held_element(id, element));
            }
        }
    }
}

#[test]
fn ranges_of_programs_are_sound() {
    (0..400).map(program).chain((0..60).map(program_with_binders)).for_each(|model| assert_sound(&model));
}

/// Adds a command that costs the analysis so much that it starts to widen at once.
fn exhausting(mut model: Model) -> Model {
    let coin = model.variables.push(parse("data coin: 0..1 = 0").variables[VarId(0)].clone());
    let table = model.tables.push(Table { name: "long".into(), values: vec![1; 70_000] });
    let either_end = Expr::Lookup(table, Box::new(Expr::with_constant(BinaryOp::Mul, coin, 69_999)));
    model.commands.push(Command { effect: vec![Stmt::assign(coin, either_end)], ..Command::default() });
    model
}

#[test]
fn widened_ranges_are_sound() {
    (400..600).map(program).for_each(|model| assert_sound(&exhausting(model)));
}

#[test]
fn ranges_of_nets_are_sound() {
    (0..60).map(net).for_each(|model| assert_sound(&model));
}

/// The ranges of the elements of the first variable.
fn first(declarations: &str) -> Vec<(i64, i64)> {
    let model = parse(declarations);
    assert_sound(&model);
    let (ranges, length) = (model.analyses().ranges(), model.variables[VarId(0)].initial.len());
    (0..length).map(|element| ranges.element(VarId(0), element)).map(|range| (range.min, range.max)).collect()
}

#[test]
fn guards_bound_counters() {
    let guards = ["j < 50", "50 > j", "j != 50", "not(j >= 50)", "i32(j + 2) <= 51", "j < n", "or(j < 9, j < 50)"];
    for guard in guards.into_iter().chain(["and(n, j - 50)", "(j < 50) & (n > 0)", "(j >= 50) == 0", "j < (n * 1)"]) {
        let text = format!(r#"data j: 0..255 = 0 data n: 0..255 = 50 command "" {{ when {guard}; j = j + 1; }}"#);
        assert_eq!(first(&text), [(0, 50)], "{guard}");
    }
    assert_eq!(first(r#"data j: -99..99 = 0 command "" { if j > -20 { j = j - 1; } else { j = 3; } }"#), [(-20, 3)]);
    assert_eq!(first(r#"data j: 0..255 = 0 command "" { j = (j + 1) % 77; }"#), [(0, 76)]);
    assert_eq!(first(r#"data j: 0..30000 = 0 command "" { j = j + 1; }"#), [(0, 30000)]);
    assert_eq!(first(r#"data j: 0..999999 = 0 command "" { when j != 777777; j = j + 1; }"#), [(0, 777_777)]);
    assert_eq!(first(r#"data j: 0..999999 = 0 command "" { when j < (777 * 1000); j = j + 1; }"#), [(0, 777_000)]);
}

#[test]
fn a_guard_holds_at_the_next_location() {
    let text = r#"data j: 0..255 = 0 location P: [a, b] = 0 process P at P
        command "" by [P] { when P == 0; when j < 40; P = 1; }
        command "" by [P] { when P == 1; }
        command "" by [P] { when P == 1; j = j + 1; P = 0; }"#;
    assert_eq!(first(text), [(0, 40)]);
}

#[test]
fn elements_are_kept_apart() {
    let text = r#"data a: 0..255 = [0, 0, 0, 9] data i: 0..1 = 0
        command "" { i = 1; a[i] = 3; } command "" { when a[2] < 7; a[2] = a[2] + 1; }"#;
    assert_eq!(first(text), [(0, 0), (0, 3), (0, 7), (9, 9)]);
}

#[test]
fn held_covers_what_no_state_shows() {
    let ranges = parse(r#"data x: 0..9 = 0 command "" { x = 7; x = 1; } command "" { x = 8; fail ""; }"#)
        .analyses()
        .ranges()
        .clone();
    assert_eq!((ranges.element(VarId(0), 0), ranges.held(VarId(0))), (Range::new(0, 1), Range::new(0, 8)));
}

#[test]
fn a_command_whose_guard_faults_is_not_dead() {
    let model = parse(r#"data x: 0..9 = 0 command "" { when x == 1; } command "" { when 1 / x; } command "" { }"#);
    let ranges = model.analyses().ranges();
    assert_eq!(model.commands.ids().map(|id| ranges.is_dead(id)).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn the_effect_of_an_edge_sees_the_state_after_the_step() {
    let text = r#"data seen: 0..9 = 0 data x: 0..9 = 0 location N: [q] = 0 command "" { x = 5; }
        property N at N accepting [] { edge 0 to 0 { when x == 0; seen = x; } }"#;
    assert_eq!(first(text), [(0, 5)]);
}

#[test]
fn places_get_their_bounds() {
    let command = r#"command "" { when q >= 1; q = q + -1; p = p + 2; }"#;
    assert_eq!(first(&format!("place p = 0 place q = 3 {command} bound p <= 7")), [(0, 7)]);
    assert_eq!(first(&format!("place p = 0 place q = 3 {command}")), [(0, spelunk_ir::MAX_TOKENS)]);
    assert_eq!(first(&format!("place idle = 4 place p = 0 place q = 3 {command}")), [(4, 4)]);
}

#[test]
fn too_much_work_gives_the_declared_range() {
    let (zeros, commands) = (vec!["0"; 50_000].join(", "), r#"command "" { a[i] = 1; i = 49999; }"#.repeat(200));
    let ranges =
        parse(&format!("data a: 0..9 = [{zeros}] data i: 0..49999 = 0 {commands}")).analyses().ranges().clone();
    assert_eq!(ranges.element(VarId(0), 49_999), Range::new(0, 9));
}
