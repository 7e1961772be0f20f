//! A silent transition that is enabled at the start and takes nothing can first fill its places with as many tokens as
//! any run will need. A source transition is the simplest case.

use foldhash::HashMap;
use spelunk_ir::{Change, CommandId, VarId};

use super::{Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;
use crate::reduce::history::{Layer, Run, repeat};

pub(super) struct EndlessSupplies;

impl Rule for EndlessSupplies {
    const PRESERVES: &'static [Preserved] = &[Preserved::Reachability];
    const ACTION: Action = Action::Global(remove);
}

#[derive(Debug, Default)]
struct Supplies {
    /// Each place, with its initial tokens, its pump and what that adds.
    places: Vec<(VarId, i64, CommandId, i64)>,
    arcs: HashMap<CommandId, Vec<Change>>,
}

fn remove(net: &mut Graph) {
    let (mut supplies, mut is_supplied) = (Supplies::default(), net.per_place(false));
    let is_free = |arc: &Change| arc.adds >= 0 && arc.needs <= net.places[arc.variable].initial;
    for (pump, firing) in
        net.transitions().filter(|(id, firing)| firing.transfer.changes.iter().all(is_free) && net.is_silent(*id))
    {
        for &Change { variable: place, adds, .. } in &firing.transfer.changes {
            if adds > 0 && !std::mem::replace(&mut is_supplied[place], true) {
                supplies.places.push((place, net.places[place].initial, pump, adds));
                net.around(place).for_each(|(transition, arc)| supplies.arcs.entry(transition).or_default().push(arc));
            }
        }
    }
    if !supplies.places.is_empty() {
        supplies.places.iter().for_each(|&(place, ..)| net.remove_place(place));
        net.history.cover(supplies);
    }
}

impl Layer for Supplies {
    fn undo(&self, run: Run) -> Option<Run> {
        // For each place, what the steps so far add, and the most that it had to start with.
        let mut accounts: HashMap<VarId, (i64, i64)> = HashMap::default();
        for arc in run.stem.iter().chain(&run.cycle).filter_map(|step| self.arcs.get(step)).flatten() {
            let (added, needed) = accounts.entry(arc.variable).or_default();
            *needed = arc.needs.checked_sub(*added)?.max(*needed);
            *added = added.checked_add(arc.adds)?;
        }
        let mut stem = Vec::new();
        for pumped in self.places.chunk_by(|a, b| a.2 == b.2) {
            let times = |&(place, initial, _, adds): &(VarId, i64, CommandId, i64)| {
                accounts.get(&place).map_or(0, |&(_, needed)| (needed - initial - 1).div_euclid(adds) + 1)
            };
            repeat(&mut stem, pumped[0].2, pumped.iter().map(times).fold(0, i64::max))?;
        }
        stem.extend(run.stem);
        Some(Run { stem, cycle: run.cycle })
    }
}
