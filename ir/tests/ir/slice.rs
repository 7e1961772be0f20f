use std::collections::BTreeSet;

use spelunk_ir::random::{MAX_STATES, program, program_with_binders};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Expr, Id, Model, VarId, slice};

/// Every reachable state, and the commands that fault in one. A fault ends its own step only.
fn search(model: &Model) -> Option<(BTreeSet<State>, BTreeSet<CommandId>)> {
    let semantics = Semantics::new(model);
    let (mut states, mut faulty) = (BTreeSet::from([semantics.initial()]), BTreeSet::new());
    let mut pending = vec![semantics.initial()];
    while let Some(state) = pending.pop() {
        for (id, command) in model.commands.entries() {
            for binding in semantics.bindings(command, &state) {
                match binding.and_then(|binding| semantics.fire_under(command, binding, &state)) {
                    Ok(target) => pending.extend(states.insert(target.clone()).then_some(target)),
                    Err(_) => _ = faulty.insert(id),
                }
            }
        }
        if states.len() > MAX_STATES / 4 {
            return None;
        }
    }
    Some((states, faulty))
}

fn values(model: &Model, states: &BTreeSet<State>, observed: &[Expr]) -> BTreeSet<Vec<Option<i64>>> {
    let semantics = Semantics::new(model);
    states.iter().map(|state| observed.iter().map(|expr| semantics.evaluate(expr, state).ok()).collect()).collect()
}

#[test]
fn a_slice_keeps_the_observed_values_and_the_faults() {
    let (mut fewer_states, mut fewer_commands, mut with_faults) = (0, 0, 0);
    for seed in 0..300 {
        let model = Model { property: None, ..if seed % 5 == 0 { program_with_binders(seed) } else { program(seed) } };
        let Some((states, faulty)) = search(&model) else { continue };
        let elements = |variable| model.elements(VarId::new(variable % model.variables.len())).take(2).collect();
        for observed in [elements(seed as usize), elements(seed as usize / 3), vec![Expr::Deadlock], Vec::new()] {
            let Some(slice) = slice(&model, &observed) else { continue };
            let (its_states, its_faulty) = search(&slice.model).expect("a slice has no more states");
            assert_eq!(
                values(&slice.model, &its_states, &slice.observed),
                values(&model, &states, &observed),
                "seed {seed}"
            );
            assert_eq!(
                BTreeSet::from_iter(its_faulty.iter().map(|&command| slice.commands[command])),
                faulty,
                "seed {seed}"
            );
            fewer_states += usize::from(its_states.len() < states.len());
            fewer_commands += usize::from(slice.commands.len() < model.commands.len());
            with_faults += usize::from(!faulty.is_empty());
        }
    }
    spelunk_ir::floor!(
        fewer_states.min(fewer_commands) > 50 && with_faults > 5,
        "{fewer_states} {fewer_commands} {with_faults}"
    );
}
