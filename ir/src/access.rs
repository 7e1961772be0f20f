//! What commands and expressions may read and write, judged by their text alone.

use crate::{Command, Expr, Stmt, VarId};

/// A part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The scalar or the array.
    pub variable: VarId,
    /// A constant index, which may lie past the array's end. `None` for a scalar, and for any element of an array.
    pub element: Option<u32>,
}

/// The cells that a piece of code may touch, each list sorted and without repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// What the guard, the values and the indices read.
    pub reads: Vec<Cell>,
    /// What the assignments write, on any branch.
    pub writes: Vec<Cell>,
}

impl Cell {
    /// What `variable` names, with `index` if it is an array.
    pub(crate) fn at(variable: VarId, index: Option<&Expr>) -> Self {
        let element = if let Some(&Expr::Const(index)) = index { u32::try_from(index).ok() } else { None };
        Self { variable, element }
    }

    /// What `expr` itself reads, without its operands.
    pub(crate) fn read_by(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Var(variable) | Expr::Total(variable) => Some(Self::at(*variable, None)),
            Expr::Element(array, index) => Some(Self::at(*array, Some(index))),
            _ => None,
        }
    }

    /// What `statement` itself writes, without the blocks inside it.
    pub(crate) fn written_by(statement: &Stmt) -> Option<Self> {
        let Stmt::Assign(target, _) = statement else { return None };
        Some(Self::at(target.variable, target.index.as_ref()))
    }
}

impl Access {
    /// What the guard and the effect of `command` touch.
    pub fn of(command: &Command) -> Self {
        let mut access = Self::default();
        command.each_expression(|expr| access.read(expr));
        command.each_statement(|statement| access.writes.extend(Cell::written_by(statement)));
        access.sorted()
    }

    /// What `expr` reads. [`Expr::Deadlock`] adds nothing, although it depends on every guard of the model.
    pub fn of_expr(expr: &Expr) -> Self {
        let mut access = Self::default();
        access.read(expr);
        access.sorted()
    }

    fn read(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| self.reads.extend(Cell::read_by(expr)));
    }

    fn sorted(mut self) -> Self {
        for cells in [&mut self.reads, &mut self.writes] {
            cells.sort_unstable();
            cells.dedup();
        }
        self
    }
}

impl Command {
    /// Calls `visit` on every statement of the effect, at any depth.
    pub(crate) fn each_statement<'a>(&'a self, mut visit: impl FnMut(&'a Stmt)) {
        self.effect.iter().for_each(|statement| statement.walk(&mut visit));
    }

    /// Calls `visit` on every outermost expression of the guard and the effect.
    pub fn each_expression<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        self.guard.iter().for_each(&mut visit);
        self.each_statement(|statement| statement.expressions().for_each(&mut visit));
    }
}
