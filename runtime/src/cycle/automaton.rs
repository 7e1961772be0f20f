//! What the shape of a Büchi automaton says about the states of a product.

use std::collections::BTreeSet;

use crate::graph::{Draft, Edges, Means, Role, Scribe, Walker};
use crate::memory::Budget;
use crate::store::{Resources, StateId, Tuning};
use crate::{Control, Cutoff, Expander};

/// A Büchi automaton without its guards. A cycle of the product stays within one of its components.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// For each edge, the roles of the locations that it leaves and enters.
    roles: Vec<[Role; 2]>,
    /// For each edge, whether the location that it enters is in the *head*: on no accepting cycle, and after none.
    enters_head: Vec<bool>,
    starts_in_head: bool,
}

impl Automaton {
    /// The automaton whose `edges` each leave and enter a location, and which accepts where `accepting` says so.
    /// It is `None` if no accepting cycle can be reached from `initial`, whatever the guards are.
    #[allow(clippy::useless_conversion, reason = "ids are wider with a feature")]
    pub fn new(initial: u32, accepting: &[bool], edges: &[[u32; 2]]) -> Result<Option<Self>, Cutoff> {
        let resources = Resources { budget: Budget::new(usize::MAX), tuning: Tuning::default() };
        let mut targets = vec![Vec::new(); accepting.len()];
        edges.iter().for_each(|&[from, to]| targets[from as usize].push(StateId::from(to)));
        let graph = Edges::of_lists(&targets, Means { resources, control: Control::default(), threads: 1, grain: 1 })?;
        let (all, mut walker) = (!graph.empty_set()?, Walker::new(&graph)?);
        let components = graph.components(&all, &all)?;
        walker.search(StateId::from(initial), |_| true, |_| false)?;
        let reached = walker.seen.iter().filter(|&&location| accepting[location as usize]);
        let leaders = BTreeSet::from_iter(reached.filter_map(|&location| components.of(location)));
        let role =
            |location: u32| match components.of(StateId::from(location)).filter(|leader| leaders.contains(leader)) {
                None => Role::Transient,
                Some(_) if accepting[location as usize] => Role::Accepting,
                Some(_) => Role::Recurrent,
            };
        let mut is_head = vec![true; accepting.len()];
        for &leader in &leaders {
            if is_head[leader as usize] {
                walker.search(leader, |location| is_head[location as usize], |_| false)?;
                walker.seen.iter().for_each(|&location| is_head[location as usize] = false);
            }
        }
        Ok((!leaders.is_empty()).then(|| Self {
            roles: edges.iter().map(|edge| edge.map(role)).collect(),
            enters_head: edges.iter().map(|&[_, to]| is_head[to as usize]).collect(),
            starts_in_head: is_head[initial as usize],
        }))
    }

    pub(super) fn has_head(&self) -> bool {
        self.starts_in_head
    }

    #[inline(always)]
    pub(super) fn enters_head(&self, edge: u32) -> bool {
        self.enters_head[edge as usize]
    }

    pub(super) fn target_role(&self, edge: u32) -> Role {
        self.roles[edge as usize][1]
    }
}

/// Writes down the steps of a product in the order in which the system gives them, and the role of each state.
pub(super) struct ProductScribe<'a> {
    pub automaton: &'a Automaton,
    pub keeps_commands: bool,
}

impl Scribe for ProductScribe<'_> {
    fn edit(&self, expander: &Expander<'_>, draft: &mut Draft) {
        let (bindings, mut first) = (expander.bindings(), 0);
        draft.rows.extend(expander.degrees().iter().map(|&degree| {
            // Any step tells the automaton's location, and a state without one is on no cycle.
            let edge = bindings[first..][..degree as usize].first();
            first += degree as usize;
            (edge.map_or(Role::Transient, |&edge| self.automaton.roles[edge as usize][0]), degree)
        }));
        if self.keeps_commands {
            draft.commands.extend(expander.edges().iter().map(|edge| edge.command));
        }
    }
}
