//! The classes of nets that the arcs alone decide, as Murata (Proc. IEEE 1989) defines them.

use std::fmt;

use spelunk_ir::{Id, IdVec};

use crate::{Arc, ArcKind, Net, PlaceId, TransitionId};

/// A structural property of a net.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// All arcs are inputs and outputs of weight 1, and there are no capacities or priorities.
    Ordinary,
    /// Ordinary, and each transition has one input and one output.
    StateMachine,
    /// Ordinary, and each place has one input and one output.
    MarkedGraph,
    /// Ordinary, and transitions that share an input have no other.
    FreeChoice,
    /// Ordinary, and transitions that share an input share all.
    ExtendedFreeChoice,
    /// No transition has a read arc, or gives to a place that it takes from.
    Pure,
    /// No transition changes the total number of tokens.
    Conservative,
    /// Inputs and outputs lead from every node to every other. A read arc counts as both.
    StronglyConnected,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ordinary => "ordinary",
            Self::StateMachine => "state machine",
            Self::MarkedGraph => "marked graph",
            Self::FreeChoice => "free choice",
            Self::ExtendedFreeChoice => "extended free choice",
            Self::Pure => "pure",
            Self::Conservative => "conservative",
            Self::StronglyConnected => "strongly connected",
        })
    }
}

/// For each place, the transitions on one side of it.
type Side = IdVec<PlaceId, Vec<TransitionId>>;

impl Net {
    /// The classes that the net is in.
    pub fn classes(&self) -> Vec<Class> {
        let (takers, givers) = (self.side(ArcKind::Input), self.side(ArcKind::Output));
        let all = || self.transitions.iter();
        let is_plain = |(kind, arc): (_, Arc)| matches!(kind, ArcKind::Input | ArcKind::Output) && arc.weight == 1;
        let is_ordinary = all().flat_map(|transition| transition.arcs()).all(is_plain)
            && self.priorities.is_empty()
            && self.places.iter().all(|place| place.capacity.is_none());
        let is_alone = |&taker: &TransitionId| self.transitions[taker].inputs.len() == 1;
        // Transitions with equal inputs have the same first one, so each is compared in full only once.
        let leader = |taker: TransitionId| takers[self.transitions[taker].inputs[0].place][0];
        let is_clustered = takers.iter().all(|takers| takers.iter().all(|&taker| leader(taker) == leader(takers[0])))
            && all().all(|transition| {
                transition
                    .inputs
                    .first()
                    .is_none_or(|arc| self.transitions[takers[arc.place][0]].inputs == transition.inputs)
            });
        let total = |arcs: &[Arc]| arcs.iter().map(|arc| arc.weight).sum::<i64>();
        let loops = |place, taker: &TransitionId| givers[place].binary_search(taker).is_ok();
        let verdicts = [
            (Class::Ordinary, is_ordinary),
            (
                Class::StateMachine,
                is_ordinary && all().all(|transition| transition.inputs.len() == 1 && transition.outputs.len() == 1),
            ),
            (Class::MarkedGraph, is_ordinary && takers.iter().chain(givers.iter()).all(|side| side.len() == 1)),
            (
                Class::FreeChoice,
                is_ordinary && takers.iter().all(|rivals| rivals.len() < 2 || rivals.iter().all(is_alone)),
            ),
            (Class::ExtendedFreeChoice, is_ordinary && is_clustered),
            (Class::Pure, takers.entries().all(|(place, takers)| !takers.iter().any(|taker| loops(place, taker)))),
            (
                Class::Conservative,
                all().all(|transition| {
                    transition.resets.is_empty() && total(&transition.inputs) == total(&transition.outputs)
                }),
            ),
            (Class::StronglyConnected, self.spans(&takers, ArcKind::Output) && self.spans(&givers, ArcKind::Input)),
        ];
        verdicts.into_iter().filter_map(|(class, holds)| holds.then_some(class)).collect()
    }

    /// The places that `transition` has arcs of this kind with, or read arcs.
    fn neighbours(&self, transition: TransitionId, kind: ArcKind) -> impl Iterator<Item = PlaceId> {
        let arcs = self.transitions[transition].arcs();
        arcs.filter(move |(found, _)| [kind, ArcKind::Read].contains(found)).map(|(_, arc)| arc.place)
    }

    fn side(&self, kind: ArcKind) -> Side {
        let mut side: Side = vec![Vec::new(); self.places.len()].into();
        for transition in self.transitions.ids() {
            self.neighbours(transition, kind).for_each(|place| side[place].push(transition));
        }
        side
    }

    /// Whether there is a first place, and it leads to all nodes by way of `side` and the arcs of the kind `onward`.
    fn spans(&self, side: &Side, onward: ArcKind) -> bool {
        let (mut places, mut transitions) = (vec![false; self.places.len()], vec![false; self.transitions.len()]);
        let mut open = Vec::from_iter(self.places.ids().next());
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut places[place.index()], true) {
                let fresh = side[place]
                    .iter()
                    .filter(|transition| !std::mem::replace(&mut transitions[transition.index()], true));
                open.extend(fresh.flat_map(|&transition| self.neighbours(transition, onward)));
            }
        }
        !places.is_empty() && !places.contains(&false) && !transitions.contains(&false)
    }
}
