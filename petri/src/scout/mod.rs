//! A quick look at how many tokens the places of a net can hold, by random walks and a short depth-first search.
//!
//! All that the scout reports has happened on some firing sequence. What it does not report may still happen.

mod net;
mod pump;
mod search;
mod slice;
mod step;

use spelunk_ir::{IdVec, Model, VarId};

pub use pump::{Pump, pump_on};

use self::net::Net;
use self::search::Search;

/// The work of effort 1, in visits to arcs: a fixed part, and a part for each node and arc of the net.
const WORK: usize = 300_000;
const WORK_PER_ITEM: usize = 16;

/// What the scout has seen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observations {
    /// The most tokens seen in each place.
    pub most: IdVec<VarId, i64>,
    /// The indices of the [units](spelunk_ir::Facts::units) seen with two tokens, in ascending order.
    pub broken_units: Vec<usize>,
    /// A proof that the net is unbounded. The scout stops at the first.
    pub pump: Option<Pump>,
}

/// Looks around in a verified net: a model without a property, of only places and [firings](spelunk_ir::Firing).
///
/// Gives `None` for any other model. Equal arguments give equal results, and each unit of `effort` doubles the work.
pub fn scout(model: &Model, effort: u32) -> Option<Observations> {
    let net = Net::of(model)?;
    let work = (WORK + WORK_PER_ITEM * net.size()).saturating_mul(2usize.saturating_pow(effort)) / 2;
    let mut search = Search::new(&net, effort.into());
    let searched = if net.may_grow.contains(&true) { work / 4 } else { 0 };
    let pump = search.walk(work - searched).or_else(|| search.depth_first(searched));
    Some(search.into_observations(pump))
}
