//! Finding the commands that some group of states never enables, in time linear in the edges of the groups.

use std::ops::ControlFlow;

use spelunk_ir::{CommandId, Id};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::Rereader;
use spelunk_runtime::store::StateId;

use super::space::Space;

pub(super) struct Census<'a> {
    rereader: Rereader<'a>,
    entries: Vec<Attendance>,
    groups: u32,
}

#[derive(Clone, Copy, Default)]
struct Attendance {
    /// The last group that enables the command, from 1.
    last: u32,
    /// How many groups do.
    groups: u32,
}

impl<'a> Census<'a> {
    pub fn new(space: &'a Space<'_>) -> Self {
        let entries = vec![Attendance::default(); space.engine.model.commands.len()];
        Self { rereader: space.graph.rereader(), entries, groups: 0 }
    }

    pub fn add_group(&mut self, states: impl IntoIterator<Item = StateId>) -> Result<(), Cutoff> {
        self.groups += 1;
        let mut missing = self.entries.len();
        self.rereader.commands(states, |_, command| {
            let entry = &mut self.entries[command as usize];
            if entry.last != self.groups {
                *entry = Attendance { last: self.groups, groups: entry.groups + 1 };
                missing -= 1;
            }
            if missing == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// The commands that some group does not enable, in the model's order.
    pub fn absent(&self) -> Vec<CommandId> {
        let absent = self.entries.iter().enumerate().filter(|(_, entry)| entry.groups < self.groups);
        absent.map(|(command, _)| CommandId::new(command)).collect()
    }
}
