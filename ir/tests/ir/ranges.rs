use spelunk_ir::random::{net, program};
use spelunk_ir::ranges::Ranges;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Command, Model, Range, Stmt, VarId};

use crate::reachable;

/// Every way to cut `block` short after a statement, at any depth.
fn beginnings(block: &[Stmt]) -> Vec<Vec<Stmt>> {
    let mut all = Vec::new();
    for (index, statement) in block.iter().enumerate() {
        let mut endings = vec![statement.clone()];
        if let Stmt::If(condition, then, otherwise) = statement {
            endings.extend(beginnings(then).into_iter().map(|it| Stmt::If(condition.clone(), it, Vec::new())));
            endings.extend(beginnings(otherwise).into_iter().map(|it| Stmt::If(condition.clone(), Vec::new(), it)));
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
            assert!(range.contains(value), "{} = {value} is outside {range:?} in\n{model:?}", variable.name);
            assert!(variable.range.covers(range));
        }
    }
}

fn assert_sound(model: &Model) {
    let (semantics, ranges) = (Semantics::new(model), Ranges::of(model));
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
            assert!(!ranges.is_dead(id) || enabled == Ok(false), "{} is alive in\n{model:?}", command.label);
            for midway in parts.iter().filter(|_| enabled == Ok(true)).flat_map(|part| semantics.fire(part, state)) {
                assert_covers(&semantics, &midway, |id, element| ranges.held_element(id, element));
            }
        }
    }
}

#[test]
fn ranges_of_programs_are_sound() {
    (0..400).map(program).for_each(|model| assert_sound(&model));
}

#[test]
fn ranges_of_nets_are_sound() {
    (0..60).map(net).for_each(|model| assert_sound(&model));
}
