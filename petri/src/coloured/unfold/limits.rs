//! When unfolding gives up.

use std::fmt;

use spelunk_ir::Id;

use crate::coloured::{ColouredNet, ColouredPlaceId, ColouredTransitionId};

/// How large an unfolding may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Pairs of a place and a colour that may reach it.
    pub places: u64,
    /// Pairs of a transition and a binding that may fire.
    pub transitions: u64,
    /// Arcs, before parallel ones are added up. A colour of the initial marking counts as one.
    pub arcs: u64,
    /// Steps of work, each about one look at a value. This bounds the time spent on bindings that fail.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { places: 1 << 20, transitions: 1 << 20, arcs: 1 << 23, steps: 1 << 28 }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// [`Limits::places`].
    Places,
    /// [`Limits::transitions`].
    Transitions,
    /// [`Limits::arcs`].
    Arcs,
    /// [`Limits::steps`].
    Steps,
}

/// Why a net was not unfolded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooLarge {
    /// What ran out.
    pub resource: Resource,
    /// How much of it there was.
    pub limit: u64,
    /// The node that took the largest share, such as `transition "send"`.
    pub element: String,
    /// That node's source line, from 1, or 0 for none.
    pub line: u32,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.resource {
            Resource::Places => "places",
            Resource::Transitions => "transitions",
            Resource::Arcs => "arcs",
            Resource::Steps => "steps of work",
        };
        write!(f, "line {}: {}: the unfolding exceeds the limit of {} {what}", self.line, self.element, self.limit)
    }
}

impl std::error::Error for TooLarge {}

/// A node of the coloured net.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Place(ColouredPlaceId),
    Transition(ColouredTransitionId),
}

/// What is left of the limits, and which node spent the rest.
pub(super) struct Budget<'n> {
    net: &'n ColouredNet,
    limits: [u64; 4],
    left: [u64; 4],
    /// For the places, and then for the transitions.
    spent: Vec<[u64; 4]>,
}

impl<'n> Budget<'n> {
    pub fn new(net: &'n ColouredNet, limits: &Limits) -> Self {
        let limits = [limits.places, limits.transitions, limits.arcs, limits.steps];
        Self { net, limits, left: limits, spent: vec![[0; 4]; net.places.len() + net.transitions.len()] }
    }

    pub fn spend(&mut self, node: Node, resource: Resource, amount: u64) -> Result<(), TooLarge> {
        let account = match node {
            Node::Place(place) => place.index(),
            Node::Transition(transition) => self.net.places.len() + transition.index(),
        };
        let (spent, left) = (&mut self.spent[account][resource as usize], &mut self.left[resource as usize]);
        *spent = spent.saturating_add(amount);
        let Some(rest) = left.checked_sub(amount) else { return Err(self.blame(resource)) };
        *left = rest;
        Ok(())
    }

    /// Fails at once if `place` is about to have more `colours` than all places together may have.
    pub fn foresee(&mut self, place: ColouredPlaceId, colours: u64) -> Result<(), TooLarge> {
        if colours <= self.limits[Resource::Places as usize] {
            return Ok(());
        }
        self.spend(Node::Place(place), Resource::Places, colours)
    }

    #[cold]
    fn blame(&self, resource: Resource) -> TooLarge {
        let places = self.net.places.iter().map(|place| ("place", &place.id, place.line));
        let transitions = self.net.transitions.iter().map(|transition| ("transition", &transition.id, transition.line));
        let ((kind, id, line), _) = (places.chain(transitions).zip(&self.spent))
            .max_by_key(|(_, spent)| spent[resource as usize])
            .expect("some node has spent");
        TooLarge { resource, limit: self.limits[resource as usize], element: format!("{kind} {id:?}"), line }
    }
}
