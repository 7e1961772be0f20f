//! Slicing to the cone of influence, after Weiser (1981): what cannot affect a question is left out.
//!
//! A variable matters if the question reads it, or a guard or a statement that matters. A statement matters if it writes
//! such a variable, and a command if it has such a statement. A command that may fault matters as a whole.

use std::collections::BTreeSet;
use std::mem;

use crate::access::Access;
use crate::ranges::Risk;
use crate::{Command, CommandId, Expr, IdVec, Model, Process, ProcessId, Stmt, Target, TempId, VarId};

/// A part of a model, and a question in its terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The part. It has no assertions, final states, outline, aliases, facts or colouring.
    pub model: Model,
    /// What stands for each of the observed expressions.
    pub observed: Vec<Expr>,
    /// The original of each command. It has the same binders, and a run of the slice is one of the original.
    pub commands: IdVec<CommandId, CommandId>,
}

/// A part of a verified model in which `observed` can have the same values together, and the same faults are reachable.
///
/// Gives `None` if the model has a property, or if all of it matters.
pub fn slice(model: &Model, observed: &[Expr]) -> Option<Slice> {
    let mut cone = Cone::new(model);
    observed.iter().for_each(|expr| cone.read(expr));
    cone.close();
    if model.property.is_some() || cone.is_everything() {
        return None;
    }
    let risks = model.analyses().risks();
    model.commands.ids().filter(|&id| risks[id] != Risk::None).for_each(|id| cone.keep_whole(id));
    cone.close();
    (!cone.is_everything()).then(|| cone.cut_out(observed))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kept {
    No,
    Partly,
    Wholly,
}

struct Cone<'m> {
    model: &'m Model,
    writers: IdVec<VarId, Vec<CommandId>>,
    matters: IdVec<VarId, bool>,
    kept: IdVec<CommandId, Kept>,
    /// The commands of which more matters than has been read.
    pending: BTreeSet<CommandId>,
    asks_deadlock: bool,
}

impl<'m> Cone<'m> {
    fn new(model: &'m Model) -> Self {
        let mut writers: IdVec<VarId, _> = vec![Vec::new(); model.variables.len()].into();
        for (id, command) in model.commands.entries() {
            Access::of(command).writes.iter().for_each(|cell| writers[cell.variable].push(id));
        }
        let (matters, kept) = (vec![false; model.variables.len()].into(), vec![Kept::No; model.commands.len()].into());
        Self { model, writers, matters, kept, pending: BTreeSet::new(), asks_deadlock: false }
    }

    fn is_everything(&self) -> bool {
        !self.matters.contains(&false) && !self.kept.contains(&Kept::No)
    }

