//! Commands of which every cycle of the state graph has one, after Kurshan, Levin, Minea, Peled and Yenigün (1998).
//!
//! A quantity is the value of a cell, or whether a process is at a location. What raises one is on no cycle once
//! nothing is left that lowers it, and the other way round. Where that rules out no more, the commands on the
//! smallest side of a quantity are made sticky.

use spelunk_ir::analyses::Update;
use spelunk_runtime::stubborn::Commands;

use super::analysis::Analysis;
use super::cells::CellId;
use super::footprint::Write;

/// The work that may go into finding sticky commands that later ones have made needless.
const THINNING_WORK: usize = 1 << 22;

/// Commands of which every cycle has one, unless it has one of `given`.
pub(super) fn sticky(analysis: &Analysis<'_>, given: &Commands) -> Commands {
    let quantities = Quantities::new(analysis);
    let dead = (0..analysis.footprints.len()).filter(|&command| analysis.footprints[command].is_dead());
    let mut start = Remainder::new(&quantities);
    given.iter().chain(dead).for_each(|command| start.remove(command));
    let mut sticky = start.clone().cut();
    let size = quantities.sides.iter().map(|side| 1 + side.len()).sum::<usize>() + analysis.footprints.len();
    for candidate in (0..sticky.len().min(THINNING_WORK / size.max(1))).rev() {
        let (command, mut rest) = (sticky.swap_remove(candidate), start.clone());
        sticky.iter().for_each(|&other| rest.remove(other));
        if rest.is_left[command] {
            sticky.push(command);
        }
    }
    sticky.into_iter().collect()
}

/// Side 2q lowers quantity q, and side 2q + 1 raises it.
struct Quantities {
    /// The commands that may be on each side, each with whether it surely is.
    sides: Vec<Vec<(usize, bool)>>,
    of_command: Vec<Vec<usize>>,
}

impl Quantities {
    fn new(analysis: &Analysis<'_>) -> Self {
        let mut quantities = Self { sides: Vec::new(), of_command: vec![Vec::new(); analysis.footprints.len()] };
        for (cell, writers) in analysis.writers.iter().enumerate().map(|(cell, writers)| (CellId(cell), writers)) {
            let hop = |&(command, write): &(usize, Write)| match write.change {
                Update::Set(to) if analysis.cells().range(cell).contains(to) => {
                    Some((command, write.before.as_single()? as usize, to as usize))
                }
                _ => None,
            };
            let hops = analysis.cells().is_location(cell).then(|| writers.iter().map(hop).collect::<Option<Vec<_>>>());
            let first = quantities.sides.len();
            for &(command, from, to) in hops.iter().flatten().flatten() {
                quantities.add(first + 2 + 2 * from, command, true);
                quantities.add(first + 2 + 2 * to + 1, command, true);
            }
            for &(command, write) in writers {
                let gain = write.gain();
                if gain.min < 0 {
                    quantities.add(first, command, gain.max < 0);
                }
                if gain.max > 0 {
                    quantities.add(first + 1, command, gain.min > 0);
                }
            }
        }
        quantities
    }

    fn add(&mut self, side: usize, command: usize, is_sure: bool) {
        self.sides.resize(self.sides.len().max((side | 1) + 1), Vec::new());
        self.sides[side].push((command, is_sure));
        self.of_command[command].push(side);
    }
}

/// The commands that may still be on a cycle.
#[derive(Clone)]
struct Remainder<'q> {
    quantities: &'q Quantities,
    is_left: Vec<bool>,
    /// How many are left on each side.
    counts: Vec<usize>,
}

impl<'q> Remainder<'q> {
    fn new(quantities: &'q Quantities) -> Self {
        let counts = Vec::from_iter(quantities.sides.iter().map(Vec::len));
        let empty = (0..counts.len()).filter(|&side| counts[side] == 0);
        let doomed = Vec::from_iter(empty.flat_map(|side| sure(quantities, side ^ 1)));
        let mut remainder = Self { quantities, is_left: vec![true; quantities.of_command.len()], counts };
        doomed.into_iter().for_each(|command| remainder.remove(command));
        remainder
    }

    /// Removes `command`, and all that can only be on a cycle with it.
    fn remove(&mut self, command: usize) {
        let mut doomed = vec![command];
        while let Some(command) = doomed.pop() {
            if std::mem::take(&mut self.is_left[command]) {
                for &side in &self.quantities.of_command[command] {
                    self.counts[side] -= 1;
                    if self.counts[side] == 0 {
                        doomed.extend(sure(self.quantities, side ^ 1));
                    }
                }
            }
        }
    }

    /// Commands whose removal leaves none.
    fn cut(mut self) -> Vec<usize> {
        let mut sticky = Vec::new();
        let mut sides = Vec::from_iter(0..self.counts.len());
        sides.sort_by_key(|&side| self.counts[side]);
        for side in sides {
            if sure(self.quantities, side ^ 1).any(|command| self.is_left[command]) {
                self.quantities.sides[side].iter().for_each(|&(command, _)| self.stick(command, &mut sticky));
            }
        }
        (0..self.is_left.len()).for_each(|command| self.stick(command, &mut sticky));
        sticky
    }

    fn stick(&mut self, command: usize, sticky: &mut Vec<usize>) {
        if self.is_left[command] {
            sticky.push(command);
            self.remove(command);
        }
    }
}

/// The commands that are surely on a side.
fn sure(quantities: &Quantities, side: usize) -> impl Iterator<Item = usize> {
    quantities.sides[side].iter().filter(|(_, is_sure)| *is_sure).map(|&(command, _)| command)
}
