//! What to ask about which state.
//!
//! A goal can only be met first, and a value only be greatest first, after a step that raises it. So a state is asked
//! only about what the step into it can raise; every other answer has been given for its parent. A disjunction is asked
//! in parts, since most steps concern few of them. That is not so in a quotient, where the part that a step has raised may
//! be another one in the representative.

use spelunk_compiler::Layout;
use spelunk_ir::access::Access;
use spelunk_ir::{CommandId, Expr, Id, IdVec, Model, Range, UnaryOp};
use spelunk_runtime::System;
use spelunk_runtime::batch::Query;
use spelunk_runtime::search::Visit;

use super::{Aim, Effect, Goal};

/// Operators and operands to look at for their drift. Probes that do not fit in this are asked in every state.
const WORK: usize = 10_000_000;

/// The goals as probes on one layout.
pub(super) struct Probes {
    pub exprs: Vec<Expr>,
    /// The goal of each probe, in rising order.
    goals: Vec<usize>,
    /// For each command, a probe that it can raise, or else the number of probes; and whether there are `further` ones.
    first: Vec<(u32, bool)>,
    further: Vec<Vec<u32>>,
    in_deadlocks: Vec<u32>,
    everywhere: Vec<u32>,
}

impl Probes {
    pub fn new(model: &Model, layout: &Layout, goals: &[Goal], is_quotient: bool) -> Self {
        let (mut exprs, mut owners) = (Vec::new(), Vec::new());
        for (number, goal) in goals.iter().enumerate() {
            if goal.aim == Aim::Greatest || is_quotient || model.may_fault(&goal.expr) {
                exprs.push(goal.expr.clone());
            } else {
                add_disjuncts(&goal.expr, true, layout, &mut exprs);
            }
            owners.resize(exprs.len(), number);
        }
        let analyses = model.analyses();
        let effect = |command| Effect::new(analyses.summary(command).into_owned());
        let effects: IdVec<CommandId, Effect> = model.commands.ids().map(effect).collect();
        let mut writers = vec![Vec::new(); model.variables.len()];
        for (command, effect) in effects.entries() {
            effect.summary.writes.iter().for_each(|write| writers[write.cell.variable.index()].push(command));
        }
        let (mut raised, mut work) = (vec![Vec::new(); model.commands.len()], WORK);
        let (mut in_deadlocks, mut everywhere) = (Vec::new(), Vec::new());
        for ((probe, expr), &goal) in (0..).zip(&exprs).zip(&owners) {
            let (mut size, mut sees_deadlock) = (0, false);
            expr.walk(&mut |node| (size, sees_deadlock) = (size + 1, sees_deadlock || *node == Expr::Deadlock));
            let reads = Access::of_expr(expr).reads;
            let touching = || reads.iter().map(|cell| &writers[cell.variable.index()]);
            let Some(rest) = work.checked_sub(size * touching().map(Vec::len).sum::<usize>()) else {
                everywhere.push(probe);
                continue;
            };
            work = rest;
            in_deadlocks.extend(sees_deadlock.then_some(probe));
            let mut commands: Vec<CommandId> = touching().flatten().copied().collect();
            commands.sort_unstable();
            commands.dedup();
            if !model.may_fault(expr) {
                let drift = if goals[goal].aim == Aim::Greatest { Effect::drift } else { Effect::truth };
                commands.retain(|&command| drift(&effects[command], model, expr).most > 0);
            }
            commands.iter().for_each(|command| raised[command.index()].push(probe));
        }
        let first = raised.iter_mut().map(|probes| (probes.pop().unwrap_or(exprs.len() as u32), !probes.is_empty()));
        Self { first: first.collect(), further: raised, exprs, goals: owners, in_deadlocks, everywhere }
    }

    pub fn goal_of(&self, query: &Query) -> usize {
        self.goals[query.probe as usize]
    }
}

/// Adds conditions of which one holds exactly where `expr` has the truth value `wanted`.
fn add_disjuncts(expr: &Expr, wanted: bool, layout: &Layout, disjuncts: &mut Vec<Expr>) {
    let values =
        expr.as_with_constant().map(|(op, operand, value)| op.range(layout.range(operand), Range::single(value)));
    match (expr, wanted) {
        (Expr::Unary(UnaryOp::Not, operand), _) => add_disjuncts(operand, !wanted, layout, disjuncts),
        (Expr::Or(operands), true) | (Expr::And(operands), false) => {
            operands.iter().for_each(|operand| add_disjuncts(operand, wanted, layout, disjuncts));
        }
        _ if values.and_then(Range::as_single).is_some_and(|value| (value != 0) != wanted) => {}
        (_, true) => disjuncts.push(expr.clone()),
        (_, false) => disjuncts.push(Expr::unary(UnaryOp::Not, expr.clone())),
    }
}

/// One thread's means to ask.
#[derive(Clone)]
pub(super) struct Asker<'a> {
    probes: &'a Probes,
    system: &'a dyn System,
    /// For each probe whether it is still of interest, and `false` for no probe.
    open: Vec<bool>,
    queries: Vec<Query>,
    scratch: Vec<u64>,
}

impl<'a> Asker<'a> {
    pub fn new(probes: &'a Probes, system: &'a dyn System) -> Self {
        let open = probes.goals.iter().map(|_| true).chain([false]).collect();
        Self { probes, system, open, queries: Vec::new(), scratch: vec![0; system.shape().scratch_words] }
    }

    /// Asks no more about `goal`.
    pub fn close(&mut self, goal: usize) {
        let [start, end] = [goal, goal + 1].map(|goal| self.probes.goals.partition_point(|&other| other < goal));
        self.open[start..end].fill(false);
    }

    /// The answers that may be news, in no particular order and maybe more than once.
    pub fn ask(&mut self, visit: &Visit<'_>) -> &[Query] {
        let Self { probes, open, queries, .. } = self;
        let query = |state: usize, probe: u32| Query {
            state: state as u32,
            probe,
            deadlock: (visit.degrees[state] == 0).into(),
            ..Query::default()
        };
        let add = |queries: &mut Vec<Query>, state: usize, probes: &[u32]| {
            queries.extend(probes.iter().filter(|&&probe| open[probe as usize]).map(|&probe| query(state, probe)));
        };
        // Whether a step has a probe cannot be predicted, so the first of each state is taken without a branch.
        let (states, mut firsts) = (visit.via.len(), 0);
        queries.resize(states, Query::default());
        for (state, &via) in visit.via.iter().enumerate() {
            let Some(&(probe, has_further)) = probes.first.get(via as usize) else {
                add(queries, state, &Vec::from_iter(0..probes.exprs.len() as u32));
                continue;
            };
            queries[firsts] = query(state, probe);
            firsts += usize::from(open[probe as usize]);
            if has_further {
                add(queries, state, &probes.further[via as usize]);
            }
        }
        queries.drain(firsts..states);
        if !probes.everywhere.is_empty() {
            (0..states).for_each(|state| add(queries, state, &probes.everywhere));
        }
        if !probes.in_deadlocks.is_empty() && visit.degrees.contains(&0) {
            let deadlocks = (0..states).filter(|&state| visit.degrees[state] == 0);
            deadlocks.for_each(|state| add(queries, state, &probes.in_deadlocks));
        }
        self.system.evaluate(visit.states, queries, &mut self.scratch);
        queries
    }
}
