//! What one command asks of each cell, and what it does to it.

use std::collections::BTreeMap;

use spelunk_ir::access::{Access, Cell};
use spelunk_ir::ranges::Risk;
use spelunk_ir::{BinaryOp, Command, Expr, Range, Stmt, Target};
use spelunk_runtime::stubborn::Condition;

use super::atoms::{Atom, Atoms, join};
use super::cells::{CellId, Cells};

/// What an effect does to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Add(i64),
    Set(i64),
    /// It keeps its value, or gets one of these.
    Maybe(Range),
}

/// A change, and the values that the guard allows before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub before: Range,
    pub change: Change,
}

pub(super) struct Footprint {
    pub guard: Condition,
    /// The atoms that the guard cannot do without.
    pub needs: Vec<usize>,
    /// Those of the needs that all else here relies on, or that may fault. No command outside a set may undo them.
    pub held: Vec<usize>,
    pub writes: BTreeMap<CellId, Write>,
    /// What the effect reads, but for what it only adds to without a risk.
    pub reads: Vec<CellId>,
}

impl Write {
    /// Whether it can take the cell from one of `from` to one of `to`, which has none of those.
    pub fn moves(self, from: Range, to: Range) -> bool {
        self.before.meet(from).is_some_and(|from| self.after(from).meet(to).is_some())
    }

    /// Covers what the cell gains.
    pub fn gain(self) -> Range {
        match self.change {
            Change::Add(amount) => Range::single(amount),
            Change::Set(value) => BinaryOp::Sub.range(Range::single(value), self.before),
            Change::Maybe(values) => BinaryOp::Sub.range(values, self.before).join(Range::single(0)),
        }
    }

    fn after(self, before: Range) -> Range {
        match self.change {
            Change::Add(amount) => Range::new(before.min.saturating_add(amount), before.max.saturating_add(amount)),
            Change::Set(value) => Range::single(value),
            Change::Maybe(values) => values,
        }
    }
}

impl Footprint {
    /// That of a command which is never enabled.
    pub fn dead() -> Self {
        let (needs, held, writes, reads) = Default::default();
        Self { guard: Condition::constant(false), needs, held, writes, reads }
    }

    pub fn is_dead(&self) -> bool {
        self.guard == Condition::constant(false)
    }

    pub fn new(command: &Command, risk: Risk, atoms: &mut Atoms<'_>) -> Self {
        // A false conjunct says nothing about a fault in one before it, so those from the first risky one count as one.
        let (safe, risky) = command.guard.split_at(if let Risk::Guard(at) = risk { at } else { command.guard.len() });
        let tail = (!risky.is_empty()).then(|| atoms.leaf(Atom::Opaque(Expr::And(risky.to_vec()))));
        let guard = join(safe.iter().map(|it| atoms.condition(it, true)).chain(tail.clone()).collect(), true);
        if guard == Condition::constant(false) {
            return Self::dead();
        }
        let parts = if let Condition::All(parts) = &guard { parts } else { std::slice::from_ref(&guard) };
        let needs =
            Vec::from_iter(parts.iter().filter(|it| matches!(it, Condition::Atom(_))).flat_map(|it| it.atoms()));

        let mut effect = Effect { cells: &atoms.cells, risk, changes: BTreeMap::new(), reads: Vec::new() };
        effect.run(&command.effect, true);
        let Effect { cells, changes, mut reads, .. } = effect;
        let write = |(cell, change)| (cell, Write { before: cells.range(cell), change });
        let mut writes: BTreeMap<CellId, Write> = changes.into_iter().map(write).collect();
        let mut held = tail.map_or(Vec::new(), |tail| tail.atoms());
        for &atom in &needs {
            let Atom::Within { cell, values, inside: true } = atoms.all[atom] else { continue };
            if let Some(write) = writes.get_mut(&cell) {
                let Some(before) = write.before.meet(values) else { return Self::dead() };
                write.before = before;
            }
            if cells.is_location(cell) || writes.get(&cell).is_some_and(|write| write.gain() != Range::single(0)) {
                held.push(atom);
            }
        }
        writes.retain(|_, write| write.gain() != Range::single(0));
        reads.sort_unstable();
        reads.dedup();
        Self { guard, needs, held, writes, reads }
    }
}

/// The statements of an effect, summed up as far as they have been run.
struct Effect<'a> {
    cells: &'a Cells<'a>,
    risk: Risk,
    changes: BTreeMap<CellId, Change>,
    reads: Vec<CellId>,
}

impl Effect<'_> {
    fn run(&mut self, block: &[Stmt], is_sure: bool) {
        for statement in block {
            let only_adds = matches!(statement, Stmt::Assign(target, value) if self.assign(target, value, is_sure));
            if !only_adds || self.risk != Risk::None {
                let reads = statement.expressions().flat_map(|expr| Access::of_expr(expr).reads);
                self.reads.extend(reads.flat_map(|access| self.cells.touched(access)));
            }
            if let Stmt::If(_, then, otherwise) = statement {
                self.run(then, false);
                self.run(otherwise, false);
            }
        }
    }

    /// Returns whether it surely adds a constant to one cell.
    fn assign(&mut self, target: &Target, value: &Expr, is_sure: bool) -> bool {
        let (exact, linear) =
            (self.cells.exact(target.variable, target.index.as_ref()), self.cells.linear(&[(value, 1)]));
        let constant = linear.as_ref().filter(|it| it.terms.is_empty()).map(|it| it.constant);
        if let Some(cell) = exact.filter(|_| is_sure) {
            let amount = linear.filter(|it| it.terms.iter().eq([(&cell, &1)])).map(|it| it.constant);
            let added = amount.and_then(|amount| match *self.changes.get(&cell).unwrap_or(&Change::Add(0)) {
                Change::Add(earlier) => earlier.checked_add(amount).map(Change::Add),
                Change::Set(earlier) => earlier.checked_add(amount).map(Change::Set),
                Change::Maybe(_) => None,
            });
            self.changes.insert(cell, added.or(constant.map(Change::Set)).unwrap_or(Change::Maybe(Range::ALL)));
            return added.is_some();
        }
        let element = exact.map(|cell| self.cells.element(cell).1 as u32);
        for cell in self.cells.touched(Cell { variable: target.variable, element }) {
            let values = constant.map_or(Range::ALL, Range::single);
            let values = match self.changes.get(&cell) {
                None => values,
                Some(&Change::Set(earlier)) => values.join(Range::single(earlier)),
                Some(&Change::Maybe(earlier)) => values.join(earlier),
                Some(Change::Add(_)) => Range::ALL,
            };
            self.changes.insert(cell, Change::Maybe(values));
        }
        false
    }
}
