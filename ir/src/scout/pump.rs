//! Proofs that a net is unbounded.

use std::collections::HashMap;

use super::net::Net;
use super::slice::{Goal, Slicer};
use crate::semantics::Semantics;
use crate::{Command, CommandId, Expr, Id, IdVec, Model, Stmt, VarId};

/// The work that [`pump_on`] may do, in visits to arcs: a fixed part, and a part for each arc along the path.
const WORK: usize = 2_000_000;
const WORK_PER_ARC: usize = 32;

/// A proof that a net is unbounded. It has been replayed on the reference semantics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pump {
    /// Leads from the initial marking to a marking m.
    pub prefix: Vec<CommandId>,
    /// Leads from m to a marking that covers m, and so can be repeated for ever.
    pub cycle: Vec<CommandId>,
    /// A place that gains tokens in each round.
    pub place: VarId,
}

/// Looks for a pump among the steps of `path`, a firing sequence from the initial state of a verified net.
///
/// The work is linear in the net and the path, so of a long path only the last steps are tried as the end of a cycle.
/// A step that cannot fire ends the path. `None` proves nothing.
pub fn pump_on(model: &Model, path: &[CommandId]) -> Option<Pump> {
    let net = Net::of(model).filter(|net| net.may_grow.contains(&true))?;
    let (mut tokens, mut length, mut work) = (net.initial.clone(), 0, WORK);
    while let Some(&transition) =
        path.get(length).filter(|it| it.index() < net.arcs.len() && net.can_fire(**it, &tokens))
    {
        net.fire(transition, 1, &mut tokens);
        work += WORK_PER_ARC * (1 + net.arcs[transition].len());
        length += 1;
    }
    let mut slicer = Slicer::new(&net);
    for (end, &last) in path[..length].iter().enumerate().rev() {
        let raised = net.arcs[last].iter().filter(|arc| arc.adds > 0 && net.may_grow[arc.variable]);
        let fullest = raised.map(|arc| arc.variable).max_by_key(|&place| tokens[place] - net.initial[place]);
        let mut goals = fullest.map(Goal::Grow).into_iter().chain([Goal::Cover]);
        let pump = goals.find_map(|goal| Pump::ending(&net, &mut slicer, &path[..=end], &tokens, goal));
        if pump.is_some() || slicer.work > work {
            return pump;
        }
        net.fire(last, -1, &mut tokens);
    }
    None
}

impl Pump {
    /// A pump whose cycle is a slice of `path`, which leads to `tokens`.
    pub(super) fn ending(
        net: &Net,
        slicer: &mut Slicer,
        path: &[CommandId],
        tokens: &IdVec<VarId, i64>,
        goal: Goal,
    ) -> Option<Self> {
        let cycle = without_loops(net, &slicer.cycle(path, tokens, goal)?);
        let prefix = without_loops(net, &slicer.prefix(path, &cycle)?);
        let place = replay(net.model, &prefix, &cycle)?;
        Some(Self { prefix, cycle, place })
    }
}

/// Leaves out the stretches that return to a marking. Replay would catch a collision of hashes.
fn without_loops(net: &Net, path: &[CommandId]) -> Vec<CommandId> {
    let hashes = path.iter().scan(0u64, |hash, &transition| {
        *hash = hash.wrapping_add(net.hash_steps[transition]);
        Some(*hash)
    });
    let hashes: Vec<u64> = [0].into_iter().chain(hashes).collect();
    let last_visits: HashMap<u64, usize> = hashes.iter().copied().zip(0..).collect();
    let (mut kept, mut position) = (Vec::new(), last_visits[&0]);
    while let Some(&transition) = path.get(position) {
        kept.push(transition);
        position = last_visits[&hashes[position + 1]];
    }
    kept
}

/// The place that gains most from `cycle`, if the reference semantics agrees that this is a pump.
fn replay(model: &Model, prefix: &[CommandId], cycle: &[CommandId]) -> Option<VarId> {
    // As one command, a sequence costs one copy of the state, and not one for each step.
    let as_one_command = |steps: &[CommandId]| {
        let step =
            |it: &Command| Stmt::If(Expr::And(it.guard.clone()), it.effect.clone(), vec![Stmt::Fail(String::new())]);
        Command { effect: steps.iter().map(|&id| step(&model.commands[id])).collect(), ..Command::default() }
    };
    let semantics = Semantics::new(model);
    let before = semantics.fire(&as_one_command(prefix), &semantics.initial()).ok()?;
    let after = semantics.fire(&as_one_command(cycle), &before).ok()?;
    let gain = |place| semantics.values(&after, place)[0] - semantics.values(&before, place)[0];
    let best = model.variables.ids().rev().max_by_key(|&place| gain(place))?;
    (gain(best) > 0 && model.variables.ids().all(|place| gain(place) >= 0)).then_some(best)
}
