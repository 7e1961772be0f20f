//! What there is to say about a name: its declaration, its range, and who uses it.

use std::ops::Range;

use super::Analysis;
use super::occurrences::{Entity, Role};
use crate::symbols::{ChannelId, FunctionId, ProcessId, Symbol, VariableId};
use crate::syntax::ast::{Name, Parameters};
use crate::types::{Scalar, Sort, Type};

/// The most members of a list that are spelt out.
const LISTED: usize = 12;

/// The description of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// The name that is described.
    pub span: Range<usize>,
    /// Its declaration in DVE, with sizes and values worked out.
    pub declaration: String,
    /// Sentences, with names in backticks.
    pub facts: Vec<String>,
}

impl Analysis<'_> {
    /// Describes the name at `offset`.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let it = self.occurrence_at(offset)?;
        let facts = match it.entity {
            Entity::Other(Symbol::Variable(id)) => self.variable_facts(id),
            Entity::Other(Symbol::Channel(id)) => self.channel_facts(id),
            Entity::Other(Symbol::Process(id)) => self.process_facts(id),
            Entity::Other(Symbol::Type(id)) => Vec::from_iter(values(&self.symbols.types[id].1, "Holds")),
            Entity::Other(Symbol::Function(_)) => vec![self.users(it.entity, Role::Reads, "Called")],
            Entity::Other(symbol) => Vec::from_iter(values(&self.symbols.type_of_symbol(symbol), "Holds")),
            Entity::Location(process, number) => self.location_facts(process, number, it.name.text),
        };
        Some(Hover { span: it.name.span.clone(), declaration: self.declaration(it.entity, it.name.text), facts })
    }

    pub(super) fn declaration(&self, entity: Entity, name: &str) -> String {
        let (symbols, Entity::Other(symbol)) = (&self.symbols, entity) else { return format!("state {name}") };
        match symbol {
            Symbol::Variable(id) => self.variable_declaration(id, name),
            Symbol::Channel(id) => self.channel_declaration(id, name),
            Symbol::Process(id) => {
                let indices =
                    Parameters::names(&self.process(id).parameters).map(|it| format!("[{}]", self.parameter(it)));
                format!("process {name}{}", String::from_iter(indices))
            }
            Symbol::Type(id) => format!("type {name} = {}", self.definition_of(&symbols.types[id].1, name)),
            Symbol::Function(id) => self.function_declaration(id, name),
            Symbol::Binder(_) | Symbol::Enumerator(..) => {
                format!("{name}: {}", symbols.spell(&symbols.type_of_symbol(symbol)))
            }
            Symbol::Field(..) => symbols.declaration(&symbols.type_of_symbol(symbol), name),
            Symbol::Location(_) | Symbol::Label(_) | Symbol::Builtin(_) => name.to_owned(),
        }
    }

    fn parameter(&self, name: &Name) -> String {
        format!("{}: {}", name.text, self.symbols.spell(&self.symbols.type_of(name)))
    }

    /// What the type `name` is, where it is more than another name for `ty`.
    fn definition_of(&self, ty: &Type, name: &str) -> String {
        match ty {
            _ if self.symbols.spell(ty) != name => self.symbols.spell(ty),
            Type::Scalar(Scalar { sort: Sort::Enum(set), .. }) => {
                format!("enum {{ {} }}", list(self.symbols.sets[*set].names.iter()))
            }
            Type::Scalar(Scalar { range, .. }) => format!("symmetric {}..{}", range.min, range.max),
            Type::Record(record) => {
                let fields =
                    record.fields.iter().take(LISTED).map(|it| self.symbols.declaration(&it.ty, &it.name) + "; ");
                format!("record {{ {}}}", String::from_iter(fields))
            }
            _ => self.symbols.spell(ty),
        }
    }

    fn function_declaration(&self, id: FunctionId, name: &str) -> String {
        let written = self.file.functions().nth(id.0 as usize).map_or(&[][..], |function| &function.parameters);
        let parameters = list(Parameters::names(written).map(|name| self.parameter(name)));
        format!("function {name}({parameters}): {}", self.symbols.spell(&self.symbols.functions[id].result))
    }

    fn channel_declaration(&self, id: ChannelId, name: &str) -> String {
        let channel = &self.symbols.channels[id];
        let indices =
            String::from_iter(channel.indices.iter().map(|&it| format!("[{}]", self.symbols.spell(&Type::Scalar(it)))));
        if channel.types.is_empty() {
            return format!("channel {name}{indices}");
        }
        let types = list(channel.types.iter().map(|ty| self.symbols.spell(ty)));
        format!("channel {{{types}}} {name}{indices}[{}]", channel.capacity)
    }

    fn variable_declaration(&self, id: VariableId, name: &str) -> String {
        let variable = &self.symbols.variables[id];
        let head = format!(
            "{}{}",
            if variable.constant { "const " } else { "" },
            self.symbols.declaration(&variable.ty, name)
        );
        let ([column], true) = (&variable.columns[..], variable.initial.len() == variable.ty.cells()) else {
            return head;
        };
        let values = list(variable.initial.iter().map(|&value| self.symbols.spell_value(column.scalar, value)));
        match (&variable.ty, variable.initialised) {
            (Type::Scalar(_), _) => format!("{head} = {values}"),
            (Type::Array(..), true) => format!("{head} = {{{values}}}"),
            _ => head,
        }
    }

    fn variable_facts(&self, id: VariableId) -> Vec<String> {
        let (variable, entity) = (&self.symbols.variables[id], Entity::Other(Symbol::Variable(id)));
        let scope =
            variable.owner.map_or("Global".to_owned(), |it| format!("Local to `{}`", self.process(it).name.text));
        let readers = self.users(entity, Role::Reads, "Read");
        if variable.constant {
            return vec![format!("{scope}, and constant."), readers];
        }
        let range = values(&variable.ty, "Holds").map_or(format!("{scope}."), |values| format!("{scope}. {values}"));
        vec![range, readers, self.users(entity, Role::Writes, "Written")]
    }

    fn channel_facts(&self, id: ChannelId) -> Vec<String> {
        let (channel, entity) = (&self.symbols.channels[id], Entity::Other(Symbol::Channel(id)));
        let kind = match channel.capacity {
            0 => "A rendezvous".to_owned(),
            capacity => format!("A queue of up to {}", counted(capacity, "message")),
        };
        let width = channel.width.map_or(String::new(), |width| format!(" A message has {}.", counted(width, "value")));
        let users = [self.users(entity, Role::Sends, "Sent on"), self.users(entity, Role::Receives, "Received from")];
        [format!("{kind}.{width}")].into_iter().chain(users).collect()
    }

    fn process_facts(&self, id: ProcessId) -> Vec<String> {
        let process = self.process(id);
        let (locations, transitions) = (process.locations.len(), process.transitions.len());
        let size = format!("{} and {}.", counted(locations, "location"), counted(transitions, "transition"));
        [size]
            .into_iter()
            .chain((self.symbols.property == Some(id)).then(|| "It is the property.".to_owned()))
            .collect()
    }

    fn location_facts(&self, owner: ProcessId, number: u32, name: &str) -> Vec<String> {
        let process = self.process(owner);
        let is_among = |names: &[Name]| names.iter().any(|it| it.text == name);
        let marks = [
            (process.initial.text == name, ", initial"),
            (is_among(&process.committed), ", committed"),
            (is_among(&process.accepting), ", accepting"),
            (is_among(&process.finals), ", final"),
        ];
        let marks: String = marks.into_iter().filter_map(|(marked, mark)| marked.then_some(mark)).collect();
        let edges = || process.sourced().map(|(from, transition)| (from.text, transition.to.text));
        vec![
            format!("A location of `{}`{marks}.", process.name.text),
            format!("Entered from {}.", names(edges().filter(|edge| edge.1 == name).map(|edge| edge.0), "nowhere")),
            format!("Leads to {}.", names(edges().filter(|edge| edge.0 == name).map(|edge| edge.1), "nowhere")),
            self.users(Entity::Location(owner, number), Role::Reads, "Tested"),
        ]
    }

    fn users(&self, entity: Entity, role: Role, verb: &str) -> String {
        let processes = self.occurrences_of(entity).filter(|it| it.role == role).filter_map(|it| it.within);
        format!("{verb} by {}.", names(processes.map(|id| self.process(id).name.text), "no process"))
    }
}

