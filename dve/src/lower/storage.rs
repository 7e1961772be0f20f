//! Where each declaration lives in the IR, and so how expressions read it and assignments write it.

use spelunk_ir::{self as ir, BinaryOp, Expr, IdVec, IntType, Model, Range, Role, Stmt, TableId, Target, VarId};

use super::buffer::Buffer;
use crate::Overflow;
use crate::symbols::{ChannelId, ProcessId, Symbols, VariableId, type_name};
use crate::syntax::ast::{self, File, Item, Message, Path, Reference, Sync, Transition};
use crate::translate::{conjuncts, translate, wrap};

#[derive(Clone, Copy)]
enum Home {
    State(VarId),
    Table(TableId),
    /// A constant scalar, whose value replaces each use.
    Inline,
}

pub struct Storage<'s> {
    pub symbols: &'s Symbols,
    overflow: Overflow,
    homes: IdVec<VariableId, Home>,
    buffers: IdVec<ChannelId, Option<Buffer>>,
    /// The location of each process and, but for the property, its id in the IR.
    processes: IdVec<ProcessId, (VarId, Option<ir::ProcessId>)>,
    /// The name and the length of each variable of the IR.
    variables: IdVec<VarId, (String, usize)>,
}

impl<'s> Storage<'s> {
    /// Adds the variables, tables and processes of `file` to `model`, in the order of the text, as symbols are numbered.
    pub fn declare(file: &File, symbols: &'s Symbols, overflow: Overflow, model: &mut Model) -> Self {
        let (homes, buffers, processes, variables) = Default::default();
        let mut storage = Self { symbols, overflow, homes, buffers, processes, variables };
        for item in &file.items {
            match item {
                Item::Variables(globals) => storage.declare_variables("", globals, model),
                Item::Process(process) => storage.declare_process(process, model),
                Item::Channels(declaration) => {
                    for ast::Channel { name, .. } in &declaration.channels {
                        let channel = &symbols.channels[symbols.channel(name)];
                        let buffer = (channel.capacity > 0).then(|| Buffer::declare(name.text, channel, model));
                        let queue = buffer.as_ref().map(Buffer::queue);
                        model.outline.channels.push(ir::Channel { name: name.text.to_owned(), queue });
                        storage.buffers.push(buffer);
                    }
                }
            }
        }
        storage.variables = model.variables.iter().map(|it| (it.name.clone(), it.initial.len())).collect();
        storage
    }

    fn declare_process(&mut self, process: &ast::Process, model: &mut Model) {
        let name = process.name.text.to_owned();
        let location = model.variables.push(ir::Variable {
            name: name.clone(),
            role: Role::Location(process.locations.iter().map(|it| it.text.to_owned()).collect()),
            range: Range::new(0, process.locations.len() as i64 - 1),
            is_array: false,
            initial: vec![self.symbols.location(&process.initial).into()],
        });
        let first_local = model.variables.len();
        process.locals.iter().for_each(|locals| self.declare_variables(&format!("{name}->"), locals, model));
        let is_property = self.symbols.property == Some(self.symbols.process(&process.name));
        if is_property {
            model.property_locals = model.variables.ids().skip(first_local).collect();
        }
        self.processes.push((location, (!is_property).then(|| model.processes.push(ir::Process { name, location }))));
    }

    fn declare_variables(&mut self, prefix: &str, declaration: &ast::Variables, model: &mut Model) {
        for ast::Variable { name, .. } in &declaration.variables {
            let variable = &self.symbols.variables[self.symbols.variable(name)];
            let (name, initial) = (format!("{prefix}{}", name.text), variable.initial.clone());
            self.homes.push(match (variable.constant, variable.is_array) {
                (true, false) => {
                    model.aliases.push(ir::Alias { name, meaning: ir::Meaning::Constant(initial[0]) });
                    Home::Inline
                }
                (true, true) => Home::Table(model.tables.push(ir::Table { name, values: initial })),
                (false, is_array) => {
                    let range = variable.ty.range();
                    Home::State(model.variables.push(ir::Variable { name, role: Role::Data, range, is_array, initial }))
                }
            });
        }
    }

    pub fn location(&self, process: ProcessId) -> VarId {
        self.processes[process].0
    }

    pub fn process(&self, process: ProcessId) -> ir::ProcessId {
        self.processes[process].1.expect("the property takes part in no command")
    }

    /// `None` for a rendezvous.
    pub fn buffer(&self, channel: ChannelId) -> Option<&Buffer> {
        self.buffers[channel].as_ref()
    }

