//! The nodes of multi-way decision diagrams, each stored once.
//!
//! A node at level `k` has a sparse, sorted list of edges to nodes at level `k - 1`, and none to the empty set. No level
//! is skipped, so equal sets are equal ids. A collection moves edges, and never changes the id of a node that stays.

use spelunk_base::{Id, define_id};
use spelunk_runtime::memory::{Array, OutOfMemory};
use spelunk_runtime::store::Resources;

use crate::levels::{Level, Value};

define_id! {
    /// A set of states of the levels up to its own.
    pub(crate) NodeId
}

/// The empty set, at every level.
pub(crate) const EMPTY: NodeId = NodeId(0);
/// The set of the one state without levels, at which every path ends.
pub(crate) const TERMINAL: NodeId = NodeId(1);

/// Caches keep the upper bits of an id for themselves.
const MOST_NODES: usize = 1 << 31;
const FIRST_SLOTS: usize = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub value: Value,
    pub child: NodeId,
}

/// The positions of a node's edges, which hold until the next collection.
pub(crate) type Span = std::ops::Range<usize>;

pub(crate) struct Forest {
    resources: Resources,
    /// For each node, where its edges start and how many they are. A free node has none, and names the next free one.
    spans: Array<[u32; 2]>,
    /// For each node, first its level and its id, and then a value and a child for each edge.
    arena: Array<[u32; 2]>,
    /// The unique table, with linear probing. A slot has a hash and a node, or `EMPTY`.
    slots: Array<[u32; 2]>,
    first_free: NodeId,
    nodes: usize,
}

/// The nodes that a collection keeps.
pub(crate) struct Marks(Vec<u64>);

impl Marks {
    pub fn has(&self, node: NodeId) -> bool {
        self.0[node.index() / 64] >> (node.0 % 64) & 1 == 1
    }

    /// Returns whether the node is new.
    fn insert(&mut self, node: NodeId) -> bool {
        let is_new = !self.has(node);
        self.0[node.index() / 64] |= 1 << (node.0 % 64);
        is_new
    }
}

