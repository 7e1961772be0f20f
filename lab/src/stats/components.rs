//! Strongly connected components, and the acyclic graph that they form.

use serde::Serialize;
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::{INITIAL, Members};
use spelunk_runtime::memory::Array;
use spelunk_runtime::store::StateId;

use super::{Histogram, Pass, Tally};

/// Every state is in one component. The **quotient** has an edge from a component to each other that a step leads to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Components {
    /// The number of components.
    pub count: u64,
    /// Those of one state, with or without a self-loop.
    pub trivial: u64,
    /// Those that no edge leaves.
    pub terminal: u64,
    /// The states in the largest.
    pub largest: u64,
    /// Whether one of that size has the initial state.
    pub largest_is_initial: bool,
    /// Whether one of that size is terminal.
    pub largest_is_terminal: bool,
    /// The edges on the longest path of the quotient.
    pub height: u64,
    /// All edges of the quotient.
    pub quotient_edges: u64,
    /// The components by their number of states.
    pub sizes: Tally,
    /// The states by the longest path to their component in the quotient.
    pub states_by_depth: Histogram,
}

/// The components, each of which goes by the id of its leader.
struct Partition {
    leaders: Array<StateId>,
    members: Members,
}

impl Components {
    /// Takes each component once all edges into it have been seen, so its depth is then known.
    pub(super) fn new(pass: &mut Pass<'_>) -> Result<Self, Cutoff> {
        let (graph, partition, mut found) = (pass.graph, Partition::new(pass)?, Self::default());
        let unseen = &mut *graph.array::<u64>(graph.state_count())?;
        for state in graph.ids() {
            partition.exits(pass, state)?.for_each(|next| unseen[next] += 1);
        }
        // The depth of each so far, and the number of the last component that led to it.
        let entries = &mut *graph.array::<[StateId; 2]>(graph.state_count())?;
        let mut ready = graph.array::<StateId>(0)?;
        ready.push(partition.leaders[INITIAL as usize])?;
        while let Some(&leader) = ready.get(found.count as usize) {
            let (depth, number, before) =
                (entries[leader as usize][0], found.count as StateId + 1, found.quotient_edges);
            let mut size = 0;
            for state in partition.members.of(leader) {
                for next in partition.exits(pass, state)? {
                    let [deepest, last] = entries[next];
                    (entries[next], unseen[next]) = ([deepest.max(depth + 1), number], unseen[next] - 1);
                    found.quotient_edges += u64::from(last != number);
                    if unseen[next] == 0 {
                        ready.push(next as StateId)?;
                    }
                }
                size += 1;
            }
            found.add(size, depth as u64, found.quotient_edges == before);
        }
        Ok(found)
    }

    fn add(&mut self, size: u64, depth: u64, is_terminal: bool) {
        if size > self.largest {
            (self.largest, self.largest_is_initial, self.largest_is_terminal) = (size, depth == 0, false);
        }
        self.largest_is_terminal |= is_terminal && size == self.largest;
        self.count += 1;
        self.trivial += u64::from(size == 1);
        self.terminal += u64::from(is_terminal);
        self.height = self.height.max(depth);
        self.sizes.add(size);
        self.states_by_depth.add(depth, size);
    }
}

impl Partition {
    fn new(Pass { graph, .. }: &Pass<'_>) -> Result<Self, Cutoff> {
        let (cyclic, mut leaders) = (graph.components(&graph.full_set()?)?, graph.array(graph.state_count())?);
        leaders.iter_mut().zip(graph.ids()).for_each(|(leader, state)| *leader = cyclic.of(state).unwrap_or(state));
        Ok(Self { leaders, members: cyclic.members()? })
    }

    /// For each edge from `state` into another component, the leader of that.
    #[inline]
    fn exits<'s, 'g>(
        &'s self,
        pass: &mut Pass<'g>,
        state: StateId,
    ) -> Result<impl Iterator<Item = usize> + use<'s, 'g>, Cutoff> {
        let leaders = &*self.leaders;
        let (own, leader) =
            (leaders[state as usize] as usize, move |&state: &StateId| leaders[state as usize] as usize);
        Ok(pass.successors(state)?.iter().map(leader).filter(move |&next| next != own))
    }
}
