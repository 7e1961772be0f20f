//! The minimal semiflows, siphons and traps of a net. There can be exponentially many, so each list may be cut short.

mod semiflows;
mod sets;

use spelunk_base::Meter;
use spelunk_ir::{Id, IdVec};

use self::sets::Rule;
use crate::{Arc, Net, PlaceId, Transition, TransitionId};

/// No list is longer.
pub const MOST_LISTED: usize = 10_000;
/// The work for one list, which takes about a second, and that between two questions whether to go on.
const STEPS: u64 = 1 << 27;
const POLL: u64 = 1 << 16;

/// Some or all of a kind. Each that is listed is minimal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing<T> {
    /// Those that were found, sorted.
    pub found: Vec<T>,
    /// Whether there are no others.
    pub is_complete: bool,
}

/// Nodes with positive weights that have no common divisor.
pub type Semiflow<I> = Vec<(I, i64)>;

impl<T> Listing<T> {
    /// The same with each item changed.
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Listing<U> {
        Listing { found: self.found.into_iter().map(change).collect(), is_complete: self.is_complete }
    }
}

/// The weightings of places whose sum no transition changes. A place that is reset has no weight.
pub fn p_semiflows(net: &Net, go_on: &dyn Fn() -> bool) -> Listing<Semiflow<PlaceId>> {
    let mut rows: IdVec<PlaceId, Option<Vec<_>>> = net.places.iter().map(|_| Some(Vec::new())).collect();
    for (id, transition) in net.transitions.entries() {
        effect(transition)
            .into_iter()
            .for_each(|(place, adds)| rows[place].iter_mut().for_each(|row| row.push((id.index(), adds))));
        transition.resets.iter().for_each(|&place| rows[place] = None);
    }
    semiflows::minimal(rows, &Meter::polling(STEPS, POLL, go_on))
}

/// The numbers of firings that together change no place. A transition with a reset arc has no part in them.
pub fn t_semiflows(net: &Net, go_on: &dyn Fn() -> bool) -> Listing<Semiflow<TransitionId>> {
    let row = |transition: &Transition| {
        transition
            .resets
            .is_empty()
            .then(|| effect(transition).into_iter().map(|(place, adds)| (place.index(), adds)).collect())
    };
    semiflows::minimal(net.transitions.iter().map(row).collect(), &Meter::polling(STEPS, POLL, go_on))
}

/// The sets of places that stay empty once they are: what gives to one of them needs a token in one.
pub fn siphons(net: &Net, go_on: &dyn Fn() -> bool) -> Listing<Vec<PlaceId>> {
    let rule = |own: &Transition| Rule {
        any: places(&own.outputs).collect(),
        needs: places(&own.inputs).chain(places(&own.reads)).collect(),
    };
    sets::minimal(net.places.len(), net.transitions.iter().map(rule), &Meter::polling(STEPS, POLL, go_on))
}

/// The sets of places that keep a token once they have one: what takes from one of them leaves a token in one.
pub fn traps(net: &Net, go_on: &dyn Fn() -> bool) -> Listing<Vec<PlaceId>> {
    let rule = |own: &Transition| {
        let any = Vec::from_iter(places(&own.inputs).chain(own.resets.iter().copied()));
        Rule {
            needs: places(&own.outputs).chain(places(&own.reads).filter(|place| !any.contains(place))).collect(),
            any,
        }
    };
    sets::minimal(net.places.len(), net.transitions.iter().map(rule), &Meter::polling(STEPS, POLL, go_on))
}

fn places(arcs: &[Arc]) -> impl Iterator<Item = PlaceId> {
    arcs.iter().map(|arc| arc.place)
}

/// What it adds to each place that it changes, in their order.
fn effect(transition: &Transition) -> Vec<(PlaceId, i64)> {
    let arcs = |arcs: &[Arc], sign: i64| Vec::from_iter(arcs.iter().map(|arc| (arc.place, sign * arc.weight)));
    semiflows::collected([arcs(&transition.inputs, -1), arcs(&transition.outputs, 1)].concat())
        .expect("weights have 40 bits")
}

#[cfg(test)]
mod tests;
