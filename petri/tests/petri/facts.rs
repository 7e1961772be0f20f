//! The facts are strong enough: on nets whose best packing is known by arithmetic, they reach it.

use std::collections::HashMap;

use spelunk_ir::{Facts, VarId};
use spelunk_petri::{Net, PlaceId, Unit, UnitId, lower};

use crate::Builder;
use crate::random::check;

fn bound(facts: &Facts, place: PlaceId) -> Option<i64> {
    facts.bounds.iter().find(|(variable, _)| variable.0 == place.0).map(|(_, bound)| *bound)
}

/// The size of a state, for a net whose every place has a bound or a unit.
fn bits(net: &Net, facts: &Facts) -> u32 {
    let width = |most: i64| i64::BITS - most.leading_zeros();
    let mut own: HashMap<VarId, Option<i64>> = net.places.ids().map(|place| (VarId(place.0), None)).collect();
    own.extend(facts.bounds.iter().map(|&(variable, bound)| (variable, Some(bound))));
    for variable in facts.units.iter().flatten().chain(facts.dependencies.iter().map(|d| &d.variable)) {
        own.remove(variable);
    }
    let units: u32 = facts.units.iter().map(|unit| width(unit.len() as i64)).sum();
    units + own.values().map(|bound| width(bound.expect("the place is bounded"))).sum::<u32>()
}

fn checked_bits(net: &Builder) -> u32 {
    bits(&net.0, &check(&net.0).0.facts)
}

#[test]
fn a_state_machine_takes_the_logarithm_of_its_places() {
    for (length, expected) in [(2, 1), (3, 2), (4, 2), (5, 3), (64, 6), (65, 7)] {
        let mut net = Builder::default();
        net.ring(length, 1);
        assert_eq!(checked_bits(&net), expected, "{length} places");
    }
}

#[test]
fn a_ring_of_counters_loses_one() {
    let mut net = Builder::default();
    net.ring(4, 10);
    assert_eq!(checked_bits(&net), 3 * 4);
}

#[test]
fn forks_follow_from_the_philosophers() {
    let mut net = Builder::default();
    let forks: Vec<_> = (0..7).map(|_| net.place(1)).collect();
    for (index, &left) in forks.iter().enumerate() {
        let (right, [thinks, waits, eats]) = (forks[(index + 1) % 7], [1, 0, 0].map(|tokens| net.place(tokens)));
        net.step(&[thinks, left], &[waits]);
        net.step(&[waits, right], &[eats]);
        net.step(&[eats], &[thinks, left, right]);
    }
    assert!(checked_bits(&net) <= 7 * 2);
}

#[test]
fn a_token_that_can_vanish_still_makes_a_unit() {
    let mut net = Builder::default();
    let ring = net.ring(7, 1);
    net.step(&[ring[3]], &[]);
    assert_eq!(checked_bits(&net), 3);
}

#[test]
fn weights_and_losses_give_bounds() {
    let mut net = Builder::default();
    let (coins, tickets, rides) = (net.place(7), net.place(0), net.place(0));
    net.step(&[coins, coins], &[tickets]);
    net.step(&[tickets], &[rides, rides, rides, rides]);
    net.step(&[rides], &[]);
    let facts = check(&net.0).0.facts;
    assert_eq!([coins, tickets, rides].map(|place| bound(&facts, place)), [Some(7), Some(3), Some(14)]);
}

#[test]
fn places_behind_an_empty_siphon_take_no_bits() {
    let mut net = Builder::default();
    let (key, idle, flood) = (net.place(0), net.place(3), net.place(0));
    net.step(&[key, idle], &[key, flood, flood]);
    assert_eq!(checked_bits(&net), 0);
}

#[test]
fn a_growing_place_has_no_bound() {
    let mut net = Builder::default();
    let (source, heap) = (net.place(1), net.place(0));
    net.step(&[source], &[source, heap]);
    assert_eq!(bound(&check(&net.0).0.facts, heap), None);
}

#[test]
fn claims_give_units_but_no_bounds() {
    // Only a test on `armed`, which the incidence matrix does not show, keeps the net safe.
    let mut net = Builder::default();
    let [armed, spent, shot, hit] = [1, 0, 0, 0].map(|tokens| net.place(tokens));
    net.step(&[armed], &[spent, shot]);
    net.step(&[shot], &[hit]);
    net.step(&[armed, spent], &[armed, spent, shot]);
    net.0.units.push(Unit { places: vec![shot], subunits: vec![UnitId(1)] });
    net.0.units.push(Unit { places: vec![hit], subunits: vec![] });
    let facts = check(&net.0).0.facts;
    assert!(facts.units.contains(&vec![VarId(shot.0), VarId(hit.0)]));
    assert_eq!(bound(&facts, shot), None);
}

#[test]
fn a_claim_that_a_walk_refutes_is_dropped() {
    let mut net = Builder::default();
    let places = net.ring(3, 2);
    net.0.units.push(Unit { places, subunits: vec![] });
    assert!(check(&net.0).0.facts.units.is_empty());
}

#[test]
fn the_budgets_suffice_for_wide_nets() {
    for (rings, length, expected) in [(1, 50_000, 16), (10_000, 4, 20_000)] {
        let mut net = Builder::default();
        (0..rings).for_each(|_| drop(net.ring(length, 1)));
        assert_eq!(bits(&net.0, &lower(&net.0).facts), expected);
    }
}
