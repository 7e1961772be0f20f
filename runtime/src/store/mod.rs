//! Sets of visited states.
//!
//! Threads insert side by side, without locks, until the store is [`Full`]. Then the search pauses and the store grows
//! with all threads. So inserting takes `&self`, growing takes `&mut self`, and the borrow checker keeps them apart.

mod adaptive;
mod bit_array;
mod buffers;
pub(crate) mod code;
mod grouping;
mod hashes;
mod indexed;
mod keyed;
mod lossy;
mod recent;
mod records;
mod table;
mod word_set;
mod word_table;

use std::fmt;
use std::sync::Arc;

pub use indexed::{Id, IndexedAccess, IndexedSet, StateId};

use self::adaptive::{Adaptive, Structure};
use crate::batch::Edge;
use crate::memory::{Budget, OutOfMemory};
use crate::{Crew, Cutoff, Shape, Stopwatch};

/// A set of states. It gives each new state a handle, from which it can rebuild the state; the queue holds those.
pub trait Store: Send + Sync {
    /// Words in a handle.
    fn handle_words(&self) -> usize;

    /// One thread's way in.
    fn access(&self) -> Box<dyn Access + '_>;

    /// The way in for a thread that has the store to itself, and so needs no atomic instruction.
    fn sole_access(&mut self) -> Box<dyn Access + '_> {
        self.access()
    }

    /// Makes room after an insertion found the store [`Full`]. Handles stay valid. After an error only
    /// [`Store::statistics`] and [`Access::fetch`] may be called.
    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff>;

    /// What it holds and what that costs.
    fn statistics(&self) -> Statistics;

    /// Asked before each growth, and again after each refusal: an empty store to try changing over to instead.
    /// A store that offers one also lists its [`Store::handles`].
    #[doc(hidden)]
    fn replacement(&mut self) -> Option<Replacement> {
        None
    }

    /// Appends the handles of part number `part` of the states. Returns `false` when there is no such part.
    #[doc(hidden)]
    fn handles(&self, _part: usize, _handles: &mut Vec<u64>) -> bool {
        false
    }
}

/// An empty store to change over to.
pub struct Replacement {
    /// The store. Its handles have as many words as those of the one that offers it.
    pub store: Box<dyn Store>,
    /// The search keeps it only if the states so far use no more bytes than this in it.
    pub most_bytes: usize,
}

/// One thread's way into a [`Store`].
pub trait Access {
    /// Rebuilds the states of `handles`.
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]);

    /// Inserts `states`, and appends to `fresh` those that no thread had inserted before: of equal ones, the first.
    ///
    /// `edges` is empty, or names the parent of each state among those of the last fetch. After [`Full`], `fresh` has the
    /// states that did go in, and the caller repeats the insertion once the store has grown.
    fn insert(&mut self, states: &[u64], edges: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full>;
}

/// Whether other threads may be using a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Company {
    Alone,
    Others,
}

/// A store has to grow before it takes more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// The new states of an insertion.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fresh {
    /// Their positions among the inserted states, in rising order.
    pub positions: Vec<u32>,
    /// Their handles.
    pub handles: Vec<u64>,
}

impl Fresh {
    /// Forgets all.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.handles.clear();
    }

    /// The handles, from a store that may be the user's. If some were missing, a search would end early and seem complete.
    pub(crate) fn whole_handles(&self, words: usize) -> &[u64] {
        assert_eq!(self.handles.len(), self.positions.len() * words, "a store gives each fresh state one handle");
        &self.handles
    }

    /// Gives each position the handle that `handles` has for it.
    fn pick_handles(&mut self, handles: &[u64], words: usize) {
        let positions = self.positions[self.handles.len() / words..].iter().map(|&position| position as usize);
        if words == 1 {
            self.handles.extend(positions.map(|position| handles[position]));
        } else {
            positions.for_each(|position| self.handles.extend_from_slice(&handles[position * words..][..words]));
        }
    }
}

/// What a store holds and what that costs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The kind of store, such as `exact`.
    pub name: &'static str,
    /// The data structure in use, in a few words.
    pub structure: &'static str,
    /// Bytes of its tables, empty slots included.
    pub allocated_bytes: usize,
    /// Bytes of those that hold something.
    pub used_bytes: usize,
    /// The share of the main table's slots that are taken.
    pub load: f64,
    /// States offered for insertion.
    pub inserts: u64,
    /// Cache lines of hash tables that were searched for them.
    pub probes: u64,
    /// How often a table was rebuilt larger.
    pub growths: u64,
    /// For a lossy store, how many states it is expected to have mistaken for others. Their descendants are not counted.
    pub expected_missed: Option<f64>,
    /// How many states it has, and the bits of their keys if it has a code.
    pub(crate) states: u64,
    pub(crate) key_bits: u32,
}

impl Statistics {
    /// Adds the costs of a part of the store.
    fn with(mut self, part: &Self) -> Self {
        self.allocated_bytes += part.allocated_bytes;
        self.used_bytes += part.used_bytes;
        self.probes += part.probes;
        self.growths += part.growths;
        self
    }
}

