//! What the names of a file mean: the result of checking, and what lowering needs beside the tree.

use spelunk_ir::{IdVec, IntType, define_id};

use crate::syntax::ast::{Name, NameId};

define_id! {
    /// A variable, an array or a constant.
    pub VariableId
}
define_id! {
    /// A channel.
    pub ChannelId
}
define_id! {
    /// A process in the order of the text. Unlike the IR's processes, these include the property.
    pub ProcessId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Variable(VariableId),
    Channel(ChannelId),
    Process(ProcessId),
    /// The number of a location within its process.
    Location(u32),
}

#[derive(Debug)]
pub struct Variable {
    pub ty: IntType,
    pub constant: bool,
    pub is_array: bool,
    /// Whether its declaration gives it a value.
    pub initialised: bool,
    /// One value for each element.
    pub initial: Vec<i64>,
    /// The process of a local.
    pub owner: Option<ProcessId>,
}

#[derive(Debug)]
pub struct Channel {
    /// Empty for an untyped channel.
    pub types: Vec<IntType>,
    /// 0 for a rendezvous.
    pub capacity: usize,
    /// How many values a message has. The first use of an untyped channel decides.
    pub width: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub variables: IdVec<VariableId, Variable>,
    pub channels: IdVec<ChannelId, Channel>,
    /// What each occurrence of a name declares or refers to. In a file without errors, none is missing.
    pub meanings: IdVec<NameId, Option<Symbol>>,
    pub property: Option<ProcessId>,
}

/// These panic on a name that has not been checked to be of the kind asked for.
impl Symbols {
    pub fn variable(&self, name: &Name) -> VariableId {
        let Some(Symbol::Variable(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no variable") };
        id
    }

    pub fn channel(&self, name: &Name) -> ChannelId {
        let Some(Symbol::Channel(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no channel") };
        id
    }

    pub fn process(&self, name: &Name) -> ProcessId {
        let Some(Symbol::Process(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no process") };
        id
    }

    pub fn location(&self, name: &Name) -> u32 {
        let Some(Symbol::Location(number)) = self.meanings[name.id] else { unreachable!("{name:?} is no location") };
        number
    }
}

/// A type as messages name it, with its range.
pub fn type_name(ty: IntType) -> String {
    let (name, range) = (if ty == IntType::U8 { "a `byte`" } else { "an `int`" }, ty.range());
    format!("{name}, which holds {} to {}", range.min, range.max)
}
