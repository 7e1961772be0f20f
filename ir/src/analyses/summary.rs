//! What one command reads and changes.
//!
//! The summaries of all commands are the dependency matrix of LTSmin, with its reads, must-writes and may-writes (Meijer,
//! Kant, Blom and van de Pol, HVC 2014). An entry here also says how the cell is tested, or what becomes of it.

use std::collections::BTreeMap;

use super::linear::Bounds;
use crate::access::Cell;
use crate::{BinaryOp, Command, Expr, Firing, Model, Range, Stmt, Target, Threshold};

/// What a command reads and changes, under any binding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Sorted, and without repeats. A cell that is read in several ways has an entry for each.
    pub reads: Vec<Read>,
    /// Sorted by cell. The entry for any element of an array covers those elements that have none of their own.
    pub writes: Vec<Write>,
}

/// One way in which a command depends on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    /// The cell.
    pub cell: Cell,
    /// How much of the value it sees.
    pub test: Test,
    /// What it needs that for.
    pub purpose: Purpose,
}

/// How much of a value is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    /// All of it.
    Value,
    /// Only whether it is this one.
    Equals(i64),
    /// Only whether it is at most this one.
    AtMost(i64),
}

/// What a value is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The guard.
    Guard,
    /// An assignment that always adds a constant to its cell. The value only decides whether that faults.
    Increment,
    /// Any other part of the effect.
    Operand,
}

/// What a command does to a cell, in a step without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    /// The cell.
    pub cell: Cell,
    /// The value before the step, if the guard has an equation for it.
    pub from: Option<i64>,
    /// The value after the step.
    pub update: Update,
    /// Whether every step assigns the cell. If not, it may keep its value without being read.
    pub is_certain: bool,
}

/// What becomes of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// It grows by so much.
    Add(i64),
    /// It becomes this one.
    Set(i64),
    /// It stays, or becomes one of these.
    Maybe(Range),
}

impl Summary {
    /// The summary of any command over the variables of `model`, from their declared ranges alone.
    pub fn of(model: &Model, command: &Command) -> Self {
        Self::within(Bounds { model, ranges: None }, command)
    }

    /// What becomes of `cell`, which is a scalar or one element, unless it surely stays.
    pub fn update(&self, cell: Cell) -> Option<Update> {
        let position = |cell| self.writes.binary_search_by_key(&cell, |write| write.cell).ok();
        position(cell).or_else(|| position(Cell { element: None, ..cell })).map(|found| self.writes[found].update)
    }

    pub(super) fn within(bounds: Bounds<'_>, command: &Command) -> Self {
        let mut scan = Scan { bounds, reads: Vec::new(), writes: BTreeMap::new() };
        command.guard.iter().for_each(|conjunct| scan.read(conjunct, Purpose::Guard));
        scan.run(&command.effect, true);
        for (op, cell, value) in command.guard.iter().filter_map(comparison) {
            if let (BinaryOp::Eq, Some(write)) = (op, scan.writes.get_mut(&cell)) {
                write.from = Some(value);
            }
        }
        Self::sorted(scan.reads, scan.writes.into_values().collect())
    }

    pub(super) fn of_firing(firing: &Firing) -> Self {
        let write = |cell, update| Write { cell, from: None, update, is_certain: true };
        let mut reads = Vec::from_iter(firing.clauses.iter().flat_map(|clause| &clause.0).map(|&test| test.into()));
        let mut writes = Vec::new();
        for change in &firing.transfer.changes {
            let cell = Cell::at(change.variable, None);
            if change.needs > 0 {
                reads.push(Threshold::AtLeast(change.variable, change.needs).into());
            }
            if firing.empties(change.variable) {
                writes.push(write(cell, Update::Set(change.adds)));
            } else if change.adds != 0 {
                reads.push(Read { cell, test: Test::Value, purpose: Purpose::Increment });
                writes.push(write(cell, Update::Add(change.adds)));
            }
        }
        writes.extend(firing.resets.iter().map(|&place| write(Cell::at(place, None), Update::Set(0))));
        Self::sorted(reads, writes)
    }

    /// Of two writes to a cell, the first counts.
    fn sorted(mut reads: Vec<Read>, mut writes: Vec<Write>) -> Self {
        reads.sort_unstable();
        reads.dedup();
        writes.sort_by_key(|write| write.cell);
        writes.dedup_by_key(|write| write.cell);
        Self { reads, writes }
    }
}

