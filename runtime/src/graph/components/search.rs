//! One worker of UFSCC, after Bloemen, Laarman and van de Pol (PPoPP 2016), without recursion.
//!
//! Each worker runs a path-based depth-first search of its own, and all share the [`Sets`] that their cycles have
//! merged. A worker leaves a state only when its set is complete or is that of the state before. So a set that it has
//! entered and that is not closed is on its path, and a step into such a set closes a cycle.

use super::bits::{Bits, falling};
use super::sets::Sets;
use crate::Cutoff;
use crate::graph::{Edges, StateSet};
use crate::memory::{Array, OutOfMemory};
use crate::store::StateId;

/// A place on the path: the member of its set that is being explored, and how many steps of that have been followed.
type Frame = [StateId; 2];

pub(super) struct Searcher<'a> {
    edges: &'a Edges,
    sets: &'a Sets,
    /// States whose component is complete, or does not matter. Of a complete set, at least the leader is one.
    closed: &'a Bits,
    /// States that are known to be on a cycle.
    cyclic: &'a Bits,
    worker: usize,
    path: Array<Frame>,
    /// The places on the path at which, as far as this worker knows, another set begins.
    roots: Array<StateId>,
    rounds: usize,
}

impl<'a> Searcher<'a> {
    pub fn new(
        edges: &'a Edges,
        sets: &'a Sets,
        closed: &'a Bits,
        cyclic: &'a Bits,
        worker: usize,
    ) -> Result<Self, OutOfMemory> {
        let (path, roots) = (edges.means.array(0)?, edges.means.array(0)?);
        Ok(Self { edges, sets, closed, cyclic, worker, path, roots, rounds: 0 })
    }

    /// Completes the components of all `seeds`. Each worker starts among others, and so helps until the very end.
    pub fn search_from(mut self, seeds: &StateSet) -> Result<(), Cutoff> {
        let words = seeds.words();
        let first = words.len() * self.worker / self.sets.workers();
        // Most steps lead to a higher id, so in this order many states find all their successors closed.
        for index in (first..words.len()).chain(0..first).rev() {
            for seed in falling(index, words[index] & !self.closed.word(index)) {
                if self.follow(seed, seed) {
                    self.descend(seed)?;
                    self.empty_the_path()?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn empty_the_path(&mut self) -> Result<(), Cutoff> {
        while let Some(&[state, followed]) = self.path.last() {
            self.rounds += 1;
            self.edges.means.pace(self.rounds)?;
            match self.next_step(state, followed as usize) {
                Some((followed, target)) => {
                    *self.path.last_mut().expect("a step leaves the path as it is") = [state, followed as StateId];
                    self.descend(target)?;
                }
                None => self.leave(state),
            }
        }
        Ok(())
    }

    /// Follows the steps of `state` up to one into a set that is new to this worker. Returns how many, and its target.
    #[inline(always)]
    fn next_step(&mut self, state: StateId, followed: usize) -> Option<(usize, StateId)> {
        if self.sets.is_shared() && self.sets.is_retired(state) {
            return None;
        }
        let targets = self.edges.targets(state);
        // Workers spread out, because each starts at another step.
        let dice = ((state as usize | 1).wrapping_mul(self.worker) as u32).wrapping_mul(0x9e37_79b9);
        let first = ((u64::from(dice) * targets.len() as u64) >> 32) as usize;
        for nth in followed..targets.len() {
            let target = targets[(first + nth).checked_sub(targets.len()).unwrap_or(first + nth)];
            if self.follow(state, target) {
                return Some((nth + 1, target));
            }
        }
        None
    }

    /// Says whether the set of `target` is new to this worker. If it is on the path, merges the sets on that cycle.
    #[inline(always)]
    fn follow(&mut self, source: StateId, target: StateId) -> bool {
        if self.closed.has(target) {
            return false;
        }
        let leader = self.sets.find(target);
        if self.closed.has(leader) {
            return false;
        } else if !self.sets.enter(leader, self.worker) {
            return true;
        }
        self.cyclic.add(target);
        while self.sets.apart(source, leader).is_some() {
            self.roots.truncate(self.roots.len() - 1);
            let [earlier, _] = self.path[self.roots[self.roots.len() - 1] as usize];
            self.sets.unite(source, earlier).into_iter().flatten().for_each(|leader| self.cyclic.add(leader));
        }
        false
    }

    #[inline(always)]
    fn descend(&mut self, state: StateId) -> Result<(), OutOfMemory> {
        let targets = self.edges.targets(state);
        if targets.iter().fold(true, |all, &target| all & self.closed.has(target)) {
            self.closed.add(state);
            return Ok(());
        }
        for &target in targets {
            self.sets.prefetch(target);
            self.edges.prefetch_row(target);
        }
        self.roots.push(self.path.len() as StateId)?;
        self.path.push([state, 0])
    }

    /// Goes on from `state`, all of whose steps have been followed: back along the path, or to another live member.
    #[inline(always)]
    fn leave(&mut self, state: StateId) {
        let (sets, top) = (self.sets, self.path.len() - 1);
        if sets.is_shared() {
            sets.retire(state);
        }
        if self.roots[self.roots.len() - 1] as usize == top {
            // Another worker may have merged the set with the one before, whose place on the path then takes over.
            if !sets.is_shared() || top == 0 || sets.apart(state, self.path[top - 1][0]).is_some() {
                match sets.is_shared().then(|| sets.pick(state)).flatten() {
                    Some(member) => return self.path[top] = [member, 0],
                    None => self.closed.add(sets.find(state)),
                }
            }
            self.roots.truncate(self.roots.len() - 1);
        }
        self.path.truncate(top);
    }
}
