//! Where each declaration lives in the IR, and so how expressions read it and assignments write it.

use spelunk_ir::typing::{Check, HOLE};
use spelunk_ir::{self as ir, Expr, IdVec, Model, Range, Role, TableId, Target, VarId};

use super::buffer::Buffer;
use super::typing::Catalogue;
use crate::symbols::{ChannelId, ProcessId, Symbols, VariableId};
use crate::syntax::ast::{self, File, Item, Name, Reference};
use crate::translate::{Memory, Place};
use crate::types::{Column, Scalar, combinations};

/// Where one column of a variable is, in one process of an array.
#[derive(Clone, Copy)]
enum Home {
    State(VarId),
    Table(TableId),
    /// A constant scalar, whose value replaces each use.
    Inline(i64),
}

/// One process of an array.
#[derive(Clone, Copy)]
pub struct Member {
    pub location: VarId,
    /// The property is no process of the IR.
    pub process: Option<ir::ProcessId>,
}

/// One channel of an array.
pub struct Link {
    pub id: ir::ChannelId,
    /// `None` for a rendezvous.
    pub buffer: Option<Buffer>,
}

pub struct Storage<'s> {
    symbols: &'s Symbols,
    /// What has been lowered so far.
    pub model: Model,
    pub catalogue: Catalogue<'s>,
    /// The columns of each process of an array in turn.
    homes: IdVec<VariableId, Vec<Home>>,
    pub links: IdVec<ChannelId, Vec<Link>>,
    pub members: IdVec<ProcessId, Vec<Member>>,
}

impl<'s> Storage<'s> {
    /// The variables, tables, channels and processes of `file`, in the order of the text.
    pub fn declare(file: &File, symbols: &'s Symbols) -> Self {
        let (model, links, members) = Default::default();
        let homes = vec![Vec::new(); symbols.variables.len()].into();
        let mut storage = Self { symbols, model, catalogue: Catalogue::new(symbols), homes, links, members };
        storage.catalogue.add_named_types(&mut storage.model);
        for item in &file.items {
            match item {
                Item::Variables(globals) => {
                    globals.variables.iter().for_each(|it| storage.declare_variable("", 0, &it.name));
                    globals.variables.iter().for_each(|it| storage.add_families("", &[], &it.name));
                }
                Item::Process(process) => storage.declare_processes(process),
                Item::Channels(declaration) => {
                    declaration.channels.iter().for_each(|it| storage.declare_channels(&it.name))
                }
                _ => {}
            }
        }
        storage
    }

    fn declare_processes(&mut self, process: &ast::Process) {
        let indices = &self.symbols.processes[self.symbols.process(&process.name)].indices;
        let members =
            Vec::from_iter((0..combinations(indices)).map(|member| self.declare_process(process, indices, member)));
        let path = format!("{}{}", process.name.text, HOLE.repeat(indices.len()));
        if !indices.is_empty() {
            let (locations, variables) = (Scalar::below(process.locations.len()), members.iter().map(|it| it.location));
            self.catalogue.add_family(path.clone(), indices, locations, variables.collect(), &mut self.model);
        }
        let locals = process.locals.iter().flat_map(|locals| &locals.variables);
        locals.for_each(|local| self.add_families(&format!("{path}->"), indices, &local.name));
        self.members.push(members);
    }

    fn declare_process(&mut self, process: &ast::Process, indices: &[Scalar], member: usize) -> Member {
        let name = self.symbols.member_name(process.name.text, indices, member);
        let location = self.model.variables.push(ir::Variable {
            name: name.clone(),
            role: Role::Location(process.locations.iter().map(|it| it.text.to_owned()).collect()),
            range: Range::new(0, process.locations.len() as i64 - 1),
            is_array: false,
            initial: vec![self.symbols.location(&process.initial).into()],
        });
        let (first_local, prefix) = (self.model.variables.len(), format!("{name}->"));
        let locals = process.locals.iter().flat_map(|locals| &locals.variables);
        locals.for_each(|local| self.declare_variable(&prefix, member, &local.name));
        let is_property = self.symbols.property == Some(self.symbols.process(&process.name));
        if is_property {
            self.model.property_locals = self.model.variables.ids().skip(first_local).collect();
        }
        Member { location, process: (!is_property).then(|| self.model.processes.push(ir::Process { name, location })) }
    }

