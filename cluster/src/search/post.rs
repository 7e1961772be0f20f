//! Sorting successors into parcels for their owners.
//!
//! A record is a packed state and the command that led to it, in one word if both fit. A small table without probing
//! remembers recent states whole, so what it holds back has certainly been sent before. A worker's own states are neither
//! packed nor held back, since its store has such a table too.

use spelunk_platform::cpu;
use spelunk_runtime::Shape;
use spelunk_runtime::batch::Edge;

use super::exchange::Parcel;
use super::partition::{Basis, Partition, hash};

/// Large enough to make the system calls for a parcel negligible, and small enough for the second-level cache.
const PARCEL_WORDS: usize = 16 << 10;
const RECENT_WORDS: usize = 16 << 10;

pub struct Post {
    partition: Partition,
    worker: usize,
    words: usize,
    /// Where the command starts in a record of one word.
    command_shift: Option<u32>,
    recent: Vec<u64>,
    /// Room for a parcel to each worker, and the words that are in each.
    boxes: Vec<u64>,
    filled: Vec<usize>,
    parcel_words: usize,
    pub ready: Vec<Parcel>,
    /// Of the last batch: room for the worker's own states and their edges, and how many those are.
    own_states: Vec<u64>,
    own_edges: Vec<Edge>,
    own: usize,
    /// Room for the positions and the owners of the others.
    foreign: Vec<[u32; 2]>,
}

impl Post {
    /// Its boxes take no more than `bytes`, or one state each.
    pub fn new(shape: &Shape, worker: usize, workers: usize, bytes: usize) -> Self {
        let (words, command_bits) = (shape.words(), usize::BITS - shape.commands.leading_zeros());
        let command_shift =
            (words == 1 && shape.bits + command_bits.max(1) as usize <= 64).then_some(shape.bits as u32);
        let record = words + usize::from(command_shift.is_none());
        let parcel_words = (PARCEL_WORDS.min(bytes / 8 / workers) / record).max(1) * record;
        Self {
            partition: Partition::new(shape, workers, Basis::whole(shape)),
            worker,
            words,
            command_shift,
            // Its owner has the initial state from the start.
            recent: shape.initial.repeat(1 << (RECENT_WORDS / words).max(1).ilog2()),
            boxes: vec![0; workers * parcel_words],
            filled: vec![0; workers],
            parcel_words,
            ready: Vec::new(),
            own_states: Vec::new(),
            own_edges: Vec::new(),
            own: 0,
            foreign: Vec::new(),
        }
    }

    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// Addresses states by `partition` from now on, and returns the one before.
    pub fn repartition(&mut self, partition: Partition) -> Partition {
        std::mem::replace(&mut self.partition, partition)
    }

    /// The worker's own states among those that were routed last, once. They must be taken before more are routed.
    pub fn take_own(&mut self) -> Option<(&[u64], &[Edge])> {
        let own = std::mem::take(&mut self.own);
        (own > 0).then(|| (&self.own_states[..own * self.words], &self.own_edges[..own]))
    }

    pub fn record_words(&self) -> usize {
        self.words + usize::from(self.command_shift.is_none())
    }

    /// Addresses `states`, each with its edge. With `filters`, those that were recently addressed so are left out.
    pub fn route(&mut self, states: &[u64], edges: &[Edge], filters: bool) {
        if self.foreign.len() < edges.len() {
            self.own_states.resize(states.len(), 0);
            self.own_edges.resize(edges.len(), Edge::default());
            self.foreign.resize(edges.len(), [0; 2]);
        }
        cpu::accelerated(
            #[inline(always)]
            || match (filters, self.words, self.command_shift) {
                (false, words, shift) => self.sort(words, shift, false, states, edges),
                (_, _, Some(shift)) => self.sort(1, Some(shift), true, states, edges),
                (_, 1, _) => self.sort(1, None, true, states, edges),
                (_, 2, _) => self.sort(2, None, true, states, edges),
                (_, 3, _) => self.sort(3, None, true, states, edges),
                (_, 4, _) => self.sort(4, None, true, states, edges),
                (_, words, _) => self.sort(words, None, true, states, edges),
            },
        )
    }

    /// Each call above is compiled for its own constants. Neither the owner nor the filter can be predicted, so nothing
    /// branches on them: a record is always written, and only counted if it is wanted.
    #[inline(always)]
    fn sort(&mut self, words: usize, shift: Option<u32>, filters: bool, states: &[u64], edges: &[Edge]) {
        self.own = self.keep_own(words, states, edges);
        let (parcel_words, slots) = (self.parcel_words, self.recent.len() / words);
        let (recent, boxes, filled) = (&mut self.recent[..], &mut self.boxes[..], &mut self.filled[..]);
        let record_words = words + usize::from(shift.is_none());
        for [position, owner] in self.foreign[..edges.len() - self.own].iter().map(|pair| pair.map(|it| it as usize)) {
            let (state, edge) = (&states[position * words..][..words], edges[position]);
            let mut difference = u64::from(!filters);
            if filters {
                let hash = (hash(0, state.iter().copied()) >> 16) as usize;
                let slot = &mut recent[(hash & (slots - 1)) * words..][..words];
                slot.iter_mut().zip(state).for_each(|(old, &new)| difference |= std::mem::replace(old, new) ^ new);
            }
            let (start, command) = (owner * parcel_words, u64::from(edge.command.wrapping_add(1)));
            let record = &mut boxes[start + filled[owner]..][..record_words];
            match shift {
                Some(shift) => record[0] = state[0] | command << shift,
                None => {
                    record[..words].copy_from_slice(state);
                    record[words] = command;
                }
            }
            filled[owner] += record_words * usize::from(difference != 0);
            if filled[owner] == parcel_words {
                self.ready.push(seal(owner, &boxes[start..], &mut filled[owner]));
            }
        }
    }

