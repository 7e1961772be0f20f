//! Inhibitor, reset and read arcs, capacities, priorities and final markings, against the token game.

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Firing, Id, VarId};
use spelunk_petri::random::{self, Tokens};
use spelunk_petri::scout::scout;
use spelunk_petri::{Arc, ArcKind, Flaw, Net, PlaceId, Priority, TransitionId, lower};

use crate::Builder;

const LIMIT: usize = 400;

#[test]
fn the_model_plays_the_token_game() {
    let mut finals = 0;
    for seed in 0..500 {
        let net = random::net(seed);
        let model = lower(&net);
        assert_eq!(model.to_string().parse(), Ok(model.clone()));
        let semantics = Semantics::new(&model);
        for marking in random::markings(&net, 60) {
            let steps = semantics.successors(&State(marking.clone())).unwrap().into_iter();
            let steps: Vec<_> = steps.map(|step| (TransitionId(step.command.unwrap().0), step.target.0)).collect();
            assert_eq!(steps, random::successors(&net, &marking), "seed {seed}");
            let marked: Vec<_> = net.places.ids().zip(marking.clone()).filter(|(_, tokens)| *tokens > 0).collect();
            let is_final =
                model.finals.iter().any(|condition| semantics.evaluate(condition, &State(marking.clone())) == Ok(1));
            assert_eq!(is_final, net.finals.contains(&marked), "seed {seed}");
            finals += usize::from(is_final);
        }
    }
    spelunk_ir::floor!(finals > 10);
}

#[test]
fn facts_and_invariants_hold() {
    let (mut dependencies, mut reset_members) = (0, 0);
    for seed in 0..600 {
        let net = random::net(seed);
        let facts = crate::random::check(&net).0.facts;
        dependencies += facts.dependencies.len();
        let resets = net.transitions.iter().flat_map(|transition| &transition.resets);
        reset_members += resets.filter(|place| facts.units.concat().contains(&VarId(place.0))).count();
        let invariants = net.invariants().unwrap();
        for marking in random::markings(&net, 60) {
            let sum = |terms: &[(i64, PlaceId)]| terms.iter().map(|(by, place)| by * marking[place.index()]).sum();
            assert!(invariants.iter().all(|invariant| invariant.tokens == sum(&invariant.terms)), "seed {seed}");
        }
    }
    spelunk_ir::floor!(dependencies > 300 && reset_members > 20, "{dependencies} {reset_members}");
}

#[test]
fn a_pump_repeats_and_few_are_missed() {
    let (mut pumps, mut missed) = (0, 0);
    for seed in 0..500 {
        let net = random::net(seed);
        let fire = |marking: Tokens, step: &spelunk_ir::CommandId| {
            let next = random::successors(&net, &marking).into_iter().find(|(transition, _)| transition.0 == step.0);
            next.unwrap_or_else(|| panic!("seed {seed}: the pump stops")).1
        };
        let sighting = scout(&lower(&net), 0).unwrap();
        let Some(pump) = sighting.pump else {
            let markings = random::markings(&net, LIMIT);
            let is_seen = |(place, &most): (VarId, &i64)| markings.iter().any(|marking| marking[place.index()] >= most);
            assert!(markings.len() >= LIMIT || sighting.most.entries().all(is_seen), "seed {seed}");
            missed += usize::from(sighting.most.iter().any(|&most| most > 50));
            continue;
        };
        let mut marking = pump.prefix.iter().fold(random::initial(&net), fire);
        for round in 0..12 {
            assert!(pump.start.iter().zip(pump.gain.iter()).map(|(at, by)| at + round * by).eq(marking.clone()));
            marking = pump.cycle.iter().fold(marking, fire);
        }
        assert!(pump.gain[pump.place] > 0);
        pumps += 1;
    }
    spelunk_ir::floor!(pumps > 50 && missed <= 2, "{pumps} {missed}");
}

