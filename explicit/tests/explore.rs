//! `explore` finds what the reference exploration finds, whatever the settings.

use std::sync::Arc;

use spelunk_explicit::{Backend, Context, Optimisation, Settings, Stop, Unbounded, explore};
use spelunk_ir::Model;
use spelunk_ir::random::{self, Halt, MAX_STATES, StateSpace};
use spelunk_ir::semantics::{Semantics, State};

fn settings(seed: u64, backend: Backend) -> Settings {
    Settings { max_states: Some(4 * MAX_STATES as u64), ..Settings::random(seed, backend) }
}

/// Returns the kind of outcome.
fn check(model: Model, seed: u64, backend: Backend) -> &'static str {
    check_with(model, seed, &settings(seed, backend))
}

fn check_with(model: Model, seed: u64, settings: &Settings) -> &'static str {
    let model = Arc::new(model);
    let found = explore(&model, &Context::new(settings.clone())).unwrap();
    match (Semantics::new(&model).explore(MAX_STATES), &found.stopped) {
        (Ok(space), None) => {
            let counts = (found.counts.states, found.counts.transitions, found.counts.deadlocks);
            assert_eq!(counts, (space.states.len() as u64, space.transitions, space.deadlocks), "seed {seed}");
            let tokens = found.tokens.map(|most| (most.in_place as i128, most.per_marking as i128));
            assert_eq!(tokens, model.is_net().then(|| token_maxima(&space)), "seed {seed}");
            "finite"
        }
        (Err(Halt::Fault(_)), Some(Stop::Fault(report))) => {
            let steps = report.trace.as_ref().expect("nothing limits the search for it").steps.len();
            let (depth, faulty) = nearest_faults(&model);
            assert_eq!(steps, depth, "seed {seed}");
            assert!(faulty.iter().any(|state| Semantics::new(&model).successors(state) == Err(report.fault.clone())));
            "fault"
        }
        (Err(Halt::TooManyStates), Some(Stop::Unbounded(proof))) => {
            assert!(is_pump(&model, proof), "seed {seed}: {proof:?}");
            "unbounded"
        }
        (Err(Halt::TooManyStates), _) if found.counts.states > MAX_STATES as u64 => "large",
        (expected, found) => {
            panic!("seed {seed}: expected {:?}, found {found:?}", expected.map(|graph| graph.states.len()))
        }
    }
}

fn token_maxima(space: &StateSpace) -> (i128, i128) {
    let in_place = space.states.iter().flat_map(|marking| &marking.0).max().copied();
    let per_marking = space.states.iter().map(|marking| marking.0.iter().sum::<i64>()).max();
    (in_place.unwrap_or(0).into(), per_marking.unwrap_or(0).into())
}

/// The first breadth-first level in which a state faults: its depth and its states.
fn nearest_faults(model: &Model) -> (usize, Vec<State>) {
    let semantics = Semantics::new(model);
    let (mut depth, mut level) = (0, vec![semantics.initial()]);
    let mut seen = std::collections::HashSet::from([semantics.initial()]);
    while let Ok(steps) = level.iter().map(|state| semantics.successors(state)).collect::<Result<Vec<_>, _>>() {
        level =
            steps.into_iter().flatten().map(|step| step.target).filter(|target| seen.insert(target.clone())).collect();
        depth += 1;
    }
    (depth, level)
}

/// Whether the cycle can fire many times after the prefix, each time losing no token and adding some to the place.
fn is_pump(model: &Model, proof: &Unbounded) -> bool {
    let semantics = Semantics::new(model);
    let fire = |marking: State, label: &String| {
        let mut steps = semantics.successors(&marking).ok()?.into_iter();
        Some(steps.find(|step| step.command.is_some_and(|id| model.commands[id].label == *label))?.target)
    };
    let place = model.variables.iter().position(|variable| variable.name == proof.place).unwrap();
    let lap = |before: State, _| {
        let after = proof.cycle.iter().try_fold(before.clone(), fire)?;
        let covers = after.0.iter().zip(&before.0).all(|(after, before)| after >= before);
        (covers && after.0[place] > before.0[place]).then_some(after)
    };
    proof.prefix.iter().try_fold(semantics.initial(), fire).and_then(|start| (0..20).try_fold(start, lap)).is_some()
}

#[test]
fn programs() {
    let outcomes: Vec<_> = (0..500).map(|seed| check(random::program(seed), seed, Backend::Interpret)).collect();
    assert!(outcomes.contains(&"finite") && outcomes.contains(&"fault"));
}

#[test]
fn nets() {
    let outcomes: Vec<_> = (0..300).map(|seed| check(random::net(seed), seed, Backend::Interpret)).collect();
    assert!(outcomes.contains(&"finite") && outcomes.contains(&"unbounded"));
}

#[test]
fn nets_with_special_arcs() {
    let check = |seed, backend| check(spelunk_petri::lower(&spelunk_petri::random::net(seed)), seed, backend);
    let outcomes: Vec<_> = (0..400).map(|seed| check(seed, Backend::Interpret)).collect();
    assert!(outcomes.contains(&"finite") && outcomes.contains(&"unbounded"));
    assert!((0..6).map(|seed| check(seed, Backend::Native)).any(|outcome| outcome == "finite"));
}

/// Here a place with one token has a whole byte, and the index must still see it as one field.
#[test]
fn unpacked_nets_on_the_index() {
    let mut settings = settings(0, Backend::Interpret);
    settings.disabled = vec![Optimisation::Packing, Optimisation::Sieve];
    for seed in 200..300 {
        check_with(random::net(seed), seed, &settings);
    }
}

#[test]
fn compiled_programs_and_nets() {
    for seed in 1000..1005 {
        check(random::program(seed), seed, Backend::Native);
        check(random::net(seed), seed, Backend::Native);
    }
}
