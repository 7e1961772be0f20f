//! The stack of a depth-first search, and the cycles that it closes.

use serde::Serialize;
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::INITIAL;
use spelunk_runtime::store::StateId;

use super::Pass;

/// The stack is sampled about so many times.
const SAMPLES: u64 = 200;
/// The position of a state that has left the stack.
const DONE: StateId = StateId::MAX;

/// A search that takes steps in the order of their commands. An edge that finds no new state is a **back edge** if its
/// target is on the stack, as that of a self-loop is, and otherwise a **cross edge**.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Depth {
    /// The most states on the stack.
    pub max_stack: u64,
    /// The number of back edges.
    pub back_edges: u64,
    /// The number of cross edges.
    pub cross_edges: u64,
    /// The shortest cycle that a back edge closes along the stack. The graph may have shorter ones.
    pub shortest_cycle: Option<u64>,
    /// The longest of those cycles.
    pub longest_cycle: Option<u64>,
    /// At even intervals, the states found so far and those on the stack.
    pub stack: Vec<(u64, u64)>,
}

impl Depth {
    pub(super) fn new(pass: &mut Pass<'_>) -> Result<Self, Cutoff> {
        let (mut found, states) = (Self::default(), pass.graph.state_count());
        // Positions count from 1. A frame is a state, and how many of its edges have been taken.
        let (positions, stack) =
            (&mut *pass.graph.array::<StateId>(states)?, &mut *pass.graph.array::<[StateId; 2]>(states)?);
        let (interval, mut seen, mut height) = ((states as u64).div_ceil(SAMPLES), 0_u64, 0);
        let mut fresh = Some(INITIAL);
        while fresh.is_some() || height > 0 {
            if let Some(state) = fresh {
                (stack[height], positions[state as usize]) = ([state, 0], height as StateId + 1);
                (seen, height) = (seen + 1, height + 1);
                found.max_stack = found.max_stack.max(height as u64);
                found.stack.extend(seen.is_multiple_of(interval).then_some((seen, height as u64)));
            }
            let [state, taken] = &mut stack[height - 1];
            let mut rest = pass.successors(*state)?[*taken as usize..].iter().copied().inspect(|_| *taken += 1);
            fresh = rest.find(|&target: &StateId| found.is_tree_edge(height as StateId, positions[target as usize]));
            if fresh.is_none() {
                (positions[*state as usize], height) = (DONE, height - 1);
            }
        }
        Ok(found)
    }

    /// Counts an edge from the top of the stack to a state at `position`, unless that is new.
    #[inline]
    fn is_tree_edge(&mut self, top: StateId, position: StateId) -> bool {
        match position {
            0 => return true,
            DONE => self.cross_edges += 1,
            _ => {
                let length = Some((top - position) as u64 + 1);
                self.back_edges += 1;
                self.shortest_cycle = self.shortest_cycle.or(length).min(length);
                self.longest_cycle = self.longest_cycle.max(length);
            }
        }
        false
    }
}