/// What a variable of type `ty` holds, where that is a range of numbers.
fn values(ty: &Type, verb: &str) -> Option<String> {
    match ty {
        Type::Array(_, element) => values(element, "Each element holds"),
        Type::Scalar(Scalar { sort: Sort::Bool | Sort::Enum(_), .. }) => None,
        Type::Scalar(scalar) => {
            let (range, none) = (scalar.range, if scalar.is_optional { ", or `none`" } else { "" });
            let order = if scalar.is_symmetric() { " They are symmetric, and so have no order." } else { "" };
            Some(format!("{verb} {} to {}{none}.{order}", range.min, range.max))
        }
        _ => None,
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each name once, or `none`.
fn names<'t>(names: impl Iterator<Item = &'t str>, none: &str) -> String {
    let mut seen = foldhash::HashSet::default();
    let listed = list(names.filter(|name| !name.is_empty() && seen.insert(*name)).map(|name| format!("`{name}`")));
    if listed.is_empty() { none.to_owned() } else { listed }
}

fn list(mut members: impl Iterator<Item = impl ToString>) -> String {
    let mut listed: Vec<_> = members.by_ref().take(LISTED).map(|member| member.to_string()).collect();
    listed.extend(members.next().map(|_| "...".to_owned()));
    listed.join(", ")
}
