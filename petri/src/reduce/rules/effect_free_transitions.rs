//! A transition that changes nothing leads to no new marking. It does keep a run going, so other questions need it.

use super::{Action, Rule};
use crate::reduce::Preserved;

pub(super) struct EffectFreeTransitions;

impl Rule for EffectFreeTransitions {
    const PRESERVES: &'static [Preserved] = &[Preserved::Reachability];
    const ACTION: Action = Action::Global(|net| {
        net.retain(|_, firing| !firing.resets.is_empty() || firing.transfer.changes.iter().any(|arc| arc.adds != 0));
    });
}
