//! Transitions of a net that need not be fired in a marking, since another leads to the same orbit.
//!
//! Let a transition concern at most k points. Shuffling twins keeps the marking, and some shuffle takes those points to
//! the first k of their blocks. The image of the transition is then enabled too, and its target is in the same orbit. So a
//! transition that concerns a later twin is only counted.

use spelunk_ir::Model;
use spelunk_ir::symmetry::Interchange;

use super::Refiner;

/// A transition that concerns more points, as a broadcast does, is always fired.
const MOST_CONCERNED: usize = 4;
/// Each state of a batch gets a bit for each.
const MOST_COMMANDS: usize = 1 << 17;

pub(super) struct Repeats {
    /// The commands that concern each point, and few others.
    commands: Vec<Vec<u32>>,
    /// The most points that any of those concerns.
    concerned: usize,
    /// The words of a set of commands.
    row: usize,
}

impl Repeats {
    /// Nothing, unless `model` is a net.
    pub fn new(model: &Model, group: &Interchange) -> Option<Self> {
        if model.property.is_some() || model.commands.len() > MOST_COMMANDS {
            return None;
        }
        let row = model.commands.len().div_ceil(64).max(1);
        let mut repeats = Self { commands: vec![Vec::new(); group.points], concerned: 0, row };
        for (command, points) in (0..).zip(group.points_of_transitions(model)?) {
            if points.len() <= MOST_CONCERNED {
                repeats.concerned = repeats.concerned.max(points.len());
                points.iter().for_each(|&point| repeats.commands[point as usize].push(command));
            }
        }
        Some(repeats)
    }

    /// For each of `states`, a row with a bit for each command that need not be fired in it.
    pub fn in_each(&self, states: &[u64], refiner: &Refiner) -> Vec<u64> {
        let states = states.chunks_exact(refiner.slots.words());
        let mut rows = vec![0; states.len() * self.row];
        for (state, row) in states.zip(rows.chunks_exact_mut(self.row)) {
            let twins = refiner.labelling(state).twins();
            let later = twins.blocks().flat_map(|block| block.iter().skip(self.concerned));
            for &command in later.flat_map(|&point| &self.commands[point as usize]) {
                row[command as usize / 64] |= 1 << (command % 64);
            }
        }
        rows
    }
}