    fn read(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| match *expr {
            Expr::Var(variable) | Expr::Element(variable, _) | Expr::Total(variable) => self.include(variable),
            Expr::Deadlock if !mem::replace(&mut self.asks_deadlock, true) => {
                self.pending.extend(self.model.commands.ids());
            }
            _ => {}
        });
    }

    fn include(&mut self, variable: VarId) {
        self.matters[variable] = true;
        self.pending.extend(mem::take(&mut self.writers[variable]));
    }

    fn keep_whole(&mut self, id: CommandId) {
        Access::of(&self.model.commands[id]).writes.iter().for_each(|cell| self.include(cell.variable));
        self.kept[id] = Kept::Wholly;
        self.pending.insert(id);
    }

    fn close(&mut self) {
        while let Some(id) = self.pending.pop_first() {
            self.kept[id] = self.kept[id].max(Kept::Partly);
            let part = Command { effect: self.effect(id), ..Command::default() };
            part.each_expression(|expr| self.read(expr));
            self.model.commands[id].guard.iter().for_each(|conjunct| self.read(conjunct));
        }
    }

    fn effect(&self, id: CommandId) -> Vec<Stmt> {
        let effect = &self.model.commands[id].effect;
        if self.kept[id] == Kept::Wholly { effect.clone() } else { self.block(effect, &mut BTreeSet::new()) }
    }

    /// The statements that matter, found backwards. `temps` are those that later ones read.
    fn block(&self, block: &[Stmt], temps: &mut BTreeSet<TempId>) -> Vec<Stmt> {
        let mut kept = Vec::new();
        for statement in block.iter().rev() {
            let part = match statement {
                Stmt::Assign(target, _) if self.matters[target.variable] => statement.clone(),
                Stmt::Let(temp, _) if temps.contains(temp) => statement.clone(),
                Stmt::If(condition, then, otherwise) => match (self.block(then, temps), self.block(otherwise, temps)) {
                    (then, otherwise) if then.is_empty() && otherwise.is_empty() => continue,
                    (then, otherwise) => Stmt::If(condition.clone(), then, otherwise),
                },
                _ => continue,
            };
            for expr in part.expressions() {
                expr.walk(&mut |expr| temps.extend(if let Expr::Temp(temp) = *expr { Some(temp) } else { None }));
            }
            kept.push(part);
        }
        kept.reverse();
        kept
    }

    fn cut_out(&self, observed: &[Expr]) -> Slice {
        let Model { source, tables, variables, processes, commands, .. } = self.model;
        let mut model = Model { source: source.clone(), tables: tables.clone(), ..Model::default() };
        let numbers =
            variables.entries().map(|(id, variable)| self.matters[id].then(|| model.variables.push(variable.clone())));
        let numbers = Numbers(numbers.collect());
        model.property_locals = self.model.property_locals.iter().filter_map(|&local| numbers.0[local]).collect();
        let process = |process: &Process| {
            Some(model.processes.push(Process { location: numbers.0[process.location]?, ..process.clone() }))
        };
        let processes: IdVec<ProcessId, _> = processes.iter().map(process).collect();
        let originals: IdVec<CommandId, _> = commands.ids().filter(|&id| self.kept[id] != Kept::No).collect();
        let command = |&id: &CommandId| Command {
            label: commands[id].label.clone(),
            line: commands[id].line,
            processes: commands[id].processes.iter().filter_map(|&process| processes[process]).collect(),
            moves: Vec::new(),
            binders: commands[id].binders.clone(),
            guard: commands[id].guard.iter().map(|conjunct| numbers.expr(conjunct)).collect(),
            effect: numbers.block(&self.effect(id)),
        };
        model.commands = originals.iter().map(command).collect();
        debug_assert_eq!(crate::verify(&model), Ok(()));
        Slice { model, observed: observed.iter().map(|expr| numbers.expr(expr)).collect(), commands: originals }
    }
}

/// The new number of each variable that matters.
struct Numbers(IdVec<VarId, Option<VarId>>);

impl Numbers {
    fn of(&self, variable: VarId) -> VarId {
        self.0[variable].expect("the cone is closed")
    }

    fn expr(&self, expr: &Expr) -> Expr {
        match expr.map_operands(|operand| self.expr(operand)) {
            Expr::Var(variable) => Expr::Var(self.of(variable)),
            Expr::Element(array, index) => Expr::Element(self.of(array), index),
            Expr::Total(array) => Expr::Total(self.of(array)),
            other => other,
        }
    }

    fn block(&self, block: &[Stmt]) -> Vec<Stmt> {
        let statement = |statement: &Stmt| match statement {
            Stmt::Assign(Target { variable, index }, value) => {
                let target =
                    Target { variable: self.of(*variable), index: index.as_ref().map(|index| self.expr(index)) };
                Stmt::Assign(target, self.expr(value))
            }
            Stmt::Let(temp, value) => Stmt::Let(*temp, self.expr(value)),
            Stmt::If(condition, then, otherwise) => {
                Stmt::If(self.expr(condition), self.block(then), self.block(otherwise))
            }
            Stmt::Fail(_) => statement.clone(),
        };
        block.iter().map(statement).collect()
    }
}
