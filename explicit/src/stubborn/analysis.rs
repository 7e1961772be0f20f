//! A model as atoms and footprints, and which commands can change which atom.

use std::cell::Cell;
use std::collections::BTreeMap;

use spelunk_ir::ranges::Risk;
use spelunk_ir::{Expr, Model, Range};
use spelunk_runtime::stubborn::{Commands, Condition};

use super::atoms::{Atom, Atoms};
use super::cells::{CellId, Cells};
use super::footprint::{Footprint, Write};

/// With more commands or cells, even an empty set costs too much in each state.
const MOST_COMMANDS: usize = 1 << 15;
const MOST_CELLS: usize = 1 << 16;
/// The pairs of a command and something that it bears on which an analysis may look at.
const WORK: usize = 1 << 26;

pub(super) struct Analysis<'m> {
    pub atoms: Atoms<'m>,
    pub footprints: Vec<Footprint>,
    /// The commands that may fault.
    pub risky: Commands,
    /// For each cell, the commands that can change it.
    pub writers: Vec<Vec<(usize, Write)>>,
    work: Cell<usize>,
}

/// The commands that can make something true, and those that can make it false.
#[derive(Clone, Debug, Default)]
pub(super) struct Movers {
    pub raise: Commands,
    pub lower: Commands,
}

impl<'m> Analysis<'m> {
    /// Analyses a model without a property, unless it has binders or is too large.
    pub fn new(model: &'m Model) -> Option<Self> {
        let cells = model.cell_count();
        let has_binders = model.commands.iter().any(|command| !command.binders.is_empty());
        if has_binders || model.commands.len() > MOST_COMMANDS || cells > MOST_CELLS {
            return None;
        }
        let analyses = model.analyses();
        let (ranges, risks) = (analyses.ranges(), analyses.risks());
        let atoms = Atoms { cells: Cells::new(model, analyses), all: Default::default() };
        let risky = risks.iter().enumerate().filter(|(_, risk)| **risk != Risk::None).map(|entry| entry.0).collect();
        let writers = vec![Vec::new(); cells];
        let mut analysis = Self { atoms, footprints: Vec::new(), risky, writers, work: WORK.into() };
        for (id, command) in model.commands.entries() {
            let footprint = if ranges.is_dead(id) {
                Footprint::dead()
            } else {
                Footprint::new(command, &analyses.summary(id), risks[id], &mut analysis.atoms)
            };
            analysis.add(footprint)?;
        }
        Some(analysis)
    }

    fn add(&mut self, footprint: Footprint) -> Option<()> {
        footprint.writes.iter().for_each(|(cell, &write)| self.writers[cell.0].push((self.footprints.len(), write)));
        // These are kept, and so cost more than what is only looked at.
        self.spend(64 * (footprint.writes.len() + footprint.reads.len()))?;
        self.footprints.push(footprint);
        Some(())
    }

    /// Counts work, and fails once there has been too much.
    pub fn spend(&self, work: usize) -> Option<()> {
        self.work.get().checked_sub(work).map(|rest| self.work.set(rest))
    }

    pub fn cells(&self) -> &Cells<'m> {
        &self.atoms.cells
    }

    /// The condition that a question is true, unless that may fault.
    pub fn question(&mut self, expr: &Expr) -> Option<Condition> {
        (!self.cells().model.may_fault(expr)).then(|| self.atoms.condition(expr, true))
    }

    /// The movers of each atom, over steps between states that are no deadlocks.
    pub fn movers(&self) -> Option<Vec<Movers>> {
        self.atoms.all.iter().map(|atom| self.movers_of(atom)).collect()
    }

    fn movers_of(&self, atom: &Atom) -> Option<Movers> {
        let reads = atom.reads(self.cells());
        self.spend(reads.iter().map(|cell| 1 + self.writers[cell.0].len()).sum())?;
        Some(match *atom {
            Atom::Within { cell, values, inside } => {
                let below = values.min.checked_sub(1).map(|max| Range::new(i64::MIN, max));
                let others = [below, values.max.checked_add(1).map(|min| Range::new(min, i64::MAX))];
                let enter = self.those(cell, |write| others.iter().flatten().any(|&other| write.moves(other, values)));
                let leave = self.those(cell, |write| others.iter().flatten().any(|&other| write.moves(values, other)));
                if inside { Movers { raise: enter, lower: leave } } else { Movers { raise: leave, lower: enter } }
            }
            Atom::AtLeast { ref terms, .. } => self.movers_of_sum(terms),
            Atom::Opaque(_) => {
                let writers =
                    Commands::from_iter(reads.iter().flat_map(|cell| &self.writers[cell.0]).map(|writer| writer.0));
                Movers { raise: writers.clone(), lower: writers }
            }
        })
    }

    fn movers_of_sum(&self, terms: &[(CellId, i64)]) -> Movers {
        let mut gains: BTreeMap<usize, [i128; 2]> = BTreeMap::new();
        for &(cell, factor) in terms {
            for (command, write) in &self.writers[cell.0] {
                let [a, b] = [write.gain().min, write.gain().max].map(|end| i128::from(end) * i128::from(factor));
                let [least, most] = gains.entry(*command).or_default();
                (*least, *most) = (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)));
            }
        }
        let those = |has: fn(&[i128; 2]) -> bool| gains.iter().filter(|gain| has(gain.1)).map(|gain| *gain.0).collect();
        Movers { raise: those(|&[_, most]| most > 0), lower: those(|&[least, _]| least < 0) }
    }

    /// The commands whose write to `cell` is of some kind.
    pub fn those(&self, cell: CellId, is_of_kind: impl Fn(Write) -> bool) -> Commands {
        self.writers[cell.0].iter().filter(|(_, write)| is_of_kind(*write)).map(|&(command, _)| command).collect()
    }
}

impl Movers {
    /// Covers the movers of any condition over `atoms`, given those of each atom.
    pub fn of(atoms: &[usize], movers: &[Self]) -> Self {
        let all = |side: fn(&Self) -> &Commands| Commands::union(atoms.iter().map(|&atom| side(&movers[atom])), []);
        Self { raise: all(|movers| &movers.raise), lower: all(|movers| &movers.lower) }
    }
}
