//! A model read as a net, with the tables that the techniques share.

use std::sync::Arc;

use foldhash::HashMap;
use spelunk_base::{GaveUp, Lists, Meter};
use spelunk_ir::analyses::NetView;
use spelunk_ir::{Change, CommandId, Firing, IdVec, Model, Threshold, VarId, define_id};
use spelunk_solver::MAX_COEFFICIENT;

define_id! {
    /// The transitions that have one effect. The state equation cannot tell them apart, and counts them together.
    pub ClassId
}

pub type Marking = IdVec<VarId, i64>;

pub struct Structure {
    pub initial: Marking,
    pub firings: Arc<IdVec<CommandId, Firing>>,
    pub class_of: IdVec<CommandId, ClassId>,
    pub classes: Lists<ClassId, CommandId>,
    /// The transitions whose guards read each place.
    pub testers: Lists<VarId, CommandId>,
    /// The transitions that can change each place.
    pub movers: Lists<VarId, CommandId>,
    /// The commands of each transition as the user knows it: several if it is coloured.
    pub groups: Vec<Vec<CommandId>>,
    /// The number of places, transitions and arcs.
    pub size: usize,
}

impl Structure {
    /// `None` if some command is no firing, or has numbers too large for the solver.
    pub fn read(model: &Model, meter: &Meter) -> Result<Option<Self>, GaveUp> {
        let Some(NetView { initial, firings }) = model.analyses().net() else { return Ok(None) };
        let mut class_of = IdVec::<CommandId, _>::default();
        let (mut effects, mut tests, mut moves) = (HashMap::default(), Vec::new(), Vec::new());
        for ((id, firing), command) in firings.entries().zip(model.commands.iter()) {
            meter.pass(500 + 200 * (command.guard.len() + command.effect.len()))?;
            if !has_small_numbers(firing) {
                return Ok(None);
            }
            let effect = Vec::from_iter(changes(firing).map(|arc| (arc.variable, arc.adds)));
            let fresh = ClassId(effects.len() as u32);
            class_of.push(*effects.entry((effect, firing.resets.clone())).or_insert(fresh));
            let tested = firing.clauses.iter().flat_map(|clause| &clause.0).map(|test| test.variable());
            tests.extend(needs(firing).map(|arc| arc.variable).chain(tested).map(|place| (place, id)));
            moves.extend(moved(firing).map(|place| (place, id)));
        }
        let places = model.variables.len();
        Ok(Some(Self {
            initial,
            classes: Lists::group(effects.len(), class_of.iter().copied().zip((0..).map(CommandId))),
            testers: Lists::group(places, tests.iter().copied()),
            movers: Lists::group(places, moves.iter().copied()),
            size: places + firings.len() + tests.len() + moves.len(),
            groups: model.transitions().iter().map(|transition| transition.commands().collect()).collect(),
            firings,
            class_of,
        }))
    }

    pub fn is_uncoloured(&self) -> bool {
        self.groups.iter().all(|group| group.len() == 1)
    }

    /// The effect that all members of `class` have.
    pub fn effect(&self, class: ClassId) -> &Firing {
        &self.firings[self.classes[class][0]]
    }
}

fn has_small_numbers(firing: &Firing) -> bool {
    let is_small = |change: &Change| change.needs.max(change.adds) <= MAX_COEFFICIENT;
    let is_low = |&(Threshold::Below(_, count) | Threshold::AtLeast(_, count)): &_| count <= MAX_COEFFICIENT;
    firing.transfer.changes.iter().all(is_small) && firing.clauses.iter().flat_map(|clause| &clause.0).all(is_low)
}

/// The places that `firing` needs tokens in.
pub fn needs(firing: &Firing) -> impl Iterator<Item = &Change> + Clone {
    firing.transfer.changes.iter().filter(|change| change.needs > 0)
}

/// The places that `firing` adds to or takes from.
pub fn changes(firing: &Firing) -> impl Iterator<Item = &Change> + Clone {
    firing.transfer.changes.iter().filter(|change| change.adds != 0)
}

/// The places that `firing` can change.
pub fn moved(firing: &Firing) -> impl Iterator<Item = VarId> + Clone {
    changes(firing).map(|change| change.variable).chain(firing.resets.iter().copied())
}

/// The places that surely have tokens after `firing`, and how many at least.
pub fn leaves(firing: &Firing) -> impl Iterator<Item = (VarId, i64)> + Clone {
    let left = |arc: &Change| (arc.variable, arc.adds + if firing.empties(arc.variable) { 0 } else { arc.needs });
    firing.transfer.changes.iter().map(left).filter(|&(_, tokens)| tokens > 0)
}

/// Applies an enabled `firing`, unless a place would get more tokens than spelunk can count.
#[must_use]
pub fn fire(firing: &Firing, marking: &mut Marking) -> bool {
    let fits = firing.fits(marking);
    if fits {
        firing.fire(marking);
    }
    fits
}
