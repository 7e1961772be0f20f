//! Runs guards and effects on ranges instead of values.
//!
//! Throughout, `None` means that no execution gets past this point: all of them fault, or fail the condition assumed.

use std::collections::BTreeMap;
use std::ops;

use super::cells::Cells;
use super::hull;
use crate::{BinaryOp, Expr, IdVec, Model, Range, Stmt, Target, TempId, UnaryOp, VarId};

const ZERO: Range = Range::single(0);

/// The cells that one branch has changed, in ascending order, with their new ranges.
type Stores = Vec<(usize, Range)>;

pub(super) struct Machine<'m> {
    model: &'m Model,
    cells: &'m Cells,
    limits: &'m IdVec<VarId, Range>,
    /// The current range of each cell, and behind them of each temporary.
    pub values: Vec<Range>,
    temps: BTreeMap<TempId, usize>,
    /// Every change to `values`, with the range before it.
    trail: Vec<(usize, Range)>,
    /// The cells that assignments may have hit.
    pub stored: Vec<usize>,
    /// For each cell, all that it started with or that has been stored in it.
    pub held: Vec<Range>,
    /// Set when an expression or a statement may have faulted.
    pub may_fault: bool,
    /// The work left. At zero everything returns early, and no result is to be believed.
    pub fuel: usize,
}

impl<'m> Machine<'m> {
    pub fn new(model: &'m Model, cells: &'m Cells, limits: &'m IdVec<VarId, Range>, fuel: usize) -> Self {
        let (values, temps, trail, stored, held) = Default::default();
        Self { model, cells, limits, values, temps, trail, stored, held, may_fault: false, fuel }
    }

