//! Hidden places in which a token can do just the same, by transitions that differ in nothing else, act as one.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use spelunk_ir::{Change, CommandId, IdVec, VarId};

use super::{ALL_BUT_LIVENESS, Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;
use crate::reduce::merge::{Repair, Replay, fits, merge};

pub(super) struct FutureEquivalentPlaces;

impl Rule for FutureEquivalentPlaces {
    const PRESERVES: &'static [Preserved] = ALL_BUT_LIVENESS;
    const ACTION: Action = Action::Global(fuse);
}

/// A place with its needers, in an order that equivalent places share.
type Future = (VarId, Vec<CommandId>);

#[derive(Debug, Default)]
struct Twins {
    groups: Vec<Vec<Future>>,
    /// For a place and one of its needers, the group and the position among the needers.
    positions: HashMap<(VarId, CommandId), (usize, usize)>,
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn arc_hash(arc: &Change) -> u64 {
    hash((arc.variable, arc.needs, arc.adds))
}

/// A hash of all that a needer does, but for which place `arc` leads to.
fn use_hash(hashes: &IdVec<CommandId, u64>, (needer, arc): (CommandId, Change)) -> u64 {
    hash((hashes[needer].wrapping_sub(arc_hash(&arc)), arc.adds))
}

fn fuse(net: &mut Graph) {
    let (mut hashes, mut signatures) = (net.per_transition(0), net.per_place(Some(0u64)));
    for (id, firing) in net.transitions() {
        let arcs = &firing.transfer.changes;
        hashes[id] = arcs.iter().map(arc_hash).fold(hash((&firing.clauses, &firing.resets)), u64::wrapping_add);
        for &arc in arcs.iter().filter(|arc| arc.needs > 0) {
            let sum = signatures[arc.variable].filter(|_| arc.needs == 1);
            signatures[arc.variable] = sum.map(|sum| sum.wrapping_add(use_hash(&hashes, (id, arc))));
        }
    }
    let candidates = net.places().filter(|&place| net.places[place].is_hidden() && net.places[place].needers > 0);
    let mut sorted = Vec::from_iter(candidates.filter_map(|place| Some((signatures[place]?, place))));
    sorted.sort_unstable();

    let (mut twins, mut groups) = (Twins::default(), Vec::new());
    for alike in sorted.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        let mut futures = Vec::from_iter(alike.iter().map(|&(_, place)| future(net, &hashes, place)));
        let first = futures[0].clone();
        futures.retain(|other| are_equivalent(net, &first, other));
        let group = Vec::from_iter(futures.iter().map(|&(place, _)| place));
        if group.len() > 1 && fits(net, &group) {
            twins.add(futures);
            groups.push(group);
        }
    }
    merge(net, &groups, twins);
}

fn future(net: &Graph, hashes: &IdVec<CommandId, u64>, place: VarId) -> Future {
    let mut needers = Vec::from_iter(net.needers(place).map(|needer| (use_hash(hashes, needer), needer.0)));
    needers.sort_unstable();
    (place, needers.into_iter().map(|(_, needer)| needer).collect())
}

fn are_equivalent(net: &Graph, (one, ours): &Future, (other, theirs): &Future) -> bool {
    let besides = |transition, place| net.arcs(transition).iter().filter(move |arc| arc.variable != place);
    let are_twins = |(&a, &b): (&CommandId, &CommandId)| {
        let (first, second) = (net.firing(a), net.firing(b));
        net.arc(a, *one).adds == net.arc(b, *other).adds
            && (&first.clauses, &first.resets) == (&second.clauses, &second.resets)
            && besides(a, *one).eq(besides(b, *other))
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(are_twins)
}

impl Twins {
    fn add(&mut self, futures: Vec<Future>) {
        for (place, needers) in &futures {
            for (position, &needer) in needers.iter().enumerate() {
                self.positions.insert((*place, needer), (self.groups.len(), position));
            }
        }
        self.groups.push(futures);
    }
}

impl Repair for Twins {
    fn take(&self, mut step: CommandId, replay: &mut Replay) -> Option<()> {
        while let Some(arc) = replay.arcs(step).iter().find(|arc| replay.tokens[&arc.variable] < arc.needs) {
            let (group, position) = self.positions[&(arc.variable, step)];
            let marked = self.groups[group].iter().find(|(place, _)| replay.tokens[place] > 0);
            step = marked.expect("the group holds what the step needs").1[position];
        }
        replay.fire(step)
    }
}
