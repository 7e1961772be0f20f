//! Which commands move left over which, in the sense of Lipton (CACM 1975).
//!
//! A command u moves left over t if, whenever t and then u can fire from a state, u and then t can too and reach the
//! same state, and if an effect of u that faults after t faults before t as well. Each command is summed up by how it
//! uses each cell, and u moves left over t if it does so in every cell. Commands that use a cell alike are handled
//! together, so a cell that all commands share costs one pass over the matrix.

use std::collections::BTreeMap;

use crate::access::Cell;
use crate::{BinaryOp, Command, Expr, Firing, Model, Stmt};

/// The matrix for this many commands takes 8 MiB.
const MAX_COMMANDS: usize = 8192;

/// Uses are compared in pairs, so past this many different ones of a cell they count as plain reads and writes.
const MAX_CLASSES: usize = 256;

/// The commands whose successors a breadth-first search need not build in a state that a given command led to.
///
/// For T commands this is a bit matrix of T rows of ⌈T/64⌉ words. Bit u of row t is set only if u < t and u moves left
/// over t, where no place is taken to reach [`MAX_TOKENS`](crate::MAX_TOKENS). There is none for a model with a
/// property or with more than 8,192 commands, or if no bit would be set.
pub fn skippable(model: &Model) -> Option<Vec<u64>> {
    if model.property.is_some() || model.commands.len() > MAX_COMMANDS {
        return None;
    }
    let mut mentions = Vec::new();
    for (index, command) in model.commands.iter().enumerate() {
        mentions.extend(uses(model, command).into_iter().map(|(cell, how)| Mention { cell, how, command: index }));
    }
    mentions.sort_unstable_by_key(|mention| (mention.cell, mention.how));
    let mut matrix = Matrix::below_diagonal(model.commands.len());
    for of_variable in mentions.chunk_by_mut(|a, b| a.cell.variable == b.cell.variable) {
        for of_cell in of_variable.chunk_by_mut(|a, b| a.cell == b.cell) {
            if classes(of_cell).count() > MAX_CLASSES {
                make_plain(of_cell);
            }
            matrix.separate(of_cell, of_cell);
        }
        let (anywhere, fixed) = of_variable.split_at_mut(of_variable.partition_point(|it| it.cell.element.is_none()));
        if !anywhere.is_empty() && !fixed.is_empty() {
            make_plain(anywhere);
            make_plain(fixed);
            matrix.separate(anywhere, fixed);
            matrix.separate(fixed, anywhere);
        }
    }
    matrix.bits.iter().any(|&word| word != 0).then_some(matrix.bits)
}

/// One way in which a command depends on a cell or changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read,
    /// Sees only whether the value is this one.
    Equals(i64),
    /// Sees only whether the value is at most this one.
    AtMost(i64),
    Write,
    /// Always stores `to` and nothing else, in a cell that the guard may pin to `from`.
    Store {
        from: Option<i64>,
        to: i64,
    },
    /// The arcs between a transition and a place.
    Arcs {
        needs: i64,
        gives: i64,
    },
}

impl Use {
    fn changes(self) -> bool {
        match self {
            Self::Read | Self::Equals(_) | Self::AtMost(_) => false,
            Self::Write => true,
            Self::Store { from, to } => from != Some(to),
            Self::Arcs { needs, gives } => needs != gives,
        }
    }

    /// Whether what this use does to the cell makes no difference to `other`.
    fn hides_from(self, other: Self) -> bool {
        match (self, other) {
            (Self::Store { from: Some(from), to }, Self::Equals(value)) => (from == value) == (to == value),
            (Self::Store { from: Some(from), to }, Self::AtMost(value)) => (from <= value) == (to <= value),
            (Self::Store { to, .. }, Self::Store { to: same, .. }) if to == same => true,
            _ => !self.changes(),
        }
    }

    fn moves_left_over(self, first: Self) -> bool {
        match (first, self) {
            (Self::Arcs { needs: first_needs, gives: first_gives }, Self::Arcs { needs, gives }) => {
                first_gives.min(needs) <= gives.min(first_needs)
            }
            _ => self.hides_from(first) && first.hides_from(self),
        }
    }
}

struct Mention {
    cell: Cell,
    how: Use,
    command: usize,
}

/// The runs of equal use.
fn classes(mentions: &[Mention]) -> impl Iterator<Item = &[Mention]> {
    mentions.chunk_by(|a, b| a.how == b.how)
}

/// Forgets all about the uses but whether they read or write, and groups them again.
fn make_plain(mentions: &mut [Mention]) {
    mentions.iter_mut().for_each(|it| it.how = if it.how.changes() { Use::Write } else { Use::Read });
    mentions.sort_unstable_by_key(|mention| mention.how);
}

