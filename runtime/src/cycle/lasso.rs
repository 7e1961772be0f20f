//! A short lasso: a shortest path to a component with a fair accepting cycle, and a greedy round through that.

use super::accepting::AcceptingSccs;
use super::fairness::{Ledger, Parties};
use super::strong::Turns;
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
/// The debts are a visit to an accepting state, a turn for each weak party that is enabled where the cycle starts, and
/// one for each strong party that is enabled anywhere on the way. So even the way back may bring new debts.
pub(super) fn find(graph: &Edges, fairness: Option<&Parties>, sccs: &AcceptingSccs<'_>) -> Result<Trail, Cutoff> {
    let parties = fairness.unwrap_or(Parties::NONE);
    let (mut walker, mut ledger) = (Walker::new(graph)?, Ledger::new(parties));
    let mut arcs = match sccs.of(INITIAL) {
        Some(_) => Vec::new(),
        None => path(&mut walker, INITIAL, |_| true, |arc| sccs.of(arc.target).is_some())?,
    };
    let end = |arcs: &[Arc]| arcs.last().map_or(INITIAL, |arc| arc.target);
    let (entry, loop_from) = (end(&arcs), arcs.len());
    let inside = |state| sccs.of(state) == sccs.of(entry);
    let (mut owed, mut accepts) = (ledger.enabled(graph.commands(entry)), graph.row(entry).is_accepting());
    let mut turns = Turns::new(parties);
    loop {
        let leg = if !accepts || !owed.is_empty() || !turns.is_fair() {
            path(&mut walker, end(&arcs), inside, |arc| {
                let before = (accepts, owed.len());
                ledger.note_step(graph, arc);
                owed.retain(|&party| ledger.passed_over(party));
                accepts |= graph.row(arc.target).is_accepting();
                before != (accepts, owed.len())
                    || graph.commands(arc.source).get(arc.position as usize).is_some_and(|&it| turns.pays(it))
            })?
        } else if arcs.len() == loop_from || end(&arcs) != entry {
            path(&mut walker, end(&arcs), inside, |arc| arc.target == entry)?
        } else {
            break;
        };
        leg.iter().for_each(|&arc| turns.note_step(graph, arc));
        arcs.extend(leg);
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
