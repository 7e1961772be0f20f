//! Strongly connected components, after Tarjan (SIAM J. Comput. 1972), without recursion.
//!
//! A state's number is its position on the stack of unfinished states, and low links live only on the search's path.

use super::{Graph, StateSet};
use crate::Cutoff;
use crate::memory::{Array, OutOfMemory};
use crate::store::StateId;

const UNSEEN: u32 = 0;
const FINISHED: u32 = u32::MAX;

/// A largest set of states that all reach each other.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Component<'a> {
    /// Its states.
    pub states: &'a [StateId],
    /// Whether it has an edge between its states. Only a single state without a self-loop has none.
    pub is_cyclic: bool,
    /// Whether no edge leads to another component.
    pub is_terminal: bool,
}

/// A state on the search's path: its number, how many of its edges have been followed, its low link, and whether an edge
/// has been seen to leave its component.
type Frame = [u32; 4];

struct Tarjan {
    /// For each state, [`UNSEEN`], [`FINISHED`] or its position in `unfinished` from 1.
    numbers: Array<u32>,
    unfinished: Array<StateId>,
    path: Array<Frame>,
}

impl Tarjan {
    fn enter(&mut self, state: StateId) -> Result<(), OutOfMemory> {
        self.unfinished.push(state)?;
        let number = self.unfinished.len() as u32;
        self.numbers[state as usize] = number;
        self.path.push([number, 0, number, 0])
    }

    /// Follows the edges of the last state on the path up to one whose target is unseen, and returns that.
    /// The edge is looked at again when the search comes back.
    fn advance(&mut self, graph: &Graph<'_>, within: &StateSet) -> Option<StateId> {
        let [number, followed, low, leaves] = self.path.last_mut()?;
        let numbers = &*self.numbers;
        for &target in &graph.successors(self.unfinished[*number as usize - 1])[*followed as usize..] {
            match numbers[target as usize] {
                UNSEEN if within.contains(target) => return Some(target),
                UNSEEN => {}
                FINISHED => *leaves = 1,
                other => *low = other.min(*low),
            }
            *followed += 1;
        }
        None
    }

    /// Takes the last state off the path, and if it is the root of a component, shows that to `visit`.
    fn retreat(
        &mut self,
        graph: &Graph<'_>,
        visit: &mut impl FnMut(Component<'_>) -> Result<(), Cutoff>,
    ) -> Result<(), Cutoff> {
        let depth = self.path.len() - 1;
        let [number, _, low, leaves] = self.path[depth];
        self.path.truncate(depth);
        if low < number {
            let [_, _, parent_low, parent_leaves] = &mut self.path[depth - 1];
            (*parent_low, *parent_leaves) = (low.min(*parent_low), leaves | *parent_leaves);
            return Ok(());
        }
        let states = &self.unfinished[number as usize - 1..];
        let is_cyclic = states.len() > 1 || graph.successors(states[0]).contains(&states[0]);
        visit(Component { states, is_cyclic, is_terminal: leaves == 0 })?;
        states.iter().for_each(|&state| self.numbers[state as usize] = FINISHED);
        self.unfinished.truncate(number as usize - 1);
        Ok(())
    }
}

impl Graph<'_> {
    /// Shows `visit` the components of the subgraph `within`, each after all that it has edges to.
    pub fn components(
        &self,
        within: &StateSet,
        mut visit: impl FnMut(Component<'_>) -> Result<(), Cutoff>,
    ) -> Result<(), Cutoff> {
        let mut search =
            Tarjan { numbers: self.array(self.state_count())?, unfinished: self.array(0)?, path: self.array(0)? };
        let mut round = 0;
        for root in within.iter() {
            if search.numbers[root as usize] == UNSEEN {
                search.enter(root)?;
            }
            while !search.path.is_empty() {
                self.pace(round)?;
                round += 1;
                match search.advance(self, within) {
                    Some(state) => search.enter(state)?,
                    None => search.retreat(self, &mut visit)?,
                }
            }
        }
        Ok(())
    }
}
