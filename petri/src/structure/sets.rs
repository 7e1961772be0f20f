//! The minimal sets of places that obey some rules, by SAT: each solution is shrunk, and then all that cover it are ruled out.

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::IdVec;
use spelunk_solver::sat::{Bit, Sat};

use super::{Listing, MOST_LISTED};
use crate::PlaceId;

/// A set that has any of the first has one of the second.
pub(super) struct Rule {
    pub any: Vec<PlaceId>,
    pub needs: Vec<PlaceId>,
}

pub(super) fn minimal(places: usize, rules: impl Iterator<Item = Rule>, meter: &Meter<'_>) -> Listing<Vec<PlaceId>> {
    let mut sat = Sat::new(meter);
    let members: IdVec<PlaceId, Bit> = (0..places).map(|_| sat.fresh()).collect();
    for Rule { any, needs } in rules {
        let is_answered = sat.any(needs.into_iter().map(|place| members[place]));
        any.into_iter().for_each(|place| sat.require([!members[place], is_answered]));
    }
    sat.require(members.iter().copied());
    let mut found = Vec::new();
    let is_complete = loop {
        match next(&mut sat, &members) {
            Ok(Some(set)) if found.len() < MOST_LISTED => found.push(set),
            end => break matches!(end, Ok(None)),
        }
    };
    found.sort_unstable();
    Listing { found, is_complete }
}

fn next(sat: &mut Sat<'_>, members: &IdVec<PlaceId, Bit>) -> Result<Option<Vec<PlaceId>>, GaveUp> {
    let (mut smallest, mut outside) = (None, Vec::new());
    while sat.solve(&outside)? {
        let (set, others): (Vec<_>, Vec<_>) = members.ids().partition(|&place| sat.holds(members[place]));
        sat.require(set.iter().map(|&place| !members[place]));
        (smallest, outside) = (Some(set), others.into_iter().map(|place| !members[place]).collect());
    }
    Ok(smallest)
}
