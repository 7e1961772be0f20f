//! Proofs that a net is unbounded.

use std::collections::HashMap;
use std::rc::Rc;

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Command, CommandId, Expr, Id, IdVec, Model, Stmt, Threshold, VarId};

use super::net::Net;
use super::slice::{Goal, Slicer};
use super::step::Step;

/// The work that [`pump_on`] may do, in visits to arcs: a fixed part, and a part for each arc along the path.
const WORK: usize = 2_000_000;
const WORK_PER_ARC: usize = 32;

/// A proof that a net is unbounded. It has been replayed on the reference semantics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pump {
    /// Leads from the initial marking to a marking m.
    pub prefix: Vec<CommandId>,
    /// Leads from m to a marking that covers m, and can be repeated for ever: none of its steps resets a growing place,
    /// or depends on one having few tokens.
    pub cycle: Vec<CommandId>,
    /// A place that gains tokens in each round.
    pub place: VarId,
    /// The marking m.
    pub start: IdVec<VarId, i64>,
    /// What each round adds.
    pub gain: IdVec<VarId, i64>,
}

/// Looks for a pump among the steps of `path`, a firing sequence from the initial state of a verified net.
///
/// The work is linear in the net and the path, so of a long path only the last steps are tried as the end of a cycle.
/// A step that cannot fire ends the path. `None` proves nothing.
pub fn pump_on(model: &Model, path: &[CommandId]) -> Option<Pump> {
    let net = Net::of(model).filter(|net| net.may_grow.contains(&true))?;
    let (mut tokens, mut steps, mut work) = (net.initial.clone(), Vec::new(), WORK);
    for &transition in path.iter().take_while(|step| step.index() < net.firings.len()) {
        let Some(step) = net.step(transition, &tokens) else { break };
        step.apply(1, &mut tokens);
        work += WORK_PER_ARC * step.size();
        steps.push(step);
    }
    let mut slicer = Slicer::new(&net);
    for (end, last) in steps.iter().enumerate().rev() {
        let raised = last.arcs.iter().filter(|arc| arc.adds > 0 && net.may_grow[arc.variable]);
        let fullest = raised.map(|arc| arc.variable).max_by_key(|&place| tokens[place] - net.initial[place]);
        let mut goals = fullest.map(Goal::Grow).into_iter().chain([Goal::Cover]);
        let pump = goals.find_map(|goal| Pump::ending(&net, &mut slicer, &steps[..=end], &tokens, goal));
        if pump.is_some() || slicer.work > work {
            return pump;
        }
        last.apply(-1, &mut tokens);
    }
    None
}

impl Pump {
    /// A pump whose cycle is a slice of `path`, which leads to `tokens`.
    pub(super) fn ending(
        net: &Net,
        slicer: &mut Slicer,
        path: &[Rc<Step>],
        tokens: &IdVec<VarId, i64>,
        goal: Goal,
    ) -> Option<Self> {
        let cycle = slicer.cycle(path, tokens, goal)?;
        let transitions = |steps| without_loops(net, steps);
        // A slice knows only which steps bring tokens. Where others must clear the way, the whole path serves.
        let short = slicer
            .prefix(path, &cycle)
            .and_then(|prefix| replay(net, without_loops(net, &prefix), transitions(&cycle)));
        slicer.work +=
            4 * (tokens.len() + path.iter().map(|step| step.size() + net.tests(step.transition)).sum::<usize>());
        short.or_else(|| replay(net, transitions(path), transitions(&cycle)))
    }
}

/// Leaves out the stretches that return to a marking. Replay would catch a collision of hashes.
fn without_loops(net: &Net, path: &[Rc<Step>]) -> Vec<CommandId> {
    let hashes = path.iter().scan(0u64, |hash, step| {
        *hash = hash.wrapping_add(net.hash(step));
        Some(*hash)
    });
    let hashes: Vec<u64> = [0].into_iter().chain(hashes).collect();
    let last_visits: HashMap<u64, usize> = hashes.iter().copied().zip(0..).collect();
    let (mut kept, mut position) = (Vec::new(), last_visits[&0]);
    while let Some(step) = path.get(position) {
        kept.push(step.transition);
        position = last_visits[&hashes[position + 1]];
    }
    kept
}

/// The pump, if the reference semantics agrees that this is one.
///
/// In a later round each step finds what it found in the first, but for more tokens in the growing places. So it does the
/// same again, if it resets none of those and its guard holds even with every test from above on them taken as false.
fn replay(net: &Net, prefix: Vec<CommandId>, cycle: Vec<CommandId>) -> Option<Pump> {
    let semantics = Semantics::new(net.model);
    // As one command, a sequence costs one copy of the state, and not one for each step.
    let fire = |steps: &[CommandId], guard: &dyn Fn(CommandId) -> Vec<Expr>, state: &State| {
        let effect = |id: CommandId| net.model.commands[id].effect.clone();
        let step = |&id: &CommandId| Stmt::If(Expr::And(guard(id)), effect(id), vec![Stmt::Fail(String::new())]);
        semantics.fire(&Command { effect: steps.iter().map(step).collect(), ..Command::default() }, state).ok()
    };
    let own_guard = |id: CommandId| net.model.commands[id].guard.clone();
    let start = fire(&prefix, &own_guard, &semantics.initial())?;
    let after = fire(&cycle, &own_guard, &start)?;
    let gain: IdVec<VarId, i64> = after.0.iter().zip(&start.0).map(|(after, before)| after - before).collect();
    let place = gain.ids().rev().max_by_key(|&place| gain[place])?;
    let lasting_guard = |id: CommandId| {
        let mut firing = net.firings[id].clone();
        let lasts = |test: &Threshold| !matches!(*test, Threshold::Below(place, _) if gain[place] > 0);
        firing.clauses.iter_mut().for_each(|clause| clause.0.retain(lasts));
        firing.guard()
    };
    let keeps_gain = cycle.iter().flat_map(|&id| &net.firings[id].resets).all(|&place| gain[place] == 0);
    let covers = gain[place] > 0 && gain.iter().all(|&gain| gain >= 0);
    let repeats = covers && keeps_gain && fire(&cycle, &lasting_guard, &start).is_some();
    repeats.then(|| Pump { prefix, cycle, place, start: start.0.into(), gain })
}
