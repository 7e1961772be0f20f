//! The results of operations on nodes.
//!
//! A lost entry can cost a whole nested fixpoint, so the table doubles as long as memory allows. Only then does it forget.

use spelunk_runtime::memory::{Array, OutOfMemory};
use spelunk_runtime::store::Resources;

use crate::forest::{EMPTY, Marks, NodeId, mix};
use crate::relation::RelationId;
use crate::term::TermId;

const FIRST_ENTRIES: usize = 1 << 10;
/// The entries that share a line of the processor's cache. The latest comes first.
const WAYS: usize = 4;
/// One cache takes at most one in so many bytes of the budget.
const SHARE: usize = 6;

/// What is done to the nodes of a [`Key`].
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
    Filter(TermId),
    Values(TermId),
    Image(RelationId),
    SaturatedImage(RelationId),
    Preimage(RelationId),
    SaturatedPreimage(RelationId),
    BackwardClosure,
    Disabled(RelationId),
}

/// An operation and its operands. The first word is never zero, which stands for a vacant entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key([u32; 3]);

/// The ids in an [`Operation`] stay below this.
pub(crate) const MOST_IDS: usize = 1 << 28;

impl Operation {
    #[inline]
    pub fn on(self, node: NodeId) -> Key {
        self.on_both(node, EMPTY)
    }

    #[inline]
    pub fn on_both(self, left: NodeId, right: NodeId) -> Key {
        let (tag, id) = match self {
            Self::Union => (1, 0),
            Self::Intersection => (2, 0),
            Self::Difference => (3, 0),
            Self::Filter(term) => (4, term.0),
            Self::Values(term) => (5, term.0),
            Self::Image(relation) => (6, relation.0),
            Self::SaturatedImage(relation) => (7, relation.0),
            Self::Preimage(relation) => (8, relation.0),
            Self::SaturatedPreimage(relation) => (9, relation.0),
            Self::BackwardClosure => (10, 0),
            Self::Disabled(relation) => (11, relation.0),
        };
        Key([id << 4 | tag, left.0, right.0])
    }
}

pub(crate) struct Cache {
    resources: Resources,
    /// A key, and its result.
    entries: Array<[u32; 4]>,
    /// The insertions until it tries to grow.
    room: usize,
}

impl Cache {
    pub fn new(resources: &Resources) -> Result<Self, OutOfMemory> {
        let entries = Array::zeros(FIRST_ENTRIES, resources)?;
        Ok(Self { resources: resources.clone(), entries, room: FIRST_ENTRIES / 2 })
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<NodeId> {
        let entries = &*self.entries;
        let bucket = &entries[bucket(key, entries.len())..][..WAYS];
        bucket.iter().find(|entry| entry[..3] == key.0).map(|entry| NodeId(entry[3]))
    }

    /// Returns `result`.
    #[inline]
    pub fn put(&mut self, Key([operation, left, right]): Key, result: NodeId) -> NodeId {
        if self.room == 0 {
            self.grow();
        }
        self.room -= 1;
        insert(&mut self.entries, [operation, left, right, result.0]);
        result
    }

    /// Forgets what names a node without a mark.
    pub fn purge(&mut self, marks: &Marks) {
        let mut kept = 0;
        for entry in self.entries.iter_mut().filter(|entry| entry[0] != 0) {
            if entry[1..].iter().all(|&node| marks.has(NodeId(node))) {
                kept += 1;
            } else {
                *entry = [0; 4];
            }
        }
        self.room = (self.entries.len() / 2).saturating_sub(kept);
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * self.entries.len();
        self.room = size / 4;
        if size * size_of::<[u32; 4]>() > self.resources.budget.limit() / SHARE {
            return;
        }
        let Ok(mut larger) = Array::zeros(size, &self.resources) else { return };
        self.entries.iter().rev().filter(|entry| entry[0] != 0).for_each(|&entry| insert(&mut larger, entry));
        self.entries = larger;
    }
}

#[inline]
fn insert(entries: &mut [[u32; 4]], entry: [u32; 4]) {
    let start = bucket(Key([entry[0], entry[1], entry[2]]), entries.len());
    let bucket = &mut entries[start..][..WAYS];
    bucket.copy_within(..WAYS - 1, 1);
    bucket[0] = entry;
}

/// Where the entries for `key` start.
#[inline]
fn bucket(Key([operation, left, right]): Key, size: usize) -> usize {
    let hash = mix(mix(0, operation.into()), u64::from(left) << 32 | u64::from(right));
    (hash >> (u64::BITS - size.trailing_zeros())) as usize & !(WAYS - 1)
}
