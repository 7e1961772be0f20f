//! The events that may lie on a cycle.
//!
//! A cycle restores every cell, so it has no event that raises a cell which nothing lowers again, or the reverse. Without
//! such an event, others become of that kind. A greatest fixpoint takes a round for each step of the longest path that
//! ends, and most of those steps use up some supply.

use foldhash::HashMap;

use crate::cells::CellId;
use crate::term::{Connective, Shape, TermId, Terms};

/// A cell, and whether it rises.
type Change = (CellId, bool);

/// Some of `events`, among which are all that a cycle takes.
pub(crate) fn recurrent(events: &[TermId], terms: &Terms) -> Vec<TermId> {
    // For each change, how many of the events that are left may make it, and which surely do.
    let (mut possible, mut certain) = (HashMap::<Change, usize>::default(), HashMap::<Change, Vec<usize>>::default());
    for (position, &event) in events.iter().enumerate() {
        for (change, is_certain) in changes(event, terms) {
            *possible.entry(change).or_default() += 1;
            certain.entry(change).or_default().extend(is_certain.then_some(position));
        }
    }
    let mut final_changes =
        Vec::from_iter(certain.keys().copied().filter(|&own| !possible.contains_key(&undoing(own))));
    let mut is_left = vec![true; events.len()];
    while let Some(change) = final_changes.pop() {
        for position in certain.remove(&change).into_iter().flatten() {
            if !std::mem::take(&mut is_left[position]) {
                continue;
            }
            for (lost, _) in changes(events[position], terms) {
                let makers = possible.get_mut(&lost).expect("it has been counted");
                *makers -= 1;
                final_changes.extend((*makers == 0).then_some(undoing(lost)));
            }
        }
    }
    events.iter().zip(is_left).filter(|&(_, is_left)| is_left).map(|(&event, _)| event).collect()
}

fn undoing((cell, rises): Change) -> Change {
    (cell, !rises)
}

/// The changes that `event` may make, and whether it always does.
fn changes(event: TermId, terms: &Terms) -> Vec<(Change, bool)> {
    let mut changes = Vec::new();
    for part in terms.operands(Connective::And, event) {
        let Shape::Write(cell, value) = terms.shape(part) else { continue };
        match terms.shape(value) {
            Shape::Chain(Connective::Sum, first, rest)
                if terms.shape(rest) == Shape::Cell(cell)
                    && let Some(amount) = terms.as_constant(first) =>
            {
                changes.push(((cell, amount > 0), amount != 0));
            }
            _ => changes.extend([((cell, true), false), ((cell, false), false)]),
        }
    }
    changes
}
