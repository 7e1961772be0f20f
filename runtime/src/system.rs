//! The one interface between models and algorithms.

use crate::batch::{Batch, EDGE_SLACK, Edge, Expansion, Query, Status, Successors};
use crate::memory::{Budget, Lease, OutOfMemory};

/// A transition system over packed states. Equal states have equal words: unused bits are zero.
pub trait System: Send + Sync {
    /// Its sizes and its initial state.
    fn shape(&self) -> &Shape;

    /// Expands states of `batch`, in order, until all are done or `out` is full.
    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion;

    /// Answers queries about `states`.
    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]);
}

/// The sizes of a [`System`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The initial state; at least one word.
    pub initial: Vec<u64>,
    /// Bits in use. In a state of one word they are the lowest.
    pub bits: usize,
    /// The bit at which a state divides into two halves that have least to do with each other.
    #[doc(hidden)]
    pub middle: usize,
    /// Commands are numbered below this.
    pub commands: usize,
    /// Words of scratch memory that a call needs.
    #[doc(hidden)]
    pub scratch_words: usize,
}

impl Shape {
    /// A shape that divides at half its bits and needs no scratch memory.
    #[doc(hidden)]
    pub fn new(initial: Vec<u64>, bits: usize, commands: usize) -> Self {
        Self { initial, bits, middle: bits / 2, commands, scratch_words: 0 }
    }

    /// Words in a state.
    pub fn words(&self) -> usize {
        self.initial.len()
    }

    /// Whether the stores can rely on it. `middle` is a position, which counts the padding of words and so may exceed `bits`.
    #[doc(hidden)]
    pub fn is_sound(&self) -> bool {
        self.words() > 0 && self.bits.max(self.middle) <= 64 * self.words()
    }
}

/// One thread's buffers for the successors of a [`System`]. They grow until any one state's successors fit.
pub struct Expander<'a> {
    system: &'a dyn System,
    words: usize,
    targets: Vec<u64>,
    edges: Vec<Edge>,
    bindings: Vec<u32>,
    degrees: Vec<u32>,
    scratch: Vec<u64>,
    last: Expansion,
    lease: Lease,
}

impl<'a> Expander<'a> {
    /// Buffers that start empty and are charged to `budget`.
    pub fn new(system: &'a dyn System, budget: &Budget) -> Self {
        Self {
            system,
            words: system.shape().words(),
            targets: Vec::new(),
            edges: Vec::new(),
            bindings: Vec::new(),
            degrees: Vec::new(),
            scratch: vec![0; system.shape().scratch_words],
            last: Expansion { status: Status::Done, states: 0, edges: 0 },
            lease: budget.lease(),
        }
    }

    /// Expands at least the first state of `batch`, unless one faults or overflows.
    pub fn expand(&mut self, batch: Batch<'_>) -> Result<Expansion, OutOfMemory> {
        self.attempt(batch)?;
        while self.is_stuck() {
            self.attempt(batch)?;
        }
        Ok(self.last)
    }

    /// Whether not even the first state's successors fitted. There may be some of them all the same.
    pub(crate) fn is_stuck(&self) -> bool {
        self.last.status == Status::Full && self.last.states == 0
    }

    /// Tries once, with twice the room if the last attempt got stuck.
    pub(crate) fn attempt(&mut self, batch: Batch<'_>) -> Result<Expansion, OutOfMemory> {
        // Enough for a batch of typical states, yet small enough to stay in the second-level cache.
        const USUAL_WORDS: usize = 16 << 10;
        let usual = (USUAL_WORDS / self.words).min(4 * batch.skip_rows.len() + 32) + 2 * EDGE_SLACK;
        self.reserve(if self.is_stuck() { usual.max(2 * self.edges.len()) } else { usual })?;
        self.degrees.resize(batch.skip_rows.len(), 0);
        let Self { targets, edges, bindings, degrees, .. } = self;
        self.last = self.system.successors(batch, Successors { targets, edges, bindings, degrees }, &mut self.scratch);
        Ok(self.last)
    }

    fn reserve(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        if capacity > self.edges.len() {
            // A store keeps scratch data of about the same size for each successor.
            self.lease.resize(2 * capacity * (8 * self.words + 32))?;
            self.targets.resize(capacity * self.words, 0);
            self.edges.resize(capacity, Edge::default());
            self.bindings.resize(capacity, 0);
        }
        Ok(())
    }

    /// The successor states of the last expansion.
    pub fn targets(&self) -> &[u64] {
        &self.targets[..self.last.edges as usize * self.words]
    }

    /// Where each came from.
    pub fn edges(&self) -> &[Edge] {
        &self.edges[..self.last.edges as usize]
    }

    /// The binding of each; zero where the system has none.
    pub fn bindings(&self) -> &[u32] {
        &self.bindings[..self.last.edges as usize]
    }

    /// The number of steps of each expanded state.
    pub fn degrees(&self) -> &[u32] {
        &self.degrees[..self.last.states as usize]
    }
}

/// How many states to expand at once. It follows the number whose successors fit an [`Expander`].
#[derive(Clone, Copy, Debug)]
pub struct BatchSize {
    states: usize,
    most: usize,
}

impl BatchSize {
    /// The most that it ever is.
    pub const MOST: usize = 512;

    /// For states of so many `words`.
    pub fn new(words: usize) -> Self {
        let most = (4096 / words).clamp(1, Self::MOST);
        Self { states: most.min(64), most }
    }

    /// The size of the next batch.
    pub fn get(self) -> usize {
        self.states
    }

    /// Learns from the last expansion. After a fault or an overflow it stays at one, so that the culprit comes alone.
    pub fn follow(&mut self, expansion: Expansion) {
        let done = expansion.states as usize;
        match expansion.status {
            Status::Done => self.states = (self.states + self.states / 8 + 1).min(self.most),
            Status::Full => self.states = (done - done / 4).max(1),
            Status::Fault | Status::Outgrown => (self.states, self.most) = (1, 1),
        }
    }
}
