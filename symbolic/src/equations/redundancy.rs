//! Places that always hold the tokens of some others together, and never are alone in blocking a transition.
//!
//! Without such a place a net has as many markings and steps as before. Its arcs are what keeps a transition from being a
//! plain move, so the [rules](super::reduction) get further. The others are found by a short backtracking search.

use std::collections::BTreeMap;
use std::sync::Arc;

use spelunk_base::{IdVec, Meter};
use spelunk_ir::analyses::NetView;
use spelunk_ir::{Change, CommandId, VarId};

/// The visits to arcs for one place, and for the whole net.
const WORK_PER_PLACE: u64 = 20_000;
const MOST_WORK: u64 = 4_000_000;
const LARGEST_COVER: usize = 16;

/// `place` always has `lead` tokens more than those of `cover` together. One that counts twice is there twice.
pub(super) struct Redundancy {
    pub place: VarId,
    pub cover: Vec<VarId>,
    pub lead: i64,
}

/// For each place, its arcs with their transitions.
type Columns = IdVec<VarId, Vec<(CommandId, Change)>>;

struct Search<'n> {
    net: &'n NetView,
    columns: &'n Columns,
    found: Redundancy,
    /// For each transition, what it needs from the place and adds to it, beyond what it does with the cover.
    excess: BTreeMap<CommandId, (i64, i64)>,
    meter: Meter<'static>,
}

/// Takes the arcs and the tokens from the redundant places of a net with ordinary arcs. A cover may have places that come
/// later in the list.
pub(super) fn remove(net: &mut NetView) -> Vec<Redundancy> {
    let mut columns: Columns = net.initial.iter().map(|_| Vec::new()).collect();
    for (transition, firing) in net.firings.entries() {
        firing.transfer.changes.iter().for_each(|&arc| columns[arc.variable].push((transition, arc)));
    }
    let (mut removed, work) = (Vec::new(), WORK_PER_PLACE.min(MOST_WORK / (1 + columns.len() as u64)));
    for place in columns.ids() {
        let (found, excess) = (Redundancy { place, cover: Vec::new(), lead: 0 }, BTreeMap::new());
        let mut search = Search { net, columns: &columns, found, excess, meter: Meter::new(work) };
        search.count(place, 1);
        if !search.succeeds() || search.found.cover.is_empty() {
            continue;
        }
        removed.push(search.found);
        net.initial[place] = 0;
        for &(transition, _) in &columns[place] {
            Arc::make_mut(&mut net.firings)[transition].transfer.changes.retain(|arc| arc.variable != place);
        }
    }
    removed
}

impl Search<'_> {
    fn count(&mut self, place: VarId, times: i64) {
        self.meter.charge(self.columns[place].len());
        self.found.lead += times * self.net.initial[place];
        for &(transition, arc) in &self.columns[place] {
            let (needs, adds) = self.excess.entry(transition).or_default();
            (*needs, *adds) = (*needs + times * arc.needs, *adds + times * arc.adds);
        }
    }

    /// Whether the cover can be completed. The lead only falls, and no marking may leave the place less than nothing.
    fn succeeds(&mut self) -> bool {
        self.meter.charge(self.excess.len());
        if self.found.lead < 0 {
            return false;
        }
        let Some(candidates) = self.gaps().min_by_key(Vec::len) else { return true };
        for candidate in candidates {
            if self.meter.is_spent() || self.found.cover.len() == LARGEST_COVER {
                break;
            }
            self.found.cover.push(candidate);
            self.count(candidate, -1);
            if self.succeeds() {
                return true;
            }
            self.count(candidate, 1);
            self.found.cover.pop();
        }
        false
    }

    /// For each transition at which the cover fails, the places that would help there.
    fn gaps(&self) -> impl Iterator<Item = Vec<VarId>> {
        let failing = self.excess.iter().filter(|&(_, &(needs, adds))| adds != 0 || needs > self.found.lead);
        failing.map(|(&transition, &(_, adds))| {
            let helps = |arc: &&Change| if adds == 0 { arc.needs > 0 } else { arc.adds.signum() == adds.signum() };
            let arcs = &self.net.firings[transition].transfer.changes;
            self.meter.charge(arcs.len());
            arcs.iter().filter(helps).map(|arc| arc.variable).filter(|&place| place != self.found.place).collect()
        })
    }
}
