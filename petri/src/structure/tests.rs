//! Against a search of all subsets and all small weights.

use super::*;
use crate::Place;

const MOST_WEIGHT: i64 = 4;

fn net(seed: u64) -> Net {
    let mut rng = spelunk_ir::random::rng(seed);
    let (places, transitions) = (rng.u32(1..7), rng.usize(1..7));
    let mut arcs = |one_in: u8| {
        let arc = |place| {
            (rng.u8(..one_in) == 0).then(|| Arc { place: PlaceId(place), weight: 1 + i64::from(rng.u8(..6) == 0) })
        };
        Vec::from_iter((0..places).filter_map(arc))
    };
    let transition = |_| {
        let resets = arcs(40).into_iter().map(|arc| arc.place).collect();
        Transition { inputs: arcs(3), outputs: arcs(3), reads: arcs(15), resets, ..Transition::default() }
    };
    let transitions = (0..transitions).map(transition).collect();
    Net { places: (0..places).map(|_| Place::default()).collect(), transitions, ..Net::default() }
}

/// Of the vectors up to `most` that are not zero and `fit`, the least on each minimal support.
fn brute_force(length: usize, most: i64, fits: impl Fn(&[i64]) -> bool) -> Vec<Vec<i64>> {
    let vector =
        |number: i64| Vec::from_iter((0..length as u32).map(|position| number / (most + 1).pow(position) % (most + 1)));
    let all = Vec::from_iter((1..(most + 1).pow(length as u32)).map(vector).filter(|vector| fits(vector)));
    let is_within = |one: &[i64], other: &[i64]| one.iter().zip(other).all(|(one, other)| *one == 0 || *other > 0);
    let beats = |one: &Vec<i64>, other: &Vec<i64>| is_within(one, other) && (!is_within(other, one) || one < other);
    let mut least = Vec::from_iter(all.iter().filter(|vector| !all.iter().any(|other| beats(other, vector))).cloned());
    least.sort();
    least
}

fn dense<I: Id>(length: usize, listing: Listing<Semiflow<I>>) -> Vec<Vec<i64>> {
    assert!(listing.is_complete);
    let spread = |terms: Semiflow<I>| {
        Vec::from_iter(
            (0..length).map(|node| terms.iter().find(|term| term.0.index() == node).map_or(0, |term| term.1)),
        )
    };
    let mut vectors = listing.map(spread).found;
    vectors.sort();
    vectors
}

fn weigh(arcs: &[Arc], weights: &[i64]) -> i64 {
    arcs.iter().map(|arc| arc.weight * weights[arc.place.index()]).sum()
}

#[test]
fn semiflows_are_the_minimal_ones() {
    let mut compared = 0;
    for net in (0..150).map(net) {
        let keeps_sum = |weights: &[i64]| {
            let is_reset = |own: &Transition| own.resets.iter().any(|place| weights[place.index()] > 0);
            net.transitions
                .iter()
                .all(|own| weigh(&own.inputs, weights) == weigh(&own.outputs, weights) && !is_reset(own))
        };
        let is_cycle = |counts: &[i64]| {
            let (fired, mut change) = (net.transitions.iter().zip(counts), vec![0; net.places.len()]);
            for (own, count) in fired.clone() {
                own.inputs.iter().for_each(|arc| change[arc.place.index()] -= count * arc.weight);
                own.outputs.iter().for_each(|arc| change[arc.place.index()] += count * arc.weight);
            }
            change.iter().all(|&tokens| tokens == 0)
                && fired.into_iter().all(|(own, &count)| count == 0 || own.resets.is_empty())
        };
        let (places, transitions) = (net.places.len(), net.transitions.len());
        let kinds = [
            (dense(places, p_semiflows(&net, &|| true)), places, &keeps_sum as &dyn Fn(&[i64]) -> bool),
            (dense(transitions, t_semiflows(&net, &|| true)), transitions, &is_cycle),
        ];
        for (found, length, fits) in kinds {
            assert!(found.iter().all(|vector| fits(vector)), "{net:?}");
            if found.iter().flatten().all(|&weight| weight <= MOST_WEIGHT) {
                assert_eq!(found, brute_force(length, MOST_WEIGHT, fits), "{net:?}");
                compared += found.len();
            }
        }
    }
    spelunk_ir::floor!(compared > 150, "{compared}");
}

#[test]
fn siphons_and_traps_are_the_minimal_ones() {
    for net in (0..300).map(net) {
        let (length, touches) = (net.places.len(), |arcs: &[Arc], set: &[i64]| weigh(arcs, set) > 0);
        let found = |listing: Listing<Vec<PlaceId>>| {
            dense(length, listing.map(|set| set.into_iter().map(|place| (place, 1)).collect()))
        };
        let is_siphon = |set: &[i64]| {
            net.transitions
                .iter()
                .all(|own| !touches(&own.outputs, set) || touches(&own.inputs, set) || touches(&own.reads, set))
        };
        let keeps_token = |own: &Transition, set: &[i64]| {
            let is_drained =
                |place: PlaceId| own.resets.contains(&place) || own.inputs.iter().any(|arc| arc.place == place);
            let members = || net.places.ids().filter(|place| set[place.index()] > 0);
            let stays = |place| !is_drained(place) && own.reads.iter().any(|arc| arc.place == place);
            !members().any(is_drained) || touches(&own.outputs, set) || members().any(stays)
        };
        assert_eq!(found(siphons(&net, &|| true)), brute_force(length, 1, is_siphon), "{net:?}");
        assert_eq!(
            found(traps(&net, &|| true)),
            brute_force(length, 1, |set| net.transitions.iter().all(|own| keeps_token(own, set))),
            "{net:?}"
        );
    }
}
