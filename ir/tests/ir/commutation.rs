use spelunk_ir::commutation::skippable;
use spelunk_ir::random::{net, program};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{CommandId, Id, Model};

use crate::{parse, reachable};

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
                assert_eq!(swapped, Some(after_both.map(|target| Some(Some(target)))), "{t:?} {u:?} in\n{model}");
                diamonds += 1;
            }
        }
    }
    diamonds
}

#[test]
fn marked_commands_of_programs_move_left() {
    spelunk_ir::floor!((0..400).map(|seed| diamonds(&program(seed))).sum::<usize>() > 5000);
}

#[test]
fn marked_commands_of_nets_move_left() {
    spelunk_ir::floor!((0..100).map(|seed| diamonds(&net(seed))).sum::<usize>() > 5000);
}

#[test]
fn each_rule_sets_its_bit() {
    let cases = [
        ("x = 1;", "y = 1;", true),
        ("x = 1;", "y = x;", false),
        ("x = 1;", "x = 1;", true),
        ("x = 1;", "x = 2;", false),
        ("x = 1;", "if y { x = 1; }", false),
        ("a[0] = 1;", "a[1] = 2;", true),
        ("a[0] = 1;", "a[x] = 2;", false),
        ("when x != 3;", "when x == 0; x = 1;", true),
        ("when x < 1;", "when x == 1; x = 0;", false),
        ("when x == 1; y = 1;", "when x == 1; x = 1;", true),
        ("when p >= 1; p = p + -1;", "when p >= 1; p = p + -1;", true),
        ("p = p + 1;", "when p >= 1; p = p + -1;", true),
        ("when p >= 1; p = p + -1;", "p = p + 1;", false),
        ("when p >= 1;", "when p >= 1; p = p + -1;", true),
        ("when p >= 1; p = p + -1;", "when p >= 1;", false),
    ];
    for (u, t, moves_left) in cases {
        let variables = "data x: 0..9 = 0 data y: 0..9 = 0 data a: 0..9 = [0, 0] place p = 2";
        let model = parse(&format!(r#"{variables} command "" {{ {u} }} command "" {{ {t} }}"#));
        assert_eq!(skippable(&model), moves_left.then(|| vec![0, 1]), "{u} over {t}");
    }
}

#[test]
fn a_cell_with_very_many_uses_counts_as_read_and_written() {
    let step = |from| format!(r#"command "" {{ when x == {from}; x = {}; }}"#, from + 1);
    let steps: String = (0..200).map(step).collect();
    let model = parse(&format!(r#"data x: 0..255 = 0 {steps} command "" {{ }}"#));
    assert_eq!(pairs(&model), (0..200).map(|u| (CommandId(200), CommandId(u))).collect::<Vec<_>>());
}
