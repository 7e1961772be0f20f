//! What the shape of a Büchi automaton says about the states of a product.

use super::components::Components;
use super::graph::{Graph, Role, Row};
use crate::memory::Budget;
use crate::store::{Resources, StateId, Tuning};
use crate::{Control, Cutoff};

/// A Büchi automaton without its guards. A cycle of the product stays within one of its components.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// For each edge, the roles of the locations that it leaves and enters.
    roles: Vec<[Role; 2]>,
}

impl Automaton {
    /// The automaton whose `edges` each leave and enter a location, and which accepts where `accepting` says so.
    /// It is `None` if no accepting cycle can be reached from `initial`, whatever the guards are.
    pub fn new(initial: u32, accepting: &[bool], edges: &[[u32; 2]]) -> Result<Option<Self>, Cutoff> {
        let resources = Resources { budget: Budget::new(usize::MAX), tuning: Tuning::default() };
        let mut targets = vec![Vec::new(); accepting.len()];
        edges.iter().for_each(|&[from, to]| targets[from as usize].push(to));
        let role = |location: u32| if accepting[location as usize] { Role::Accepting } else { Role::Recurrent };

        let (mut graph, mut waiting): (_, Vec<StateId>) = (Graph::new(1, &resources)?, vec![initial]);
        graph.rows.grow(accepting.len())?;
        while let Some(location) = waiting.pop() {
            if !graph.row(location).is_expanded() {
                let (sheet, targets) = (&mut graph.sheets[0].targets, &targets[location as usize]);
                graph.rows.exclusive()[location as usize] = Row::new(role(location), 0, sheet.len(), targets.len())?.0;
                sheet.extend(targets.iter().copied())?;
                waiting.extend(targets);
            }
        }
        Ok(Components::find(&graph, None, &resources, &Control::default())?.map(|components| {
            let role = |location| components.of(location).map_or(Role::Transient, |_| role(location));
            Self { roles: edges.iter().map(|edge| edge.map(role)).collect() }
        }))
    }

    #[inline(always)]
    pub(super) fn source_role(&self, edge: u32) -> Role {
        self.roles[edge as usize][0]
    }

    pub(super) fn target_role(&self, edge: u32) -> Role {
        self.roles[edge as usize][1]
    }
}