impl Forest {
    pub fn new(resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self {
            spans: Array::zeros(2, resources)?,
            arena: Array::zeros(0, resources)?,
            slots: Array::zeros(FIRST_SLOTS, resources)?,
            resources: resources.clone(),
            first_free: EMPTY,
            nodes: 0,
        })
    }

    /// The nodes that are stored, whether or not they are still needed.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// What those take.
    pub fn bytes(&self) -> usize {
        8 * (self.arena.len() + 3 * self.nodes)
    }

    #[inline]
    pub fn span(&self, node: NodeId) -> Span {
        let [start, length] = self.spans[node.index()];
        start as usize..start as usize + length as usize
    }

    #[inline]
    pub fn edge(&self, position: usize) -> Edge {
        unpack(self.arena[position])
    }

    /// An edge by its rank, for a caller that may collect between two edges.
    #[inline]
    pub fn nth_edge(&self, node: NodeId, rank: usize) -> Edge {
        self.edge(self.span(node).start + rank)
    }

    #[inline]
    pub fn edges(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge> {
        self.arena[self.span(node)].iter().copied().map(unpack)
    }

    /// The level of a node that has edges.
    #[inline]
    pub fn level(&self, node: NodeId) -> Level {
        Level(self.arena[self.span(node).start - 1][0])
    }

    pub fn child(&self, node: NodeId, value: Value) -> NodeId {
        let edges = &self.arena[self.span(node)];
        edges.binary_search_by_key(&value.0, |edge| edge[0]).map_or(EMPTY, |rank| NodeId(edges[rank][1]))
    }

    /// The node with these sorted edges, if there is one.
    pub fn find(&self, level: Level, edges: &[Edge]) -> Option<NodeId> {
        self.probe(hash(level, edges), level, edges).ok()
    }

    /// The node with these sorted edges.
    pub fn intern(&mut self, level: Level, edges: &[Edge]) -> Result<NodeId, OutOfMemory> {
        if edges.is_empty() {
            return Ok(EMPTY);
        }
        if 2 * self.nodes >= self.slots.len() {
            self.rehash(2 * self.slots.len(), |_| true)?;
        }
        let hash = hash(level, edges);
        self.probe(hash, level, edges).or_else(|slot| {
            let node = self.allocate(level, edges)?;
            self.slots[slot] = [hash, node.0];
            Ok(node)
        })
    }

    /// The node, or else the slot for it.
    #[inline]
    fn probe(&self, hash: u32, level: Level, edges: &[Edge]) -> Result<NodeId, usize> {
        let slots = &*self.slots;
        let mut slot = hash as usize & (slots.len() - 1);
        loop {
            let (stored, node) = (slots[slot][0], NodeId(slots[slot][1]));
            if node == EMPTY {
                return Err(slot);
            }
            if stored == hash && self.level(node) == level && self.edges(node).eq(edges.iter().copied()) {
                return Ok(node);
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
    }

    fn allocate(&mut self, level: Level, edges: &[Edge]) -> Result<NodeId, OutOfMemory> {
        let start = self.arena.len() + 1;
        if start + edges.len() > u32::MAX as usize || self.spans.len() >= MOST_NODES {
            return Err(OutOfMemory);
        }
        if self.first_free == EMPTY {
            self.spans.push([EMPTY.0, 0])?;
            self.first_free = NodeId::new(self.spans.len() - 1);
        }
        let node = self.first_free;
        let mut words = [[level.0, node.0]].into_iter().chain(edges.iter().map(|edge| [edge.value.0, edge.child.0]));
        words.try_for_each(|word| self.arena.push(word)).inspect_err(|_| self.arena.truncate(start - 1))?;
        self.first_free = NodeId(self.spans[node.index()][0]);
        self.spans[node.index()] = [start as u32, edges.len() as u32];
        self.nodes += 1;
        Ok(node)
    }

    fn rehash(&mut self, size: usize, stays: impl Fn(NodeId) -> bool) -> Result<(), OutOfMemory> {
        let mut table = Array::<[u32; 2]>::zeros(size, &self.resources)?;
        let slots = &mut *table;
        for &[hash, node] in self.slots.iter().filter(|slot| slot[1] != EMPTY.0 && stays(NodeId(slot[1]))) {
            let mut slot = hash as usize & (size - 1);
            while slots[slot][1] != EMPTY.0 {
                slot = (slot + 1) & (size - 1);
            }
            slots[slot] = [hash, node];
        }
        self.slots = table;
        Ok(())
    }

    /// The `roots` and all below them.
    pub fn mark(&self, roots: impl IntoIterator<Item = NodeId>) -> Marks {
        let mut marks = Marks(vec![0; self.spans.len().div_ceil(64)]);
        let mut open = Vec::from_iter(roots.into_iter().chain([EMPTY, TERMINAL]).filter(|&root| marks.insert(root)));
        while let Some(node) = open.pop() {
            open.extend(self.edges(node).map(|edge| edge.child).filter(|&child| marks.insert(child)));
        }
        marks
    }

    /// Frees the nodes without a mark, and closes the gaps that their edges leave.
    pub fn sweep(&mut self, marks: &Marks) -> Result<(), OutOfMemory> {
        self.rehash(self.slots.len(), |node| marks.has(node))?;
        let (mut from, mut to) = (0, 0);
        while from < self.arena.len() {
            let node = NodeId(self.arena[from][1]);
            let length = self.span(node).len();
            if marks.has(node) {
                self.arena.copy_within(from..=from + length, to);
                self.spans[node.index()][0] = to as u32 + 1;
                to += length + 1;
            } else {
                self.spans[node.index()] = [self.first_free.0, 0];
                self.first_free = node;
                self.nodes -= 1;
            }
            from += length + 1;
        }
        self.arena.truncate(to);
        Ok(())
    }

    /// The nodes below `root`, which lies at level `top`, for each level from 0.
    pub fn layers(&self, root: NodeId, top: Level) -> Vec<Vec<NodeId>> {
        let mut marks = Marks(vec![0; self.spans.len().div_ceil(64)]);
        let mut layers = vec![Vec::from_iter((root != EMPTY).then_some(root))];
        for above in 0..top.index() {
            let children = layers[above].iter().flat_map(|&node| self.edges(node)).map(|edge| edge.child);
            layers.push(children.filter(|&child| marks.insert(child)).collect());
        }
        layers.reverse();
        layers
    }
}

#[inline]
fn unpack([value, child]: [u32; 2]) -> Edge {
    Edge { value: Value(value), child: NodeId(child) }
}

#[inline]
fn hash(level: Level, edges: &[Edge]) -> u32 {
    let word = |edge: &Edge| u64::from(edge.value.0) << 32 | u64::from(edge.child.0);
    (edges.iter().map(word).fold(mix(0, level.0.into()), mix) >> 32) as u32
}

/// One round of a multiplicative hash, whose upper bits are the good ones.
#[inline]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
