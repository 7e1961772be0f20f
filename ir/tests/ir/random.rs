use spelunk_ir::random::{Halt, MAX_STATES, net, program};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Model, verify};

use crate::reachable;

fn bits(model: &Model) -> u32 {
    let ranges = model.analyses().ranges();
    let elements =
        model.variables.entries().flat_map(|(id, variable)| (0..variable.initial.len()).map(move |at| (id, at)));
    elements
        .map(|(id, at)| ranges.element(id, at))
        .map(|range| u64::BITS - range.max.abs_diff(range.min).leading_zeros())
        .sum()
}

#[test]
fn programs_are_valid_and_varied() {
    let (mut faulty, mut large, mut wide, mut with_property) = (0, 0, 0, 0);
    for seed in 0..100 {
        let model = program(seed);
        assert_eq!(verify(&model), Ok(()), "seed {seed}");
        match Semantics::new(&model).explore(MAX_STATES) {
            Ok(space) => large += usize::from(space.states.len() > 500),
            Err(halt) => faulty += usize::from(matches!(halt, Halt::Fault(_))),
        }
        wide += usize::from(bits(&model) > 128);
        with_property += usize::from(model.property.is_some());
    }
    let counts = [faulty, large, wide, with_property];
    spelunk_ir::floor!(counts.iter().all(|count| (5..50).contains(count)), "{counts:?}");
    assert_eq!(program(7), program(7));
}

#[test]
fn nets_are_valid_and_varied() {
    let (mut unbounded, mut large, mut wide) = (0, 0, 0);
    for seed in 0..100 {
        let model = net(seed);
        assert_eq!(verify(&model), Ok(()), "seed {seed}");
        match Semantics::new(&model).explore(MAX_STATES) {
            Ok(space) => large += usize::from(space.states.len() > 500),
            Err(halt) => unbounded += usize::from(halt == Halt::TooManyStates),
        }
        wide += usize::from(model.variables.len() > 256);
    }
    let counts = [unbounded, large, wide];
    spelunk_ir::floor!(counts.iter().all(|count| (3..60).contains(count)), "{counts:?}");
}

#[test]
fn bounds_and_dependencies_of_nets_are_true() {
    for seed in 0..100 {
        let model = net(seed);
        let semantics = Semantics::new(&model);
        for state in reachable(&semantics, 300) {
            let tokens = |place| semantics.values(&state, place)[0];
            assert!(model.facts.bounds.iter().all(|&(place, bound)| tokens(place) <= bound), "seed {seed}");
            for dependency in &model.facts.dependencies {
                let sum: i64 = dependency.terms.iter().map(|&(coefficient, term)| coefficient * tokens(term)).sum();
                assert_eq!(tokens(dependency.variable), dependency.constant + sum, "seed {seed}");
            }
        }
    }
}
