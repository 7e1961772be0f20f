//! The stepper against the reference semantics, on random walks that also go back.

use spelunk_ir::{BinaryOp, Expr, Model, random};

use super::*;

/// Conditions that cannot fault.
fn conditions(model: &Model) -> Vec<Expr> {
    let cells = || model.variables.ids().flat_map(|variable| model.elements(variable));
    let sums = [0, 1].map(|start| Expr::Sum(cells().skip(start).step_by(2).collect()));
    let ops = [BinaryOp::Eq, BinaryOp::Lt, BinaryOp::Ge, BinaryOp::Ne, BinaryOp::BitAnd];
    let mut conditions = Vec::from(ops.map(|op| Expr::binary(op, sums[0].clone(), sums[1].clone())));
    conditions.push(Expr::Or(vec![conditions[1].clone(), Expr::And(cells().take(2).collect())]));
    conditions.extend(cells().map(|cell| Expr::binary(BinaryOp::Gt, cell, Expr::Const(1))).take(4));
    conditions.extend(model.is_net().then_some(Expr::Deadlock));
    conditions
}

fn models() -> impl Iterator<Item = (u64, Model)> {
    (0..300).map(|seed| (seed, Model { property: None, ..[random::program, random::net][seed as usize % 2](seed) }))
}

#[test]
fn it_knows_what_is_enabled_and_what_holds() {
    for (seed, model) in models() {
        let (mut circuit, conditions) = (Circuit::new(&model).unwrap(), conditions(&model));
        let literals = Vec::from_iter(conditions.iter().map(|condition| circuit.literal(condition)));
        let (mut stepper, semantics, mut rng) =
            (Stepper::new(circuit), Semantics::new(&model), fastrand::Rng::with_seed(seed));
        let mut states = vec![(semantics.initial(), stepper.fingerprint())];
        for _ in 0..60 {
            let (state, fingerprint) = states.last().unwrap().clone();
            assert_eq!((stepper.state(), stepper.fingerprint()), (&state, fingerprint), "seed {seed}");
            let mut enabled = stepper.enabled().to_vec();
            enabled.sort();
            let expected =
                model.commands.ids().filter(|&id| semantics.enabled(&model.commands[id], &state) == Ok(true));
            // A guard that faults is not told from one that is false or true, and whoever reports a path replays it.
            if semantics.successors(&state).is_ok() {
                assert_eq!(enabled, Vec::from_iter(expected), "seed {seed}");
            }
            for (condition, &literal) in conditions.iter().zip(&literals) {
                assert_eq!(stepper.holds(literal), semantics.evaluate(condition, &state) != Ok(0), "seed {seed}");
            }
            match rng.choice(enabled).filter(|_| rng.u8(..4) > 0) {
                Some(command) => {
                    let (target, foreseen) =
                        (semantics.fire(&model.commands[command], &state), stepper.fingerprint_after(command));
                    assert_eq!(stepper.fire(command), target.is_ok(), "seed {seed}");
                    states.extend(target.map(|target| (target, foreseen.unwrap_or(stepper.fingerprint()))));
                }
                None if states.len() > 1 && rng.bool() => {
                    stepper.undo();
                    states.pop();
                }
                None => {
                    stepper.restart();
                    states.truncate(1);
                }
            }
        }
    }
}

#[test]
fn a_goal_without_helpful_commands_is_unreachable() {
    let mut hopeless = 0;
    for (seed, model) in models().filter(|(_, model)| model.is_net()) {
        let semantics = Semantics::new(&model);
        let Ok(space) = semantics.explore(random::MAX_STATES) else { continue };
        for goal in conditions(&model).iter().filter(|goal| semantics.evaluate(goal, &semantics.initial()) == Ok(0)) {
            let mut circuit = Circuit::new(&model).unwrap();
            let (literal, mut stepper, mut helpful) = (circuit.literal(goal), Stepper::new(circuit), Vec::new());
            let mut guide = Guide::new(&stepper);
            guide.helpful(&mut stepper, literal, 1, &mut helpful);
            assert!(
                guide.distance(&mut stepper, literal) > 0 && helpful.iter().all(|&command| stepper.is_enabled(command))
            );
            let is_reachable = space.states.iter().any(|state| semantics.evaluate(goal, state) != Ok(0));
            assert!(!is_reachable || !helpful.is_empty(), "seed {seed}");
            hopeless += usize::from(helpful.is_empty());
        }
    }
    spelunk_ir::floor!(hopeless > 10);
}
