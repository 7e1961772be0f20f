//! The colours that may reach each place, and the bindings that may fire.
//!
//! This is the colour fixpoint of Bilgram, Jensen, Pedersen, Srba and Taankvist (Fundamenta Informaticae, 2022): forget
//! how many tokens there are, and that transitions remove them. Unlike the paper's, this one keeps exact sets and runs
//! semi-naively, as Datalog does. Colours enter the tables one at a time, and each is joined only with those before it,
//! so a binding is found exactly once, when the last colour that it needs arrives.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use spelunk_ir::IdVec;

use super::join::{Bindings, Join, Query};
use super::limits::{Budget, Node, Resource, TooLarge};
use super::table::Table;
use crate::coloured::{Colour, ColouredNet, ColouredPlaceId, ColouredTransitionId, Multiset, Value};

/// An over-approximation of a net's behaviour.
pub(super) struct Fixpoint {
    /// In increasing order. They include whatever the bindings give.
    pub colours: IdVec<ColouredPlaceId, Vec<Colour>>,
    /// Each meets its guard, but may take a colour that never comes.
    pub bindings: IdVec<ColouredTransitionId, Bindings>,
}

/// The colours that have been given to places.
#[derive(Default)]
struct Arrivals {
    seen: HashSet<(ColouredPlaceId, Colour)>,
    /// Those that are not yet in the tables.
    waiting: VecDeque<(ColouredPlaceId, Colour)>,
}

/// The patterns that take a given colour from a place or, for `None`, a colour that depends on the binding.
type Takers = HashMap<(ColouredPlaceId, Option<Colour>), Vec<(ColouredTransitionId, usize)>>;

struct Solver<'s, 'n> {
    net: &'n ColouredNet,
    budget: &'s mut Budget<'n>,
    queries: IdVec<ColouredTransitionId, Query<'n>>,
    tables: IdVec<ColouredPlaceId, Table>,
    bindings: IdVec<ColouredTransitionId, Bindings>,
    arrivals: Arrivals,
}

pub(super) fn solve<'n>(net: &'n ColouredNet, budget: &mut Budget<'n>) -> Result<Fixpoint, TooLarge> {
    let mut solver = Solver {
        net,
        budget,
        queries: net.transitions.ids().map(|id| Query::new(net, id)).collect(),
        tables: net.places.iter().map(|_| Table::default()).collect(),
        bindings: net.transitions.iter().map(|_| Bindings::default()).collect(),
        arrivals: Arrivals::default(),
    };
    solver.start()?;
    solver.saturate()?;
    let colours = solver.tables.iter_mut().map(|table| std::mem::take(table).into_sorted()).collect();
    Ok(Fixpoint { colours, bindings: solver.bindings })
}

impl Solver<'_, '_> {
    /// Finds the bindings that need only the colours of the initial marking.
    fn start(&mut self) -> Result<(), TooLarge> {
        for (id, place) in self.net.places.entries() {
            foresee(self.net, id, &place.initial, self.budget)?;
            self.budget.spend(Node::Place(id), Resource::Arcs, place.initial.width(&place.domain))?;
            self.arrivals.give(self.net, id, &place.initial, &[], self.budget)?;
        }
        while self.admit().is_some() {}
        self.net.transitions.ids().try_for_each(|transition| self.fire(transition, None))
    }

    fn saturate(&mut self) -> Result<(), TooLarge> {
        let mut takers = Takers::default();
        for (transition, query) in self.queries.entries() {
            for (index, pattern) in query.patterns.iter().enumerate() {
                takers.entry((pattern.place, pattern.ground())).or_default().push((transition, index));
            }
        }
        while let Some((place, colour)) = self.admit() {
            let lists = [takers.get(&(place, Some(colour))), takers.get(&(place, None))];
            for &(transition, pattern) in lists.into_iter().flatten().flatten() {
                self.fire(transition, Some((pattern, colour)))?;
            }
        }
        Ok(())
    }

    /// Moves the next colour into its table.
    fn admit(&mut self) -> Option<(ColouredPlaceId, Colour)> {
        let (place, colour) = self.arrivals.waiting.pop_front()?;
        self.tables[place].insert(&self.net.places[place].domain, colour);
        Some((place, colour))
    }

    /// Finds new bindings of `transition`, and sends their tokens on.
    fn fire(&mut self, transition: ColouredTransitionId, seed: Option<(usize, Colour)>) -> Result<(), TooLarge> {
        let bindings = &mut self.bindings[transition];
        let known = bindings.len();
        Join::new(&self.queries[transition], &self.tables, self.budget, bindings).run(seed)?;
        for index in known..bindings.len() {
            for arc in &self.net.transitions[transition].outputs {
                foresee(self.net, arc.place, &arc.inscription, self.budget)?;
                self.arrivals.give(self.net, arc.place, &arc.inscription, bindings.get(index), self.budget)?;
            }
        }
        Ok(())
    }
}

impl Arrivals {
    fn give(
        &mut self,
        net: &ColouredNet,
        place: ColouredPlaceId,
        term: &Multiset,
        binding: &[Value],
        budget: &mut Budget<'_>,
    ) -> Result<(), TooLarge> {
        let domain = &net.places[place].domain;
        for (colour, _) in term.evaluate(domain, binding) {
            if self.seen.insert((place, colour)) {
                budget.spend(Node::Place(place), Resource::Places, 1)?;
                self.waiting.push_back((place, colour));
            }
        }
        Ok(())
    }
}

/// Fails, before anything is spent on it, if one tuple of `term` has too many colours.
fn foresee(net: &ColouredNet, id: ColouredPlaceId, term: &Multiset, budget: &mut Budget<'_>) -> Result<(), TooLarge> {
    term.tuples.iter().try_for_each(|tuple| budget.foresee(id, tuple.width(&net.places[id].domain)))
}
