//! On seeded random nets, every fact holds in every marking that the reference semantics reaches.

use std::collections::HashSet;

use fastrand::Rng;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Id, MAX_TOKENS, Model, VarId};
use spelunk_petri::{Net, PlaceId, Unit, UnitId, lower};

use crate::Builder;

/// Where the exploration of a large or unbounded net stops.
const MAX_STATES: usize = 2000;

/// State machines that synchronise, which gives invariants, and stray arcs, which break some of them.
fn random_net(rng: &mut Rng) -> Net {
    let mut net = Builder::default();
    let machines: Vec<_> =
        (0..rng.usize(1..5)).map(|_| net.places(rng.usize(1..7), rng.choice([0, 1, 1, 1, 1, 2, 5]).unwrap())).collect();
    let all = machines.concat();
    let stray = rng.choice([0.0, 0.05, 0.3]).unwrap();
    let mut reached: Vec<Vec<PlaceId>> = machines.iter().map(|places| vec![places[0]]).collect();
    for _ in 0..rng.usize(1..20) {
        let mut sides = [Vec::new(), Vec::new()];
        for _ in 0..rng.usize(1..3) {
            let machine = rng.usize(..machines.len());
            let ends = [&reached[machine], &machines[machine]].map(|places| *rng.choice(places).unwrap());
            reached[machine].push(ends[1]);
            sides.iter_mut().zip(ends).for_each(|(side, place)| side.push(place));
        }
        for side in &mut sides {
            if rng.f64() < stray {
                side.extend(vec![*rng.choice(&all).unwrap(); rng.usize(1..3)]);
            }
        }
        net.step(&sides[0], &sides[1]);
    }
    net.0
}

/// The reachable states, and whether those are all.
fn explore(model: &Model) -> (HashSet<State>, bool) {
    let semantics = Semantics::new(model);
    let (mut seen, mut open) = (HashSet::from([semantics.initial()]), vec![semantics.initial()]);
    while let Some(state) = open.pop() {
        let Some(steps) = semantics.successors(&state).ok().filter(|_| seen.len() < MAX_STATES) else {
            return (seen, false);
        };
        open.extend(steps.into_iter().map(|step| step.target).filter(|target| seen.insert(target.clone())));
    }
    (seen, true)
}

/// Returns the model, and whether it was explored exhaustively.
pub fn check(net: &Net) -> (Model, bool) {
    let model = lower(net);
    assert_eq!(model, lower(net), "the analysis is deterministic");
    spelunk_ir::verify(&model).unwrap();
    let facts = &model.facts;
    let mut used = HashSet::new();
    assert!(facts.dependencies.iter().all(|dependency| used.insert(dependency.variable)), "{net:?}");
    assert!(facts.dependencies.iter().flat_map(|d| &d.terms).all(|(_, term)| !used.contains(term)), "{net:?}");
    assert!(facts.units.iter().flatten().all(|member| used.insert(*member)), "{net:?}");

    let (states, complete) = explore(&model);
    for state in states {
        let tokens = |variable: &VarId| i128::from(state.0[variable.index()]);
        assert!(facts.bounds.iter().all(|(place, bound)| tokens(place) <= (*bound).into()), "{net:?}");
        for dependency in &facts.dependencies {
            let sum: i128 = dependency.terms.iter().map(|(factor, term)| i128::from(*factor) * tokens(term)).sum();
            assert_eq!(tokens(&dependency.variable), sum + i128::from(dependency.constant), "{net:?}");
        }
        let nothing_claimed = net.units.is_empty();
        assert!(
            !nothing_claimed || facts.units.iter().all(|unit| unit.iter().map(tokens).sum::<i128>() <= 1),
            "{net:?}"
        );
    }
    (model, complete)
}

#[test]
fn facts_hold_on_random_nets() {
    let (mut exhausted, mut dependencies, mut units) = (0, 0, 0);
    for seed in 0..1500 {
        let (model, complete) = check(&random_net(&mut Rng::with_seed(seed)));
        exhausted += usize::from(complete);
        dependencies += model.facts.dependencies.len();
        units += model.facts.units.len();
    }
    spelunk_ir::floor!(exhausted > 1000 && dependencies > 500 && units > 500, "{exhausted} {dependencies} {units}");
}

#[test]
fn false_and_tangled_claims_spoil_no_proof() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut net = random_net(&mut rng);
        for _ in 0..4 {
            let places = (0..rng.usize(..4)).map(|_| PlaceId::new(rng.usize(..net.places.len()))).collect();
            net.units.push(Unit { places, subunits: (0..rng.usize(..2)).map(|_| UnitId(rng.u32(..4))).collect() });
        }
        check(&net);
    }
}

#[test]
fn huge_numbers_spoil_no_proof() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut net = random_net(&mut rng);
        for arc in net.transitions.iter_mut().flat_map(|t| t.inputs.iter_mut().chain(&mut t.outputs)) {
            arc.weight = rng.i64(1..=MAX_TOKENS) >> rng.choice([0, 20, 38]).unwrap() | 1;
        }
        net.places.iter_mut().for_each(|place| place.initial = rng.i64(..) & MAX_TOKENS);
        check(&net);
    }
}
