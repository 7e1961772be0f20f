//! Checks that an outline refers to what exists, so that explanations need not.

use super::{CodeChecker, Flaw, Site, VerifyError, at, require, variable};
use crate::{Command, Id, Model, Move, Port, ProcessId, Queue, Role};

impl CodeChecker<'_> {
    pub(super) fn outline(&mut self) -> Result<(), VerifyError> {
        let outline = &self.model.outline;
        for (id, channel) in outline.channels.entries() {
            at(Site::Channel(id), channel.queue.iter().try_for_each(|queue| verify_queue(self.model, queue)))?;
        }
        for (id, step) in outline.moves.entries() {
            at(Site::Move(id), self.one_move(step))?;
        }
        for (index, &(process, location)) in outline.committed.iter().enumerate() {
            at(Site::Committed(index), verify_location(self.model, process, location))?;
        }
        Ok(())
    }

    pub(super) fn moves_of(&self, command: &Command) -> Result<(), Flaw> {
        let movers = command.moves.iter().map(|id| self.model.outline.moves.get(id.index()).map(|step| step.process));
        require(command.moves.is_empty() || movers.eq(command.processes.iter().copied().map(Some)), Flaw::ForeignMoves)
    }

    fn one_move(&mut self, step: &Move) -> Result<(), Flaw> {
        [step.from, step.to]
            .into_iter()
            .try_for_each(|location| verify_location(self.model, step.process, location))?;
        step.guard.iter().try_for_each(|(_, conjunct)| self.expr(conjunct, 1, false))?;
        let Some(port) = &step.port else { return Ok(()) };
        require(port.channel().index() < self.model.outline.channels.len(), Flaw::UnknownChannel(port.channel()))?;
        if let Port::Send(_, values) = port { self.guard(values, false) } else { Ok(()) }
    }
}

fn verify_location(model: &Model, process: ProcessId, location: u32) -> Result<(), Flaw> {
    let process = model.processes.get(process.index()).ok_or(Flaw::UnknownProcess(process))?;
    require(model.variables[process.location].range.contains(location.into()), Flaw::UnknownLocation(location))
}

fn verify_queue(model: &Model, queue: &Queue) -> Result<(), Flaw> {
    let length = variable(model, queue.length)?;
    require(length.role == Role::Data && !length.is_array && length.range.min == 0, Flaw::BadQueue)?;
    queue.fields.iter().try_for_each(|&field| {
        let field = variable(model, field)?;
        require(field.is_array && field.initial.len() as i64 == length.range.max, Flaw::BadQueue)
    })
}
