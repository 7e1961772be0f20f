//! For tests: seeded random nets with every feature, and the token game played straight from the definitions.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use spelunk_ir::{Id, IdVec};

use crate::{Arc, ArcKind, Net, Place, PlaceId, Priority, Transition, TransitionId};

/// The tokens in each place.
pub type Tokens = Vec<i64>;

/// A small normalised net. State machines that synchronise give it invariants, and stray arcs break some of them.
///
/// Each special feature is in about half of the nets.
pub fn net(seed: u64) -> Net {
    let (rng, mut net) = (&mut spelunk_ir::random::rng(seed), Net { name: "random".into(), ..Net::default() });
    let machines: Vec<Vec<PlaceId>> = (0..rng.usize(1..4)).map(|_| machine(&mut net, rng)).collect();
    for machine in &machines {
        for (index, &from) in machine.iter().chain(&machine[..rng.usize(..2)]).enumerate() {
            let mut transition = Transition { id: format!("t{}", net.transitions.len()), ..Transition::default() };
            let other = rng.choice(&machines).filter(|_| rng.u8(..5) == 0);
            let along = other.map(|places| [0, 1].map(|_| places[rng.usize(..places.len())]));
            for [from, to] in along.into_iter().chain([[from, machine[(index + 1) % machine.len()]]]) {
                transition.add(ArcKind::Input, Arc { place: from, weight: 1 });
                transition.add(ArcKind::Output, Arc { place: to, weight: 1 });
            }
            net.transitions.push(transition);
        }
    }
    let counters: Vec<PlaceId> = (0..rng.usize(..3)).map(|_| place(&mut net, 0)).collect();
    stray_arcs(&mut net, &counters, rng);
    limits(&mut net, rng);
    net.normalise().expect("it has no flaw");
    net
}

fn place(net: &mut Net, initial: i64) -> PlaceId {
    net.places.push(Place { id: format!("p{}", net.places.len()), initial, ..Place::default() })
}

fn machine(net: &mut Net, rng: &mut Rng) -> Vec<PlaceId> {
    let tokens = [1, 1, 1, 2, 3][rng.usize(..5)];
    (0..rng.usize(2..6)).map(|index| place(net, if index == 0 { tokens } else { 0 })).collect()
}

fn stray_arcs(net: &mut Net, counters: &[PlaceId], rng: &mut Rng) {
    use ArcKind::{Inhibitor, Input, Output, Read, Reset};
    let on_counters = counters.iter().flat_map(|&counter| [(Output, Some(counter)), (Input, Some(counter))]);
    let special = [Read, Inhibitor, Inhibitor, Reset, Reset].map(|kind| (kind, None));
    for (kind, counter) in on_counters.chain(special) {
        if kind == Output || rng.u8(..5) < 2 {
            let any = PlaceId::new(rng.usize(..net.places.len()));
            let place = counter.or(rng.choice(counters).copied().filter(|_| rng.bool())).unwrap_or(any);
            let transition = TransitionId::new(rng.usize(..net.transitions.len()));
            net.transitions[transition].add(kind, Arc { place, weight: [1, 1, 2, 3][rng.usize(..4)] });
        }
    }
}

/// Capacities, priorities and final markings.
fn limits(net: &mut Net, rng: &mut Rng) {
    for _ in 0..rng.usize(..4).saturating_sub(1) {
        let place = PlaceId::new(rng.usize(..net.places.len()));
        net.places[place].capacity = Some(net.places[place].initial.max(1) + rng.i64(0..3));
    }
    let mut order: Vec<TransitionId> = net.transitions.ids().collect();
    rng.shuffle(&mut order);
    for _ in 0..rng.usize(..6).saturating_sub(2) {
        let (higher, lower) = order.split_at(rng.usize(1..order.len()));
        let [higher, lower] = [higher, lower].map(|side| {
            let some: BTreeSet<_> = (0..rng.usize(1..4)).map(|_| side[rng.usize(..side.len())]).collect();
            some.into_iter().collect()
        });
        net.priorities.push(Priority { higher, lower });
    }
    for _ in 0..rng.usize(..4).saturating_sub(1) {
        net.finals.push(vec![(PlaceId::new(rng.usize(..net.places.len())), rng.i64(1..3))]);
    }
}

