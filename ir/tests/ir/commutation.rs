use spelunk_ir::commutation::skippable;
use spelunk_ir::random::{net, program};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{CommandId, Id, Model};

use crate::reachable;

/// The pairs (t, u) whose bit is set.
fn pairs(model: &Model) -> Vec<(CommandId, CommandId)> {
    let Some(bits) = skippable(model) else { return Vec::new() };
    let words = model.commands.len().div_ceil(64);
    assert_eq!(bits.len(), model.commands.len() * words);
    let set = (0..bits.len() * 64).filter(|bit| bits[bit / 64] >> (bit % 64) & 1 == 1);
    set.map(|bit| (CommandId::new(bit / (words * 64)), CommandId::new(bit % (words * 64)))).collect()
}

/// Checks every set bit in the first reachable states, and gives the number of diamonds that it has seen.
fn diamonds(model: &Model) -> usize {
    let (semantics, pairs) = (Semantics::new(model), pairs(model));
    assert!(pairs.iter().all(|(t, u)| u < t));
    let step = |id: CommandId, state: &_| {
        let command = &model.commands[id];
        (semantics.enabled(command, state) == Ok(true)).then(|| semantics.fire(command, state).ok())
    };
    let mut diamonds = 0;
    for state in reachable(&semantics, 300) {
        for row in pairs.chunk_by(|a, b| a.0 == b.0) {
            let Some(Some(after_t)) = step(row[0].0, &state) else { continue };
            for &(t, u) in row {
                let Some(after_both) = step(u, &after_t) else { continue };
                let swapped = step(u, &state).map(|after_u| after_u.map(|after_u| step(t, &after_u)));
                assert_eq!(swapped, Some(after_both.map(|it| Some(Some(it)))), "{t:?} {u:?} in\n{model:?}");
                diamonds += 1;
            }
        }
    }
    diamonds
}

#[test]
fn marked_commands_of_programs_move_left() {
    assert!((0..400).map(|seed| diamonds(&program(seed))).sum::<usize>() > 5000);
}

#[test]
fn marked_commands_of_nets_move_left() {
    assert!((0..100).map(|seed| diamonds(&net(seed))).sum::<usize>() > 5000);
}
