//! A node under construction. A recursion descends level by level, so each level needs only one.

use std::collections::VecDeque;

use spelunk_base::Id;

use crate::forest::{EMPTY, Edge, NodeId};
use crate::levels::Value;

#[derive(Default)]
pub(crate) struct Frame {
    /// The child for each value, and whether it waits in the queue.
    slots: Vec<(NodeId, bool)>,
    /// The values that have a child.
    values: Vec<Value>,
    /// Those whose child has grown since they were last taken from here.
    changed: VecDeque<Value>,
    /// The operands of the call that builds it.
    pub operands: [Option<NodeId>; 2],
}

impl Frame {
    #[inline]
    pub fn child(&self, value: Value) -> NodeId {
        self.slots.get(value.index()).map_or(EMPTY, |slot| slot.0)
    }

    /// Puts a superset in the place of the child for `value`.
    #[inline]
    pub fn grow(&mut self, value: Value, child: NodeId) {
        if self.slots.len() <= value.index() {
            self.slots.resize(value.index() + 1, (EMPTY, false));
        }
        let (before, is_queued) = self.slots[value.index()];
        if before == child {
            return;
        }
        if before == EMPTY {
            self.values.push(value);
        }
        if !is_queued {
            self.changed.push_back(value);
        }
        self.slots[value.index()] = (child, true);
    }

    #[inline]
    pub fn next_changed(&mut self) -> Option<Value> {
        self.changed.pop_front().inspect(|value| self.slots[value.index()].1 = false)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn children(&self) -> impl Iterator<Item = NodeId> {
        self.values.iter().map(|&value| self.child(value))
    }

    /// Appends its sorted edges to `edges`.
    #[inline]
    pub fn copy_to(&mut self, edges: &mut Vec<Edge>) {
        self.values.sort_unstable();
        edges.extend(self.values.iter().map(|&value| Edge { value, child: self.slots[value.index()].0 }));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.values.drain(..).for_each(|value| self.slots[value.index()] = (EMPTY, false));
        self.changed.clear();
        self.operands = [None; 2];
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.children().chain(self.operands.into_iter().flatten())
    }
}
