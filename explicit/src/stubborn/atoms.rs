//! Guards and goals as conditions without negation, over atoms for which it is known which steps can change them.

use indexmap::IndexSet;
use spelunk_ir::access::Access;
use spelunk_ir::{BinaryOp, Expr, Range, Role, UnaryOp};
use spelunk_runtime::stubborn::Condition;

use super::cells::{CellId, Cells};

/// A leaf of a condition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    /// The cell has one of the values or, unless `inside`, none of them.
    Within { cell: CellId, values: Range, inside: bool },
    /// The sum of the terms is at least the bound.
    AtLeast { terms: Vec<(CellId, i64)>, bound: i64 },
    /// The expression is true. All that is known is what it reads.
    Opaque(Expr),
}

/// The atoms of all conditions, each once.
pub(super) struct Atoms<'m> {
    pub cells: Cells<'m>,
    pub all: IndexSet<Atom>,
}

impl Atom {
    pub fn reads(&self, cells: &Cells<'_>) -> Vec<CellId> {
        match self {
            Self::Within { cell, .. } => vec![*cell],
            Self::AtLeast { terms, .. } => terms.iter().map(|&(cell, _)| cell).collect(),
            Self::Opaque(expr) => {
                Access::of_expr(expr).reads.into_iter().flat_map(|cell| cells.touched(cell)).collect()
            }
        }
    }

    pub fn asks_deadlock(&self) -> bool {
        let mut asks = false;
        if let Self::Opaque(expr) = self {
            expr.walk(&mut |expr| asks |= *expr == Expr::Deadlock);
        }
        asks
    }

    pub fn expr(&self, cells: &Cells<'_>) -> Expr {
        let with = |op, left, value| Expr::binary(op, left, Expr::Const(value));
        match *self {
            Self::Within { cell, values, inside } => {
                let range = cells.range(cell);
                let ends = [(BinaryOp::Ge, values.min, range.min), (BinaryOp::Le, values.max, range.max)];
                let tests = ends.into_iter().filter(|(_, end, limit)| end != limit);
                Expr::And(tests.map(|(op, end, _)| with(op, cells.expr(cell), end)).collect()).signed(inside)
            }
            Self::AtLeast { ref terms, bound } => {
                let term = |&(cell, factor): &(CellId, i64)| match factor {
                    1 => cells.expr(cell),
                    _ => with(BinaryOp::Mul, cells.expr(cell), factor),
                };
                with(BinaryOp::Ge, Expr::Sum(terms.iter().map(term).collect()), bound)
            }
            Self::Opaque(ref expr) => expr.clone(),
        }
    }
}

impl Atoms<'_> {
    /// The condition that `expr` has the truth value `wanted`, wherever it does not fault.
    pub fn condition(&mut self, expr: &Expr, wanted: bool) -> Condition {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let known = match expr {
            Expr::Unary(UnaryOp::Not, operand) => return self.condition(operand, !wanted),
            Expr::And(operands) | Expr::Or(operands) => {
                let parts = Vec::from_iter(operands.iter().map(|operand| self.condition(operand, wanted)));
                return join(parts, matches!(expr, Expr::And(_)) == wanted);
            }
            Expr::Binary(op @ (Eq | Ne), left, right) => self.equation(left, right, (*op == Eq) == wanted),
            Expr::Binary(op @ (Ge | Lt), left, right) => self.order(left, right, (*op == Ge) == wanted),
            Expr::Binary(op @ (Le | Gt), left, right) => self.order(right, left, (*op == Le) == wanted),
            _ => self.equation(expr, &Expr::Const(0), !wanted),
        };
        known.unwrap_or_else(|| self.leaf(Atom::Opaque(expr.clone().signed(wanted))))
    }

    pub fn leaf(&mut self, atom: Atom) -> Condition {
        Condition::Atom(self.all.insert_full(atom).0)
    }

    /// That `left >= right` has the truth value `wanted`.
    fn order(&mut self, left: &Expr, right: &Expr, wanted: bool) -> Option<Condition> {
        let sign = if wanted { 1 } else { -1 };
        let (terms, constant) = self.cells.linear(&[(left, sign), (right, -sign)])?;
        let bound = i64::from(!wanted).checked_sub(constant)?;
        Some(match terms[..] {
            [] => Condition::constant(0 >= bound),
            [(cell, 1)] => self.within(cell, Range::new(bound, i64::MAX), true),
            [(cell, -1)] => self.within(cell, Range::new(i64::MIN, bound.checked_neg()?), true),
            _ => self.leaf(Atom::AtLeast { terms, bound }),
        })
    }

    /// That `left == right` has the truth value `wanted`. A sum that is too large is not helped by steps that add.
    fn equation(&mut self, left: &Expr, right: &Expr, wanted: bool) -> Option<Condition> {
        let (terms, constant) = self.cells.linear(&[(left, 1), (right, -1)])?;
        if let [(cell, factor @ (1 | -1))] = terms[..]
            && *self.cells.role(cell) != Role::Tokens
        {
            return Some(self.within(cell, Range::single(constant.checked_mul(-factor)?), wanted));
        }
        Some(join(vec![self.order(left, right, wanted)?, self.order(right, left, wanted)?], wanted))
    }

    fn within(&mut self, cell: CellId, values: Range, inside: bool) -> Condition {
        let range = self.cells.range(cell);
        let Some(values) = values.meet(range) else { return Condition::constant(!inside) };
        let (values, inside) = match (inside, values.min == range.min, values.max == range.max) {
            (_, true, true) => return Condition::constant(inside),
            (false, true, _) => (Range::new(values.max + 1, range.max), true),
            (false, _, true) => (Range::new(range.min, values.min - 1), true),
            _ => (values, inside),
        };
        self.leaf(Atom::Within { cell, values, inside })
    }
}

/// The condition that `all` of `parts` hold, or else one of them. It has no part of its own kind, and no constant one.
pub(super) fn join(parts: Vec<Condition>, all: bool) -> Condition {
    let mut flat = Vec::new();
    for part in parts {
        match (part, all) {
            (Condition::All(inner), true) | (Condition::Any(inner), false) => flat.extend(inner),
            (part, _) if part == Condition::constant(!all) => return part,
            (part, _) => flat.push(part),
        }
    }
    match (flat.len(), all) {
        (1, _) => flat.remove(0),
        (_, true) => Condition::All(flat),
        (_, false) => Condition::Any(flat),
    }
}
