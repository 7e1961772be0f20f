//! Which process each cell belongs to, and what each command depends on.
//!
//! A cell that only the commands of one process write is kept apart for each location of that process. The choice of
//! owner only affects precision: whichever command writes a cell counts as moving its owner.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops;

use super::cells::Cells;
use crate::access::Access;
use crate::{BinaryOp, Command, Expr, IdVec, Model, ProcessId, Role};

/// A command, or an edge of the property.
pub(super) struct Rule<'m> {
    pub command: Cow<'m, Command>,
    /// The guard of an edge and its effect see different states.
    pub is_edge: bool,
    /// For each conjunct, the location that it asks a process to be at.
    pub tests: Vec<Option<(ProcessId, usize)>>,
    /// The owners of the cells that it writes.
    pub movers: Vec<ProcessId>,
    /// The movers whose location the guard leaves open, so that it carries along the overall ranges of their cells.
    pub unplaced: Vec<ProcessId>,
    pub reads: Vec<ops::Range<usize>>,
}

pub(super) struct Plan<'m> {
    /// The commands in their order, and then the edges.
    pub rules: Vec<Rule<'m>>,
    /// The cells that each process owns, its location first.
    pub locals: IdVec<ProcessId, Vec<usize>>,
}

impl<'m> Plan<'m> {
    /// `None` if the commands touch more than `budget` cells between them.
    pub fn new(model: &'m Model, cells: &Cells, budget: usize) -> Option<Self> {
        let edges = model
            .property
            .iter()
            .flat_map(|automaton| automaton.edges.iter().map(|edge| Cow::Owned(automaton.command(edge))));
        let commands: Vec<_> = model.commands.iter().map(Cow::Borrowed).chain(edges).collect();
        let accesses: Vec<Access> = commands.iter().map(|command| Access::of(command)).collect();
        let touched = accesses.iter().flat_map(|access| access.reads.iter().chain(&access.writes));
        if touched.map(|&cell| cells.touched_by(cell).len()).sum::<usize>() > budget {
            return None;
        }
        let owners = owners(model, cells, &accesses);
        let mut locals: IdVec<ProcessId, Vec<usize>> =
            model.processes.iter().map(|process| vec![cells.of(process.location).start]).collect();
        for (cell, &owner) in owners.iter().enumerate() {
            if let Some(owner) = owner.filter(|&owner| locals[owner][0] != cell) {
                locals[owner].push(cell);
            }
        }
        let location_test = |conjunct: &Expr| {
            let (BinaryOp::Eq, variable, location) = conjunct.as_with_constant()? else { return None };
            let process =
                owners[cells.of(variable).start].filter(|&owner| model.processes[owner].location == variable)?;
            model.variables[variable].range.contains(location).then_some((process, location as usize))
        };
        let rule = |(index, (command, access)): (usize, (Cow<'m, Command>, &Access))| {
            let is_edge = index >= model.commands.len();
            let tests: Vec<_> =
                command.guard.iter().map(|conjunct| location_test(conjunct).filter(|_| !is_edge)).collect();
            let written = access.writes.iter().flat_map(|&cell| cells.touched_by(cell));
            let mut movers: Vec<ProcessId> = written.filter_map(|cell| owners[cell]).collect();
            movers.sort_unstable();
            movers.dedup();
            let unplaced =
                movers.iter().copied().filter(|&mover| tests.iter().flatten().all(|test| test.0 != mover)).collect();
            let reads = access.reads.iter().map(|&cell| cells.touched_by(cell)).collect();
            Rule { command, is_edge, tests, movers, unplaced, reads }
        };
        let rules = commands.into_iter().zip(&accesses).enumerate().map(rule).collect();
        Some(Self { rules, locals })
    }

    /// The cells on whose overall ranges `rule` depends.
    pub fn inputs(&self, rule: &Rule) -> impl Iterator<Item = usize> {
        rule.reads
            .iter()
            .cloned()
            .flatten()
            .chain(rule.unplaced.iter().flat_map(|&process| &self.locals[process]).copied())
    }

    /// The number of [`Plan::inputs`].
    pub fn input_count(&self, rule: &Rule) -> usize {
        rule.reads
            .iter()
            .map(ExactSizeIterator::len)
            .chain(rule.unplaced.iter().map(|&process| self.locals[process].len()))
            .sum()
    }
}

fn owners(model: &Model, cells: &Cells, accesses: &[Access]) -> Vec<Option<ProcessId>> {
    // For each written cell, the processes that take part in all its writes, with how often they read it.
    let mut candidates: Vec<Option<BTreeMap<ProcessId, usize>>> = vec![None; cells.count()];
    for (command, access) in model.commands.iter().zip(accesses) {
        let data = access.writes.iter().filter(|cell| model.variables[cell.variable].role == Role::Data);
        for cell in data.flat_map(|&cell| cells.touched_by(cell)) {
            let common =
                candidates[cell].get_or_insert_with(|| command.processes.iter().map(|&process| (process, 0)).collect());
            common.retain(|process, _| command.processes.contains(process));
        }
    }
    for (command, access) in model.commands.iter().zip(accesses) {
        for cell in access.reads.iter().flat_map(|&cell| cells.touched_by(cell)) {
            let Some(common) = &mut candidates[cell] else { continue };
            common.iter_mut().for_each(|(process, reads)| *reads += usize::from(command.processes.contains(process)));
        }
    }
    let keenest =
        |common: BTreeMap<_, _>| common.into_iter().max_by_key(|&(_, reads)| reads).map(|(process, _)| process);
    let mut owners: Vec<_> = candidates.into_iter().map(|common| keenest(common?)).collect();
    model.processes.entries().for_each(|(id, process)| owners[cells.of(process.location).start] = Some(id));
    owners
}
