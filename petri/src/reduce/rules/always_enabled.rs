//! A net with a transition that needs nothing has no deadlock, and that transition alone shows it.

use spelunk_ir::Firing;

use super::{Action, Rule};
use crate::reduce::Preserved;

pub(super) struct AlwaysEnabled;

impl Rule for AlwaysEnabled {
    const PRESERVES: &'static [Preserved] = &[Preserved::Deadlock];
    const ACTION: Action = Action::Global(|net| {
        let needs_nothing =
            |firing: &Firing| firing.clauses.is_empty() && firing.transfer.changes.iter().all(|arc| arc.needs == 0);
        let found = net.transitions().find(|(_, firing)| needs_nothing(firing)).map(|(id, _)| id);
        if let Some(witness) = found {
            net.retain(|id, _| id == witness);
        }
    });
}
