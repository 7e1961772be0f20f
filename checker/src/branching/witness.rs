//! The path that shows why a CTL formula is true or false, as far as one path can.
//!
//! A true `EX`, `EU` or `EG` gives one leg, which is a shortest one. Where that ends, the operand's own path goes on.
//! A false one is a claim about all paths, so the path ends there.

use spelunk_logic::ctl::{Set, SetId};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::{INITIAL, StateSet};
use spelunk_runtime::memory::Array;
use spelunk_runtime::store::StateId;

use super::fixpoints::Labels;
use super::space::Space;
use crate::finding::Path;

/// Steps from some state, as the state after each.
struct Trail {
    states: Array<StateId>,
    loop_from: Option<usize>,
}

impl Trail {
    fn finite(states: Array<StateId>) -> Self {
        Self { states, loop_from: None }
    }

    fn end(&self, start: StateId) -> StateId {
        self.states.last().copied().unwrap_or(start)
    }

    fn followed_by(mut self, rest: Option<Self>) -> Result<Self, Cutoff> {
        if let Some(rest) = rest {
            self.loop_from = rest.loop_from.map(|start| self.states.len() + start);
            rest.states.iter().try_for_each(|&state| self.states.push(state))?;
        }
        Ok(self)
    }
}

/// The path that shows that the formula of `labels` has `value` in the initial state.
pub(super) fn path(labels: &Labels<'_>, value: bool) -> Result<Option<Path>, Cutoff> {
    let trail = show(labels, labels.plan.root(), value, INITIAL)?;
    trail.map(|trail| labels.space.confirm(&trail.states, trail.loop_from)).transpose()
}

/// What shows that set `id` has `value` in `state`. It has no step if the state itself does.
fn show(labels: &Labels<'_>, id: SetId, value: bool, state: StateId) -> Result<Option<Trail>, Cutoff> {
    let space = labels.space;
    let go_on = |leg, goal| {
        let leg = Trail::finite(leg);
        let rest = show(labels, goal, true, leg.end(state))?;
        leg.followed_by(rest).map(Some)
    };
    match (&labels.plan.sets[id], value) {
        (Set::Atom(_), _) => Ok(Some(Trail::finite(space.graph.array(0)?))),
        (&Set::Not(operand), _) => show(labels, operand, !value, state),
        (Set::And(operands), true) => show_all_true(labels, operands, state),
        (Set::And(operands), false) => show_one_false(labels, operands, state),
        (Set::All, _) | (_, false) => Ok(None),
        (&Set::ExistsNext(goal), true) => {
            let targets = labels.states(goal)?;
            let leg = space.graph.path(state, |_| false, |next| targets.contains(next))?;
            go_on(leg.expect("the state has such a successor"), goal)
        }
        (&Set::ExistsUntil(through, goal), true) => {
            let (passable, targets) = (labels.states(through)?, labels.states(goal)?);
            go_on(space.approach(state, |it| passable.contains(it), |it| targets.contains(it))?, goal)
        }
        (Set::ExistsGlobally(_), true) => maximal_path(space, labels.states(id)?, state).map(Some),
    }
}

/// One path can go on only if just one operand needs steps.
fn show_all_true(labels: &Labels<'_>, operands: &[SetId], state: StateId) -> Result<Option<Trail>, Cutoff> {
    let (mut moving, mut resting) = (None, Some(Trail::finite(labels.space.graph.array(0)?)));
    for &operand in operands {
        match show(labels, operand, true, state)? {
            None => resting = None,
            Some(trail) if trail.states.is_empty() => {}
            Some(_) if moving.is_some() => return Ok(None),
            trail => moving = trail,
        }
    }
    Ok(moving.or(resting))
}

/// Any false operand will do, so take the shortest path, and a lasso only if there is no other.
fn show_one_false(labels: &Labels<'_>, operands: &[SetId], state: StateId) -> Result<Option<Trail>, Cutoff> {
    let mut best = None;
    for &operand in operands {
        if !labels.holds(operand, state)? {
            let trails = best.into_iter().chain(show(labels, operand, false, state)?);
            best = trails.min_by_key(|trail: &Trail| (trail.loop_from.is_some(), trail.states.len()));
        }
    }
    Ok(best)
}

/// Goes from `start` to the nearest deadlock or cycle inside `within`, and then by the shortest way round.
fn maximal_path(space: &Space<'_>, within: &StateSet, start: StateId) -> Result<Trail, Cutoff> {
    let (graph, inside) = (&space.graph, |state| within.contains(state));
    let components = graph.components(within)?;
    let is_end = |state| inside(state) && (components.of(state).is_some() || graph.successors(state).is_empty());
    let stem = Trail::finite(space.approach(start, inside, is_end)?);
    let knot = stem.end(start);
    let cycle = graph.path(knot, inside, |state| state == knot)?;
    stem.followed_by(cycle.map(|states| Trail { states, loop_from: Some(0) }))
}