/// `net` with awkward ids and names. A place and a transition may share an id.
pub fn renamed(mut net: Net, seed: u64) -> Net {
    let parts =
        ["", "p", "tr", "_0_p", "1", "a b", "\"", "'", "\\", "{", "}", "<b>", "&lt;", "]]>", "#", "é", "a\n\tb", ","];
    let (parts, mut rng) =
        ([&parts[..], &["a\r\nb"][..usize::from(seed.is_multiple_of(4))]].concat(), spelunk_ir::random::rng(seed));
    let mut text = || [0, 1].map(|_| parts[rng.usize(..parts.len())]).concat();
    let mut rename = |number: usize, id: &mut String, name: &mut Option<String>| {
        *id = format!("{}{number:02}", text());
        *name = Some(text()).filter(|name| name.len() > 2 && name != id);
    };
    net.places.iter_mut().enumerate().for_each(|(number, place)| rename(number, &mut place.id, &mut place.name));
    net.transitions
        .iter_mut()
        .enumerate()
        .for_each(|(number, transition)| rename(number, &mut transition.id, &mut transition.name));
    Net { name: format!("n{}", text()), ..net }
}

/// `net` as if it came from no file.
pub fn without_lines(mut net: Net) -> Net {
    net.places.iter_mut().for_each(|place| place.line = 0);
    net.transitions.iter_mut().for_each(|transition| transition.line = 0);
    net
}

/// The initial marking.
pub fn initial(net: &Net) -> Tokens {
    net.places.iter().map(|place| place.initial).collect()
}

/// Each transition that can fire in `marking`, with the marking that it leads to.
pub fn successors(net: &Net, marking: &Tokens) -> Vec<(TransitionId, Tokens)> {
    let results: IdVec<TransitionId, _> =
        net.transitions.iter().map(|transition| fire(net, transition, marking)).collect();
    let mut outranked: HashSet<TransitionId> = HashSet::new();
    for _ in &net.priorities {
        for Priority { higher, lower } in &net.priorities {
            if higher.iter().any(|rival| results[*rival].is_some() || outranked.contains(rival)) {
                outranked.extend(lower);
            }
        }
    }
    let free = results.entries().filter(|(transition, _)| !outranked.contains(transition));
    free.filter_map(|(transition, result)| Some((transition, result.clone()?))).collect()
}

fn fire(net: &Net, transition: &Transition, marking: &Tokens) -> Option<Tokens> {
    let has = |arc: &Arc| marking[arc.place.index()] >= arc.weight;
    let mut next = marking.clone();
    transition.inputs.iter().for_each(|arc| next[arc.place.index()] -= arc.weight);
    transition.resets.iter().for_each(|place| next[place.index()] = 0);
    transition.outputs.iter().for_each(|arc| next[arc.place.index()] += arc.weight);
    let fits = net.places.iter().zip(&next).all(|(place, &tokens)| place.capacity.is_none_or(|most| tokens <= most));
    let is_enabled =
        transition.inputs.iter().chain(&transition.reads).all(has) && !transition.inhibitors.iter().any(has);
    (is_enabled && fits).then_some(next)
}

/// The reachable markings in breadth-first order. There may be more if there are at least `limit`.
pub fn markings(net: &Net, limit: usize) -> Vec<Tokens> {
    let (mut found, mut seen) = (vec![initial(net)], HashSet::from([initial(net)]));
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        let targets = successors(net, &found[next]).into_iter().map(|(_, target)| target);
        found.extend(targets.filter(|target| seen.insert(target.clone())));
        next += 1;
    }
    found
}
