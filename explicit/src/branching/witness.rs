//! The path that shows why a CTL formula is true or false, as far as one path can.
//!
//! A true `EX`, `EU` or `EG` gives one leg, which is a shortest one. Where that ends, the operand's own path goes on.
//! A false one is a claim about all paths, so the path ends there.

use spelunk_logic::ctl::{Node, TRUE, Term, Until};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::{INITIAL, StateSet};
use spelunk_runtime::memory::Array;
use spelunk_runtime::store::StateId;

use super::fixpoints::Labels;
use super::space::Space;
use spelunk_trace::Path;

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

/// The path that shows that `term` holds in the initial state.
pub(super) fn path(labels: &Labels<'_>, term: Term) -> Result<Option<Path>, Cutoff> {
    let trail = show(labels, term, INITIAL)?;
    trail.map(|trail| labels.space.confirm(&trail.states, trail.loop_from)).transpose()
}

/// What shows that `term` holds in `state`. It has no step if the state itself does.
fn show(labels: &Labels<'_>, term: Term, state: StateId) -> Result<Option<Trail>, Cutoff> {
    let space = labels.space;
    match (&labels.formula[term], term.holds) {
        _ if term.node == TRUE.node => Ok(None),
        (Node::Atom(_), _) => Ok(Some(Trail::finite(space.graph.array(0)?))),
        (Node::And(operands), true) => show_all_true(labels, operands, state),
        (Node::And(operands), false) => show_one_false(labels, operands, state),
        (_, false) => Ok(None),
        (&Node::Next(goal), true) => {
            let targets = labels.states(goal)?;
            let leg = space.graph.path(state, |_| false, |next| targets.contains(next))?;
            go_on(labels, state, leg.expect("the state has such a successor"), goal).map(Some)
        }
        (&Node::Until(until), true) if !until.is_weak => show_arrival(labels, until, state).map(Some),
        (&Node::Until(until), true) if until.goal == !TRUE => {
            maximal_path(space, labels.states(term)?, state).map(Some)
        }
        (&Node::Until(until), true) => show_weak_until(labels, until, state),
    }
}

/// A `leg` from `start`, and then what shows `goal` at its end.
fn go_on(labels: &Labels<'_>, start: StateId, leg: Array<StateId>, goal: Term) -> Result<Trail, Cutoff> {
    let leg = Trail::finite(leg);
    let rest = show(labels, goal, leg.end(start))?;
    leg.followed_by(rest)
}

fn show_arrival(labels: &Labels<'_>, until: Until, start: StateId) -> Result<Trail, Cutoff> {
    let (passable, targets) = (labels.states(until.through)?, labels.states(until.goal)?);
    let leg = labels.space.approach(start, |state| passable.contains(state), |state| targets.contains(state))?;
    go_on(labels, start, leg, until.goal)
}

/// The path may meet the goal, or stay on the way for good.
fn show_weak_until(labels: &Labels<'_>, until: Until, start: StateId) -> Result<Option<Trail>, Cutoff> {
    let (graph, passable, mut trails) = (&labels.space.graph, labels.states(until.through)?, Vec::new());
    if graph.reaching(passable, labels.states(until.goal)?)?.contains(start) {
        trails.push(show_arrival(labels, until, start)?);
    }
    let staying = graph.staying(passable)?;
    if staying.contains(start) {
        trails.push(maximal_path(labels.space, &staying, start)?);
    }
    Ok(shortest(trails.into_iter()))
}

/// The shortest path, and a lasso only if there is no other.
fn shortest(trails: impl Iterator<Item = Trail>) -> Option<Trail> {
    trails.min_by_key(|trail| (trail.loop_from.is_some(), trail.states.len()))
}

/// One path can go on only if just one operand needs steps.
fn show_all_true(labels: &Labels<'_>, operands: &[Term], state: StateId) -> Result<Option<Trail>, Cutoff> {
    let (mut moving, mut resting) = (None, Some(Trail::finite(labels.space.graph.array(0)?)));
    for &operand in operands {
        match show(labels, operand, state)? {
            None => resting = None,
            Some(trail) if trail.states.is_empty() => {}
            Some(_) if moving.is_some() => return Ok(None),
            trail => moving = trail,
        }
    }
    Ok(moving.or(resting))
}

/// Any false operand will do.
fn show_one_false(labels: &Labels<'_>, operands: &[Term], state: StateId) -> Result<Option<Trail>, Cutoff> {
    let mut best = None;
    for &operand in operands {
        if !labels.holds(operand, state)? {
            best = shortest(best.into_iter().chain(show(labels, !operand, state)?));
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