    fn declare_variable(&mut self, prefix: &str, member: usize, name: &Name) {
        let id = self.symbols.variable(name);
        let variable = &self.symbols.variables[id];
        let cells = &variable.initial[member * variable.ty.cells()..];
        for column in &variable.columns {
            let home = self.home(
                format!("{prefix}{}", name.text),
                column,
                cells[column.cells.clone()].to_vec(),
                variable.constant,
            );
            self.homes[id].push(home);
        }
    }

    fn home(&mut self, owner: String, column: &Column, initial: Vec<i64>, is_constant: bool) -> Home {
        let name = format!("{owner}{}", column.path.replace(HOLE, ""));
        match (is_constant, &column.indices[..]) {
            (true, []) => {
                self.model.aliases.push(ir::Alias { name, meaning: ir::Meaning::Constant(initial[0]) });
                Home::Inline(initial[0])
            }
            (true, indices) => {
                // A formula that finds a table by its name takes it to count from 0.
                let counts_from_zero =
                    matches!(indices, [index] if index.range.min == 0) && column.path.ends_with(HOLE);
                let name = if counts_from_zero { name } else { owner + &column.path };
                Home::Table(self.model.tables.push(ir::Table { name, values: initial }))
            }
            (false, indices) => {
                let (range, is_array) = (column.scalar.stored(), !indices.is_empty());
                Home::State(self.model.variables.push(ir::Variable {
                    name,
                    role: Role::Data,
                    range,
                    is_array,
                    initial,
                }))
            }
        }
    }

    /// Says what the columns of a variable stand for, which belongs to the processes with these `indices`.
    fn add_families(&mut self, prefix: &str, indices: &[Scalar], name: &Name) {
        let id = self.symbols.variable(name);
        let variable = &self.symbols.variables[id];
        if variable.constant || variable.is_plain && indices.is_empty() {
            return;
        }
        for (nth, column) in variable.columns.iter().enumerate() {
            let homes = self.homes[id].iter().skip(nth).step_by(variable.columns.len());
            let variables =
                homes.filter_map(|home| if let Home::State(id) = home { Some(*id) } else { None }).collect();
            let (path, indices) =
                (format!("{prefix}{}{}", name.text, column.path), [indices, &column.indices].concat());
            self.catalogue.add_family(path, &indices, column.scalar, variables, &mut self.model);
        }
    }

    fn declare_channels(&mut self, name: &Name) {
        let channel = &self.symbols.channels[self.symbols.channel(name)];
        let link = |member| {
            let name = self.symbols.member_name(name.text, &channel.indices, member);
            let buffer = (channel.capacity > 0).then(|| Buffer::declare(&name, channel, &mut self.model));
            let queue = buffer.as_ref().map(Buffer::queue);
            Link { id: self.model.outline.channels.push(ir::Channel { name, queue }), buffer }
        };
        let links = Vec::from_iter((0..combinations(&channel.indices)).map(link));
        self.catalogue.add_channels(name.text, channel, &links, &mut self.model);
        self.links.push(links);
    }

    fn home_of(&self, place: &Place) -> Home {
        self.homes[place.variable][place.member * self.symbols.variables[place.variable].columns.len() + place.column]
    }

    /// What an assignment to the scalar at `place` writes.
    pub fn target(&self, place: Place) -> Target {
        let Home::State(variable) = self.home_of(&place) else { unreachable!("checking lets no constant be assigned") };
        Target { variable, index: self.model.variables[variable].is_array.then_some(place.index) }
    }
}

impl Memory for Storage<'_> {
    fn model(&self) -> &Model {
        &self.model
    }

    fn read(&mut self, place: Place, _: &Reference) -> Expr {
        match (self.home_of(&place), place.index) {
            (Home::Inline(value), _) => Expr::Const(value),
            (Home::State(array), index) if self.model.variables[array].is_array => Expr::Element(array, index.into()),
            (Home::State(scalar), _) => Expr::Var(scalar),
            (Home::Table(table), Expr::Const(index)) if let Some(entry) = self.model.tables[table].entry(index) => {
                Expr::Const(entry)
            }
            (Home::Table(table), index) => Expr::Lookup(table, index.into()),
        }
    }

    fn location(&mut self, process: ProcessId, member: usize, _: &Reference) -> Expr {
        Expr::Var(self.members[process][member].location)
    }

    fn length(&mut self, channel: ChannelId, member: usize, _: &Reference) -> Expr {
        Expr::Var(self.links[channel][member].buffer.as_ref().expect("checking has found a buffer").length)
    }

    fn checked(&mut self, value: Expr, range: Range, check: Check, what: &str) -> Expr {
        let table = self.catalogue.check(range, check, what, &mut self.model);
        self.model.checked(value, table)
    }
}
