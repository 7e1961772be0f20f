//! A coloured net as plain data.

use spelunk_ir::{IdVec, define_id};

use super::{Colour, Domain, Guard, Multiset, Sort, Value};

define_id! {
    /// A place of a coloured net.
    pub ColouredPlaceId
}
define_id! {
    /// A transition of a coloured net.
    pub ColouredTransitionId
}
define_id! {
    /// A variable of one transition.
    pub VariableId
}

/// A marked symmetric net. Its terms are well typed, and no two nodes share an `id`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColouredNet {
    /// What the file calls the net.
    pub name: String,
    /// The places, in the order of the file.
    pub places: IdVec<ColouredPlaceId, ColouredPlace>,
    /// The transitions, in the order of the file.
    pub transitions: IdVec<ColouredTransitionId, ColouredTransition>,
}

/// A multiset of coloured tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColouredPlace {
    /// The key by which arcs and formulas refer to it.
    pub id: String,
    /// What an editor shows, if that is not the id. Names may repeat.
    pub name: Option<String>,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The colours that its tokens may have.
    pub domain: Domain,
    /// The initial marking, a term without variables.
    pub initial: Multiset,
}

/// A step for each binding of its variables that meets its guard.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColouredTransition {
    /// The key by which arcs and formulas refer to it.
    pub id: String,
    /// What an editor shows, if that is not the id. Names may repeat.
    pub name: Option<String>,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The variables that the file mentions in its guard and on its arcs.
    pub variables: IdVec<VariableId, Variable>,
    /// Which bindings count.
    pub guard: Guard,
    /// What it takes, with at most one arc for each place, in the order of the places.
    pub inputs: Vec<ColouredArc>,
    /// What it gives, with at most one arc for each place, in the order of the places.
    pub outputs: Vec<ColouredArc>,
}

/// A parameter of a transition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// How a binding shows it.
    pub name: String,
    /// Its values.
    pub sort: Sort,
}

/// A coloured transition's link to a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColouredArc {
    /// The place.
    pub place: ColouredPlaceId,
    /// The tokens that move, from the place's domain.
    pub inscription: Multiset,
}

impl ColouredNet {
    /// The number of arcs, with parallel ones counted once.
    pub fn arc_count(&self) -> usize {
        self.transitions.iter().map(|transition| transition.inputs.len() + transition.outputs.len()).sum()
    }
}

impl ColouredPlace {
    /// What follows the place's id to name its tokens of `colour`: `(a,3)`, or nothing for the dot.
    pub fn suffix(&self, colour: Colour) -> String {
        if self.domain.sorts.is_empty() { String::new() } else { format!("({})", self.domain.name(colour)) }
    }
}

impl ColouredTransition {
    /// What follows the transition's id to name its step under `binding`: `(x=3, y=a)`, or nothing without variables.
    pub(crate) fn suffix(&self, binding: &[Value]) -> String {
        let mut text = String::new();
        for (variable, &value) in self.variables.iter().zip(binding) {
            text.extend([if text.is_empty() { "(" } else { ", " }, &variable.name, "=", &variable.sort.name(value)]);
        }
        text.extend((!binding.is_empty()).then_some(')'));
        text
    }
}
