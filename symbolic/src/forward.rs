//! Images, and the reachable states by saturation, after Ciardo, Lüttgen and Siminiceanu (TACAS 2001).
//!
//! A node is *saturated* if no event that lies wholly at or below its level leads out of it. Each node is saturated
//! before it is stored, by firing the events of its level until none adds anything. A union of saturated nodes is
//! saturated, so the diagram never goes through the large, ragged sets of a breadth-first search.

use spelunk_runtime::Cutoff;

use crate::cache::Operation;
use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, NodeId, TERMINAL};
use crate::frame::Sweep;
use crate::levels::{Level, Value};
use crate::relation::{IDENTITY, Move, NEVER, RelationId};

impl Engine<'_> {
    /// The reachable states. Nothing else may have made nodes before.
    ///
    /// After a cutoff the frames hold states that are reachable. A later call soon gets as far again, through the caches.
    pub fn saturate(&mut self) -> Result<NodeId, Cutoff> {
        self.unwind();
        let (initial, mut node) = (self.initial(), TERMINAL);
        for level in self.levels.all() {
            let value = self.levels.project(level, &initial);
            self.frames[level].grow(value, node);
            node = self.saturate_frame(level)?;
        }
        Ok(node)
    }

    /// The states to which `relation` leads from `node`.
    pub fn successors(&mut self, relation: RelationId, node: NodeId) -> Result<NodeId, Cutoff> {
        if node == EMPTY || relation == NEVER { Ok(EMPTY) } else { self.image::<false>(relation, node) }
    }

    /// The same, where neither is empty. If `SATURATES`, both nodes are saturated.
    #[inline]
    fn image<const SATURATES: bool>(&mut self, relation: RelationId, node: NodeId) -> Result<NodeId, Cutoff> {
        if relation == IDENTITY {
            return Ok(node);
        }
        let key = if SATURATES { Operation::SaturatedImage(relation) } else { Operation::Image(relation) }.on(node);
        match self.step_cache.get(key) {
            Some(known) => Ok(known),
            None => self.new_image::<SATURATES>(relation, node).map(|image| self.step_cache.put(key, image)),
        }
    }

    #[inline(never)]
    fn new_image<const SATURATES: bool>(&mut self, relation: RelationId, node: NodeId) -> Result<NodeId, Cutoff> {
        let level = self.forest.level(node);
        self.frames[level].operands = [Some(node), None];
        self.collect_if_due()?;
        for rank in 0..self.forest.span(node).len() {
            self.fire::<SATURATES>(relation, level, self.forest.nth_edge(node, rank))?;
        }
        if SATURATES { self.saturate_frame(level) } else { self.close_frame(level) }
    }

    /// Adds to the frame at `level` what `relation` makes of `edge`.
    #[inline]
    fn fire<const SATURATES: bool>(&mut self, relation: RelationId, level: Level, edge: Edge) -> Result<(), Cutoff> {
        let start = self.moves.len();
        self.push_moves(relation, level, edge)?;
        self.spend(1 + 2 * (self.moves.len() - start))?;
        for position in start..self.moves.len() {
            let Move { to, next } = self.moves[position];
            let image = self.image::<SATURATES>(next, edge.child)?;
            self.add_to_frame(level, to, image)?;
        }
        self.moves.truncate(start);
        Ok(())
    }

    fn saturate_frame(&mut self, level: Level) -> Result<NodeId, Cutoff> {
        if self.is_quiet(level) || self.frames[level].is_empty() {
            return self.close_frame(level);
        }
        // All stored nodes are saturated, so one with these edges needs no firing.
        let start = self.edges.len();
        self.frames[level].copy_to(&mut self.edges);
        let stored = self.forest.find(level, &self.edges[start..]);
        self.edges.truncate(start);
        if let Some(node) = stored {
            self.frames[level].clear();
            return Ok(node);
        }
        while let Some(value) = self.frames[level].next_changed(Sweep::Forwards) {
            let child = self.frames[level].child(value);
            self.frames[level].operands[1] = Some(child);
            self.fire::<true>(self.by_level[level], level, Edge { value, child })?;
        }
        self.close_frame(level)
    }

    #[inline]
    pub fn add_to_frame(&mut self, level: Level, value: Value, more: NodeId) -> Result<(), Cutoff> {
        if more != EMPTY {
            let child = self.union(self.frames[level].child(value), more)?;
            self.frames[level].grow(value, child);
        }
        Ok(())
    }

    /// The node that the frame at `level` has become.
    pub fn close_frame(&mut self, level: Level) -> Result<NodeId, Cutoff> {
        let start = self.edges.len();
        self.frames[level].copy_to(&mut self.edges);
        self.frames[level].clear();
        self.pop_node(level, start)
    }
}
