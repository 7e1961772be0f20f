//! Strongly connected components, on any number of threads.
//!
//! It pays to [`peel`] off the states that no cycle leads to, unless few matter. A depth-first [`search`] does the rest.
//! Only components that have a cycle are reported. They do not depend on how threads met.

mod bits;
mod peel;
mod search;
mod sets;

use self::bits::Bits;
use self::search::Searcher;
use self::sets::Sets;
use super::{Edges, Means, StateSet};
use crate::memory::Array;
use crate::store::StateId;
use crate::{Crew, Cutoff};

/// The largest sets of states that all reach each other by one step or more. Each goes by the id of its **leader**.
#[derive(Debug)]
pub struct Components<'a> {
    means: &'a Means,
    sets: Sets,
    cyclic: Bits,
}

/// The members of [`Components`].
#[derive(Debug)]
pub struct Members {
    /// For each member, the next of its component, or zero.
    next: Array<StateId>,
}

impl Edges {
    /// The components of the subgraph `within`: all that have a state in `seeds`, and perhaps others.
    pub fn components(&self, within: &StateSet, seeds: &StateSet) -> Result<Components<'_>, Cutoff> {
        let means = &self.means;
        let closed = Bits::new(within.words().iter().map(|word| !word), means)?;
        let cyclic = Bits::new(within.words().iter().map(|_| 0), means)?;
        if 2 * seeds.len() > within.len() {
            peel::peel(self, within, &closed)?;
        }
        let threads = means.threads_for(if seeds.is_empty() { 0 } else { closed.absent() });
        let sets = Sets::new(self.ids(), threads, means)?;
        let search = |worker| Searcher::new(self, &sets, &closed, &cyclic, worker)?.search_from(seeds);
        Crew::each(0..threads, search).into_iter().collect::<Result<(), Cutoff>>()?;
        Ok(Components { means, sets, cyclic })
    }
}

impl Components<'_> {
    /// The leader of the component of `state`, unless that is on no cycle.
    #[inline]
    pub fn of(&self, state: StateId) -> Option<StateId> {
        self.cyclic.has(state).then(|| self.sets.find(state))
    }

    /// The leader of each component.
    pub fn leaders(&self) -> impl Iterator<Item = StateId> {
        self.cyclic.falling().filter(|&state| self.sets.is_leader(state))
    }

    /// Lists the members of every component.
    pub fn members(&self) -> Result<Members, Cutoff> {
        let mut members = Members { next: self.means.array(self.sets.ids())? };
        let next = &mut *members.next;
        for (round, state) in self.cyclic.falling().enumerate() {
            self.means.pace(round)?;
            let leader = self.sets.find(state) as usize;
            if leader != state as usize {
                next[state as usize] = std::mem::replace(&mut next[leader], state);
            }
        }
        Ok(members)
    }
}

impl Members {
    /// The states in the component of `leader`.
    pub fn of(&self, leader: StateId) -> impl Iterator<Item = StateId> {
        // A leader has the least id of its component, so zero is never a later member.
        std::iter::successors(Some(leader), |&state| Some(self.next[state as usize]).filter(|&next| next != 0))
    }
}
