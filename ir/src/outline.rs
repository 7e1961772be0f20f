//! The processes and channels as their author wrote them, before they were combined into commands.
//!
//! Only explanations read this: it never changes the state graph. It stands apart from the commands because one move
//! may be part of many, or of none, as a send is that nobody receives.

use crate::{ChannelId, Expr, IdVec, MoveId, ProcessId, VarId};

/// What a trace needs to say who did what, and a deadlock to say who waits for what.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The channels.
    pub channels: IdVec<ChannelId, Channel>,
    /// The transitions of all processes.
    pub moves: IdVec<MoveId, Move>,
    /// Locations that take precedence: while a process is at one, only such processes move.
    pub committed: Vec<(ProcessId, u32)>,
}

/// A way from senders to receivers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    /// The name in the source.
    pub name: String,
    /// Where messages wait. Without one, a sender and a receiver move together.
    pub queue: Option<Queue>,
}

/// The variables that hold the messages of a channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queue {
    /// A scalar that counts the messages, from 0 to the capacity.
    pub length: VarId,
    /// For each value of a message, an array as long as the capacity. The oldest message is at index 0.
    pub fields: Vec<VarId>,
}

/// A transition of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The process.
    pub process: ProcessId,
    /// Its name with the values of its parameters, as in `Send(2)`, if it has a name.
    pub action: Option<String>,
    /// The location that it leaves.
    pub from: u32,
    /// The location that it enters.
    pub to: u32,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The conjuncts of its own guard, each with its text in the source.
    pub guard: Vec<(String, Expr)>,
    /// Its use of a channel.
    pub port: Option<Port>,
}

/// One end of a channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    /// Sends these values, as they are before the step.
    Send(ChannelId, Vec<Expr>),
    /// Receives a message.
    Receive(ChannelId),
}

impl Port {
    /// The channel.
    pub fn channel(&self) -> ChannelId {
        let (Self::Send(channel, _) | Self::Receive(channel)) = self;
        *channel
    }

    /// Whether it is the sending end.
    pub fn sends(&self) -> bool {
        matches!(self, Self::Send(..))
    }
}
