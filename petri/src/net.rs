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

/// The most places that a net may have. Their tokens then add up within 64 bits.
pub const MAX_PLACES: usize = 1 << 22;
/// The most transitions that a net may have.
pub const MAX_TRANSITIONS: usize = 1 << 24;

/// A marked place/transition net.
///
/// Markings and weights are at most [`MAX_TOKENS`](spelunk_ir::MAX_TOKENS), and no two nodes of a kind share an `id`.
/// [`Net::normalise`] establishes the rest of what the fields promise.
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
    /// Which transitions go first. The order is the transitive closure of these, and has no cycle.
    pub priorities: Vec<Priority>,
    /// The markings in which the net is meant to stop.
    pub finals: Vec<Marking>,
}

/// The places that have tokens, in ascending order, with their numbers of tokens.
pub type Marking = Vec<(PlaceId, i64)>;

/// While one of the `higher` transitions is enabled, none of the `lower` ones fires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Priority {
    /// Those that go first.
    pub higher: Vec<TransitionId>,
    /// Those that wait.
    pub lower: Vec<TransitionId>,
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
    /// The most tokens that a firing may leave in it; at least `initial`.
    pub capacity: Option<i64>,
}

/// A step that tests the marking, takes tokens, empties places and gives tokens, in that order.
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
    /// What must be there and stays, with at most one arc for each place. An input arc may take the same tokens.
    pub reads: Vec<Arc>,
    /// Each of these places must hold fewer tokens than the weight. At most one arc for each place.
    pub inhibitors: Vec<Arc>,
    /// The places that it empties, each listed once.
    pub resets: Vec<PlaceId>,
}

/// What an arc does, as the fields of [`Transition`] describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as those fields")]
pub enum ArcKind {
    Input,
    Output,
    Read,
    Inhibitor,
    Reset,
}

/// A transition's link to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc {
    /// The place.
    pub place: PlaceId,
    /// How many tokens move or are tested for; at least 1.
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
    /// Its name, and every id and name of a node.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let places = self.places.iter().flat_map(|place| place.name.iter().chain([&place.id]));
        let transitions = self.transitions.iter().flat_map(|transition| transition.name.iter().chain([&transition.id]));
        places.chain(transitions).chain([&self.name]).map(String::as_str)
    }

    /// The number of arcs, with parallel ones counted once.
    pub fn arc_count(&self) -> usize {
        self.transitions.iter().map(|transition| transition.arcs().count()).sum()
    }
}

impl Transition {
    /// The arcs of all kinds. A reset has the weight 1.
    pub fn arcs(&self) -> impl Iterator<Item = (ArcKind, Arc)> {
        use ArcKind::{Inhibitor, Input, Output, Read, Reset};
        let lists =
            [(Input, &self.inputs), (Read, &self.reads), (Inhibitor, &self.inhibitors), (Output, &self.outputs)];
        let weighted = lists.into_iter().flat_map(|(kind, arcs)| arcs.iter().map(move |&arc| (kind, arc)));
        weighted.chain(self.resets.iter().map(|&place| (Reset, Arc { place, weight: 1 })))
    }

    /// Whether it has a read, inhibitor or reset arc.
    pub fn has_special_arcs(&self) -> bool {
        !(self.reads.is_empty() && self.inhibitors.is_empty() && self.resets.is_empty())
    }

    /// Adds an arc, which may be parallel to another until the net is [normalised](Net::normalise).
    pub fn add(&mut self, kind: ArcKind, arc: Arc) {
        match kind {
            ArcKind::Input => self.inputs.push(arc),
            ArcKind::Output => self.outputs.push(arc),
            ArcKind::Read => self.reads.push(arc),
            ArcKind::Inhibitor => self.inhibitors.push(arc),
            ArcKind::Reset => self.resets.push(arc.place),
        }
    }
}
