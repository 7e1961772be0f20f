//! Two properties of a whole net that simplify every formula, as far as its structure shows them.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;
use spelunk_ir::{Change, Firing, IdVec, Model, Transfer, VarId};

/// The most markings that are visited to undo one transition.
const DETOUR: usize = 100;
/// The work that all those searches may take, for each arc and beyond that.
const WORK: [usize; 2] = [200, 100_000];

/// The marked places only.
type Marking = BTreeMap<VarId, i64>;

/// Whether every run is finite. A transition fires finitely often if it drains a place that only such transitions fill.
pub(super) fn terminates(model: &Model, firings: &[Firing]) -> bool {
    let mut fillers: IdVec<VarId, usize> = vec![0; model.variables.len()].into();
    let mut drainers: IdVec<VarId, Vec<usize>> = vec![Vec::new(); fillers.len()].into();
    for (index, firing) in firings.iter().enumerate() {
        for change in &firing.transfer.changes {
            fillers[change.variable] += usize::from(change.adds > 0);
            drainers[change.variable].extend((change.adds < 0).then_some(index));
        }
    }
    let mut finite = Vec::from_iter(fillers.ids().filter(|&place| fillers[place] == 0));
    let mut is_finite = vec![false; firings.len()];
    while let Some(place) = finite.pop() {
        for &index in drainers[place].iter().filter(|&&drainer| !std::mem::replace(&mut is_finite[drainer], true)) {
            for change in firings[index].transfer.changes.iter().filter(|change| change.adds > 0) {
                fillers[change.variable] -= 1;
                finite.extend((fillers[change.variable] == 0).then_some(change.variable));
            }
        }
    }
    !is_finite.contains(&false)
}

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
