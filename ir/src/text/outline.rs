//! Reads the channels, moves and committed locations of the text form.

use super::parse::{Parser, append};
use super::scanner::Parsed;
use crate::{Channel, ChannelId, Move, Port, Queue, Site};

impl Parser<'_> {
    pub fn channel(&mut self) -> Parsed<Site> {
        let name = self.input.name("a name")?.into_owned();
        let queue = self.input.eat("holds").then(|| self.queue()).transpose()?;
        Ok(Site::Channel(self.model.outline.channels.push(Channel { name, queue })))
    }

    fn queue(&mut self) -> Parsed<Queue> {
        Ok(Queue { length: self.variable()?, fields: self.after("of")?.after("[")?.list("]", Self::variable)? })
    }

    pub fn declare_move(&mut self) -> Parsed<Site> {
        let (process, from, to) = (self.process()?, self.input.number()?, self.after("to")?.input.number()?);
        let action = self.input.eat("as").then(|| self.input.string()).transpose()?;
        let (line, port, mut guard) = (self.line()?, self.port()?, Vec::new());
        while self.input.eat("when") {
            guard.push((self.input.string()?, self.after("is")?.expr(1)?));
        }
        Ok(Site::Move(self.model.outline.moves.push(Move { process, action, from, to, line, guard, port })))
    }

    fn port(&mut self) -> Parsed<Option<Port>> {
        Ok(if self.input.eat("sends") {
            Some(Port::Send(ChannelId(self.input.number()?), self.after("[")?.list("]", |parser| parser.expr(1))?))
        } else if self.input.eat("receives") {
            Some(Port::Receive(ChannelId(self.input.number()?)))
        } else {
            None
        })
    }

    pub fn committed(&mut self) -> Parsed<Site> {
        let location = (self.process()?, self.input.number()?);
        Ok(Site::Committed(append(&mut self.model.outline.committed, location)))
    }
}