fn uses(model: &Model, command: &Command) -> Vec<(Cell, Use)> {
    if let Some(Firing { transfer, clauses, resets }) = Firing::on_places(model, command) {
        // Beyond the range of a place a transfer is sure to fault, so the exact amount does not matter.
        let arcs = |needs: i64, adds| Use::Arcs { needs, gives: needs.saturating_add(adds) };
        let moves = transfer.changes.iter().map(|it| (Cell::at(it.variable, None), arcs(it.needs, it.adds)));
        let mut uses: Vec<_> = moves.chain(resets.iter().map(|&it| (Cell::at(it, None), Use::Write))).collect();
        clauses.iter().for_each(|clause| reads(&clause.expr(), &mut uses));
        return uses;
    }
    let mut uses = writes(command);
    command.each_expression(|expr| reads(expr, &mut uses));
    uses.sort_unstable();
    uses.dedup();
    uses
}

fn reads(expr: &Expr, uses: &mut Vec<(Cell, Use)>) {
    let test = comparison(expr).and_then(|(op, cell, value)| match op {
        BinaryOp::Eq | BinaryOp::Ne => Some((cell, Use::Equals(value))),
        BinaryOp::Le | BinaryOp::Gt => Some((cell, Use::AtMost(value))),
        BinaryOp::Lt | BinaryOp::Ge => Some((cell, Use::AtMost(value.checked_sub(1)?))),
        _ => None,
    });
    uses.extend(test.or(Cell::read_by(expr).map(|cell| (cell, Use::Read))));
    if test.is_none() {
        expr.operands().for_each(|operand| reads(operand, uses));
    }
}

/// Reads `expr` as `cell op constant`, for a cell that is one known element.
fn comparison(expr: &Expr) -> Option<(BinaryOp, Cell, i64)> {
    let Expr::Binary(op, left, right) = expr else { return None };
    let &Expr::Const(value) = &**right else { return None };
    let cell = Cell::read_by(left).filter(|cell| cell.element.is_some() || matches!(**left, Expr::Var(_)))?;
    Some((*op, cell, value))
}

fn writes(command: &Command) -> Vec<(Cell, Use)> {
    let mut counts: BTreeMap<Cell, usize> = BTreeMap::new();
    command
        .each_statement(|it| Cell::written_by(it).into_iter().for_each(|cell| *counts.entry(cell).or_default() += 1));
    let equations = command.guard.iter().filter_map(comparison).filter(|&(op, ..)| op == BinaryOp::Eq);
    let pinned: BTreeMap<Cell, i64> = equations.map(|(_, cell, value)| (cell, value)).collect();
    let mut writes: BTreeMap<Cell, Use> = counts.keys().map(|&cell| (cell, Use::Write)).collect();
    for statement in &command.effect {
        let Stmt::Assign(target, Expr::Const(to)) = statement else { continue };
        let cell = Cell::at(target.variable, target.index.as_ref());
        let may_alias = target.index.is_some() && counts.contains_key(&Cell::at(target.variable, None));
        if counts[&cell] == 1 && !may_alias {
            writes.insert(cell, Use::Store { from: pinned.get(&cell).copied(), to: *to });
        }
    }
    writes.into_iter().collect()
}

struct Matrix {
    words: usize,
    bits: Vec<u64>,
    /// A row that is all zero between uses, and its words that are not zero during one.
    blocked: Vec<u64>,
    blocked_words: Vec<usize>,
}

impl Matrix {
    fn below_diagonal(size: usize) -> Self {
        let words = size.div_ceil(64);
        let mut bits = vec![0; size * words];
        for row in 0..size {
            bits[row * words..][..row / 64].fill(u64::MAX);
            bits[row * words + row / 64] = (1 << (row % 64)) - 1;
        }
        Self { words, bits, blocked: vec![0; words], blocked_words: Vec::new() }
    }

    /// Clears the bit of each command of `seconds` that does not move left over a command of `firsts`.
    fn separate(&mut self, firsts: &[Mention], seconds: &[Mention]) {
        let seconds: Vec<&[Mention]> = classes(seconds).collect();
        for rows in classes(firsts) {
            let conflicting = seconds.iter().filter(|class| !class[0].how.moves_left_over(rows[0].how));
            for &Mention { command, .. } in conflicting.copied().flatten() {
                if self.blocked[command / 64] == 0 {
                    self.blocked_words.push(command / 64);
                }
                self.blocked[command / 64] |= 1 << (command % 64);
            }
            for row in rows {
                let row = &mut self.bits[row.command * self.words..][..self.words];
                self.blocked_words.iter().for_each(|&word| row[word] &= !self.blocked[word]);
            }
            self.blocked_words.drain(..).for_each(|word| self.blocked[word] = 0);
        }
    }
}
