//! One firing of a transition, described as a transfer would be, whatever its arcs.

use std::collections::BTreeMap;

use spelunk_ir::{Change, CommandId, Firing, IdVec, Threshold, VarId};

/// What a transition did on one occasion. It can do the same wherever its needs are met and no capped place has more.
pub(super) struct Step {
    pub transition: CommandId,
    /// A reset counts as an arc that takes just the tokens that were there.
    pub arcs: Vec<Change>,
    /// The places in which a further token might have disabled it, or would have been lost.
    pub capped: Vec<VarId>,
}

impl Step {
    /// The step of an enabled `firing`. Where it has a choice, it relies on no place that `may_grow`.
    pub fn new(
        transition: CommandId,
        firing: &Firing,
        tokens: &IdVec<VarId, i64>,
        may_grow: &IdVec<VarId, bool>,
    ) -> Self {
        let mut arcs: BTreeMap<VarId, Change> =
            firing.transfer.changes.iter().map(|arc| (arc.variable, *arc)).collect();
        let mut need = |variable, needs: i64, loses: i64| {
            let arc = arcs.entry(variable).or_insert(Change { variable, needs: 0, adds: 0 });
            (arc.needs, arc.adds) = (arc.needs.max(needs), arc.adds - loses);
        };
        firing.resets.iter().for_each(|&place| need(place, tokens[place], tokens[place]));
        let mut capped = firing.resets.clone();
        for clause in &firing.clauses {
            let reasons = clause.0.iter().filter(|test| test.holds(tokens[test.variable()]));
            match reasons.min_by_key(|test| matches!(test, Threshold::Below(place, _) if may_grow[*place])) {
                Some(&Threshold::AtLeast(place, needs)) => need(place, needs, 0),
                Some(&Threshold::Below(place, _)) => capped.push(place),
                None => {}
            }
        }
        Self { transition, arcs: arcs.into_values().collect(), capped }
    }

    /// Takes the step if `times` is 1, and takes it back if it is -1.
    pub fn apply(&self, times: i64, tokens: &mut IdVec<VarId, i64>) {
        self.arcs.iter().for_each(|arc| tokens[arc.variable] += times * arc.adds);
    }

    /// The work of one look at it.
    pub fn size(&self) -> usize {
        1 + self.arcs.len() + self.capped.len()
    }
}
