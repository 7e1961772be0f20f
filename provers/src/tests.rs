//! Each prover against a plain search.

use std::collections::HashSet;

use spelunk_base::Meter;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{
    BinaryOp, Change, Clause, Command, Firing, MAX_TOKENS, Model, Range, Role, Threshold, Transfer, VarId, Variable,
    floor, random,
};

use super::*;
use crate::prefix::{Obstacle, PrefixProver, Unfolder};

const MOST_STATES: usize = 3000;

/// The states that are reached without a fault, and whether one can fault. There are none if they are too many.
fn reachable(model: &Model) -> Option<(Vec<State>, bool)> {
    let semantics = Semantics::new(model);
    let (mut states, mut seen, mut next, mut is_faulty) =
        (vec![semantics.initial()], HashSet::from([semantics.initial()]), 0, false);
    while let Some(state) = states.get(next).cloned() {
        is_faulty |= semantics.successors(&state).is_err();
        let enabled = model.commands.iter().filter(|command| semantics.enabled(command, &state) == Ok(true));
        states.extend(
            enabled
                .filter_map(|command| semantics.fire(command, &state).ok())
                .filter(|target| seen.insert(target.clone())),
        );
        next += 1;
        (states.len() <= MOST_STATES).then_some(())?;
    }
    Some((states, is_faulty))
}

/// Deadlock, and values of a few scalars. Each is reachable alone, but they may not be so together.
fn goals(model: &Model, states: &[State], rng: &mut fastrand::Rng) -> Vec<Expr> {
    let (semantics, scalars) =
        (Semantics::new(model), Vec::from_iter(model.variables.ids().filter(|&id| !model.variables[id].is_array)));
    let mut test = || {
        let (variable, state) = (*rng.choice(&scalars)?, rng.choice(states)?);
        Some(Expr::with_constant(BinaryOp::Eq, variable, semantics.values(state, variable)[0]))
    };
    (2..8).map(|length| Expr::And((0..length).filter_map(|_| test()).collect())).chain([Expr::Deadlock]).collect()
}

/// Returns how many goals were reached, and how many refuted.
fn agree(model: &Model, seed: u64, meter: &Meter<'_>, prover: &mut dyn Prover) -> [usize; 2] {
    let (Some((states, is_faulty)), semantics, mut found) = (reachable(model), Semantics::new(model), [0; 2]) else {
        return [0; 2];
    };
    let end = |run: &[CommandId]| {
        run.iter().map(|&id| &model.commands[id]).fold(semantics.initial(), |state, command| {
            assert_eq!(semantics.enabled(command, &state), Ok(true), "seed {seed}");
            semantics.fire(command, &state).unwrap()
        })
    };
    for goal in goals(model, &states, &mut random::rng(seed)) {
        let holds = |state: &State| semantics.evaluate(&goal, state) == Ok(1);
        // Work that is interrupted is taken up again.
        let answer = [3_000, 30_000, 400_000].into_iter().find_map(|steps| {
            meter.set_left(steps);
            prover.decide(&goal).ok()
        });
        match answer {
            Some(Answer::Reached(run)) => {
                assert!(holds(&end(&run)), "seed {seed}: {goal:?}");
                found[0] += 1;
            }
            Some(Answer::Unreachable) => {
                assert!(!is_faulty && !states.iter().any(holds), "seed {seed}: {goal:?}");
                found[1] += 1;
            }
            Some(Answer::Fault(run)) => assert!(semantics.successors(&end(&run)).is_err(), "seed {seed}"),
            answer => assert_ne!(answer, Some(Answer::Inconsistent), "seed {seed}: {goal:?}"),
        }
    }
    found
}

fn model(seed: u64) -> Model {
    match seed % 3 {
        0 => Model { property: None, ..random::program(seed) },
        1 => random::net(seed),
        _ => components(seed),
    }
}

