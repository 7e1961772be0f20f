//! Every name that has a meaning, with what is done to it there.

use spelunk_ir::Id;

use crate::symbols::{ChannelId, ProcessId, Symbol, Symbols, VariableId};
use crate::syntax::ast::*;

/// A [`Symbol`] that means the same wherever it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    Variable(VariableId),
    Channel(ChannelId),
    Process(ProcessId),
    Location(ProcessId, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declares,
    /// It reads a variable, or tests a location.
    Reads,
    Writes,
    Sends,
    Receives,
    Names,
}

pub struct Occurrence<'t> {
    pub name: Name<'t>,
    pub entity: Entity,
    pub role: Role,
    /// The process in whose braces it stands.
    pub within: Option<ProcessId>,
}

struct Lister<'a, 't> {
    symbols: &'a Symbols,
    within: Option<ProcessId>,
    found: Vec<Occurrence<'t>>,
}

/// In the order of the text.
pub fn list<'t>(file: &File<'t>, symbols: &Symbols) -> Vec<Occurrence<'t>> {
    let mut lister = Lister { symbols, within: None, found: Vec::new() };
    let mut processes = (0..).map(ProcessId::new);
    for item in &file.items {
        match item {
            Item::Variables(variables) => lister.variables(variables),
            Item::Channels(declaration) => {
                for channel in &declaration.channels {
                    lister.name(&channel.name, Role::Declares);
                    channel.capacity.iter().for_each(|capacity| lister.expr(capacity));
                }
            }
            Item::Process(process) => {
                lister.name(&process.name, Role::Declares);
                lister.within = processes.next();
                lister.process(process);
                lister.within = None;
            }
        }
    }
    file.system.property.iter().for_each(|name| lister.name(name, Role::Names));
    lister.found.sort_by_key(|it| it.name.span.start);
    lister.found
}

impl<'t> Lister<'_, 't> {
    fn variables(&mut self, declaration: &Variables<'t>) {
        for variable in &declaration.variables {
            self.name(&variable.name, Role::Declares);
            let values = variable.initialiser.iter().flat_map(Initialiser::values);
            variable.size.iter().chain(values).for_each(|expr| self.expr(expr));
        }
    }

    fn process(&mut self, process: &Process<'t>) {
        process.locals.iter().for_each(|locals| self.variables(locals));
        process.locations.iter().for_each(|name| self.name(name, Role::Declares));
        for name in [&process.initial].into_iter().chain(&process.committed).chain(&process.accepting) {
            self.name(name, Role::Names);
        }
        for assertion in &process.assertions {
            self.name(&assertion.location, Role::Names);
            self.expr(&assertion.condition);
        }
        process.transitions.iter().for_each(|transition| self.transition(transition));
    }

    fn transition(&mut self, transition: &Transition<'t>) {
        transition.from.iter().chain([&transition.to]).for_each(|name| self.name(name, Role::Names));
        match &transition.sync {
            Some(Sync { channel, message: Message::Send(values) }) => {
                self.name(channel, Role::Sends);
                values.iter().for_each(|value| self.expr(value));
            }
            Some(Sync { channel, .. }) => self.name(channel, Role::Receives),
            None => {}
        }
        for target in transition.targets() {
            self.reference(target, Role::Writes);
            target.index.iter().for_each(|index| self.expr(index));
        }
        transition.guard.iter().chain(transition.effect.iter().map(|it| &it.value)).for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr<'t>) {
        expr.walk(|part| {
            if let ExprKind::Reference(reference) = part {
                self.reference(reference, Role::Reads);
            }
        });
    }

    fn reference(&mut self, Reference { path, name, .. }: &Reference<'t>, role: Role) {
        let (Path::LocalOf(process) | Path::LocationOf(process)) = path else { return self.name(name, role) };
        self.name(process, Role::Names);
        if let Some(Symbol::Process(owner)) = self.symbols.meanings[process.id] {
            self.name_of(Some(owner), name, role);
        }
    }

    fn name(&mut self, name: &Name<'t>, role: Role) {
        self.name_of(self.within, name, role);
    }

    fn name_of(&mut self, owner: Option<ProcessId>, name: &Name<'t>, role: Role) {
        let entity = match (self.symbols.meanings[name.id], owner) {
            _ if name.is_missing() => return,
            (Some(Symbol::Variable(id)), _) => Entity::Variable(id),
            (Some(Symbol::Channel(id)), _) => Entity::Channel(id),
            (Some(Symbol::Process(id)), _) => Entity::Process(id),
            (Some(Symbol::Location(number)), Some(owner)) => Entity::Location(owner, number),
            _ => return,
        };
        self.found.push(Occurrence { name: name.clone(), entity, role, within: self.within });
    }
}
