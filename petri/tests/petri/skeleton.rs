//! The skeleton against the coloured net, step by step.

use fastrand::Rng;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, Expr, Model, UnaryOp};
use spelunk_petri::coloured::{self, Limits, random, unfold};
use spelunk_petri::{Skeleton, skeleton};

fn count(model: &Model, rng: &mut Rng) -> Expr {
    let place = rng.choice(&model.colouring.as_ref().unwrap().places).unwrap();
    match rng.u8(..6) {
        0 => place.tokens_of(model, rng.u64(..place.domain.size())),
        1 => Expr::Sum(vec![place.tokens(model), count(model, rng)]),
        _ => place.tokens(model),
    }
}

fn goal(model: &Model, rng: &mut Rng, depth: u8) -> Expr {
    match rng.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => Expr::binary(BinaryOp::Ge, count(model, rng), Expr::Const(rng.i64(0..4))),
        1 => Expr::binary(BinaryOp::Le, count(model, rng), count(model, rng)),
        2 | 3 => Expr::Or(
            rng.choice(model.transitions())
                .unwrap()
                .commands()
                .map(|command| model.commands[command].enabled())
                .collect(),
        ),
        4 => Expr::And(vec![goal(model, rng, depth - 1), goal(model, rng, depth - 1)]),
        5 => Expr::Or(vec![goal(model, rng, depth - 1), goal(model, rng, depth - 1)]),
        6 => Expr::And(vec![Expr::Deadlock, goal(model, rng, depth - 1)]),
        _ => Expr::unary(UnaryOp::Not, goal(model, rng, depth - 1)),
    }
}

fn forget(coloured: &Semantics, skeleton: &Skeleton, state: &State) -> State {
    let places = coloured.model().places();
    let tokens =
        |name: &str| coloured.evaluate(&places.iter().find(|place| place.name == name).unwrap().tokens, state).unwrap();
    State(skeleton.model.variables.iter().map(|place| tokens(&place.name)).collect())
}

/// Says how often a goal was ruled out, and how many places the skeleton has.
fn check(model: &Model, seed: u64) -> (usize, usize) {
    let (skeleton, mut rng, mut ruled_out) = (skeleton(model).unwrap(), Rng::with_seed(seed), 0);
    let (coloured, plain) = (Semantics::new(model), Semantics::new(&skeleton.model));
    let mut state = coloured.initial();
    assert_eq!(forget(&coloured, &skeleton, &state), plain.initial(), "seed {seed}");
    for _ in 0..8 {
        let (marking, goal, count) =
            (forget(&coloured, &skeleton, &state), goal(model, &mut rng, 2), count(model, &mut rng));
        if skeleton.over(&goal).is_some_and(|over| plain.evaluate(&over, &marking) == Ok(0)) {
            assert_eq!(coloured.evaluate(&goal, &state), Ok(0), "seed {seed}");
            ruled_out += 1;
        }
        if let Some(value) = skeleton.value(&count) {
            assert_eq!(plain.evaluate(&value, &marking), coloured.evaluate(&count, &state), "seed {seed}");
        }
        let (steps, images) = (coloured.successors(&state).unwrap(), plain.successors(&marking).unwrap());
        for target in steps.iter().map(|step| forget(&coloured, &skeleton, &step.target)) {
            assert!(images.iter().any(|image| image.target == target), "seed {seed}");
        }
        state = rng.choice(steps).map_or(state, |step| step.target);
    }
    (ruled_out, skeleton.model.variables.len())
}

#[test]
fn the_skeleton_follows_every_step_and_meets_every_goal() {
    let (mut ruled_out, mut places, mut counted_when_folded) = ([0, 0], 0, 0);
    for seed in 0..400 {
        let net = random::net(seed);
        let unfolded = check(&coloured::lower(&net, &unfold(&net, &Limits::default()).unwrap()), seed);
        let folded = check(&coloured::fold(&net).unwrap(), seed);
        assert_eq!(unfolded.1, net.places.len());
        ruled_out = [ruled_out[0] + unfolded.0, ruled_out[1] + folded.0];
        (places, counted_when_folded) = (places + unfolded.1, counted_when_folded + folded.1);
    }
    spelunk_ir::floor!(ruled_out.iter().all(|&count| count > 200), "{ruled_out:?}");
    spelunk_ir::floor!(counted_when_folded > places * 3 / 4, "{counted_when_folded} of {places}");
}

#[test]
fn a_plain_net_has_no_skeleton() {
    assert!(skeleton(&spelunk_petri::lower(&spelunk_petri::random::net(0))).is_none());
}
