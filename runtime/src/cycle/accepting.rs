//! The accepting SCCs of a product: the strongly connected components that have a fair accepting cycle.

use super::fairness::{Ledger, Parties};
use crate::Cutoff;
use crate::graph::{Components, Edges, StateSet};
use crate::store::StateId;

/// The states of the accepting SCCs, at which the loop of a lasso can start.
pub(super) struct AcceptingSccs<'a> {
    components: Components<'a>,
    states: StateSet,
}

impl<'a> AcceptingSccs<'a> {
    /// `None` if there is no fair accepting cycle.
    pub fn find(graph: &'a Edges, fairness: Option<&Parties>) -> Result<Option<Self>, Cutoff> {
        let recurring = graph.select(|state, (): &mut ()| graph.row(state).may_recur())?;
        let accepting = graph.select(|state, (): &mut ()| graph.row(state).is_accepting())?;
        let (components, mut leaders) = (graph.components(&recurring, &accepting)?, graph.empty_set()?);
        accepting.iter().filter_map(|state| components.of(state)).for_each(|leader| leaders.insert(leader));
        if fairness.is_some() && !leaders.is_empty() {
            let members = components.members()?;
            leaders = graph.select(|leader, ledger: &mut Option<Ledger<'_>>| {
                let inside = |state| components.of(state) == Some(leader);
                leaders.contains(leader)
                    && ledger.get_or_insert_with(|| Ledger::new(fairness)).is_fair(graph, members.of(leader), inside)
            })?;
        }
        if leaders.is_empty() {
            return Ok(None);
        }
        let states =
            graph.select(|state, (): &mut ()| components.of(state).is_some_and(|leader| leaders.contains(leader)))?;
        Ok(Some(Self { components, states }))
    }

    /// What stands for the component of `state`, if that is accepting and `state` has not been removed.
    pub fn of(&self, state: StateId) -> Option<StateId> {
        self.states.contains(state).then(|| self.components.of(state)).flatten()
    }

    pub fn remove(&mut self, state: StateId) {
        self.states.remove(state);
    }
}
