//! The structure of a state space, in the quantities that the BEEM benchmarks publish.
//!
//! The graph is a multigraph: parallel edges and self-loops count. Every pass follows edges from the initial state in
//! the order of their commands, so no figure depends on threads or on the back end. Beside the graph, a pass needs at
//! most 32 bytes a state, which are charged to its budget. Results take little room however deep the graph is.

mod breadth;
mod components;
mod depth;
mod histogram;
mod local;
mod report;
mod walk;

use std::sync::Arc;

use serde::Serialize;
use spelunk_explicit::{Context, Error, Exploration, examine_graph};
use spelunk_ir::Model;
use spelunk_runtime::graph::Graph;
use spelunk_runtime::store::StateId;
use spelunk_runtime::{Control, Cutoff};

pub use self::breadth::Breadth;
pub use self::components::Components;
pub use self::depth::Depth;
pub use self::histogram::{Histogram, Tally};
pub use self::local::{Degrees, Firing};
pub use self::walk::Walk;

/// The structure of a whole state space.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The number of states.
    pub states: u64,
    /// The number of edges.
    pub transitions: u64,
    /// The states without an edge.
    pub deadlocks: u64,
    /// The levels of a breadth-first search.
    pub bfs: Breadth,
    /// How many edges enter and leave a state.
    pub degree: Degrees,
    /// The states with two different successors that have a successor in common.
    pub diamonds: u64,
    /// The strongly connected components.
    pub scc: Components,
    /// The course of a depth-first search.
    pub dfs: Depth,
    /// What a random walk sees.
    pub walk: Walk,
    /// One for each command of the model, in order.
    pub commands: Vec<Firing>,
}

/// Measures the states that [`explore`](spelunk_explicit::explore) counts. There are statistics unless it was stopped.
pub fn stats(model: &Arc<Model>, context: &Context) -> Result<(Exploration, Option<Stats>), Error> {
    examine_graph(model, context, |graph| {
        let mut pass = Pass { graph, control: &context.control, work: 0 };
        let (bfs, degree) = (Breadth::new(&mut pass)?, Degrees::new(&mut pass)?);
        Ok(Stats {
            states: graph.state_count() as u64,
            transitions: graph.edge_count() as u64,
            deadlocks: degree.outgoing.of(0),
            diamonds: local::diamonds(&mut pass)?,
            scc: Components::new(&mut pass)?,
            dfs: Depth::new(&mut pass)?,
            walk: Walk::new(&mut pass, bfs.levels, context.settings.seed)?,
            commands: Firing::all(graph, model)?,
            bfs,
            degree,
        })
    })
}

/// A way along the edges of a graph that keeps to the limits.
struct Pass<'a> {
    graph: &'a Graph<'a>,
    control: &'a Control,
    /// The states and edges since the limits were last looked at.
    work: usize,
}

impl<'a> Pass<'a> {
    #[inline(always)]
    fn successors(&mut self, state: StateId) -> Result<&'a [StateId], Cutoff> {
        let successors = self.graph.successors(state);
        self.work += 1 + successors.len();
        if self.work > 1 << 16 {
            self.work = 0;
            self.control.check()?;
        }
        Ok(successors)
    }
}

#[cfg(test)]
mod tests;
