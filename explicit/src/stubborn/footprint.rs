//! What one command asks of each cell, and what it does to it.

use std::collections::BTreeMap;

use spelunk_ir::analyses::{Purpose, Read, Summary, Update};
use spelunk_ir::ranges::Risk;
use spelunk_ir::{BinaryOp, Command, Expr, Range};
use spelunk_runtime::stubborn::Condition;

use super::atoms::{Atom, Atoms, join};
use super::cells::CellId;

/// A change, and the values that the guard allows before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub before: Range,
    pub change: Update,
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
            Update::Add(amount) => Range::single(amount),
            Update::Set(value) => BinaryOp::Sub.range(Range::single(value), self.before),
            Update::Maybe(values) => BinaryOp::Sub.range(values, self.before).join(Range::single(0)),
        }
    }

    fn after(self, before: Range) -> Range {
        match self.change {
            Update::Add(amount) => Range::new(before.min.saturating_add(amount), before.max.saturating_add(amount)),
            Update::Set(value) => Range::single(value),
            Update::Maybe(values) => values,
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

    pub fn new(command: &Command, summary: &Summary, risk: Risk, atoms: &mut Atoms<'_>) -> Self {
        // A false conjunct says nothing about a fault in one before it, so those from the first risky one count as one.
        let (safe, risky) = command.guard.split_at(if let Risk::Guard(at) = risk { at } else { command.guard.len() });
        let tail = (!risky.is_empty()).then(|| atoms.leaf(Atom::Opaque(Expr::And(risky.to_vec()))));
        let guard =
            join(safe.iter().map(|conjunct| atoms.condition(conjunct, true)).chain(tail.clone()).collect(), true);
        if guard == Condition::constant(false) {
            return Self::dead();
        }
        let parts = if let Condition::All(parts) = &guard { parts } else { std::slice::from_ref(&guard) };
        let needs = Vec::from_iter(
            parts.iter().filter(|part| matches!(part, Condition::Atom(_))).flat_map(|part| part.atoms()),
        );

        let cells = &atoms.cells;
        let mut writes = BTreeMap::new();
        for write in &summary.writes {
            writes.extend(
                cells.touched(write.cell).map(|cell| (cell, Write { before: cells.range(cell), change: write.update })),
            );
        }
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
        let matters = |read: &&Read| match read.purpose {
            Purpose::Guard => false,
            Purpose::Increment => risk != Risk::None,
            Purpose::Operand => true,
        };
        let mut reads = Vec::from_iter(summary.reads.iter().filter(matters).flat_map(|read| cells.touched(read.cell)));
        reads.sort_unstable();
        reads.dedup();
        Self { guard, needs, held, writes, reads }
    }
}
