//! The tables from which stubborn sets are built: conflicts, threats and necessary enabling sets.
//!
//! The conflicts of a command t are those that t can disable, those whose effects do not commute with its own, and
//! those that can undo what it [holds](Footprint::held). So what t holds stays true along any run of other commands,
//! and a command that needs the contrary cannot be part of that run, and is no conflict. In a net, a transition
//! conflicts with those that need what it takes and those that it inhibits, but not with one that takes what it reads.

use std::collections::HashMap;
use std::sync::Arc;

use spelunk_ir::Range;
use spelunk_ir::analyses::Update;
use spelunk_runtime::stubborn::{self as tables, Commands, Remedy, Rule, Rules};

use super::analysis::{Analysis, Movers};
use super::atoms::Atom;
use super::cells::CellId;
use super::footprint::Footprint;

/// The rules of a model, if they take no more than `memory`. `movers` are those of each atom.
pub(super) fn rules(analysis: &Analysis<'_>, movers: &[Movers], mut memory: usize) -> Option<Rules> {
    let mut builder = Builder::new(analysis, movers);
    let mut commands = Vec::new();
    for (command, footprint) in analysis.footprints.iter().enumerate() {
        let rule = builder.rule(command, footprint)?;
        memory = memory.checked_sub(rule.conflicts.bytes() + rule.threats.bytes())?;
        commands.push(rule);
    }
    let atoms = (0..movers.len()).map(|atom| builder.atom(atom)).collect::<Option<_>>()?;
    Some(Rules { atoms, commands })
}

struct Builder<'a> {
    analysis: &'a Analysis<'a>,
    movers: &'a [Movers],
    /// For each atom, the commands whose guards have it, and those that need it.
    users: Vec<Commands>,
    needers: Vec<Commands>,
    /// For each command, the atoms of guards that it can make false.
    lowered: Vec<Vec<usize>>,
    /// For each cell, the needed atoms that keep it within some values.
    windows: Vec<Vec<(usize, Range)>>,
    /// For each cell, the commands whose effects read it.
    readers: Vec<Commands>,
    clashes: HashMap<(CellId, Option<Update>), Commands>,
    excluded: HashMap<(CellId, Range), Commands>,
    exits: HashMap<CellId, Arc<[Remedy]>>,
}

impl<'a> Builder<'a> {
    fn new(analysis: &'a Analysis<'a>, movers: &'a [Movers]) -> Self {
        let (footprints, cells) = (&analysis.footprints, analysis.cells().count());
        let users = invert(footprints, movers.len(), |footprint| footprint.guard.atoms());
        let needers = invert(footprints, movers.len(), |footprint| footprint.needs.clone());
        let readers = invert(footprints, cells, |footprint| footprint.reads.iter().map(|cell| cell.0).collect());
        let (mut lowered, mut windows) = (vec![Vec::new(); footprints.len()], vec![Vec::new(); cells]);
        for (number, atom) in analysis.atoms.all.iter().enumerate().filter(|(index, _)| !users[*index].is_empty()) {
            movers[number].lower.iter().for_each(|command| lowered[command].push(number));
            if let Atom::Within { cell, values, inside: true } = *atom {
                windows[cell.0].push((number, values));
            }
        }
        let (clashes, excluded, exits) = Default::default();
        Self { analysis, movers, users, needers, lowered, windows, readers, clashes, excluded, exits }
    }

