//! The states of one level of a graph. They stay in the lists of the threads that found them, so nobody has to join those.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use super::edges::Means;
use crate::memory::{Array, OutOfMemory};
use crate::store::StateId;

pub(super) struct Level(Vec<CachePadded<Part>>);

struct Part {
    states: Array<StateId>,
    /// How many of them have been claimed.
    cursor: AtomicUsize,
}

/// Some states of one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Claim {
    part: usize,
    pub positions: Range<usize>,
}

impl Level {
    pub fn new(parts: usize, means: &Means) -> Result<Self, OutOfMemory> {
        let part = |_| Ok(Part { states: means.array(0)?, cursor: AtomicUsize::new(0) }.into());
        (0..parts).map(part).collect::<Result<_, _>>().map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|part| part.states.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| part.states.is_empty())
    }

    pub fn first_part(&mut self) -> &mut Array<StateId> {
        &mut self.0[0].states
    }

    /// Takes one list for each part, and leaves it empty.
    pub fn replace<'a>(&mut self, lists: impl Iterator<Item = &'a mut Array<StateId>>) {
        for (part, list) in self.0.iter_mut().zip(lists) {
            std::mem::swap(&mut part.states, list);
            list.truncate(0);
            *part.cursor.get_mut() = 0;
        }
    }

    /// Adds one list to each part, and leaves it empty.
    pub fn append<'a>(&mut self, lists: impl Iterator<Item = &'a mut Array<StateId>>) -> Result<(), OutOfMemory> {
        self.0.iter_mut().zip(lists).try_for_each(|(part, list)| {
            part.states.extend(list.iter().copied())?;
            list.truncate(0);
            Ok(())
        })
    }

    /// Up to `count` states that nobody has claimed, from part number `own` if that has any.
    pub fn claim(&self, own: usize, count: usize) -> Option<Claim> {
        (own..self.0.len()).chain(0..own).find_map(|part| {
            let Part { states, cursor } = &*self.0[part];
            let further = |start: usize| (start < states.len()).then(|| start + count);
            let start = cursor.fetch_update(Relaxed, Relaxed, further).ok()?;
            Some(Claim { part, positions: start..states.len().min(start + count) })
        })
    }

    pub fn states(&self, claim: &Claim) -> &[StateId] {
        &self.0[claim.part].states[claim.positions.clone()]
    }
}