type Make = dyn Fn(&Shape, &Budget) -> Result<Box<dyn Store>, OutOfMemory> + Send + Sync;

/// What makes the stores of a [kind of one's own](Kind::own).
#[derive(Clone)]
pub struct Maker(Arc<Make>);

impl fmt::Debug for Maker {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Maker")
    }
}

/// What keeps the visited states.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Kind {
    /// The fastest lossless store that fits, changing over when memory gets short.
    #[default]
    Auto,
    /// Packed states.
    Exact,
    /// States compressed without loss.
    Compact,
    /// Fingerprints of states; lossy.
    Hash,
    /// Fingerprints, changing over to a Bloom filter when they are many; lossy.
    Bitstate,
    /// A store of [one's own](Self::own).
    Own(Maker),
}

/// The optimisations of the stores, which are there to be switched off for measurement, and the sizes of the lossy ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// Ask for cache lines ahead of their use.
    pub prefetch: bool,
    /// Ask the system for huge pages.
    pub huge_pages: bool,
    /// Use half-size slots where the bits that pick the slot need not be kept.
    pub quotient: bool,
    /// Use one bit per possible state where that is smaller than a table.
    pub bitmap: bool,
    /// Answer duplicates from a small table of the states that were inserted lately.
    pub recent: bool,
    /// Let states that differ in a few bits share a slot.
    pub grouping: bool,
    /// Number the values of many small parts of a state, rather than of two halves.
    pub numbering: bool,
    /// The bytes that a lossy store is to fill, if not most of the budget.
    pub lossy_bytes: Option<usize>,
    /// How many bits a state sets in a Bloom filter, from 1 to [`Self::MOST_HASHES`].
    pub hashes: u32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            prefetch: true,
            huge_pages: true,
            quotient: true,
            bitmap: true,
            recent: true,
            grouping: true,
            numbering: true,
            lossy_bytes: None,
            hashes: 4,
        }
    }
}

impl Tuning {
    /// A word has enough bits to choose so many.
    pub const MOST_HASHES: u32 = 10;
    /// A bitmap for more bits than this would not fit any machine.
    pub const MOST_BITMAP_BITS: usize = 44;
    /// States of up to this many bits take at most four bytes in a large table as they are.
    pub const MOST_UNNUMBERED_BITS: usize = 45;
    /// Remembering wider states as recent costs more than it saves.
    pub const MOST_RECENT_WORDS: usize = 6;
}

/// What every store is made from.
#[derive(Clone, Debug)]
pub struct Resources {
    /// The memory that it may take.
    pub budget: Budget,
    /// The optimisations that it may use.
    pub tuning: Tuning,
}

impl Resources {
    pub(crate) fn region(&self, words: usize) -> Result<crate::memory::Region, OutOfMemory> {
        crate::memory::Region::new(words, self.tuning.huge_pages, &self.budget)
    }

    /// How many insertions ahead to prefetch: about as many misses as a core can have in flight.
    fn lookahead(&self) -> usize {
        if self.tuning.prefetch { 32 } else { 0 }
    }
}

impl Kind {
    /// A store of one's own. For each search, `make` gives an empty one for states of a shape, which takes its memory from
    /// the budget. If it is lossy, it must say so in [`Statistics::expected_missed`].
    pub fn own(make: impl Fn(&Shape, &Budget) -> Result<Box<dyn Store>, OutOfMemory> + Send + Sync + 'static) -> Self {
        Self::Own(Maker(Arc::new(make)))
    }

    /// Its name on the command line.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Exact => "exact",
            Self::Compact => "compact",
            Self::Hash => "hash",
            Self::Bitstate => "bitstate",
            Self::Own(_) => "own",
        }
    }

    /// Whether it is not known to tell all states apart.
    #[doc(hidden)]
    pub fn may_lose(&self) -> bool {
        !matches!(self, Self::Auto | Self::Exact | Self::Compact)
    }

    /// Itself, or the default in place of one that may lose states.
    #[doc(hidden)]
    pub fn or_lossless(&self) -> &Self {
        if self.may_lose() { &Self::Auto } else { self }
    }

    /// An empty store for states of `shape`.
    #[doc(hidden)]
    pub fn create(&self, shape: &Shape, resources: &Resources) -> Result<Box<dyn Store>, OutOfMemory> {
        match self {
            Self::Auto => Ok(Box::new(Adaptive::new(shape, resources, false)?)),
            Self::Exact => Structure::Plain.create(shape, resources),
            Self::Compact => Ok(Box::new(Adaptive::new(shape, resources, true)?)),
            Self::Hash => Ok(Box::new(lossy::Lossy::fingerprints(shape, resources)?)),
            Self::Bitstate => Ok(Box::new(lossy::Lossy::bloom_filter(shape, resources)?)),
            Self::Own(Maker(make)) => make(shape, &resources.budget),
        }
    }
}

#[cfg(all(test, loom))]
mod loom_tests;
#[cfg(test)]
mod tests;
