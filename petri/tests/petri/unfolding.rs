//! The pruning unfolder against the naive one.

use std::collections::BTreeMap;

use spelunk_petri::Net;
use spelunk_petri::coloured::random::{net, unfold_naively};
use spelunk_petri::coloured::{Limits, unfold};

const SEEDS: std::ops::Range<u64> = 0..1500;
const MOST_STATES: usize = 60;

/// The tokens of the marked places, by their ids.
type Marking<'n> = BTreeMap<&'n str, i64>;

/// The first markings in breadth-first order, each with its steps.
fn state_graph(net: &Net) -> Vec<(Marking<'_>, Vec<(&str, usize)>)> {
    let mut markings: Vec<Vec<i64>> = vec![net.places.iter().map(|place| place.initial).collect()];
    let mut numbers = BTreeMap::from([(markings[0].clone(), 0)]);
    let mut graph = Vec::new();
    while let Some(marking) = markings.get(graph.len()).filter(|_| graph.len() < MOST_STATES).cloned() {
        let mut steps = Vec::new();
        for transition in net.transitions.iter() {
            if transition.inputs.iter().all(|arc| marking[arc.place.0 as usize] >= arc.weight) {
                let mut next = marking.clone();
                transition.inputs.iter().for_each(|arc| next[arc.place.0 as usize] -= arc.weight);
                transition.outputs.iter().for_each(|arc| next[arc.place.0 as usize] += arc.weight);
                let number = numbers.entry(next).or_insert_with_key(|next| {
                    markings.push(next.clone());
                    markings.len() - 1
                });
                steps.push((&*transition.id, *number));
            }
        }
        let tokens = net.places.iter().map(|place| &*place.id).zip(marking);
        graph.push((tokens.filter(|&(_, count)| count > 0).collect(), steps));
    }
    graph
}

#[test]
fn pruning_keeps_the_state_graph() {
    let (mut lively, mut pruned) = (0, 0);
    for seed in SEEDS {
        let coloured = net(seed);
        let (naive, unfolded) = (unfold_naively(&coloured), unfold(&coloured, &Limits::default()).unwrap().net);
        let graph = state_graph(&unfolded);
        assert!(graph == state_graph(&naive), "seed {seed}");
        lively += usize::from(graph.len() >= 10);
        pruned += usize::from(graph.len() >= 10 && unfolded.transitions.len() < naive.transitions.len());
    }
    spelunk_ir::floor!(
        lively > SEEDS.count() / 3 && pruned > lively / 5,
        "{lively} lively nets, {pruned} of them pruned"
    );
}

#[test]
fn each_unfolded_node_belongs_to_one_coloured_node() {
    for seed in SEEDS.take(300) {
        let coloured = net(seed);
        let unfolding = unfold(&coloured, &Limits::default()).unwrap();
        assert!(unfolding.places.concat().iter().map(|&(_, place)| place).eq(unfolding.net.places.ids()));
        assert!(unfolding.transitions.concat().into_iter().eq(unfolding.net.transitions.ids()));
        for (place, colours) in coloured.places.iter().zip(unfolding.places.iter()) {
            for &(colour, id) in colours {
                assert_eq!(unfolding.net.places[id].id, place.id.clone() + &place.suffix(colour));
            }
        }
        for (transition, ids) in coloured.transitions.iter().zip(unfolding.transitions.iter()) {
            assert!(ids.iter().all(|&id| unfolding.net.transitions[id].id.starts_with(&transition.id)));
        }
    }
}
