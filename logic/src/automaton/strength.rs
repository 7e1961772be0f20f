//! How hard it is to find an accepting run in each part of an automaton, after Bloem, Ravi and Somenzi (CAV 1999).

use spelunk_ir::{Automaton, Id, IdVec, define_id};

use super::scc::Sccs;
use super::{Buchi, StateId};

define_id! {
    /// A strongly connected component of an automaton. No edge leads to one with a higher number.
    pub ComponentId
}

/// What a search has to find in a component to have an accepting run, from the easiest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Nothing will do: no cycle in it accepts.
    Rejecting,
    /// Any way in. It is one accepting state that loops on every letter.
    Terminal,
    /// Any cycle: all its states accept.
    Weak,
    /// A cycle through an accepting state.
    General,
}

/// The strongly connected components of an automaton. Each cycle of a product stays within one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Components {
    /// The component of each state.
    pub of: IdVec<StateId, ComponentId>,
    /// The strength of each component.
    pub strengths: IdVec<ComponentId, Strength>,
}

impl Components {
    /// The components of a model's property, which has `locations` locations. An edge counts whether or not its guard
    /// can hold.
    pub fn of_property(property: &Automaton, locations: usize) -> Self {
        let (mut accepting, mut edges) = (vec![false; locations], vec![Vec::new(); locations]);
        property.accepting.iter().for_each(|&location| accepting[location as usize] = true);
        for edge in &property.edges {
            edges[edge.from as usize].push((edge.to as usize, edge.guard.is_empty() && edge.effect.is_empty()));
        }
        Self::new(&accepting, &edges)
    }

    /// The strength of the whole automaton: that of its hardest component.
    pub fn strength(&self) -> Strength {
        self.strengths.iter().copied().max().unwrap_or(Strength::Rejecting)
    }

    /// Each edge is a target, and whether it can always be taken.
    fn new(accepting: &[bool], edges: &[Vec<(usize, bool)>]) -> Self {
        let sccs = Sccs::new(edges.len(), |state| edges[state].iter().map(|&(to, _)| to));
        let strength = |(members, &cyclic): (&Vec<usize>, &bool)| match members[..] {
            _ if !cyclic || !members.iter().any(|&state| accepting[state]) => Strength::Rejecting,
            [only] if edges[only].contains(&(only, true)) => Strength::Terminal,
            _ if members.iter().all(|&state| accepting[state]) => Strength::Weak,
            _ => Strength::General,
        };
        let strengths = sccs.members.iter().zip(&sccs.cyclic).map(strength).collect();
        Self { of: sccs.of.into_iter().map(ComponentId::new).collect(), strengths }
    }
}

impl Buchi {
    /// Its strongly connected components.
    pub fn components(&self) -> Components {
        let edge = |edge: &super::Edge| (edge.to.index(), edge.label.iter().any(Vec::is_empty));
        let (accepting, edges): (Vec<_>, Vec<_>) =
            self.states.iter().map(|state| (state.accepting, state.edges.iter().map(edge).collect())).unzip();
        Components::new(&accepting, &edges)
    }
}
