//! The accepting SCCs of a product: the strongly connected components that have a fair accepting cycle.

use super::fairness::{Ledger, Parties};
use super::strong::Turns;
use crate::Cutoff;
use crate::graph::{Components, Edges, Members, StateSet};
use crate::store::StateId;

/// The states of the accepting SCCs, at which the loop of a lasso can start.
pub(super) struct AcceptingSccs<'a> {
    components: Components<'a>,
    states: StateSet,
}

impl<'a> AcceptingSccs<'a> {
    /// `None` if there is no fair accepting cycle.
    pub fn find(graph: &'a Edges, fairness: Option<&Parties>) -> Result<Option<Self>, Cutoff> {
        let mut within = graph.select(|state, (): &mut ()| graph.row(state).may_recur())?;
        loop {
            let accepting =
                graph.select(|state, (): &mut ()| within.contains(state) && graph.row(state).is_accepting())?;
            let (components, mut leaders) = (graph.components(&within, &accepting)?, graph.empty_set()?);
            accepting.iter().filter_map(|state| components.of(state)).for_each(|leader| leaders.insert(leader));
            let with_members = |fairness| components.members().map(|members| (fairness, members));
            let judged = fairness.filter(|_| !leaders.is_empty()).map(with_members).transpose()?;
            if let Some((fairness, members)) = &judged {
                leaders = weakly_fair(graph, fairness, &components, members, &leaders)?;
            }
            if leaders.is_empty() {
                return Ok(None);
            }
            within = graph
                .select(|state, (): &mut ()| components.of(state).is_some_and(|leader| leaders.contains(leader)))?;
            let has_shrunk = match &judged {
                Some((fairness, members)) => {
                    remove_unfair(graph, fairness, &components, members, &leaders, &mut within)?
                }
                None => false,
            };
            if !has_shrunk {
                return Ok(Some(Self { components, states: within }));
            }
        }
    }

    /// What stands for the component of `state`, if that is accepting and `state` has not been removed.
    pub fn of(&self, state: StateId) -> Option<StateId> {
        self.states.contains(state).then(|| self.components.of(state)).flatten()
    }

    pub fn remove(&mut self, state: StateId) {
        self.states.remove(state);
    }
}

/// Those of `leaders` whose components are fair to the weak parties. No part of any other is.
fn weakly_fair(
    graph: &Edges,
    fairness: &Parties,
    components: &Components<'_>,
    members: &Members,
    leaders: &StateSet,
) -> Result<StateSet, Cutoff> {
    graph.select(|leader, ledger: &mut Option<Ledger<'_>>| {
        let inside = |state| components.of(state) == Some(leader);
        leaders.contains(leader)
            && ledger.get_or_insert_with(|| Ledger::new(fairness)).is_fair(graph, members.of(leader), inside)
    })
}

/// Takes out of `states` those that enable a strong party which does not move in their component, and says whether
/// there were any.
fn remove_unfair(
    graph: &Edges,
    fairness: &Parties,
    components: &Components<'_>,
    members: &Members,
    leaders: &StateSet,
    states: &mut StateSet,
) -> Result<bool, Cutoff> {
    let (mut turns, mut has_shrunk) = (Turns::new(fairness), false);
    if turns.parties() == 0 {
        return Ok(false);
    }
    for leader in leaders.iter() {
        graph.means.control.check()?;
        turns.survey(graph, members.of(leader), |state| components.of(state) == Some(leader));
        has_shrunk |= !turns.is_fair();
        let is_unfair = |&member: &StateId| graph.commands(member).iter().any(|&command| turns.pays(command));
        members.of(leader).take_while(|_| !turns.is_fair()).filter(is_unfair).for_each(|member| states.remove(member));
    }
    Ok(has_shrunk)
}
