//! A shorter way to a goal, from one that a walk has taken.
//!
//! Loops are cut out, and then ever smaller stretches are left out on trial, as in delta debugging (Zeller and
//! Hildebrandt, 2002). A later step that is then disabled is left out too.

use foldhash::HashMap;
use spelunk_ir::{CommandId, Expr, Model};

use super::{Circuit, Literal, Stepper};

/// About half a second.
const WORK: u64 = 1 << 27;

/// Steps to a state where `goal` holds, as far as a stepper can tell. They are `steps` if it finds no fewer.
pub fn shorten(model: &Model, goal: &Expr, steps: &[CommandId], go_on: &dyn Fn() -> bool) -> Vec<CommandId> {
    let Some(mut circuit) = Circuit::new(model) else { return steps.to_vec() };
    let goal = circuit.literal(goal);
    let mut stepper = Stepper::new(circuit);
    let mut best = without_loops(&mut stepper, steps);
    let (mut stretch, mut before) = (best.len() / 2, best.len());
    while stretch > 0 {
        let mut end = best.len();
        while end > 0 && stepper.work() < WORK && go_on() {
            let start = end.saturating_sub(stretch);
            if reaches(&mut stepper, goal, best[..start].iter().chain(&best[end..])) {
                best = stepper.path().to_vec();
            }
            end = start.min(best.len());
        }
        stretch /= 2;
        if stretch == 0 && best.len() < before {
            best = without_loops(&mut stepper, &best);
            (stretch, before) = (best.len().div_ceil(2), best.len());
        }
    }
    best
}

fn reaches<'s>(stepper: &mut Stepper<'_>, goal: Literal, mut steps: impl Iterator<Item = &'s CommandId>) -> bool {
    stepper.restart();
    steps.any(|&command| {
        stepper.charge(1);
        stepper.is_enabled(command) && stepper.fire(command) && stepper.holds(goal)
    })
}

fn without_loops(stepper: &mut Stepper<'_>, steps: &[CommandId]) -> Vec<CommandId> {
    stepper.restart();
    let mut prints = vec![stepper.fingerprint()];
    for &command in steps {
        if !stepper.is_enabled(command) || !stepper.fire(command) {
            return steps.to_vec();
        }
        prints.push(stepper.fingerprint());
    }
    let last_visit = HashMap::from_iter(prints.iter().zip(0..));
    let kept = std::iter::successors(Some(last_visit[&prints[0]]), |&at: &usize| {
        prints.get(at + 1).map(|print| last_visit[print])
    });
    kept.filter_map(|at| steps.get(at).copied()).collect()
}
