//! Which commands may fault in a reachable state.

use super::machine::Machine;
use super::{Ranges, cells::Cells};
use crate::{Command, CommandId, IdVec, Model, Range};

/// The work for one command, after which all the rest of it counts as risky.
const FUEL: usize = 1 << 16;

/// Where a command may fault, as far as ranges tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// Nowhere.
    None,
    /// In its effect, and not in its guard.
    Effect,
    /// In the conjunct at this position and anywhere after it, and not before.
    Guard(usize),
}

impl Ranges {
    /// The risk of each command of `model`, which these are the ranges of.
    pub(crate) fn risks(&self, model: &Model) -> IdVec<CommandId, Risk> {
        let (cells, declared) = (Cells::new(model), model.variables.iter().map(|variable| variable.range).collect());
        let mut machine = Machine::new(model, &cells, &declared, FUEL);
        machine.load(self.in_states.iter().copied());
        machine.held.clone_from(&self.held);
        let risk = |(id, command)| if self.is_dead(id) { Risk::None } else { risk(&mut machine, command) };
        model.commands.entries().map(risk).collect()
    }
}

fn risk(machine: &mut Machine<'_>, command: &Command) -> Risk {
    machine.undo(0);
    machine.stored.clear();
    (machine.may_fault, machine.fuel) = (false, FUEL);
    command.binders.temps().for_each(|(binder, size)| machine.bind(binder, Range::below(size)));
    for (position, conjunct) in command.guard.iter().enumerate() {
        let passes = machine.assume(conjunct, true).is_some();
        if machine.may_fault || machine.fuel == 0 {
            return Risk::Guard(position);
        } else if !passes {
            return Risk::None;
        }
    }
    let ends = machine.run(&command.effect).is_some();
    if ends && !machine.may_fault && machine.fuel > 0 { Risk::None } else { Risk::Effect }
}
