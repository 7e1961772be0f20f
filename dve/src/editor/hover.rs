//! What there is to say about a name: its declaration, its range, and who uses it.

use std::ops::Range;

use spelunk_ir::IntType;

use super::Analysis;
use super::occurrences::{Entity, Role};
use crate::symbols::{ChannelId, ProcessId, VariableId};
use crate::syntax::ast::Name;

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
            Entity::Variable(id) => self.variable_facts(id),
            Entity::Channel(id) => self.channel_facts(id),
            Entity::Process(id) => self.process_facts(id),
            Entity::Location(process, number) => self.location_facts(process, number, it.name.text),
        };
        Some(Hover { span: it.name.span.clone(), declaration: self.declaration(it.entity, it.name.text), facts })
    }

    pub(super) fn declaration(&self, entity: Entity, name: &str) -> String {
        match entity {
            Entity::Variable(id) => self.variable_declaration(id, name),
            Entity::Channel(id) => match &self.symbols.channels[id] {
                untyped if untyped.types.is_empty() => format!("channel {name}"),
                typed => format!("channel {{{}}} {name}[{}]", list(typed.types.iter().map(keyword)), typed.capacity),
            },
            Entity::Process(_) => format!("process {name}"),
            Entity::Location(..) => format!("state {name}"),
        }
    }

    fn variable_declaration(&self, id: VariableId, name: &str) -> String {
        let variable = &self.symbols.variables[id];
        let (constant, ty) = (if variable.constant { "const " } else { "" }, keyword(&variable.ty));
        let (length, values) = (variable.initial.len(), list(variable.initial.iter()));
        match (variable.is_array, variable.initialised) {
            (true, true) => format!("{constant}{ty} {name}[{length}] = {{{values}}}"),
            (true, false) => format!("{constant}{ty} {name}[{length}]"),
            (false, _) => format!("{constant}{ty} {name} = {values}"),
        }
    }

    fn variable_facts(&self, id: VariableId) -> Vec<String> {
        let (variable, entity) = (&self.symbols.variables[id], Entity::Variable(id));
        let scope =
            variable.owner.map_or("Global".to_owned(), |it| format!("Local to `{}`", self.process(it).name.text));
        let readers = self.users(entity, Role::Reads, "Read");
        if variable.constant {
            return vec![format!("{scope}, and constant."), readers];
        }
        let (range, subject) = (variable.ty.range(), if variable.is_array { "Each element holds" } else { "Holds" });
        let range = format!("{scope}. {subject} {} to {}.", range.min, range.max);
        vec![range, readers, self.users(entity, Role::Writes, "Written")]
    }

    fn channel_facts(&self, id: ChannelId) -> Vec<String> {
        let (channel, entity) = (&self.symbols.channels[id], Entity::Channel(id));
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

fn keyword(ty: &IntType) -> &'static str {
    if *ty == IntType::U8 { "byte" } else { "int" }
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
