//! The head of a product: the states that come before every accepting cycle of the automaton.
//!
//! To prove that there is no such cycle in the product, it is enough to know where the head is left. So a plain search
//! visits it, which needs neither ids nor edges and may skip steps that commute. Only the rest, the *tail*, becomes a graph.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Automaton;
use crate::batch::{Batch, Expansion, Query, Status, Successors};
use crate::search::{Observer, Visit, Watcher};
use crate::{Shape, System};

/// A stint ends when it has collected so many words of exits for each thread.
const EXIT_WORDS: usize = 1 << 18;
/// It also ends when it has expanded one more state for so many before it. So the tail never lags far behind.
const STATES_PER_STINT: usize = 2;

/// A product without the steps that leave its head, whose targets it collects. As an observer it ends each stint.
pub(super) struct Head<'a> {
    product: &'a dyn System,
    automaton: &'a Automaton,
    threads: usize,
    exits: Mutex<Vec<Vec<u64>>>,
    exit_words: AtomicUsize,
    expanded: AtomicUsize,
    stint_end: AtomicUsize,
}

impl<'a> Head<'a> {
    pub fn new(product: &'a dyn System, automaton: &'a Automaton, threads: usize) -> Self {
        let (exits, exit_words, expanded, stint_end) = Default::default();
        Self { product, automaton, threads, exits, exit_words, expanded, stint_end }
    }

    /// Hands over the exits so far, in batches, and begins the next stint.
    pub fn take_exits(&self) -> Vec<Vec<u64>> {
        let expanded = self.expanded.load(Relaxed);
        self.stint_end.store(expanded + expanded / STATES_PER_STINT, Relaxed);
        self.exit_words.store(0, Relaxed);
        std::mem::take(&mut self.exits.lock().expect("nothing panics with the lock"))
    }

    /// Takes the exits out of the first `count` steps, and returns how many are left.
    #[inline(always)]
    fn divert(&self, words: usize, count: usize, out: &mut Successors<'_>) -> usize {
        let leaving = out.bindings[..count].iter().filter(|&&edge| !self.automaton.enters_head(edge)).count();
        if leaving == 0 {
            return count;
        }
        // Each target is copied to both lists, and counted in one.
        let (mut exits, mut kept) = (vec![0; (leaving + 1) * words], 0);
        for step in 0..count {
            let target = step * words..(step + 1) * words;
            exits[(step - kept) * words..][..words].copy_from_slice(&out.targets[target.clone()]);
            out.targets.copy_within(target, kept * words);
            out.edges[kept] = out.edges[step];
            kept += usize::from(self.automaton.enters_head(out.bindings[step]));
        }
        exits.truncate(leaving * words);
        self.exit_words.fetch_add(exits.len(), Relaxed);
        self.exits.lock().expect("nothing panics with the lock").push(exits);
        kept
    }
}

impl System for Head<'_> {
    fn shape(&self) -> &Shape {
        self.product.shape()
    }

    fn successors(&self, batch: Batch<'_>, mut out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = &mut out;
        let expansion = self.product.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        if matches!(expansion.status, Status::Fault | Status::Outgrown) {
            return expansion;
        }
        let kept = match self.shape().words() {
            1 => self.divert(1, expansion.edges as usize, &mut out),
            2 => self.divert(2, expansion.edges as usize, &mut out),
            words => self.divert(words, expansion.edges as usize, &mut out),
        };
        Expansion { edges: kept as u32, ..expansion }
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.product.evaluate(states, queries, scratch);
    }
}

impl Observer for Head<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(self)
    }
}

impl Watcher for &Head<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let expanded = self.expanded.fetch_add(visit.via.len(), Relaxed) + visit.via.len();
        let is_over =
            expanded > self.stint_end.load(Relaxed) || self.exit_words.load(Relaxed) > EXIT_WORDS * self.threads;
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
