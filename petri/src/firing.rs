//! From arcs and capacities to the tests and changes of each transition.

use spelunk_ir::{Change, Clause, Firing, Threshold, Transfer, VarId};

use crate::{Arc, Net, Transition};

/// What `transition` needs and does, leaving priorities aside.
pub(crate) fn firing(net: &Net, transition: &Transition) -> Firing {
    let mut resets: Vec<VarId> = transition.resets.iter().map(|place| VarId(place.0)).collect();
    resets.sort_unstable();
    let mut firing = Firing { transfer: transfer(transition, &resets), clauses: Vec::new(), resets };
    let inhibitors = transition.inhibitors.iter().map(|arc| Threshold::Below(VarId(arc.place.0), arc.weight));
    firing.clauses = inhibitors.map(|test| Clause(vec![test])).collect();
    for &Change { variable, adds, .. } in firing.transfer.changes.iter().filter(|change| change.adds > 0) {
        match net.places[crate::PlaceId(variable.0)].capacity {
            Some(capacity) if adds > capacity => firing.clauses.push(Clause(Vec::new())),
            Some(capacity) if !firing.empties(variable) => {
                firing.clauses.push(Clause(vec![Threshold::Below(variable, capacity - adds + 1)]));
            }
            _ => {}
        }
    }
    firing
}

fn transfer(transition: &Transition, resets: &[VarId]) -> Transfer {
    let change = |arc: &Arc, needs, adds| Change { variable: VarId(arc.place.0), needs, adds };
    let is_reset = |arc: &Arc| resets.binary_search(&VarId(arc.place.0)).is_ok();
    let takes =
        transition.inputs.iter().map(|arc| change(arc, arc.weight, if is_reset(arc) { 0 } else { -arc.weight }));
    let reads = transition.reads.iter().map(|arc| change(arc, arc.weight, 0));
    let gives = transition.outputs.iter().map(|arc| change(arc, 0, arc.weight));
    let mut changes: Vec<Change> = takes.chain(reads).chain(gives).collect();
    changes.sort_unstable_by_key(|change| change.variable);
    changes.dedup_by(|later, first| {
        let same = later.variable == first.variable;
        if same {
            first.needs = first.needs.max(later.needs);
            first.adds += later.adds;
        }
        same
    });
    Transfer { changes }
}