/// A transition that adds to a heap for ever, and a place with one token.
fn heap() -> (Builder, PlaceId, PlaceId) {
    let mut net = Builder::default();
    let (source, heap) = (net.place(1), net.place(0));
    net.step(&[source], &[source, heap]);
    (net, source, heap)
}

#[test]
fn a_growing_place_that_gets_in_the_way_makes_no_pump() {
    let pumps = |change: &dyn Fn(&mut Builder, PlaceId, PlaceId)| {
        let (mut net, source, heap) = heap();
        change(&mut net, source, heap);
        // Without facts, no bound gives the answer away.
        let model = spelunk_ir::Model { facts: Default::default(), ..lower(&net.0) };
        scout(&model, 0).unwrap().pump.is_some()
    };
    let (first, second) = (TransitionId(0), TransitionId(1));
    let far = 1 << 30;
    assert!(pumps(&|_, _, _| {}));
    assert!(!pumps(&|net, _, heap| net.0.places[heap].capacity = Some(far)));
    assert!(!pumps(&|net, _, heap| net.0.transitions[first].inhibitors.push(Arc { place: heap, weight: far })));
    assert!(!pumps(&|net, _, heap| net.0.transitions[first].resets.push(heap)));
    let rival = |net: &mut Builder, source, heap| {
        net.step(&[source], &[]);
        net.0.transitions[second].add(ArcKind::Read, Arc { place: heap, weight: far });
    };
    let with_priority = |higher, lower| {
        pumps(&|net, source, heap| {
            rival(net, source, heap);
            net.0.priorities.push(Priority { higher: vec![higher], lower: vec![lower] });
        })
    };
    assert!(!with_priority(second, first) && with_priority(first, second));
    assert!(pumps(&|net, source, heap| {
        rival(net, source, heap);
        net.0.transitions[second].resets.push(heap);
    }));
}

#[test]
fn capacities_inhibitors_and_resets_give_bounds() {
    let bound = |change: fn(&mut Net, PlaceId)| {
        let (mut net, _, heap) = heap();
        change(&mut net.0, heap);
        lower(&net.0).facts.bounds.iter().find(|(place, _)| place.0 == heap.0).map(|(_, bound)| *bound)
    };
    assert_eq!(bound(|net, heap| net.places[heap].capacity = Some(9)), Some(9));
    assert_eq!(bound(|net, place| net.transitions[TransitionId(0)].inhibitors.push(Arc { place, weight: 4 })), Some(4));
    assert_eq!(bound(|net, heap| net.transitions[TransitionId(0)].resets.push(heap)), Some(1));
}

/// `count` transitions that each take from one of `places` shared places, above as many with a place each.
fn two_levels(count: usize, places: usize) -> Net {
    let mut net = Builder::default();
    let shared = net.places(places, 1);
    (0..count).for_each(|index| net.step(&[shared[index % places]], &[]));
    net.places(count, 1).into_iter().for_each(|place| net.step(&[place], &[]));
    let mut higher: Vec<_> = net.0.transitions.ids().collect();
    net.0.priorities.push(Priority { lower: higher.split_off(count), higher });
    net.0
}

#[test]
fn rivals_that_need_the_same_cost_one_clause() {
    let mut net = two_levels(3000, 2);
    assert_eq!(net.normalise(), Ok(()));
    assert!(lower(&net).commands.iter().all(|command| Firing::of(command).unwrap().clauses.len() <= 2));
    assert_eq!(two_levels(3000, 3000).normalise(), Err(Flaw::TooManyPriorities));
}

#[test]
fn a_cycle_of_priorities_is_blamed_on_a_transition_in_it() {
    let mut net = two_levels(2, 2);
    let rule = |higher, lower| Priority { higher: vec![TransitionId(higher)], lower: vec![TransitionId(lower)] };
    net.priorities = vec![rule(1, 0), rule(2, 1), rule(3, 2), rule(2, 3)];
    assert!(matches!(net.normalise(), Err(Flaw::PriorityCycle(TransitionId(2 | 3)))));
}
