//! Büchi automata over atoms: how they are made small, and put beside a model.

mod attach;
pub(crate) mod bdd;
mod degeneralise;
pub(crate) mod graph;
mod scc;
mod simulation;

use spelunk_ir::{Id, IdVec, define_id};

use self::bdd::Bdds;
use self::graph::{Arc, Graph};
use crate::{AtomId, Refusal};

define_id! {
    /// A state of an automaton. Beside a model, it is the location of the same number.
    pub StateId
}

/// An automaton that accepts a word if some run on it passes accepting states infinitely often.
///
/// It starts in state 0. Unless it [is empty](Self::is_empty), every state lies on an accepting run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buchi {
    states: IdVec<StateId, State>,
}

/// A state of a [`Buchi`] automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Whether it accepts.
    pub accepting: bool,
    /// At most one for each target.
    pub edges: Vec<Edge>,
}

/// An edge of a [`Buchi`] automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The letters that it reads, as a disjunction of conjunctions from which nothing can be dropped.
    pub label: Vec<Vec<Literal>>,
    /// The state that it enters.
    pub to: StateId,
}

/// An atom or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal {
    /// The atom.
    pub atom: AtomId,
    /// The value that it must have.
    pub holds: bool,
}

impl Buchi {
    /// A small automaton for the words that `graph` accepts.
    pub(crate) fn new(mut graph: Graph, bdds: &mut Bdds) -> Result<Self, Refusal> {
        graph.shrink(bdds)?;
        let mut graph = graph.degeneralise(bdds)?;
        graph.shrink(bdds)?;
        let mut edge = |arc: &Arc| {
            let literals =
                |cube: bdd::Cube| cube.into_iter().map(|(var, holds)| Literal { atom: AtomId(var), holds }).collect();
            Ok(Edge { label: bdds.cover(arc.label)?.into_iter().map(literals).collect(), to: StateId::new(arc.to) })
        };
        let state = |arcs: &Vec<Arc>| {
            let edges = arcs.iter().map(&mut edge).collect::<Result<_, _>>()?;
            Ok(State { accepting: arcs.iter().any(|arc| arc.marks != 0), edges })
        };
        Ok(Self { states: graph.arcs.iter().map(state).collect::<Result<_, _>>()? })
    }

    /// Its states; at least one.
    pub fn states(&self) -> &IdVec<StateId, State> {
        &self.states
    }

    /// Whether it accepts no word. Atoms count as independent, so one that is not empty may still fit no model.
    pub fn is_empty(&self) -> bool {
        self.states[StateId(0)].edges.is_empty()
    }
}
