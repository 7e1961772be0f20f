//! The strongly connected components of a graph that have a fair accepting cycle, by Gabow's path-based algorithm.
//!
//! A depth-first search waits for memory at each state. So where a true property leaves few cycles or none, the states
//! that no cycle leads to are first peeled off in topological order, which can be done with prefetching.

use super::fairness::{Ledger, Parties};
use super::graph::Graph;
use crate::memory::{Array, OutOfMemory};
use crate::store::{Resources, StateId};
use crate::{Control, Cutoff, cpu};

/// States between two looks at the clock.
const CHECK_EVERY: usize = 1 << 14;
/// How many states are peeled off at once, with their memory asked for ahead.
const PEEL_AT_ONCE: usize = 128;

/// For each id, a number for its component if that has a fair accepting cycle, and otherwise zero.
pub(super) struct Components(Array<u32>);

impl Components {
    /// `None` if there is no such component.
    pub fn find(
        graph: &Graph,
        fairness: Option<&Parties>,
        resources: &Resources,
        control: &Control,
    ) -> Result<Option<Self>, Cutoff> {
        let mut finder = Finder {
            graph,
            ledger: Ledger::new(fairness),
            control,
            closed: Closed::new(graph, resources)?,
            numbers: Array::zeros(graph.ids(), resources)?,
            open: Array::new(resources)?,
            roots: Array::new(resources)?,
            path: Array::new(resources)?,
            entered: 0,
            has_found: false,
        };
        // A true property allows any number of cycles among states that do not accept, and then peeling gains little.
        let balance = |state| if graph.row(state).is_accepting() { 1 } else { -1 };
        if finder.closed.others().map(balance).sum::<i64>() > 0 {
            finder.peel()?;
        }
        // Most steps lead to a higher id, so in this order many states find all their successors closed.
        for state in (0..graph.ids() as StateId).rev() {
            if !finder.closed.has(state) && graph.row(state).is_accepting() {
                finder.search_from(state)?;
            }
        }
        Ok(finder.has_found.then_some(Self(finder.numbers)))
    }

    pub fn of(&self, state: StateId) -> Option<u32> {
        Some(self.0[state as usize]).filter(|&number| number != 0)
    }

    pub fn remove(&mut self, state: StateId) {
        self.0[state as usize] = 0;
    }
}

/// The states that are on no accepting cycle or whose component is complete.
struct Closed(Array<u64>);

impl Closed {
    fn new(graph: &Graph, resources: &Resources) -> Result<Self, OutOfMemory> {
        let word = |index: usize| {
            let states = (64 * index..graph.ids().min(64 * index + 64)).rev();
            !states.fold(0, |word, state| word << 1 | u64::from(graph.row(state as StateId).may_recur()))
        };
        let mut words = Array::new(resources)?;
        words.extend((0..graph.ids().div_ceil(64)).map(word))?;
        Ok(Self(words))
    }

    /// The states that are not closed, in rising order.
    fn others(&self) -> impl Iterator<Item = StateId> {
        self.0.iter().zip(0..).flat_map(|(&word, index): (_, StateId)| {
            let rests = std::iter::successors(Some(!word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros())
        })
    }

    #[inline(always)]
    fn has(&self, state: StateId) -> bool {
        self.0[state as usize / 64] >> (state % 64) & 1 != 0
    }

    #[inline(always)]
    fn add(&mut self, state: StateId) {
        self.0[state as usize / 64] |= 1 << (state % 64);
    }
}

struct Finder<'a> {
    graph: &'a Graph,
    ledger: Ledger<'a>,
    control: &'a Control,
    closed: Closed,
    /// For an open state, its position in `open` from 1. For a closed one, as in [`Components`].
    numbers: Array<u32>,
    /// The states that have been entered and are not closed.
    open: Array<StateId>,
    /// The numbers at which the open components start.
    roots: Array<u32>,
    /// The states of the depth-first path, each with the position of its next step.
    path: Array<[u32; 2]>,
    entered: usize,
    has_found: bool,
}

