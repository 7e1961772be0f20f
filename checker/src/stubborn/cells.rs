//! The elements of all variables under one numbering, and weighted sums of them.

use std::collections::BTreeMap;
use std::ops;

use spelunk_ir::access::Cell;
use spelunk_ir::ranges::Ranges;
use spelunk_ir::{BinaryOp, Expr, IdVec, MAX_TOKENS, Model, Range, Role, UnaryOp, VarId, Variable};

/// No part of a linear expression has a greater magnitude, so none of its rearrangements wraps.
const LARGEST: i64 = 1 << 61;

/// An element of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct CellId(pub usize);

pub(super) struct Cells<'m> {
    pub model: &'m Model,
    starts: IdVec<VarId, usize>,
    /// For each cell its variable, and the values that it ever holds.
    cells: Vec<(VarId, Range)>,
}

/// `constant + Σ factor · cell`, where no factor is zero.
#[derive(Debug, Default)]
pub(super) struct Linear {
    pub terms: BTreeMap<CellId, i64>,
    pub constant: i64,
}

impl<'m> Cells<'m> {
    pub fn new(model: &'m Model, ranges: &Ranges) -> Self {
        let (mut starts, mut cells) = (IdVec::default(), Vec::new());
        for (id, variable) in model.variables.entries() {
            starts.push(cells.len());
            cells.extend(
                (0..variable.initial.len()).map(|element| (id, values(variable, ranges.held_element(id, element)))),
            );
        }
        Self { model, starts, cells }
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    pub fn range(&self, cell: CellId) -> Range {
        self.cells[cell.0].1
    }

    /// Its variable, and its position in that.
    pub fn element(&self, cell: CellId) -> (VarId, usize) {
        let (variable, _) = self.cells[cell.0];
        (variable, cell.0 - self.starts[variable])
    }

    pub fn role(&self, cell: CellId) -> &'m Role {
        &self.model.variables[self.cells[cell.0].0].role
    }

    pub fn is_location(&self, cell: CellId) -> bool {
        matches!(self.role(cell), Role::Location(_))
    }

    /// What reads the cell.
    pub fn expr(&self, cell: CellId) -> Expr {
        let (variable, element) = self.element(cell);
        self.model.elements(variable).nth(element).expect("a cell is an element")
    }

    /// The cell that `variable` names with `index`, if that is always the same.
    pub fn exact(&self, variable: VarId, index: Option<&Expr>) -> Option<CellId> {
        match index {
            None => self.of(variable).next(),
            Some(&Expr::Const(index)) => self.of(variable).nth(usize::try_from(index).ok()?),
            Some(_) => None,
        }
        .map(CellId)
    }

    /// The cells that an access may touch.
    pub fn touched(&self, access: Cell) -> impl Iterator<Item = CellId> + use<> {
        let (skipped, taken) = access.element.map_or((0, usize::MAX), |element| (element as usize, 1));
        self.of(access.variable).skip(skipped).take(taken).map(CellId)
    }

    fn of(&self, variable: VarId) -> ops::Range<usize> {
        let start = self.starts[variable];
        start..start + self.model.variables[variable].initial.len()
    }

    /// The sum of `exprs`, each times its factor, if that is linear and cannot wrap.
    pub fn linear(&self, exprs: &[(&Expr, i64)]) -> Option<Linear> {
        let mut linear = Linear::default();
        exprs.iter().try_for_each(|&(expr, factor)| self.collect(expr, factor, &mut linear).map(drop))?;
        linear.terms.retain(|_, factor| *factor != 0);
        Some(linear)
    }

    /// Adds `factor · expr` to `sum`, and returns the values of `expr`.
    fn collect(&self, expr: &Expr, factor: i64, sum: &mut Linear) -> Option<Range> {
        let mut term = |cell: CellId| {
            let total = sum.terms.entry(cell).or_default();
            *total = total.checked_add(factor)?;
            // Whether a sum wraps is asked of the states that a search can hold.
            self.range(cell).meet(self.model.variables[self.cells[cell.0].0].range)
        };
        let values = match expr {
            Expr::Var(variable) => term(self.exact(*variable, None)?)?,
            Expr::Element(array, index) => term(self.exact(*array, Some(index))?)?,
            &Expr::Const(value) => {
                sum.constant = sum.constant.checked_add(value.checked_mul(factor)?)?;
                Range::single(value)
            }
            Expr::Unary(op @ UnaryOp::Negate, operand) => {
                op.range(self.collect(operand, factor.checked_neg()?, sum)?)
            }
            Expr::Unary(UnaryOp::Wrap(target), operand) => {
                self.collect(operand, factor, sum).filter(|&values| target.range().covers(values))?
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                let signed = if *op == BinaryOp::Add { factor } else { factor.checked_neg()? };
                op.range(self.collect(left, factor, sum)?, self.collect(right, signed, sum)?)
            }
            Expr::Binary(op @ BinaryOp::Mul, left, right) => match (&**left, &**right) {
                (&Expr::Const(times), other) | (other, &Expr::Const(times)) => {
                    let values = self.collect(other, factor.checked_mul(times)?, sum)?;
                    magnitude(values).checked_mul(times)?;
                    op.range(values, Range::single(times))
                }
                _ => return None,
            },
            Expr::Sum(operands) => operands.iter().try_fold(Range::single(0), |total, operand| {
                modest(BinaryOp::Add.range(total, self.collect(operand, factor, sum)?))
            })?,
            _ => return None,
        };
        modest(values)
    }
}

/// A place that may get to the limit on tokens may get beyond it too.
fn values(variable: &Variable, held: Range) -> Range {
    if variable.role == Role::Tokens && held.max == MAX_TOKENS { Range::new(held.min, i64::MAX) } else { held }
}

fn modest(values: Range) -> Option<Range> {
    Range::new(-LARGEST, LARGEST).covers(values).then_some(values)
}

fn magnitude(values: Range) -> i64 {
    values.min.abs().max(values.max.abs())
}