impl From<Threshold> for Read {
    fn from((Threshold::Below(place, count) | Threshold::AtLeast(place, count)): Threshold) -> Self {
        Self { cell: Cell::at(place, None), test: Test::AtMost(count.saturating_sub(1)), purpose: Purpose::Guard }
    }
}

/// A command, summed up as far as it has been read.
struct Scan<'m> {
    bounds: Bounds<'m>,
    reads: Vec<Read>,
    writes: BTreeMap<Cell, Write>,
}

impl Scan<'_> {
    fn read(&mut self, expr: &Expr, purpose: Purpose) {
        let partial = comparison(expr).and_then(|(op, cell, value)| match op {
            BinaryOp::Eq | BinaryOp::Ne => Some((cell, Test::Equals(value))),
            BinaryOp::Le | BinaryOp::Gt => Some((cell, Test::AtMost(value))),
            BinaryOp::Lt | BinaryOp::Ge => Some((cell, Test::AtMost(value.checked_sub(1)?))),
            _ => None,
        });
        if let Some((cell, test)) = partial {
            return self.reads.push(Read { cell, test, purpose });
        }
        self.reads.extend(Cell::read_by(expr).map(|cell| Read { cell, test: Test::Value, purpose }));
        expr.operands().for_each(|operand| self.read(operand, purpose));
    }

    fn run(&mut self, block: &[Stmt], is_certain: bool) {
        for statement in block {
            let purpose = match statement {
                Stmt::Assign(target, value) => self.assign(target, value, is_certain),
                _ => Purpose::Operand,
            };
            statement.expressions().for_each(|expr| self.read(expr, purpose));
            if let Stmt::If(_, then, otherwise) = statement {
                self.run(then, false);
                self.run(otherwise, false);
            }
        }
    }

    /// Returns what the assignment reads for.
    fn assign(&mut self, target: &Target, value: &Expr, is_certain: bool) -> Purpose {
        let linear = self.bounds.linear(&[(value, 1)]);
        let constant = linear.as_ref().filter(|sum| sum.terms.is_empty()).map(|sum| sum.constant);
        let values = constant.map_or(Range::ALL, Range::single);
        let Some(cell) = self.bounds.exact(target.variable, target.index.as_ref()) else {
            let anywhere = Cell::at(target.variable, None);
            self.entry(anywhere, Update::Maybe(values));
            let elements = self.writes.range_mut(anywhere..=Cell { element: Some(u32::MAX), ..anywhere });
            elements.for_each(|(_, write)| write.update = write.update.or(values));
            return Purpose::Operand;
        };
        if !is_certain {
            let write = self.entry(cell, Update::Maybe(values));
            write.update = write.update.or(values);
            return Purpose::Operand;
        }
        let write = self.entry(cell, Update::Add(0));
        let increment = linear.filter(|sum| sum.terms.iter().eq([(&cell, &1)]));
        let added = increment.and_then(|sum| write.update.plus(sum.constant));
        write.update = added.or(constant.map(Update::Set)).unwrap_or(Update::Maybe(Range::ALL));
        write.is_certain = true;
        if added.is_some() { Purpose::Increment } else { Purpose::Operand }
    }

    /// A new entry starts from what any element of its array has met, or else as `untouched`.
    fn entry(&mut self, cell: Cell, untouched: Update) -> &mut Write {
        let update = self.writes.get(&Cell { element: None, ..cell }).map_or(untouched, |write| write.update);
        self.writes.entry(cell).or_insert(Write { cell, from: None, update, is_certain: false })
    }
}

impl Update {
    /// This update, perhaps followed by storing one of `values`.
    fn or(self, values: Range) -> Self {
        Self::Maybe(match self {
            Self::Add(_) => Range::ALL,
            Self::Set(earlier) => values.join(Range::single(earlier)),
            Self::Maybe(earlier) => values.join(earlier),
        })
    }

    fn plus(self, amount: i64) -> Option<Self> {
        match self {
            Self::Add(earlier) => earlier.checked_add(amount).map(Self::Add),
            Self::Set(earlier) => earlier.checked_add(amount).map(Self::Set),
            Self::Maybe(_) => None,
        }
    }
}

/// Reads `expr` as `cell op constant`, for a cell that is one known element.
fn comparison(expr: &Expr) -> Option<(BinaryOp, Cell, i64)> {
    let Expr::Binary(op, left, right) = expr else { return None };
    let &Expr::Const(value) = &**right else { return None };
    let cell = Cell::read_by(left).filter(|cell| cell.element.is_some() || matches!(**left, Expr::Var(_)))?;
    Some((*op, cell, value))
}
