//! Whether a permutation maps conditions to themselves.
//!
//! A condition is brought into a normal form, once as it is and once permuted. Equal forms mean equal values and faults
//! in all states. Unequal ones prove nothing, so some symmetry may be missed, but none is invented.
//!
//! Operands are sorted wherever their order cannot matter. A number says nothing of whether it stands for a symmetric
//! value, so a comparison that depends on such a value is split into one case for each, and folded.

use std::collections::HashMap;

use super::Permutation;
use super::interchange::starts;
use crate::{BinaryOp, Expr, Id, IdVec, Model, TableId, UnaryOp, VarId, define_id};

/// The most operators and operands that are looked at for one permutation.
const WORK: usize = 1 << 22;
/// A cell with more values is not split on.
const MOST_CASES: i64 = 256;

define_id! {
    /// Equal forms have equal ids.
    pub(super) FormId
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub head: Head,
    pub operands: Vec<FormId>,
    /// Whether the operands are sorted, rather than in the order of the text.
    pub is_sorted: bool,
    may_fault: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    Const(i64),
    Cell(u32),
    /// The operands are the cases for each value of the cell.
    Cases(u32),
    Element(VarId),
    Lookup(TableId),
    Deadlock,
    Fault,
    Unary(UnaryOp),
    Binary(BinaryOp),
    And,
    Or,
    Sum,
}

/// Why an expression has no form of its own.
enum Obstacle {
    /// Its value, or which cell it reads, depends on a symmetric value. A comparison around it can be split.
    Symmetric,
    Hopeless,
}

pub(super) struct Forms<'m> {
    model: &'m Model,
    starts: Vec<u32>,
    kept: Vec<Expr>,
    pub forms: IdVec<FormId, Form>,
    ids: HashMap<Form, FormId>,
    /// The forms of what is kept, as it is.
    pub roots: Vec<FormId>,
    /// Whether each variable has symmetric indices, and whether it holds symmetric values.
    symmetric: Vec<[bool; 2]>,
    work: usize,
}

impl<'m> Forms<'m> {
    /// Nothing, if one of `kept` has no form.
    pub fn new(model: &'m Model, kept: &[&Expr]) -> Option<Self> {
        let (typing, mut symmetric) = (&model.typing, vec![[false; 2]; model.variables.len()]);
        for family in &typing.families {
            let is = [
                family.indices.iter().any(|it| typing.types[it.ty].is_symmetric),
                typing.types[family.value].is_symmetric,
            ];
            family.variables.iter().for_each(|id| symmetric[id.index()] = is);
        }
        let (kept, (forms, ids, roots)) =
            (kept.iter().map(|expr| model.folded(expr, &|_| None)).collect(), Default::default());
        let mut this = Self { model, starts: starts(model), kept, forms, ids, roots, symmetric, work: 0 };
        this.roots = this.under(&Permutation::of_cells((0..this.starts[model.variables.len()]).collect()))?;
        Some(this)
    }

    pub fn are_kept_by(&mut self, permutation: &Permutation) -> bool {
        let known = self.forms.len();
        let are_kept = self.under(permutation).is_some_and(|roots| roots == self.roots);
        if self.forms.len() > known {
            self.ids.retain(|_, id| id.index() < known);
            self.forms = self.forms.iter().take(known).cloned().collect();
        }
        are_kept
    }

    fn under(&mut self, permutation: &Permutation) -> Option<Vec<FormId>> {
        self.work = WORK;
        let kept = std::mem::take(&mut self.kept);
        let roots = kept.iter().map(|expr| self.closed(expr, permutation).ok()).collect();
        self.kept = kept;
        roots
    }

    /// The form of `expr`, which is split into cases if it has to be.
    fn closed(&mut self, expr: &Expr, permutation: &Permutation) -> Result<FormId, Obstacle> {
        match self.open(expr, permutation) {
            Err(Obstacle::Symmetric) => self.cases(expr, permutation),
            form => form,
        }
    }