    fn rule(&mut self, command: usize, footprint: &Footprint) -> Option<Rule> {
        let (mut clashes, mut excluded) = (Vec::new(), vec![Commands::from_iter([command])]);
        let writes = footprint.writes.iter().map(|(&cell, write)| (cell, Some(write.change)));
        for (cell, change) in writes.chain(footprint.reads.iter().map(|&cell| (cell, None))) {
            clashes.push(self.clashes(cell, change)?);
        }
        for &atom in &footprint.held {
            if let Atom::Within { cell, values, .. } = self.analysis.atoms.all[atom] {
                excluded.push(self.excluded(cell, values)?);
            }
        }
        let lowerers = |atom: &usize| &self.movers[*atom].lower;
        let (disabled, guard) = (self.lowered[command].iter().map(|&atom| &self.users[atom]), footprint.guard.atoms());
        let parts = Vec::from_iter(disabled.chain(&clashes).chain(footprint.held.iter().map(lowerers)));
        self.analysis
            .spend(parts.iter().copied().chain(guard.iter().map(lowerers)).map(|set| set.bytes() / 16).sum())?;
        let conflicts = Commands::union(parts, &excluded);
        let threats = Commands::union(guard.iter().map(lowerers), excluded.iter().chain([&conflicts]));
        Some(Rule { guard: footprint.guard.clone(), conflicts, threats })
    }

    /// The commands whose effects do not commute with this change of `cell`, or with reading it.
    fn clashes(&mut self, cell: CellId, change: Option<Update>) -> Option<Commands> {
        let kind = |change| match change {
            Update::Add(_) => Update::Add(0),
            Update::Set(_) => change,
            Update::Maybe(_) => Update::Maybe(Range::ALL),
        };
        let own = change.map(kind);
        if !self.clashes.contains_key(&(cell, own)) {
            self.analysis.spend(self.analysis.writers[cell.0].len())?;
            let commutes = |other| !matches!(other, Update::Maybe(_)) && own == Some(kind(other));
            let writers = self.analysis.those(cell, |write| !commutes(write.change));
            let readers = own.map(|_| &self.readers[cell.0]);
            self.clashes.insert((cell, own), Commands::union(readers.into_iter().chain([&writers]), []));
        }
        self.clashes.get(&(cell, own)).cloned()
    }

    /// The commands that are disabled, without a fault, while `cell` has one of `values`.
    fn excluded(&mut self, cell: CellId, values: Range) -> Option<Commands> {
        if !self.excluded.contains_key(&(cell, values)) {
            self.analysis.spend(8 * self.windows[cell.0].len())?;
            let apart = self.windows[cell.0].iter().filter(|(_, others)| others.meet(values).is_none());
            self.excluded.insert((cell, values), Commands::union(apart.map(|&(atom, _)| &self.needers[atom]), []));
        }
        self.excluded.get(&(cell, values)).cloned()
    }

    fn atom(&mut self, number: usize) -> Option<tables::Atom> {
        let atom = &self.analysis.atoms.all[number];
        let exits = match *atom {
            Atom::Within { cell, .. } if self.analysis.cells().is_location(cell) => self.exits(cell)?,
            _ => Arc::default(),
        };
        let remedy = Remedy { enablers: self.movers[number].raise.clone(), blocked: self.needers[number].clone() };
        Some(tables::Atom { remedy, exits, asks_deadlock: atom.asks_deadlock() })
    }

    /// A process gets anywhere else only by leaving where it is.
    fn exits(&mut self, cell: CellId) -> Option<Arc<[Remedy]>> {
        if !self.exits.contains_key(&cell) {
            let analysis = self.analysis;
            let exit = |location| {
                analysis.spend(analysis.writers[cell.0].len())?;
                let enablers = analysis.those(cell, |write| write.before.contains(location));
                Some(Remedy { enablers, blocked: self.excluded(cell, Range::single(location))? })
            };
            let exits = (0..=analysis.cells().range(cell).max).map(exit).collect::<Option<_>>()?;
            self.exits.insert(cell, exits);
        }
        self.exits.get(&cell).cloned()
    }
}

/// For each of `count` things, the commands whose footprints list it.
fn invert(footprints: &[Footprint], count: usize, list: impl Fn(&Footprint) -> Vec<usize>) -> Vec<Commands> {
    let mut lists = vec![Vec::new(); count];
    for (command, footprint) in footprints.iter().enumerate() {
        list(footprint).into_iter().for_each(|thing| lists[thing].push(command));
    }
    lists.into_iter().map(Commands::from_iter).collect()
}
