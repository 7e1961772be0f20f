//! A place that no transition changes decides its tests once and for all.

use spelunk_ir::{Clause, Firing, Threshold, VarId};

use super::{Action, EVERYTHING, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;

pub(super) struct ConstantPlaces;

impl Rule for ConstantPlaces {
    const PRESERVES: &'static [Preserved] = EVERYTHING;
    const ACTION: Action = Action::Local(remove);
}

fn remove(net: &mut Graph, place: VarId) {
    let node = &net.places[place];
    if node.is_observed || node.givers > 0 || !node.never_falls() {
        return;
    }
    let tokens = node.initial;
    for tester in Vec::from_iter(net.specially_around(place)) {
        net.rewrite(tester, |firing| decide(firing, place, tokens));
    }
    for (blocked, _) in Vec::from_iter(net.needers(place).filter(|(_, arc)| arc.needs > tokens)) {
        net.rewrite(blocked, |firing| firing.clauses.push(Clause(Vec::new())));
    }
    net.remove_place(place);
}

fn decide(firing: &mut Firing, place: VarId, tokens: i64) {
    let is_true = |test: &Threshold| test.variable() == place && test.holds(tokens);
    firing.clauses.retain(|clause| !clause.0.iter().any(is_true));
    firing.clauses.iter_mut().for_each(|clause| clause.0.retain(|test| test.variable() != place));
}
