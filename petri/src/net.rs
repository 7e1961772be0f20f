//! A place/transition net as plain data.

use spelunk_ir::{IdVec, define_id};

define_id! {
    /// A place of a net.
    pub PlaceId
}
define_id! {
    /// A transition of a net.
    pub TransitionId
}
define_id! {
    /// A unit of a net.
    pub UnitId
}

/// A marked place/transition net.
///
/// Markings and weights are at most [`MAX_TOKENS`](spelunk_ir::MAX_TOKENS), and no two nodes share an `id`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    /// What the file calls the net.
    pub name: String,
    /// The places, in the order of the file.
    pub places: IdVec<PlaceId, Place>,
    /// The transitions, in the order of the file.
    pub transitions: IdVec<TransitionId, Transition>,
    /// The nested units (NUPN) that the file claims to be safe. Nothing has checked the claim.
    pub units: IdVec<UnitId, Unit>,
}

/// A counter of tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The key by which arcs and formulas refer to it.
    pub id: String,
    /// What an editor shows, if that is not the id. Names may repeat.
    pub name: Option<String>,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The tokens in the initial marking.
    pub initial: i64,
}

/// A step that takes tokens and gives tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    /// The key by which arcs and formulas refer to it.
    pub id: String,
    /// What an editor shows, if that is not the id. Names may repeat.
    pub name: Option<String>,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// What it takes, with at most one arc for each place.
    pub inputs: Vec<Arc>,
    /// What it gives, with at most one arc for each place.
    pub outputs: Vec<Arc>,
}

/// A transition's link to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc {
    /// The place.
    pub place: PlaceId,
    /// How many tokens move; at least 1.
    pub weight: i64,
}

/// A sequential part of a net. At most one token is in the places of a unit and of all its ancestors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unit {
    /// Its own places, without those of its subunits.
    pub places: Vec<PlaceId>,
    /// The units directly inside it.
    pub subunits: Vec<UnitId>,
}

impl Net {
    /// The number of arcs, with parallel ones counted once.
    pub fn arc_count(&self) -> usize {
        self.transitions.iter().map(|transition| transition.inputs.len() + transition.outputs.len()).sum()
    }
}
