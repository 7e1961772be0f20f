//! Counting by equations, against the reference semantics and against a closed form.

use spelunk_petri::{Arc, ArcKind, Net, Place, PlaceId, Transition};

use super::*;
use crate::equations::Equations;

/// Places by their numbers, with weights.
type Arcs = Vec<(usize, i64)>;

fn net(initial: &[i64], transitions: &[(Arcs, Arcs)]) -> Model {
    let place = |(number, &initial)| Place { id: format!("p{number}"), initial, ..Place::default() };
    let mut net = Net { places: initial.iter().enumerate().map(place).collect(), ..Net::default() };
    for (number, (inputs, outputs)) in transitions.iter().enumerate() {
        let mut transition = Transition { id: format!("t{number}"), ..Transition::default() };
        for (kind, arcs) in [(ArcKind::Input, inputs), (ArcKind::Output, outputs)] {
            let once = arcs.iter().enumerate().filter(|(at, arc)| arcs[..*at].iter().all(|earlier| earlier.0 != arc.0));
            once.for_each(|(_, &(place, weight))| transition.add(kind, Arc { place: PlaceId::new(place), weight }));
        }
        net.transitions.push(transition);
    }
    spelunk_petri::lower(&net)
}

/// A net with many plain moves, and with places that are twins of others or sums of them.
fn reducible(seed: u64) -> Model {
    let mut rng = random::rng(seed);
    let places = rng.usize(3..7);
    let mut initial = Vec::from_iter((0..places).map(|place| if place == 0 { 3 } else { rng.i64(-4..3).max(0) }));
    let mut transitions = Vec::new();
    for _ in 0..rng.usize(2..8) {
        let (arcs, heaviest) = if rng.u8(..3) == 0 { (2, rng.i64(1..3)) } else { (1, 1) };
        let mut side = || Vec::from_iter((0..arcs).map(|_| (rng.usize(..places), rng.i64(1..=heaviest))));
        transitions.push((side(), side()));
    }
    for twin in places..places + rng.usize(..3) {
        let original = rng.usize(..twin);
        initial.push(rng.i64(-2..4).max(0));
        for arcs in transitions.iter_mut().flat_map(|(inputs, outputs)| [inputs, outputs]) {
            arcs.extend(arcs.iter().find(|arc| arc.0 == original).map(|&(_, weight)| (twin, weight)));
        }
    }
    for sum in initial.len()..initial.len() + rng.usize(..3) {
        let parts = [rng.usize(..sum), rng.usize(..sum)];
        initial.push((initial[parts[0]] + initial[parts[1]] + rng.i64(-1..3)).max(0));
        for arcs in transitions.iter_mut().flat_map(|(inputs, outputs)| [inputs, outputs]) {
            let weight: i64 = parts.iter().filter_map(|&part| Some(arcs.iter().find(|arc| arc.0 == part)?.1)).sum();
            arcs.extend((weight > 0).then_some((sum, weight)));
        }
    }
    net(&initial, &transitions)
}

#[test]
fn equations_give_the_figures_of_the_reference() {
    let (mut reduced, mut with_deadlocks, mut with_redundancy) = (0, 0, 0);
    for seed in 0..1500 {
        let model = reducible(seed);
        let Some(equations) = Equations::new(&model, &Control::default()) else { continue };
        let Ok(expected) = Semantics::new(&model).explore(MOST_STATES) else { continue };
        in_random_order(&equations.residue(), seed, |space| {
            for figure in FIGURES {
                let found = equations.figure(space, figure)?;
                assert_eq!(found, Some(expected_figure(&expected, figure)), "seed {seed}: {figure:?}");
            }
            Ok(())
        });
        (reduced, with_deadlocks) = (reduced + 1, with_deadlocks + usize::from(expected.deadlocks > 1));
        with_redundancy += usize::from(equations.has_redundant_places());
    }
    floor!(
        reduced > 500 && with_deadlocks > 50 && with_redundancy > 100,
        "{reduced} {with_deadlocks} {with_redundancy}"
    );
}

#[test]
fn a_ring_with_a_billion_tokens_has_a_binomial_number_of_markings() {
    let (tokens, step) = (1_000_000_000u64, |from| (vec![(from, 1)], vec![((from + 1) % 3, 1)]));
    let model = net(&[tokens as i64, 0, 0], &[0, 1, 2].map(step));
    let markings = |tokens: u64| BigUint::from(tokens + 1) * (tokens + 2) / 2u8;
    let expected = [markings(tokens), markings(tokens - 1) * 3u8, 0u8.into(), tokens.into(), tokens.into()];
    assert_eq!(with_limits(1, 1 << 24, |limits| counted(&model, &limits)).unwrap(), expected);
}