    pub fn name(&self, variable: VarId) -> &str {
        &self.variables[variable].0
    }

    /// Whether evaluating `expr` might be a fault, as far as its form shows.
    pub fn may_fault(&self, expr: &Expr) -> bool {
        expr.may_fault(&|array| self.variables[array].1)
    }

    /// The conjuncts of the guard as written.
    pub fn guard(&self, transition: &Transition) -> Vec<Expr> {
        transition.guard.as_ref().map_or_else(Vec::new, |guard| conjuncts(self.expr(guard)))
    }

    /// The assignments as written.
    pub fn effect(&self, transition: &Transition) -> impl Iterator<Item = Stmt> {
        transition.effect.iter().map(|assignment| self.store(&assignment.target, self.expr(&assignment.value)))
    }

    /// The values of a send. Where overflows wrap, they are cut to the types of the channel if it has any.
    pub fn sent(&self, sync: &Sync) -> Vec<Expr> {
        let Message::Send(values) = &sync.message else { unreachable!("only a send has values") };
        let values = values.iter().map(|value| self.expr(value));
        match (self.overflow, self.carried_types(sync)) {
            (Overflow::Error, _) | (_, []) => values.collect(),
            (Overflow::Wrap, types) => types.iter().zip(values).map(|(&ty, value)| wrap(ty, value)).collect(),
        }
    }

    /// The faults for values of `message` that do not fit the rendezvous channel of `sync` on their way to `targets`.
    ///
    /// A rendezvous has no variable whose range would catch them. But a target that is no wider does that by itself.
    pub fn overflow_checks(&self, sync: &Sync, message: &[Expr], targets: &[Reference]) -> Vec<Stmt> {
        let mut checks = Vec::new();
        for ((&ty, value), target) in self.carried_types(sync).iter().zip(message).zip(targets) {
            let (carried, stored) =
                (ty.range(), self.symbols.variables[self.symbols.variable(&target.name)].ty.range());
            let always_fits = matches!(value, &Expr::Const(value) if carried.contains(value));
            if self.overflow == Overflow::Error && !carried.covers(stored) && !always_fits {
                let beyond = |op, limit| Expr::binary(op, value.clone(), Expr::Const(limit));
                let is_outside = Expr::Or(vec![beyond(BinaryOp::Lt, carried.min), beyond(BinaryOp::Gt, carried.max)]);
                let fault =
                    format!("the value that is sent on `{}` does not fit in {}", sync.channel.text, type_name(ty));
                checks.push(Stmt::If(is_outside, vec![Stmt::Fail(fault)], Vec::new()));
            }
        }
        checks
    }

    fn carried_types(&self, sync: &Sync) -> &[IntType] {
        &self.symbols.channels[self.symbols.channel(&sync.channel)].types
    }

    pub fn expr(&self, expr: &ast::Expr) -> Expr {
        translate(expr, &mut |reference, index| self.read(reference, index))
    }

    pub fn store(&self, target: &Reference, value: Expr) -> Stmt {
        let id = self.symbols.variable(&target.name);
        let Home::State(variable) = self.homes[id] else { unreachable!("checking lets no constant be assigned") };
        let declared = &self.symbols.variables[id];
        let index = declared.is_array.then(|| target.index.as_ref().map_or(Expr::Const(0), |index| self.expr(index)));
        let value = match self.overflow {
            Overflow::Error => value,
            Overflow::Wrap => wrap(declared.ty, value),
        };
        Stmt::Assign(Target { variable, index }, value)
    }

    fn read(&self, reference: &Reference, index: Option<Expr>) -> Expr {
        if let Path::LocationOf(process) = &reference.path {
            let location = self.location(self.symbols.process(process));
            return Expr::with_constant(BinaryOp::Eq, location, self.symbols.location(&reference.name).into());
        }
        let id = self.symbols.variable(&reference.name);
        let declared = &self.symbols.variables[id];
        match (self.homes[id], index.unwrap_or(Expr::Const(0))) {
            (Home::Inline, _) => Expr::Const(declared.initial[0]),
            (Home::State(array), index) if declared.is_array => Expr::Element(array, Box::new(index)),
            (Home::State(scalar), _) => Expr::Var(scalar),
            (Home::Table(_), Expr::Const(index)) if (0..declared.initial.len() as i64).contains(&index) => {
                Expr::Const(declared.initial[index as usize])
            }
            (Home::Table(table), index) => Expr::Lookup(table, Box::new(index)),
        }
    }
}
