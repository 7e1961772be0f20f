//! Partial-order reduction by stubborn sets, after Valmari (1991) and Laarman, Pater, van de Pol and Hansen (STTT 2016).
//!
//! [`Reduced`] wraps a system and drops, from the steps of each state, those outside a stubborn set. The sets are weak:
//! commands outside may disable any member but the key. The choice depends on the state alone, so a reduced system is a
//! system like any other: all stores and searches work on it, and give the same result on any number of threads.
//!
//! A search that has no packed states grows its sets with a [`Closure`] too.

mod choice;
mod closure;
mod commands;
mod packed;
mod rules;
mod worklist;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use closure::{Closure, Situation, scratch_words};
pub use commands::Commands;
pub use rules::{Atom, Condition, FieldTest, Plan, Remedy, Rule, Rules, Strategy, Test};

use spelunk_platform::cpu;

use self::choice::{Choice, Chooser};
use self::packed::Packed;
use crate::batch::{Batch, Expansion, NO_COMMAND, Query, Status, Successors};
use crate::{Shape, System};

/// A system with fewer steps. Its degrees count only those, and it never skips commuting edges.
pub struct Reduced<'a> {
    system: &'a dyn System,
    rules: &'a Rules,
    tests: &'a [Test],
    strategy: &'a Strategy,
    probes: usize,
    shape: Shape,
    goal: OnceLock<Vec<u64>>,
    offered: AtomicU64,
    taken: AtomicU64,
}

impl<'a> Reduced<'a> {
    /// `system`, in which no command has binders, with one of `tests` for each atom of `rules`.
    pub fn new(system: &'a dyn System, rules: &'a Rules, tests: &'a [Test], strategy: &'a Strategy) -> Self {
        let probe = |test: &Test| if let Test::Probe(probe) = test { *probe as usize + 1 } else { 0 };
        let (probes, mut shape) = (tests.iter().map(probe).max().unwrap_or(0), system.shape().clone());
        shape.scratch_words +=
            2 * shape.commands.div_ceil(64) + scratch_words(shape.commands) + Packed::scratch_words(probes);
        let (goal, offered, taken) = Default::default();
        Self { system, rules, tests, strategy, probes, shape, goal, offered, taken }
    }

    /// Of a system without a property, the first state that was expanded and meets the goal.
    pub fn goal(&self) -> Option<&[u64]> {
        self.goal.get().map(Vec::as_slice)
    }

    /// Of the steps of all states so far, the share that was taken.
    pub fn share_taken(&self) -> f64 {
        self.taken.load(Relaxed) as f64 / self.offered.load(Relaxed).max(1) as f64
    }

    /// Drops steps from those of `states`, and returns how many are left.
    #[inline(always)]
    fn prune(&self, states: &[u64], out: &mut Successors<'_>, scratch: &mut [u64]) -> usize {
        let (words, row) = (self.shape.words(), self.shape.commands.div_ceil(64));
        let (base, scratch) = scratch.split_at_mut(row);
        let (best, scratch) = scratch.split_at_mut(row);
        let (set, scratch) = scratch.split_at_mut(scratch_words(self.shape.commands));
        let closure = Closure::new(Packed::new(self, scratch), self.shape.commands, set);
        let mut chooser = Chooser { closure, strategy: self.strategy, base, best };
        let (mut next, mut kept) = (0, 0);
        for (parent, state) in states.chunks_exact(words).enumerate() {
            let (steps, first) = (next..next + out.degrees[parent] as usize, kept);
            next = steps.end;
            let enabled = out.edges[steps.clone()].iter().map(|edge| edge.command as usize);
            let choice = match self.plan(out, steps.clone()) {
                Some(plan) => chooser.choose(state, enabled, plan),
                None => Choice::All,
            };
            if choice == Choice::Goal && self.strategy.plan_of_edge.is_empty() {
                self.goal.get_or_init(|| state.to_vec());
            }
            for step in steps {
                if choice != Choice::Some || chooser.has(out.edges[step].command as usize) {
                    out.targets.copy_within(step * words..(step + 1) * words, kept * words);
                    (out.edges[kept], out.bindings[kept]) = (out.edges[step], out.bindings[step]);
                    kept += 1;
                }
            }
            out.degrees[parent] = (kept - first) as u32;
        }
        self.offered.fetch_add(next as u64, Relaxed);
        self.taken.fetch_add(kept as u64, Relaxed);
        kept
    }

    /// In a product there is none where the model or the automaton is stuck.
    #[inline(always)]
    fn plan(&self, out: &Successors<'_>, steps: Range<usize>) -> Option<&'a Plan> {
        let Strategy { plans, plan_of_edge, .. } = self.strategy;
        if plan_of_edge.is_empty() {
            return plans.first();
        }
        let moves = !steps.is_empty() && out.edges[steps.start].command != NO_COMMAND;
        moves.then(|| &plans[plan_of_edge[out.bindings[steps.start] as usize]])
    }
}

impl System for Reduced<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, mut out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = &mut out;
        let (own, scratch) = (Successors { targets, edges, bindings, degrees }, scratch);
        let (registers, _) = scratch.split_at_mut(self.system.shape().scratch_words);
        let expansion = self.system.successors(Batch { skip_sets: &[], ..batch }, own, registers);
        if matches!(expansion.status, Status::Fault | Status::Outgrown) {
            return expansion;
        }
        let states = &batch.states[..expansion.states as usize * self.shape.words()];
        let kept = cpu::accelerated(
            #[inline(always)]
            || self.prune(states, &mut out, scratch),
        );
        Expansion { edges: kept as u32, ..expansion }
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.system.evaluate(states, queries, scratch);
    }
}
