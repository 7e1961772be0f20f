//! Finding the transitions that some group of states never enables, in time linear in the edges of the groups.

use std::ops::ControlFlow;

use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::Rereader;
use spelunk_runtime::store::StateId;

use super::space::Space;

pub(super) struct Census<'a> {
    rereader: Rereader<'a>,
    entries: Vec<Attendance>,
    transition_of: Vec<u32>,
    groups: u32,
}

#[derive(Clone, Copy, Default)]
struct Attendance {
    /// The last group that enables the transition, from 1.
    last: u32,
    /// How many groups do.
    groups: u32,
}

impl<'a> Census<'a> {
    pub fn new(space: &'a Space<'_>) -> Self {
        let model = space.engine.model;
        let (entries, transition_of) =
            (vec![Attendance::default(); model.transitions().len()], model.transition_of_each_command());
        Self { rereader: space.graph.rereader(), entries, transition_of, groups: 0 }
    }

    pub fn add_group(&mut self, states: impl IntoIterator<Item = StateId>) -> Result<(), Cutoff> {
        self.groups += 1;
        let mut missing = self.entries.len();
        self.rereader.commands(states, |_, command| {
            let entry = &mut self.entries[self.transition_of[command as usize] as usize];
            if entry.last != self.groups {
                *entry = Attendance { last: self.groups, groups: entry.groups + 1 };
                missing -= 1;
            }
            if missing == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// For each transition, whether every group enables it.
    pub fn present(&self) -> Vec<bool> {
        self.entries.iter().map(|entry| entry.groups == self.groups).collect()
    }
}
