//! Whether a net is reversible, as far as its structure shows it. That simplifies every formula.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;
use spelunk_ir::{Change, Firing, Model, Transfer, VarId};

/// The most markings that are visited to undo one transition.
const DETOUR: usize = 100;
/// The work that all those searches may take, for each arc and beyond that.
const WORK: [usize; 2] = [200, 100_000];

/// The marked places only.
type Marking = BTreeMap<VarId, i64>;

/// Whether each transition can be undone with just the tokens that it leaves. Then all reachable markings reach each other.
pub(super) fn is_reversible(model: &Model) -> bool {
    let Some(net) = model.analyses().net() else { return false };
    let Some(transfers) = Option::<Vec<_>>::from_iter(net.firings.iter().map(Firing::as_transfer)) else {
        return false;
    };
    let mut takers: BTreeMap<Option<VarId>, Vec<&Transfer>> = BTreeMap::new();
    for &transfer in &transfers {
        takers
            .entry(transfer.changes.iter().rfind(|change| change.needs > 0).map(|change| change.variable))
            .or_default()
            .push(transfer);
    }
    let mut work = WORK[0] * transfers.iter().map(|transfer| transfer.changes.len()).sum::<usize>() + WORK[1];
    transfers.iter().all(|transfer| undo(transfer, &takers, &mut work).is_some())
}

/// Searches breadth first for the way back. Each transition is among the `takers` of one place that it needs.
fn undo(transfer: &Transfer, takers: &BTreeMap<Option<VarId>, Vec<&Transfer>>, work: &mut usize) -> Option<()> {
    let before = Marking::from_iter(
        transfer.changes.iter().filter(|change| change.needs > 0).map(|change| (change.variable, change.needs)),
    );
    let (mut queue, mut seen) = (VecDeque::from([after(&before, transfer)]), HashSet::default());
    while let Some(marking) = queue.pop_front().filter(|_| seen.len() < DETOUR) {
        if marking == before {
            return Some(());
        }
        let places = marking.keys().copied().map(Some).chain([None]);
        for &step in places.filter_map(|place| takers.get(&place)).flatten() {
            *work = work.checked_sub(1)?;
            if step.changes.iter().all(|change| marking.get(&change.variable).unwrap_or(&0) >= &change.needs) {
                *work = work.checked_sub(marking.len() + step.changes.len())?;
                match after(&marking, step) {
                    next if next == before => return Some(()),
                    next => queue.extend(seen.insert(next.clone()).then_some(next)),
                }
            }
        }
    }
    None
}

fn after(marking: &Marking, transfer: &Transfer) -> Marking {
    let mut marking = marking.clone();
    transfer.changes.iter().for_each(|&Change { variable, adds, .. }| *marking.entry(variable).or_default() += adds);
    marking.retain(|_, tokens| *tokens != 0);
    marking
}