    /// Starts afresh from `values`.
    pub fn load(&mut self, values: impl Iterator<Item = Range>) {
        self.values = values.collect();
        self.temps.clear();
    }

    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(work);
        (self.fuel > 0).then_some(())
    }

    /// Takes back all changes but the first `kept`.
    pub fn undo(&mut self, kept: usize) {
        for (cell, range) in self.trail.drain(kept..).rev() {
            self.values[cell] = range;
        }
    }

    /// Keeps only the executions in which `cell` lies in `range`.
    pub fn narrow(&mut self, cell: usize, range: Range) -> Option<()> {
        self.values[cell].meet(range).map(|common| self.set(cell, common))
    }

    /// Keeps only the executions in which `condition` has the given truth.
    pub fn assume(&mut self, condition: &Expr, truth: bool) -> Option<()> {
        self.spend(1)?;
        match (condition, truth) {
            (Expr::Unary(UnaryOp::Not, operand), _) => self.assume(operand, !truth),
            (Expr::And(operands), true) | (Expr::Or(operands), false) => {
                operands.iter().try_for_each(|operand| self.assume(operand, truth))
            }
            (Expr::And(operands), false) | (Expr::Or(operands), true) => {
                self.either(operands, |machine, operand| machine.assume(operand, truth))
            }
            (Expr::Binary(op, left, right), _) if op.is_comparison() => {
                self.compare(if truth { *op } else { op.negated()? }, left, right)
            }
            _ => self.compare(if truth { BinaryOp::Ne } else { BinaryOp::Eq }, condition, &Expr::Const(0)),
        }
    }

    pub fn run(&mut self, block: &[Stmt]) -> Option<()> {
        block.iter().try_for_each(|statement| match statement {
            Stmt::Assign(target, value) => self.assign(target, value),
            Stmt::Let(temp, value) => {
                let range = self.value(value)?;
                self.bind(*temp, range);
                Some(())
            }
            Stmt::If(condition, then, otherwise) => {
                self.either([(true, then), (false, otherwise)], |machine, (truth, block)| {
                    machine.assume(condition, truth)?;
                    machine.run(block)
                })
            }
            Stmt::Fail(_) => {
                self.may_fault = true;
                None
            }
        })
    }

    pub fn set(&mut self, cell: usize, range: Range) {
        if self.values[cell] != range {
            self.trail.push((cell, std::mem::replace(&mut self.values[cell], range)));
        }
    }

    pub fn bind(&mut self, temp: TempId, range: Range) {
        let cell = self.temp(temp);
        self.set(cell, range);
    }

    fn temp(&mut self, temp: TempId) -> usize {
        *self.temps.entry(temp).or_insert_with(|| {
            self.values.push(Range::ALL);
            self.values.len() - 1
        })
    }

    fn assign(&mut self, target: &Target, value: &Expr) -> Option<()> {
        let cells = match &target.index {
            Some(index) => self.select(self.cells.of(target.variable), index)?,
            None => self.cells.of(target.variable),
        };
        let (values, limit) = (self.value(value)?, self.limits[target.variable]);
        self.may_fault |= !limit.covers(values);
        let stored = values.meet(limit)?;
        self.stored.extend(cells.clone());
        for cell in cells.clone() {
            self.held[cell] = self.held[cell].join(stored);
            self.set(cell, if cells.len() == 1 { stored } else { stored.join(self.values[cell]) });
        }
        Some(())
    }

    /// Runs each branch from the current ranges, and joins those that get through.
    fn either<T>(
        &mut self,
        branches: impl IntoIterator<Item = T>,
        run: impl Fn(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        let (kept, mut joined) = (self.trail.len(), None);
        for branch in branches {
            let outcome = run(self, branch).map(|()| self.changes_since(kept));
            self.undo(kept);
            joined = match (joined, outcome) {
                (Some(first), Some(second)) => Some(self.join(&first, &second)?),
                (first, second) => first.or(second),
            };
        }
        let joined = joined?;
        joined.iter().for_each(|&(cell, range)| self.set(cell, range));
        self.spend(joined.len())
    }

    fn changes_since(&self, kept: usize) -> Stores {
        let mut changes: Stores = self.trail[kept..].iter().map(|&(cell, _)| (cell, self.values[cell])).collect();
        changes.sort_unstable_by_key(|&(cell, _)| cell);
        changes.dedup();
        changes
    }

    fn join(&mut self, first: &Stores, second: &Stores) -> Option<Stores> {
        self.spend(first.len() + second.len())?;
        let mut both = [first.as_slice(), second].concat();
        both.sort_by_key(|&(cell, _)| cell);
        let join = |changes: &[(usize, Range)]| {
            let (cell, range) = changes[0];
            let joined = range.join(changes.get(1).map_or(self.values[cell], |&(_, other)| other));
            (joined != self.values[cell]).then_some((cell, joined))
        };
        Some(both.chunk_by(|a, b| a.0 == b.0).filter_map(join).collect())
    }

    fn value(&mut self, expr: &Expr) -> Option<Range> {
        self.spend(1)?;
        Some(match expr {
            Expr::Const(value) => Range::single(*value),
            Expr::Var(variable) => self.values[self.cells.of(*variable).start],
            Expr::Element(array, index) => {
                let cells = self.select(self.cells.of(*array), index)?;
                hull(self.values[cells].iter().copied())
            }
            Expr::Lookup(table, index) => {
                let values = &self.model.tables[*table].values;
                hull(values[self.select(0..values.len(), index)?].iter().copied().map(Range::single))
            }
            Expr::Temp(temp) => {
                let cell = self.temp(*temp);
                self.values[cell]
            }
            Expr::Total(_) => Range::ALL,
            Expr::Deadlock => Range::truth(true, true),
            Expr::Exists(_, _, operand) => {
                self.may_fault |= operand.may_fault(&|array| self.cells.of(array).len());
                Range::truth(true, true)
            }
            Expr::Unary(op, operand) => op.range(self.value(operand)?),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
                    self.may_fault |= right.contains(0);
                    right.without(0)?;
                }
                op.range(left, right)
            }
            Expr::And(operands) => UnaryOp::Not.range(self.finds(operands, false)?),
            Expr::Or(operands) => self.finds(operands, true)?,
            Expr::Sum(operands) => {
                operands.iter().try_fold(ZERO, |sum, operand| Some(BinaryOp::Add.range(sum, self.value(operand)?)))?
            }
        })
    }

    /// Whether a scan of `operands` stops at one with the given truth.
    fn finds(&mut self, operands: &[Expr], truth: bool) -> Option<Range> {
        // An operand may go unevaluated, so what its indices imply must not outlast the scan.
        let kept = self.trail.len();
        let mut may_stop = false;
        let may_pass = operands.iter().all(|operand| {
            let Some(value) = self.value(operand) else { return false };
            let (may_hold, may_fail) = (value != ZERO, value.contains(0));
            may_stop |= if truth { may_hold } else { may_fail };
            if truth { may_fail } else { may_hold }
        });
        self.undo(kept);
        (may_pass || may_stop).then(|| Range::truth(may_pass, may_stop))
    }

    /// The part of `entries` that `index` may select. Executions in which it selects none end here.
    fn select(&mut self, entries: ops::Range<usize>, index: &Expr) -> Option<ops::Range<usize>> {
        let (indices, valid) = (self.value(index)?, Range::new(0, entries.len() as i64 - 1));
        self.may_fault |= !valid.covers(indices);
        let Range { min, max } = self.restrict(index, indices, valid)?;
        self.spend((max - min) as usize)?;
        Some(entries.start + min as usize..entries.start + max as usize + 1)
    }

    fn compare(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<()> {
        let (lefts, rights) = (self.value(left)?, self.value(right)?);
        let unequal = |these: Range, those: Range| those.as_single().map_or(Some(these), |value| these.without(value));
        let below = |range: Range, gap| Some(Range::new(i64::MIN, range.max.checked_sub(gap)?));
        let above = |range: Range, gap| Some(Range::new(range.min.checked_add(gap)?, i64::MAX));
        let gap = i64::from(matches!(op, BinaryOp::Lt | BinaryOp::Gt));
        let (for_left, for_right) = match op {
            BinaryOp::Ne => (unequal(lefts, rights)?, unequal(rights, lefts)?),
            BinaryOp::Lt | BinaryOp::Le => (below(rights, gap)?, above(lefts, gap)?),
            BinaryOp::Gt | BinaryOp::Ge => (above(rights, gap)?, below(lefts, gap)?),
            _ => (rights, lefts),
        };
        self.restrict(left, lefts, for_left)?;
        self.restrict(right, rights, for_right).map(drop)
    }

    /// Keeps only the executions in which `expr`, known to lie in `values`, lies in `wanted`. Gives what remains.
    fn restrict(&mut self, expr: &Expr, values: Range, wanted: Range) -> Option<Range> {
        let remaining = values.meet(wanted)?;
        if remaining != values {
            self.propagate(expr, remaining)?;
        }
        Some(remaining)
    }

    /// Narrows the operands of `expr`, given that it lies in `result`.
    fn propagate(&mut self, expr: &Expr, result: Range) -> Option<()> {
        match expr {
            Expr::Var(variable) => self.narrow(self.cells.of(*variable).start, result),
            Expr::Element(array, index) => {
                let cells = self.select(self.cells.of(*array), index)?;
                if cells.len() == 1 { self.narrow(cells.start, result) } else { Some(()) }
            }
            Expr::Temp(temp) => {
                let cell = self.temp(*temp);
                self.narrow(cell, result)
            }
            Expr::Unary(UnaryOp::Wrap(target), operand) => {
                let values = self.value(operand)?;
                self.restrict(operand, values, if target.range().covers(values) { result } else { values }).map(drop)
            }
            // Addition is a group also when it wraps, so these inverses are exact.
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                let (lefts, rights) = (self.value(left)?, self.value(right)?);
                let (for_left, for_right) = match op {
                    BinaryOp::Add => (BinaryOp::Sub.range(result, rights), BinaryOp::Sub.range(result, lefts)),
                    _ => (BinaryOp::Add.range(result, rights), BinaryOp::Sub.range(lefts, result)),
                };
                self.restrict(left, lefts, for_left)?;
                self.restrict(right, rights, for_right).map(drop)
            }
            Expr::Binary(BinaryOp::BitAnd, ..) if !result.contains(0) => {
                expr.operands().try_for_each(|operand| self.assume(operand, true))
            }
            _ if is_condition(expr) => result.as_single().map_or(Some(()), |truth| self.assume(expr, truth != 0)),
            _ => Some(()),
        }
    }
}

fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(UnaryOp::Not, _) | Expr::And(_) | Expr::Or(_) => true,
        Expr::Binary(op, ..) => op.is_comparison(),
        _ => false,
    }
}