impl Finder<'_> {
    /// Closes the states that no cycle leads to, after Kahn. Meanwhile `numbers` counts the steps into each state from
    /// those that are not closed, and `open` is the queue.
    fn peel(&mut self) -> Result<(), Cutoff> {
        let Self { graph, control, closed, numbers, open, .. } = self;
        let degrees = &mut numbers[..];
        for (round, state) in closed.others().enumerate() {
            if round.is_multiple_of(CHECK_EVERY) {
                control.check()?;
            }
            for &target in graph.targets(state) {
                degrees[target as usize] = degrees[target as usize].saturating_add(1);
            }
        }
        closed.others().filter(|&state| degrees[state as usize] == 0).try_for_each(|state| open.push(state))?;
        let (mut next, mut targets) = (0, Vec::new());
        while next < open.len() {
            control.check()?;
            let batch = &open[next..open.len().min(next + PEEL_AT_ONCE)];
            next += batch.len();
            batch.iter().for_each(|&state| cpu::prefetch(graph.targets(state), 0));
            batch.iter().for_each(|&state| closed.add(state));
            targets.clear();
            batch.iter().for_each(|&state| targets.extend_from_slice(graph.targets(state)));
            targets.iter().for_each(|&target| cpu::prefetch(degrees, target as usize));
            for &target in &targets {
                // A count that has saturated stays, and leaves its state to the search.
                degrees[target as usize] -= u32::from(degrees[target as usize] != u32::MAX);
                if degrees[target as usize] == 0 && !closed.has(target) {
                    graph.prefetch_row(target);
                    open.push(target)?;
                }
            }
        }
        degrees.fill(0);
        open.truncate(0);
        Ok(())
    }

    #[inline(always)]
    fn search_from(&mut self, start: StateId) -> Result<(), Cutoff> {
        self.enter(start)?;
        while let Some(&[state, next]) = self.path.last() {
            let (targets, top) = (self.graph.targets(state), self.path.len() - 1);
            match (next as usize..targets.len()).find(|&position| self.is_new(targets[position])) {
                Some(position) => {
                    self.path[top][1] = position as u32 + 1;
                    self.enter(targets[position])?;
                }
                None => {
                    self.path.truncate(top);
                    self.leave(state);
                }
            }
        }
        Ok(())
    }

    /// Follows a step to `target`, and merges the components on the cycle that it closes, if any.
    #[inline(always)]
    fn is_new(&mut self, target: StateId) -> bool {
        if self.closed.has(target) {
            return false;
        }
        let number = self.numbers[target as usize];
        if number != 0 {
            let later = self.roots.iter().rev().take_while(|&&root| root > number).count();
            self.roots.truncate(self.roots.len() - later);
        }
        number == 0
    }

    #[inline(always)]
    fn enter(&mut self, state: StateId) -> Result<(), Cutoff> {
        self.entered += 1;
        if self.entered.is_multiple_of(CHECK_EVERY) {
            self.control.check()?;
        }
        let targets = self.graph.targets(state);
        if targets.iter().fold(true, |all, &target| all & self.closed.has(target)) {
            self.closed.add(state);
            return Ok(());
        }
        for &target in targets {
            cpu::prefetch(&self.numbers, target as usize);
            self.graph.prefetch_row(target);
        }
        self.open.push(state)?;
        self.numbers[state as usize] = self.open.len() as u32;
        self.roots.push(self.open.len() as u32)?;
        Ok(self.path.push([state, 0])?)
    }

    #[inline(always)]
    fn leave(&mut self, state: StateId) {
        let start = self.roots[self.roots.len() - 1] as usize - 1;
        if self.open[start] != state {
            return;
        }
        let (graph, members) = (self.graph, &self.open[start..]);
        let is_cyclic = members.len() > 1 || graph.targets(state).contains(&state);
        let counts = is_cyclic && members.iter().any(|&it| graph.row(it).is_accepting()) && self.is_fair(start);
        for &member in &self.open[start..] {
            self.closed.add(member);
            self.numbers[member as usize] = if counts { state + 1 } else { 0 };
        }
        self.has_found |= counts;
        self.open.truncate(start);
        self.roots.truncate(self.roots.len() - 1);
    }

    /// Of the component that starts at `start` in `open`. Its steps that lead to no closed state stay within it.
    fn is_fair(&mut self, start: usize) -> bool {
        let Self { graph, ledger, closed, open, .. } = self;
        let mut owed = ledger.enabled(graph.commands(open[start]));
        open[start..].iter().any(|&member| {
            let (commands, targets) = (graph.commands(member), graph.targets(member));
            ledger.note(commands, commands.iter().zip(targets).filter(|step| !closed.has(*step.1)).map(|step| *step.0));
            owed.retain(|&party| ledger.passed_over(party));
            owed.is_empty()
        })
    }
}
