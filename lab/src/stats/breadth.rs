//! Breadth-first levels, and the edges that do not lead to the next.

use serde::Serialize;
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::INITIAL;
use spelunk_runtime::store::StateId;

use super::{Histogram, Pass};

/// A state's **level** is its distance from the initial state. A **back-level edge** leads to another state that is not
/// on the next level, and its length is the difference of the levels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Breadth {
    /// The number of levels.
    pub levels: u64,
    /// The states in the largest.
    pub max_level: u64,
    /// The number of back-level edges.
    pub back_level_edges: u64,
    /// The length of the longest, or 0.
    pub max_back_level_length: u64,
    /// The sum of their lengths.
    pub total_back_level_length: u64,
    /// The states on each level.
    pub states_by_level: Histogram,
    /// The edges that leave them.
    pub edges_by_level: Histogram,
    /// The back-level edges of each length.
    pub back_level_edges_by_length: Histogram,
}

impl Breadth {
    pub(super) fn new(pass: &mut Pass<'_>) -> Result<Self, Cutoff> {
        let (mut found, states) = (Self::default(), pass.graph.state_count());
        // Here levels count from 1, which leaves 0 for a state that has not been reached.
        let (mut levels, mut queue) = (pass.graph.array::<StateId>(states)?, pass.graph.array::<StateId>(states)?);
        let (levels, queue, mut start, mut end) = (&mut *levels, &mut *queue, 0, 1);
        (queue[0], levels[INITIAL as usize]) = (INITIAL, 1);
        while start < end {
            let (level, members, mut edges) = (found.levels as StateId + 1, start..end, 0);
            for position in members.clone() {
                let source = queue[position];
                for &target in pass.successors(source)? {
                    match levels[target as usize] {
                        0 => (levels[target as usize], queue[end], end) = (level + 1, target, end + 1),
                        other if other <= level && target != source => {
                            found.add_back_level_edge((level - other) as u64)
                        }
                        _ => {}
                    }
                    edges += 1;
                }
            }
            found.add_level(members.len() as u64, edges);
            start = members.end;
        }
        Ok(found)
    }

    fn add_level(&mut self, states: u64, edges: u64) {
        self.states_by_level.add(self.levels, states);
        self.edges_by_level.add(self.levels, edges);
        (self.levels, self.max_level) = (self.levels + 1, self.max_level.max(states));
    }

    #[inline]
    fn add_back_level_edge(&mut self, length: u64) {
        self.back_level_edges += 1;
        self.total_back_level_length += length;
        self.max_back_level_length = self.max_back_level_length.max(length);
        self.back_level_edges_by_length.add(length, 1);
    }
}
