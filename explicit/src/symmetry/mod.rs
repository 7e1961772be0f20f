//! Searches that keep one state of each orbit of a [`Group`] (Clarke, Filkorn and Jha; Emerson and Sistla, 1993).
//!
//! Any search does so whose [`Context`] has a group. Each successor is then replaced by the *representative* of its orbit.
//! That is exact, so that no orbit is visited twice and the sizes of the orbits add up to the number of states.

mod census;
mod columns;
mod descent;
mod images;
mod quotient;
mod refiner;
mod slots;
mod sorter;
mod wiring;

use std::sync::Arc;

use num_bigint::BigUint;
use spelunk_ir::symmetry::{Effort, Group};
use spelunk_ir::{Expr, Model};
use spelunk_runtime::Control;
use spelunk_runtime::batch::Edge;

pub use self::census::{Census, count};
use self::descent::Descent;
use self::images::Images;
pub(crate) use self::quotient::Quotient;
use self::refiner::Refiner;
use self::slots::Slots;
pub(crate) use self::slots::symmetric_layout;
use self::sorter::Sorter;
use crate::{Context, Error, Exploration, Stop};

/// A way to choose the representative of an orbit of packed states.
trait Canoniser: Send + Sync {
    /// Replaces each of `states` by its representative.
    fn represent(&self, states: &mut [u64]);

    /// The same for the `targets` of `edges`, where it may help to know their sources.
    fn represent_successors(&self, _sources: &[u64], _edges: &[Edge], targets: &mut [u64]) {
        self.represent(targets);
    }

    /// For each of `states`, a [row](spelunk_runtime::batch::Batch::skip_sets) of commands that lead to no orbit that the
    /// others do not lead to.
    fn repeats(&self, _states: &[u64]) -> Option<Vec<u64>> {
        None
    }

    /// For each of `states`, numbers whose product is how many elements of the group leave it as it is.
    fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>>;
}

/// The quickest that applies.
fn canoniser(model: &Model, group: &Group, slots: Slots, control: &Control) -> Box<dyn Canoniser> {
    if let Group::Interchange(group) = group
        && let Some(sorter) = Sorter::new(group, &slots)
    {
        return Box::new(sorter);
    }
    match (Images::new(group, &slots), group) {
        (Some(images), _) => Box::new(images),
        (None, Group::Interchange(group)) => Box::new(Refiner::new(model, group.clone(), slots, control.clone())),
        (None, Group::Chain(group)) => Box::new(Descent::new(group.clone(), slots, control.clone())),
    }
}

/// The symmetries of `model` that keep each of `kept`, and the guards of its property.
pub fn group(model: &Model, kept: &[&Expr], control: &Control) -> Option<Group> {
    let edges = || model.property.iter().flat_map(|property| &property.edges);
    if edges().any(|edge| !edge.effect.is_empty()) {
        return None;
    }
    let kept = Vec::from_iter(kept.iter().copied().chain(edges().flat_map(|edge| &edge.guard)));
    Group::of(model, &kept, Effort::thorough(&|| control.check().is_ok()))
}

/// How many elements `group` has.
pub fn order(group: &Group) -> BigUint {
    group.order().into_iter().product()
}

/// Like [`explore`](crate::explore), but counts orbits, and the steps of one state of each. If the model has no symmetry
/// the monitor gets a note.
pub fn explore(model: &Arc<Model>, context: &Context) -> Result<Exploration, Error> {
    context.require_freedom("a search with symmetry")?;
    let group = group(model, &[], &context.control).map(Arc::new);
    if group.is_none() {
        context.monitor.note("nothing is reduced: no symmetry of the model was found".into());
    }
    let mut exploration = crate::explore(model, &Context { group, ..context.clone() })?;
    // A canoniser that is cut off leaves a state as it is, and so its orbit may have been counted twice.
    exploration.stopped = exploration.stopped.or(context.control.peek().err().map(Stop::Cutoff));
    Ok(exploration)
}

/// Numbers whose product is the factorial of `count`.
fn factorial(count: usize) -> impl Iterator<Item = u64> {
    2..=count as u64
}
