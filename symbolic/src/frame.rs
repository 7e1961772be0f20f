//! A node under construction. A recursion descends level by level, so each level needs only one.

use std::collections::BinaryHeap;

use spelunk_base::Id;

use crate::forest::{EMPTY, Edge, NodeId};
use crate::levels::Value;

/// The order in which changed values are taken. They are numbered as they were first reached, so a sweep in the direction
/// of the steps passes a growth along a whole counter at once.
#[derive(Clone, Copy, Default)]
pub(crate) enum Sweep {
    #[default]
    Forwards,
    Backwards,
}

impl Sweep {
    /// The greatest comes first. This is its own inverse.
    fn priority(self, number: u32) -> u32 {
        match self {
            Self::Forwards => !number,
            Self::Backwards => number,
        }
    }
}

#[derive(Default)]
pub(crate) struct Frame {
    /// The child for each value, and whether it waits for a sweep.
    slots: Vec<(NodeId, bool)>,
    /// The values that have a child.
    values: Vec<Value>,
    /// Of those whose child has grown since they were last taken, the priorities of those that the sweep has yet to pass.
    ahead: BinaryHeap<u32>,
    /// The others, which wait for the next sweep.
    behind: Vec<Value>,
    sweep: Sweep,
    /// The priority of the value that was taken last, or 0 before the first sweep.
    position: u32,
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
            match self.sweep.priority(value.0) {
                priority if priority < self.position => self.ahead.push(priority),
                _ => self.behind.push(value),
            }
        }
        self.slots[value.index()] = (child, true);
    }

    #[inline]
    pub fn next_changed(&mut self, sweep: Sweep) -> Option<Value> {
        if self.ahead.is_empty() {
            self.sweep = sweep;
            self.ahead.extend(self.behind.drain(..).map(|value| sweep.priority(value.0)));
        }
        self.position = self.ahead.pop()?;
        let value = Value(sweep.priority(self.position));
        self.slots[value.index()].1 = false;
        Some(value)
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
        self.ahead.clear();
        self.behind.clear();
        (self.position, self.operands) = (0, [None; 2]);
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.children().chain(self.operands.into_iter().flatten())
    }
}