    /// Sets the worker's own states apart from the others, and returns how many they are.
    #[inline(always)]
    fn keep_own(&mut self, words: usize, states: &[u64], edges: &[Edge]) -> usize {
        let ((rule, mask), worker, mut own) = (self.partition.parts(), self.worker, 0);
        let (own_states, own_edges) = (&mut self.own_states[..], &mut self.own_edges[..]);
        let (mask, foreign) = (&mask[..words], &mut self.foreign[..]);
        for (position, (state, edge)) in states.chunks_exact(words).zip(edges).enumerate() {
            let owner = rule.owner(state, mask);
            own_states[own * words..][..words].copy_from_slice(state);
            own_edges[own] = *edge;
            foreign[position - own] = [position as u32, owner as u32];
            own += usize::from(owner == worker);
        }
        own
    }

    /// Makes a parcel of what is in the box for `owner`.
    pub fn seal(&mut self, owner: usize) -> Parcel {
        seal(owner, &self.boxes[owner * self.parcel_words..], &mut self.filled[owner])
    }

    /// Sets `states` and `edges` to those of `records`. The edges have no parents.
    pub fn unpack(&self, records: &[u64], states: &mut Vec<u64>, edges: &mut Vec<Edge>) {
        let edge = |command: u64| Edge { parent: 0, command: (command as u32).wrapping_sub(1) };
        states.clear();
        edges.clear();
        if let Some(shift) = self.command_shift {
            states.extend(records.iter().map(|record| record & ((1 << shift) - 1)));
            return edges.extend(records.iter().map(|record| edge(record >> shift)));
        }
        edges.extend(records.chunks_exact(self.words + 1).map(|record| edge(record[self.words])));
        states.resize(edges.len() * self.words, 0);
        match self.words {
            1 => strip(1, records, states),
            2 => strip(2, records, states),
            3 => strip(3, records, states),
            words => strip(words, records, states),
        }
    }
}

#[cold]
fn seal(to: usize, words: &[u64], filled: &mut usize) -> Parcel {
    Parcel { to, records: words[..std::mem::take(filled)].to_vec(), vote: Vec::new() }
}

#[inline(always)]
fn strip(words: usize, records: &[u64], states: &mut [u64]) {
    let pairs = states.chunks_exact_mut(words).zip(records.chunks_exact(words + 1));
    pairs.for_each(|(state, record)| state.copy_from_slice(&record[..words]));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use spelunk_runtime::batch::NO_COMMAND;

    use super::*;

    #[test]
    fn every_state_reaches_its_owner_and_only_repeats_are_held_back() {
        let mut dice = fastrand::Rng::with_seed(2);
        for (words, bits) in [(1, 11), (1, 61), (1, 62), (1, 64), (2, 99), (3, 150), (4, 256), (9, 500)] {
            for filters in [false, true] {
                let mut post = Post::new(&Shape::new(vec![0; words], bits, 7), 1, 3, 4096);
                let pool = Vec::from_iter((0..500).map(|_| vec![dice.u64(..) >> (64 - bits.min(64)) | 1; words]));
                let mut step = || (pool[dice.usize(..500)].clone(), dice.choice([0, 6, NO_COMMAND]).unwrap());
                let given = Vec::from_iter((0..2000).map(|_| step()));
                let (mut states, mut edges, mut got) = (Vec::new(), Vec::new(), Vec::new());
                for batch in given.chunks(7) {
                    let steps = Vec::from_iter(batch.iter().map(|&(_, command)| Edge { parent: 5, command }));
                    post.route(&Vec::from_iter(batch.iter().flat_map(|step| step.0.clone())), &steps, filters);
                    let (states, edges) = post.take_own().unwrap_or_default();
                    got.extend(states.chunks(words).zip(edges).map(|(state, edge)| (state.to_vec(), edge.command)));
                }
                assert!(got.iter().all(|(state, _)| post.partition.owner(state) == 1));
                let rest = [0, 1, 2].map(|owner| post.seal(owner));
                for parcel in post.ready.iter().chain(&rest) {
                    post.unpack(&parcel.records, &mut states, &mut edges);
                    assert!(states.chunks(words).all(|state| post.partition.owner(state) == parcel.to));
                    got.extend(states.chunks(words).zip(&edges).map(|(state, edge)| (state.to_vec(), edge.command)));
                }
                let distinct = |steps: &[(Vec<u64>, u32)]| BTreeSet::from_iter(steps.iter().map(|it| it.0.clone()));
                assert!(distinct(&got) == distinct(&given) && got.iter().all(|step| given.contains(step)));
                assert!(if filters { got.len() < 1400 } else { got.len() == given.len() }, "{}", got.len());
            }
        }
    }
}
