//! Union, intersection and difference of two nodes of one level.

use std::cmp::Ordering;

use spelunk_runtime::Cutoff;

use crate::cache::Operation;
use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, NodeId, Span};
use crate::levels::Value;

impl Engine<'_> {
    #[inline]
    pub fn union(&mut self, left: NodeId, right: NodeId) -> Result<NodeId, Cutoff> {
        match (left.min(right), left.max(right)) {
            (low, high) if low == EMPTY || low == high => Ok(high),
            (low, high) => self.merge(Operation::Union, low, high, Self::union),
        }
    }

    #[inline]
    pub fn intersection(&mut self, left: NodeId, right: NodeId) -> Result<NodeId, Cutoff> {
        match (left.min(right), left.max(right)) {
            (low, high) if low == EMPTY || low == high => Ok(low),
            (low, high) => self.merge(Operation::Intersection, low, high, Self::intersection),
        }
    }

    #[inline]
    pub fn difference(&mut self, left: NodeId, right: NodeId) -> Result<NodeId, Cutoff> {
        match (left, right) {
            (EMPTY, _) | (_, EMPTY) => Ok(left),
            _ if left == right => Ok(EMPTY),
            _ => self.merge(Operation::Difference, left, right, Self::difference),
        }
    }

    /// The node whose child for each value is what `combine` makes of the children of `left` and `right`.
    #[inline(never)]
    fn merge(
        &mut self,
        operation: Operation,
        left: NodeId,
        right: NodeId,
        combine: impl Fn(&mut Self, NodeId, NodeId) -> Result<NodeId, Cutoff>,
    ) -> Result<NodeId, Cutoff> {
        let key = operation.on_both(left, right);
        if let Some(known) = self.set_cache.get(key) {
            return Ok(known);
        }
        let (mut lefts, mut rights, start) = (self.forest.span(left), self.forest.span(right), self.edges.len());
        self.spend(2 + (lefts.len() + rights.len()) / 2)?;
        // Most results are one of the operands, and need no look at the unique table.
        let (mut is_left, mut is_right) = (true, true);
        while !lefts.is_empty() || !rights.is_empty() {
            let [one, other] = [&lefts, &rights].map(|span| self.first_edge(span));
            let (value, one, other) = match one.value.cmp(&other.value) {
                Ordering::Less => (one.value, one.child, EMPTY),
                Ordering::Equal => (one.value, one.child, other.child),
                Ordering::Greater => (other.value, EMPTY, other.child),
            };
            lefts.start += usize::from(one != EMPTY);
            rights.start += usize::from(other != EMPTY);
            let child = combine(self, one, other)?;
            (is_left, is_right) = (is_left && child == one, is_right && child == other);
            if child != EMPTY {
                self.edges.push(Edge { value, child });
            }
        }
        let result = if is_left || is_right {
            self.edges.truncate(start);
            if is_left { left } else { right }
        } else {
            self.pop_node(self.forest.level(left), start)?
        };
        Ok(self.set_cache.put(key, result))
    }

    /// Without one, an edge that comes after all others.
    #[inline]
    fn first_edge(&self, span: &Span) -> Edge {
        let beyond = Edge { value: Value(u32::MAX), child: EMPTY };
        if span.is_empty() { beyond } else { self.forest.edge(span.start) }
    }
}