    fn open(&mut self, expr: &Expr, permutation: &Permutation) -> Result<FormId, Obstacle> {
        use BinaryOp::*;
        self.work = self.work.checked_sub(1).ok_or(Obstacle::Hopeless)?;
        let head = match *expr {
            Expr::Const(value) => Head::Const(value),
            Expr::Var(id) | Expr::Element(id, _) => return self.read(id, expr, permutation),
            Expr::Lookup(_, ref index) if matches!(**index, Expr::Const(_)) => return Ok(self.leaf(Head::Fault)),
            Expr::Lookup(table, _) => Head::Lookup(table),
            Expr::Deadlock => Head::Deadlock,
            Expr::Unary(op, _) => Head::Unary(op),
            Expr::Binary(op, ..) => Head::Binary(op),
            Expr::And(_) => Head::And,
            Expr::Or(_) => Head::Or,
            Expr::Sum(_) => Head::Sum,
            Expr::Temp(_) | Expr::Total(_) | Expr::Exists(..) => return Err(Obstacle::Hopeless),
        };
        let operand = |operand: &Expr| {
            let is_comparison = matches!(operand, Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge, ..));
            let is_condition = is_comparison || matches!(head, Head::And | Head::Or | Head::Unary(UnaryOp::Not));
            if is_condition { self.closed(operand, permutation) } else { self.open(operand, permutation) }
        };
        let operands = expr.operands().map(operand).collect::<Result<_, _>>()?;
        Ok(self.node(head, operands))
    }

    fn read(&mut self, id: VarId, expr: &Expr, permutation: &Permutation) -> Result<FormId, Obstacle> {
        let [moves, holds] = self.symmetric[id.index()];
        match (self.cell(expr), expr.operands().next()) {
            (None, Some(Expr::Const(_))) => Ok(self.leaf(Head::Fault)),
            (Some(cell), _) if !holds => Ok(self.leaf(Head::Cell(permutation.cells[cell as usize]))),
            (None, Some(index)) if !moves && !holds => {
                let index = self.open(index, permutation)?;
                Ok(self.node(Head::Element(id), vec![index]))
            }
            _ => Err(Obstacle::Symmetric),
        }
    }

    /// The cell that `expr` is, if it is always the same one.
    fn cell(&self, expr: &Expr) -> Option<u32> {
        let (id, element) = match *expr {
            Expr::Var(id) => (id, 0),
            Expr::Element(id, ref index) if let Expr::Const(index) = **index => (id, u32::try_from(index).ok()?),
            _ => return None,
        };
        self.starts[id.index()].checked_add(element).filter(|&cell| cell < self.starts[id.index() + 1])
    }

    /// The first cell in `expr` that holds a symmetric value, or decides which element with symmetric indices is read.
    fn pivot(&self, expr: &Expr, is_index: bool) -> Option<(VarId, u32)> {
        let (Expr::Var(id) | Expr::Element(id, _)) = *expr else {
            return expr.operands().find_map(|operand| self.pivot(operand, is_index));
        };
        let [moves, holds] = self.symmetric[id.index()];
        match self.cell(expr) {
            Some(cell) => (holds || is_index).then_some((id, cell)),
            None => expr.operands().find_map(|index| self.pivot(index, is_index || moves || holds)),
        }
    }

    fn cases(&mut self, expr: &Expr, permutation: &Permutation) -> Result<FormId, Obstacle> {
        let (id, cell) = self.pivot(expr, false).ok_or(Obstacle::Hopeless)?;
        let range =
            Some(self.model.variables[id].range).filter(|it| it.max - it.min < MOST_CASES).ok_or(Obstacle::Hopeless)?;
        let mut cases = Vec::new();
        for value in range.min..=range.max {
            self.work = self.work.checked_sub(expr.size()).ok_or(Obstacle::Hopeless)?;
            let case = self.model.folded(expr, &|part| (self.cell(part) == Some(cell)).then_some(Expr::Const(value)));
            cases.push((permutation.value(cell, value), self.closed(&case, permutation)?));
        }
        cases.sort_unstable();
        Ok(self.node(Head::Cases(permutation.cells[cell as usize]), cases.into_iter().map(|(_, case)| case).collect()))
    }

    fn leaf(&mut self, head: Head) -> FormId {
        self.node(head, Vec::new())
    }

    fn node(&mut self, head: Head, mut operands: Vec<FormId>) -> FormId {
        use BinaryOp::*;
        let faults_below = operands.iter().any(|&operand| self.forms[operand].may_fault);
        let is_sorted = match head {
            // These stop early, and so their order decides whether a fault is met.
            Head::And | Head::Or => !faults_below,
            head => matches!(head, Head::Sum | Head::Binary(Add | Mul | BitAnd | BitOr | BitXor | Eq | Ne)),
        };
        if is_sorted {
            operands.sort_unstable();
        }
        let may_fault =
            faults_below || matches!(head, Head::Fault | Head::Element(_) | Head::Lookup(_) | Head::Binary(Div | Rem));
        *self
            .ids
            .entry(Form { head, operands, is_sorted, may_fault })
            .or_insert_with_key(|form| self.forms.push(form.clone()))
    }
}
