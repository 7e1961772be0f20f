//! From a coloured net to a place/transition net with the same state graph.
//!
//! Only the colours that may reach a place become places, and only the bindings that take such colours become
//! transitions. A place that no transition changes keeps its initial colours, so it prunes bindings as a guard does.

mod fixpoint;
mod join;
mod limits;
mod table;

use foldhash::HashSet;
use spelunk_ir::IdVec;

use self::join::Bindings;
use self::limits::{Budget, Node};
pub use self::limits::{Limits, Resource, TooLarge};
use super::{Colour, ColouredArc, ColouredNet, ColouredPlaceId, ColouredTransitionId, Value};
use crate::{Arc, Net, Place, PlaceId, Transition, TransitionId};

/// A place/transition net, and what its nodes stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unfolding {
    /// The net. Its nodes have ids such as `Msg(a,b)` and `take(x=3, y=a)`, and the lines of their coloured nodes.
    pub net: Net,
    /// The places of each coloured place, in the order of their colours. No token ever has another colour there.
    pub places: IdVec<ColouredPlaceId, Vec<(Colour, PlaceId)>>,
    /// The transitions of each coloured transition, in the order of their bindings. No other binding is ever enabled.
    pub transitions: IdVec<ColouredTransitionId, Vec<TransitionId>>,
}

/// Unfolds `net`.
///
/// # Errors
///
/// As soon as a limit is passed. Little memory is in use until then, since no node is built before all are known.
pub fn unfold(net: &ColouredNet, limits: &Limits) -> Result<Unfolding, TooLarge> {
    let mut budget = Budget::new(net, limits);
    let fixpoint = fixpoint::solve(net, &mut budget)?;
    let ids = net.places.iter().map(|place| &place.id).chain(net.transitions.iter().map(|transition| &transition.id));
    let mut builder = Builder {
        coloured: net,
        net: Net { name: net.name.clone(), ..Net::default() },
        places: IdVec::default(),
        ids: ids.cloned().collect(),
        budget,
    };
    for (place, colours) in fixpoint.colours.entries() {
        builder.place(place, colours)?;
    }
    let transitions = fixpoint.bindings.entries().map(|(id, bindings)| builder.transition(id, bindings));
    let transitions = transitions.collect::<Result<_, _>>()?;
    Ok(Unfolding { net: builder.net, places: builder.places, transitions })
}

struct Builder<'n> {
    coloured: &'n ColouredNet,
    net: Net,
    places: IdVec<ColouredPlaceId, Vec<(Colour, PlaceId)>>,
    /// The ids that are taken, beginning with those of the coloured net.
    ids: HashSet<String>,
    budget: Budget<'n>,
}

impl Builder<'_> {
    fn place(&mut self, id: ColouredPlaceId, colours: &[Colour]) -> Result<(), TooLarge> {
        let (node, place) = (Node::Place(id), &self.coloured.places[id]);
        let mut tokens = place.initial.evaluate(&place.domain, &[]).into_iter().peekable();
        let mut unfolded = Vec::with_capacity(colours.len());
        for &colour in colours {
            let initial = tokens.next_if(|&(marked, _)| marked == colour).map_or(0, |(_, count)| count);
            let (id, name) = self.spell(node, &place.id, place.name.as_deref(), &place.suffix(colour))?;
            unfolded
                .push((colour, self.net.places.push(Place { id, name, line: place.line, initial, capacity: None })));
        }
        self.places.push(unfolded);
        Ok(())
    }

    fn transition(&mut self, id: ColouredTransitionId, bindings: &Bindings) -> Result<Vec<TransitionId>, TooLarge> {
        let (node, transition) = (Node::Transition(id), &self.coloured.transitions[id]);
        let mut bindings: Vec<&[Value]> = (0..bindings.len()).map(|index| bindings.get(index)).collect();
        bindings.sort_unstable();
        let mut unfolded = Vec::with_capacity(bindings.len());
        for binding in bindings {
            let Some(inputs) = self.arcs(&transition.inputs, binding) else { continue };
            let outputs = self.arcs(&transition.outputs, binding).expect("the fixpoint has all that a binding gives");
            let (id, name) =
                self.spell(node, &transition.id, transition.name.as_deref(), &transition.suffix(binding))?;
            let line = transition.line;
            unfolded.push(self.net.transitions.push(Transition {
                id,
                name,
                line,
                inputs,
                outputs,
                ..Transition::default()
            }));
        }
        Ok(unfolded)
    }

    /// The arcs under `binding`, unless one of them has a colour that never reaches its place.
    fn arcs(&self, arcs: &[ColouredArc], binding: &[Value]) -> Option<Vec<Arc>> {
        let mut unfolded = Vec::with_capacity(arcs.len());
        for arc in arcs {
            let places = &self.places[arc.place];
            for (colour, weight) in arc.inscription.evaluate(&self.coloured.places[arc.place].domain, binding) {
                let position = places.binary_search_by_key(&colour, |&(colour, _)| colour).ok()?;
                unfolded.push(Arc { place: places[position].1, weight });
            }
        }
        Some(unfolded)
    }

    /// The id and the name of an unfolded node. Ids and constants may hold brackets and commas, so two can collide.
    fn spell(
        &mut self,
        node: Node,
        id: &str,
        name: Option<&str>,
        suffix: &str,
    ) -> Result<(String, Option<String>), TooLarge> {
        let (mut id, name) = ([id, suffix].concat(), name.map(|name| [name, suffix].concat()));
        self.budget.spend(node, Resource::Steps, (id.len() + name.as_ref().map_or(0, String::len)) as u64)?;
        while !suffix.is_empty() && !self.ids.insert(id.clone()) {
            id = format!("{id}#{}", self.ids.len());
        }
        Ok((id, name))
    }
}
