//! Expressions as weighted sums of cells.

use std::collections::BTreeMap;

use crate::access::Cell;
use crate::ranges::Ranges;
use crate::{BinaryOp, Expr, Model, Range, UnaryOp, VarId};

/// No part of a linear expression has a greater magnitude, so none of its rearrangements wraps.
const LARGEST: i64 = 1 << 61;

/// `constant + Σ factor · cell`.
#[derive(Debug, Default)]
pub struct Linear {
    /// Each cell is a scalar or one element of an array. No factor is zero.
    pub terms: BTreeMap<Cell, i64>,
    /// The constant.
    pub constant: i64,
}

/// The values of each cell: the analysed ranges if there are any, and else the declared ones.
#[derive(Clone, Copy)]
pub(super) struct Bounds<'m> {
    pub model: &'m Model,
    pub ranges: Option<&'m Ranges>,
}

impl Bounds<'_> {
    /// The cell that `variable` names with `index`, if that is always the same one.
    pub fn exact(self, variable: VarId, index: Option<&Expr>) -> Option<Cell> {
        let (cell, length) = (Cell::at(variable, index), self.model.variables[variable].initial.len());
        (index.is_none() || (cell.element? as usize) < length).then_some(cell)
    }

    /// Whether a sum wraps is asked of the states that a search can hold, so a place stays within the limit on tokens.
    fn range(self, Cell { variable, element }: Cell) -> Option<Range> {
        let declared = self.model.variables[variable].range;
        let held = self.ranges.map(|ranges| ranges.held_element(variable, element.unwrap_or(0) as usize));
        declared.meet(held.unwrap_or(declared))
    }

    /// The sum of `exprs`, each times its factor, if that is linear and cannot wrap.
    pub fn linear(self, exprs: &[(&Expr, i64)]) -> Option<Linear> {
        let mut linear = Linear::default();
        exprs.iter().try_for_each(|&(expr, factor)| self.collect(expr, factor, &mut linear).map(drop))?;
        linear.terms.retain(|_, factor| *factor != 0);
        Some(linear)
    }

    /// Adds `factor · expr` to `sum`, and returns the values of `expr`.
    fn collect(self, expr: &Expr, factor: i64, sum: &mut Linear) -> Option<Range> {
        let mut term = |cell: Cell| {
            let total = sum.terms.entry(cell).or_default();
            *total = total.checked_add(factor)?;
            self.range(cell)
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

fn modest(values: Range) -> Option<Range> {
    Range::new(-LARGEST, LARGEST).covers(values).then_some(values)
}

fn magnitude(values: Range) -> i64 {
    values.min.abs().max(values.max.abs())
}
