use spelunk_ir::access::Cell;
use spelunk_ir::analyses::{Test, Update};
use spelunk_ir::random::{net, program};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Model, Range, VarId};

use crate::{parse, reachable};

/// The cell at each position of a state.
fn cells(model: &Model) -> Vec<Cell> {
    let of = |(variable, declared): (VarId, &spelunk_ir::Variable)| {
        let is_array = declared.is_array;
        (0..declared.initial.len() as u32).map(move |index| Cell { variable, element: is_array.then_some(index) })
    };
    model.variables.entries().flat_map(of).collect()
}

/// Calls `check` on each step without a fault from the first reachable states of random models.
fn each_step(mut check: impl FnMut(&Model, CommandId, &State, &State)) {
    for model in (0..120).map(|seed| Model { property: None, ..[program, program, net][seed as usize % 3](seed) }) {
        let semantics = Semantics::new(&model);
        for state in reachable(&semantics, 10).iter().take(10) {
            for step in semantics.successors(state).into_iter().flatten() {
                check(&model, step.command.unwrap(), state, &step.target);
            }
        }
    }
}

#[test]
fn every_step_changes_what_its_summary_says() {
    let mut changed = 0;
    each_step(|model, command, source, target| {
        let summary = model.analyses().summary(command);
        for ((cell, &before), &after) in cells(model).into_iter().zip(&source.0).zip(&target.0) {
            let is_covered = match summary.update(cell).unwrap_or(Update::Add(0)) {
                Update::Add(amount) => after == before + amount,
                Update::Set(value) => after == value,
                Update::Maybe(values) => after == before || values.contains(after),
            };
            let from = summary.writes.iter().find(|write| write.cell == cell).and_then(|write| write.from);
            assert!(is_covered && from.is_none_or(|from| from == before), "{cell:?} by {command:?} in\n{model}");
            changed += usize::from(before != after);
        }
    });
    spelunk_ir::floor!(changed > 500);
}

#[test]
fn what_a_command_does_not_read_makes_no_difference() {
    let mut varied = 0;
    each_step(|model, id, source, target| {
        let (summary, semantics, command) = (model.analyses().summary(id), Semantics::new(model), &model.commands[id]);
        for (position, cell) in cells(model).into_iter().enumerate().take(12) {
            let (old, range) = (source.0[position], model.variables[cell.variable].range);
            let new = if old < range.max { old + 1 } else { range.min };
            let sees = |test| match test {
                Test::Value => true,
                Test::Equals(value) => (old == value) != (new == value),
                Test::AtMost(value) => (old <= value) != (new <= value),
            };
            let anywhere = Cell { element: None, ..cell };
            if summary.reads.iter().any(|read| [cell, anywhere].contains(&read.cell) && sees(read.test)) {
                continue;
            }
            let mut other = source.clone();
            other.0[position] = new;
            assert_eq!(semantics.enabled(command, &other), Ok(true), "{cell:?} by {id:?} in\n{model}");
            let mut other = semantics.fire(command, &other).unwrap();
            if !summary.writes.iter().any(|write| write.cell == cell && write.is_certain) {
                other.0[position] = target.0[position];
            }
            assert_eq!(&other, target, "{cell:?} by {id:?} in\n{model}");
            varied += 1;
        }
    });
    spelunk_ir::floor!(varied > 500);
}

#[test]
fn a_changed_model_is_analysed_again() {
    let mut model = parse(r#"data x: 0..9 = 0 command "" { x = 1; }"#);
    assert_eq!(model.analyses().ranges().held(VarId(0)), Range::new(0, 1));
    assert!(std::ptr::eq(model.analyses().ranges(), model.analyses().ranges()));
    assert_eq!(model, model.clone());
    model.variables[VarId(0)].initial = vec![5];
    assert_eq!(model.analyses().ranges().held(VarId(0)), Range::new(1, 5));
    let idle = Model { commands: Default::default(), ..model };
    assert_eq!(idle.analyses().ranges().held(VarId(0)), Range::single(5));
}

#[test]
fn the_text_form_keeps_the_locals_of_the_property() {
    let mut with_property = 0;
    for model in (0..50).map(program).filter(|model| model.property.is_some()) {
        let read: Model = Model { property: None, ..model.clone() }.to_string().parse().unwrap();
        assert_eq!((read.property_variables().len(), read.property_variables()), (2, model.property_variables()));
        with_property += 1;
    }
    spelunk_ir::floor!(with_property > 0);
}
