//! Which commands move left over which, in the sense of Lipton (CACM 1975).
//!
//! A command u moves left over t if, whenever t and then u can fire from a state, u and then t can too and reach the
//! same state, and if an effect of u that faults after t faults before t as well. Each command is summed up by how it
//! uses each cell, and u moves left over t if it does so in every cell. Commands that use a cell alike are handled
//! together, so a cell that all commands share costs one pass over the matrix.
//!
//! In a product, two commands may only change places if the guards of the property see neither. The state between them
//! then enables the same edges of the property.

use crate::access::Cell;
use crate::analyses::{Analyses, Read, Summary, Test, Update, Write};
use crate::{Change, Command, CommandId, Firing, Model};

/// The matrix for this many commands takes 8 MiB.
const MAX_COMMANDS: usize = 8192;

/// Uses are compared in pairs, so past this many different ones of a cell they count as plain reads and writes.
const MAX_CLASSES: usize = 256;

/// The commands whose successors a breadth-first search need not build in a state that a given command led to.
///
/// For T commands this is a bit matrix of T rows of ⌈T/64⌉ words. Bit u of row t is set only if u < t and u moves left
/// over t, where no place is taken to reach [`MAX_TOKENS`](crate::MAX_TOKENS). There is none for a model with more
/// than 8,192 commands or a property that does more than [watch](Model::is_only_watched), or if no bit would be set.
pub fn skippable(model: &Model) -> Option<Vec<u64>> {
    if model.commands.len() > MAX_COMMANDS || !model.is_only_watched() {
        return None;
    }
    let (analyses, mut mentions) = (model.analyses(), Vec::new());
    for (index, command) in model.commands.ids().enumerate() {
        mentions.extend(uses(analyses, command).into_iter().map(|(cell, how)| Mention { cell, how, command: index }));
    }
    mentions.extend(watched(model));
    mentions.sort_unstable_by_key(|mention| (mention.cell, mention.how));
    let mut matrix = Matrix::below_diagonal(model.commands.len());
    for of_variable in mentions.chunk_by_mut(|a, b| a.cell.variable == b.cell.variable) {
        for of_cell in of_variable.chunk_by_mut(|a, b| a.cell == b.cell) {
            if classes(of_cell).count() > MAX_CLASSES {
                make_plain(of_cell);
            }
            matrix.separate(of_cell, of_cell);
        }
        let (anywhere, fixed) =
            of_variable.split_at_mut(of_variable.partition_point(|mention| mention.cell.element.is_none()));
        if !anywhere.is_empty() && !fixed.is_empty() {
            make_plain(anywhere);
            make_plain(fixed);
            matrix.separate(anywhere, fixed);
            matrix.separate(fixed, anywhere);
        }
    }
    Some(matrix.without_visible()).filter(|bits| bits.iter().any(|&word| word != 0))
}

/// What the guards of the property read, as the uses of one more command.
fn watched(model: &Model) -> impl Iterator<Item = Mention> {
    let edges = model.property.iter().flat_map(|property| &property.edges);
    let guards = Command { guard: edges.flat_map(|edge| edge.guard.clone()).collect(), ..Command::default() };
    let mention = |read: Read| Mention { cell: read.cell, how: Use::Read(read.test), command: model.commands.len() };
    Summary::of(model, &guards).reads.into_iter().map(mention)
}

/// One way in which a command depends on a cell or changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read(Test),
    Write,
    /// Always leaves `to` in a cell that the guard may pin to `from`.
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
            Self::Read(_) => false,
            Self::Write => true,
            Self::Store { from, to } => from != Some(to),
            Self::Arcs { needs, gives } => needs != gives,
        }
    }

    /// Whether what this use does to the cell makes no difference to `other`.
    fn hides_from(self, other: Self) -> bool {
        match (self, other) {
            (Self::Store { from: Some(from), to }, Self::Read(Test::Equals(value))) => (from == value) == (to == value),
            (Self::Store { from: Some(from), to }, Self::Read(Test::AtMost(value))) => (from <= value) == (to <= value),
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
    mentions
        .iter_mut()
        .for_each(|mention| mention.how = if mention.how.changes() { Use::Write } else { Use::Read(Test::Value) });
    mentions.sort_unstable_by_key(|mention| mention.how);
}

fn uses(analyses: Analyses<'_>, command: CommandId) -> Vec<(Cell, Use)> {
    let read = |read: &Read| (read.cell, Use::Read(read.test));
    if let Some(Firing { transfer, clauses, resets }) = analyses.firing(command) {
        // Beyond the range of a place a transfer is sure to fault, so the exact amount does not matter.
        let arcs = |&Change { variable, needs, adds }: &Change| {
            (Cell::at(variable, None), Use::Arcs { needs, gives: needs.saturating_add(adds) })
        };
        let resets = resets.iter().map(|&place| (Cell::at(place, None), Use::Write));
        let tests = clauses.iter().flat_map(|clause| &clause.0).map(|&test| read(&test.into()));
        return transfer.changes.iter().map(arcs).chain(resets).chain(tests).collect();
    }
    let write = |write: &Write| match write.update {
        Update::Set(to) => (write.cell, Use::Store { from: write.from, to }),
        Update::Add(_) | Update::Maybe(_) => (write.cell, Use::Write),
    };
    let summary = analyses.summary(command);
    summary.reads.iter().map(read).chain(summary.writes.iter().map(write)).collect()
}

/// After the rows of the commands comes one for the property, with the commands that it does not see.
struct Matrix {
    size: usize,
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
        bits.resize((size + 1) * words, u64::MAX);
        Self { size, words, bits, blocked: vec![0; words], blocked_words: Vec::new() }
    }

    fn without_visible(mut self) -> Vec<u64> {
        let unseen = self.bits.split_off(self.size * self.words);
        for (command, row) in self.bits.chunks_mut(self.words.max(1)).enumerate() {
            let is_unseen = unseen[command / 64] >> (command % 64) & 1 == 1;
            row.iter_mut().zip(&unseen).for_each(|(word, unseen)| *word &= if is_unseen { *unseen } else { 0 });
        }
        self.bits
    }

    /// Clears the bit of each command of `seconds` that does not move left over a command of `firsts`.
    fn separate(&mut self, firsts: &[Mention], seconds: &[Mention]) {
        let seconds: Vec<&[Mention]> = classes(seconds).collect();
        for rows in classes(firsts) {
            let conflicting = seconds.iter().filter(|class| !class[0].how.moves_left_over(rows[0].how));
            for &Mention { command, .. } in conflicting.copied().flatten().filter(|second| second.command < self.size) {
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
