use serde_json::{Value as Json, json};
use spelunk_ir::random;
use spelunk_ir::semantics::{Semantics, State};

use super::*;

/// A seeded walk on the reference semantics, which becomes a lasso if it meets a state again.
fn wander(model: &Model, seed: u64) -> Path {
    let semantics = Semantics::new(model);
    let (mut states, mut path) = (vec![semantics.initial()], Path { steps: Vec::new(), loop_from: None });
    while path.steps.len() < 30 && path.loop_from.is_none() {
        let mut steps = semantics.successors(states.last().unwrap()).unwrap_or_default();
        if steps.is_empty() {
            break;
        }
        let step = steps.swap_remove((seed as usize * 31 + states.len().pow(3) / 3) % steps.len());
        // Not every cycle of a product is accepted, and only an accepted one replays.
        path.loop_from = states.iter().position(|state| *state == step.target).filter(|_| model.property.is_none());
        states.push(step.target.clone());
        path.steps.push(step);
    }
    path
}

fn saved(trace: &Trace) -> Json {
    let mut text = Vec::new();
    file::write(&mut text, &Default::default(), &[file::Entry { name: "walk", ends_in: None, formula: None, trace }])
        .unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn replay(model: &Model, file: &Json) -> Result<(), Box<Misfit>> {
    Replayer::new(model).replay(&file::read(&file.to_string()).unwrap()[0])
}

fn walks() -> impl Iterator<Item = (u64, Model, Trace)> {
    (0..150).flat_map(|seed| [(seed, random::program(seed)), (seed, random::net(seed))]).map(|(seed, model)| {
        let trace = Trace::of(&model, &wander(&model, seed));
        (seed, model, trace)
    })
}

#[test]
fn random_walks_survive_saving_and_renumbering() {
    for (seed, mut model, trace) in walks() {
        assert_eq!(replay(&model, &saved(&trace)), Ok(()), "seed {seed}");
        model.commands.reverse();
        model.commands.iter_mut().for_each(|command| command.line += 7);
        assert_eq!(replay(&model, &saved(&trace)), Ok(()), "seed {seed}, renumbered");
    }
}

#[test]
fn a_tampered_step_is_named() {
    let mut tampered = 0;
    for (seed, model, trace) in walks().filter(|(.., trace)| !trace.steps.is_empty()) {
        let (index, mut file) = (seed as usize % trace.steps.len(), saved(&trace));
        file["traces"][0]["trace"]["steps"][index]["changes"][&*trace.initial.0[0].0] = json!(i64::MIN + 12_345);
        let spot = replay(&model, &file).unwrap_err().spot;
        assert_eq!(spot, Spot::Step(index + 1, trace.steps[index].label.clone()), "seed {seed}");
        tampered += 1;
    }
    spelunk_ir::floor!(tampered > 100);
}

/// The path of these commands in a product whose automaton has one variable.
fn product_path(model: &Model, commands: &[Option<u32>], loop_from: usize) -> Path {
    let semantics = Semantics::new(model);
    let step = |state: &mut State, command: &Option<u32>| {
        let command = command.map(CommandId);
        *state = command.map_or(state.clone(), |id| semantics.fire(&model.commands[id], state).unwrap());
        Some(Step { command, target: State([&state.0[..], &[1]].concat()) })
    };
    Path { steps: commands.iter().scan(semantics.initial(), step).collect(), loop_from: Some(loop_from) }
}

const TOGGLE: &str = r#"spelunk-ir 1 place a = 1 place b = 0
    command "on" { when a >= 1; a = a + -1; b = b + 1; }
    command "off" { when b >= 1; b = b + -1; a = a + 1; }
    command "leave" { when (a + b) >= 1; a = 0; b = 0; }
    command "now and then" { when b >= 1; } end"#;

#[test]
fn a_lasso_is_projected_and_tightened_and_names_whom_it_starves() {
    let model: Model = TOGGLE.parse().unwrap();
    let trace = Trace::of(&model, &product_path(&model, &[0, 1, 0, 1, 0, 1, 0].map(Some), 3));
    assert_eq!((trace.steps.len(), trace.loop_from, trace.initial.0.len()), (2, Some(0), 2));
    assert_eq!(trace.starved, [Name::from("leave")]);
    assert_eq!(replay(&model, &saved(&trace)), Ok(()));

    let mut open = saved(&trace);
    open["traces"][0]["trace"]["loop_from"] = json!(1);
    assert!(matches!(replay(&model, &open).unwrap_err().cause, Cause::Open { .. }));
}

#[test]
fn a_deadlock_that_repeats_is_a_loop_without_steps() {
    let model: Model = TOGGLE.parse().unwrap();
    let trace = Trace::of(&model, &product_path(&model, &[Some(2), None, None], 2));
    assert_eq!((trace.steps.len(), trace.loop_from, trace.deadlock.is_some()), (1, Some(1), true));
    assert_eq!(replay(&model, &saved(&trace)), Ok(()));
}
