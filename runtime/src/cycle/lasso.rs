//! A short lasso: a shortest path to a component with a fair accepting cycle, and a greedy round through that.

use super::fairness::{Ledger, Parties};
use super::knots::Knots;
use crate::Cutoff;
use crate::graph::{Arc, Edges, INITIAL, Walker};
use crate::store::StateId;

/// A lasso as the position of each step among those of its state. It does not depend on ids.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    pub positions: Vec<u32>,
    pub loop_from: usize,
    pub is_shortest: bool,
}

/// From the nearest state of any component, goes each time to the nearest step that pays a debt, and then back.
/// The debts are a visit to an accepting state, and a turn for each party that is enabled where the cycle starts.
pub(super) fn find(graph: &Edges, fairness: Option<&Parties>, knots: &Knots<'_>) -> Result<Trail, Cutoff> {
    let (mut walker, mut ledger) = (Walker::new(graph)?, Ledger::new(fairness));
    let mut arcs = match knots.of(INITIAL) {
        Some(_) => Vec::new(),
        None => path(&mut walker, INITIAL, |_| true, |arc| knots.of(arc.target).is_some())?,
    };
    let end = |arcs: &[Arc]| arcs.last().map_or(INITIAL, |arc| arc.target);
    let (knot, loop_from) = (end(&arcs), arcs.len());
    let inside = |state| knots.of(state) == knots.of(knot);
    let (mut owed, mut accepts) = (ledger.enabled(graph.commands(knot)), graph.row(knot).is_accepting());
    while !accepts || !owed.is_empty() {
        arcs.extend(path(&mut walker, end(&arcs), inside, |arc| {
            let before = (accepts, owed.len());
            ledger.note_step(graph, arc);
            owed.retain(|&party| ledger.passed_over(party));
            accepts |= graph.row(arc.target).is_accepting();
            before != (accepts, owed.len())
        })?);
    }
    if arcs.len() == loop_from || end(&arcs) != knot {
        arcs.extend(path(&mut walker, end(&arcs), inside, |arc| arc.target == knot)?);
    }
    Ok(Trail { positions: arcs.iter().map(|arc| arc.position).collect(), loop_from, is_shortest: false })
}

/// A shortest path through states that are `inside`, up to a step that `is_goal`.
fn path(
    walker: &mut Walker<'_>,
    start: StateId,
    inside: impl Fn(StateId) -> bool,
    is_goal: impl FnMut(Arc) -> bool,
) -> Result<Vec<Arc>, Cutoff> {
    let last = walker.search(start, inside, is_goal)?.expect("a component is reachable, connected and fair");
    Ok(walker.way_to(last.source).into_iter().chain([last]).collect())
}