/// State machines that move together, and that read and inhibit each other. Now and then a stray arc makes it unsafe.
fn components(seed: u64) -> Model {
    let mut rng = random::rng(seed);
    let (count, size) = (rng.u32(2..6), rng.u32(2..5));
    let place = |id: u32| {
        let (range, initial) = (Range::new(0, MAX_TOKENS), vec![id.is_multiple_of(size).into()]);
        Variable { name: format!("p{id}"), role: Role::Tokens, range, is_array: false, initial }
    };
    let transition = |number: u32| {
        let mut firing = Firing::from(Transfer { changes: Vec::new() });
        for component in 0..count {
            let [from, to] = [number / count % size, rng.u32(..size)].map(|own| VarId(component * size + own));
            let mut change = |variable, needs, adds| firing.transfer.changes.push(Change { variable, needs, adds });
            match if component == number % count { 0 } else { rng.u32(..80) } {
                0..10 if from != to => {
                    [(from, 1, -1), (to, 0, 1)].into_iter().for_each(|(place, needs, adds)| change(place, needs, adds))
                }
                10..18 => change(to, 1, 0),
                18..24 => firing.clauses.push(Clause(vec![Threshold::Below(to, 1)])),
                24 => change(to, 0, 1),
                _ => {}
            }
        }
        Command { label: format!("t{number}"), guard: firing.guard(), effect: firing.effect(), ..Command::default() }
    };
    let commands = (0..2 * count * size).map(transition).collect();
    Model { variables: (0..count * size).map(place).collect(), commands, ..Model::default() }
}

fn total(found: impl Iterator<Item = [usize; 2]>) -> [usize; 2] {
    found.fold([0; 2], |[reached, refuted], own| [reached + own[0], refuted + own[1]])
}

#[test]
fn bmc_finds_only_real_runs() {
    let [reached, refuted] = total((0..60).map(|seed| {
        let (model, meter) = (model(seed), Meter::new(u64::MAX));
        agree(&model, seed, &meter, &mut Bmc::new(&model, &meter).unwrap())
    }));
    floor!(reached > 150 && refuted == 0, "{reached}");
}

#[test]
fn bmc_does_not_unroll_a_model_that_cannot_move() {
    let (model, meter) = ("spelunk-ir 1 data x: 0..1 = 0 end".parse::<Model>().unwrap(), Meter::new(100_000));
    let goal = Expr::with_constant(BinaryOp::Eq, VarId(0), 1);
    assert_eq!(Bmc::new(&model, &meter).unwrap().decide(&goal).ok(), Some(Answer::Hopeless));
}

#[test]
fn pdr_agrees_with_the_plain_search() {
    let [reached, refuted] = total((0..90).map(|seed| {
        let (model, meter) = (model(seed), Meter::new(u64::MAX));
        agree(&model, seed, &meter, &mut Pdr::new(&model, &meter).unwrap())
    }));
    floor!(reached > 150 && refuted > 50, "{reached} {refuted}");
}

#[test]
fn a_safe_net_has_a_prefix_with_all_its_markings() {
    let [reached, refuted] = total((0..400).map(|seed| {
        let (model, meter) = (components(seed), Meter::new(u64::MAX));
        let safe = reachable(&model)
            .map(|(states, _)| states)
            .filter(|states| states.iter().flat_map(|state| &state.0).all(|&tokens| tokens < 2));
        let prefix = Unfolder::new(&model, &meter).and_then(|mut unfolder| unfolder.complete().unwrap());
        assert_eq!(prefix.as_ref().err(), safe.is_none().then_some(&Obstacle::Unsafe), "seed {seed}");
        let Some(states) = safe else { return [0; 2] };
        assert!(prefix.unwrap().events.iter().filter(|event| !event.is_cutoff).count() < states.len(), "seed {seed}");
        let mut prover = PrefixProver::new(&model, &meter).unwrap();
        for state in states.iter().rev().take(30) {
            let tests = model
                .variables
                .ids()
                .zip(&state.0)
                .map(|(place, &tokens)| Expr::with_constant(BinaryOp::Eq, place, tokens));
            assert!(matches!(prover.decide(&Expr::And(tests.collect())), Ok(Answer::Reached(_))), "seed {seed}");
        }
        agree(&model, seed, &meter, &mut prover)
    }));
    floor!(reached > 300 && refuted > 200, "{reached} {refuted}");
}
