//! The rules, and the order in which they are tried.

mod agglomeration;
mod always_enabled;
mod constant_places;
mod dead_transitions;
mod decided_observations;
mod dominated_transitions;
mod effect_free_transitions;
mod endless_supplies;
mod first_steps;
mod free_cycles;
mod future_equivalent_places;
mod implicit_places;
mod influence;
mod post_agglomeration;
mod pre_agglomeration;
mod shortcuts;
mod sink_places;

use spelunk_ir::VarId;

use super::Preserved::{self, Branching, Deadlock, Liveness, Next, Reachability, Stuttering};
use super::graph::Graph;

/// The work that the rules may do, in passes over the net and besides. A net that takes more stays partly reduced.
const PASSES: usize = 60;
const SPARE_WORK: usize = 1_000_000;

const EVERYTHING: &[Preserved] = &[Reachability, Deadlock, Stuttering, Branching, Next, Liveness];
const ALL_BUT_NEXT: &[Preserved] = &[Reachability, Deadlock, Stuttering, Branching, Liveness];
const ALL_BUT_LIVENESS: &[Preserved] = &[Reachability, Deadlock, Stuttering, Branching, Next];

/// A way to make a net smaller.
trait Rule {
    /// The questions whose answers it keeps.
    const PRESERVES: &'static [Preserved];
    const ACTION: Action;
}

#[derive(Clone, Copy)]
enum Action {
    /// Tried at each place, and again when something changes next to it.
    Local(fn(&mut Graph, VarId)),
    /// Looks at the whole net.
    Global(fn(&mut Graph)),
}

/// A [`Rule`] as a value.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    #[cfg(test)]
    pub name: fn() -> &'static str,
    pub preserves: &'static [Preserved],
    action: Action,
}

const fn rule<R: Rule>() -> Entry {
    Entry {
        #[cfg(test)]
        name: std::any::type_name::<R>,
        preserves: R::PRESERVES,
        action: R::ACTION,
    }
}

/// A stage is tried only when those before it have nothing left to do. Later ones cost more, or trade places for arcs.
pub(super) const STAGES: [&[Entry]; 4] = [
    &[
        rule::<dead_transitions::DeadTransitions>(),
        rule::<dead_transitions::DeadWitness>(),
        rule::<always_enabled::AlwaysEnabled>(),
        rule::<decided_observations::DecidedObservations>(),
        rule::<influence::Causes>(),
        rule::<influence::Influence>(),
        rule::<effect_free_transitions::EffectFreeTransitions>(),
        rule::<dominated_transitions::DominatedTransitions>(),
        rule::<dominated_transitions::DuplicateTransitions>(),
        rule::<constant_places::ConstantPlaces>(),
        rule::<sink_places::SinkPlaces>(),
        rule::<first_steps::FirstSteps>(),
        rule::<post_agglomeration::PostAgglomeration>(),
        rule::<pre_agglomeration::PreAgglomeration>(),
    ],
    &[
        rule::<endless_supplies::EndlessSupplies>(),
        rule::<free_cycles::FreeCycles>(),
        rule::<future_equivalent_places::FutureEquivalentPlaces>(),
        rule::<shortcuts::Shortcuts>(),
        rule::<shortcuts::SilentShortcuts>(),
        rule::<implicit_places::ImplicitPlaces>(),
    ],
    &[rule::<post_agglomeration::EarlyChoice>(), rule::<pre_agglomeration::FreeAgglomeration>()],
    &[rule::<pre_agglomeration::PartialAgglomeration>(), rule::<pre_agglomeration::PartialFreeAgglomeration>()],
];

/// Says whether any rule applied.
pub(super) fn apply(stages: &[&[Entry]], net: &mut Graph, preserved: Preserved) -> bool {
    let size: usize =
        net.transitions().map(|(_, firing)| 4 + firing.transfer.changes.len() + firing.clauses.len()).sum();
    let limit = net.meter.spent() + SPARE_WORK + 8 * PASSES * (size + net.places.len());
    let may_go_on = |net: &Graph| net.meter.spent() < limit && !net.meter.is_cancelled();
    let (first_version, mut stage) = (net.version, 0);
    while stage < stages.len() && may_go_on(net) {
        let (before, mut locals) = (net.version, Vec::new());
        for rule in stages[stage].iter().filter(|rule| rule.preserves.contains(&preserved)) {
            match rule.action {
                Action::Global(sweep) if may_go_on(net) => sweep(net),
                Action::Global(_) => {}
                Action::Local(visit) => locals.push(visit),
            }
        }
        net.enqueue_all();
        while let Some(place) = net.dequeue().filter(|_| may_go_on(net)) {
            for visit in &locals {
                if net.has(place) {
                    visit(net, place);
                }
            }
        }
        stage = if net.version == before { stage + 1 } else { 0 };
    }
    net.version != first_version
}
