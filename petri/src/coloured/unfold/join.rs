//! Finds the bindings of one transition that meet its guard and take only colours from the tables.
//!
//! This is backtracking that fails first (Haralick and Elliott, 1980). Each step tests the guard as far as the bound
//! variables decide it, and then branches on whatever has the fewest choices: the rows that fit an input tuple, or the
//! values that the guard's comparisons leave to a variable. So an equality binds a variable without any search.

use std::ops::Range;

use spelunk_ir::{Id, IdVec};

use super::limits::{Budget, Node, Resource, TooLarge};
use super::table::Table;
use crate::coloured::{
    Colour, ColouredNet, ColouredPlaceId, ColouredTransition, ColouredTransitionId, Comparison, Component, Domain,
    Guard, Scalar, Tuple, Value, VariableId,
};

/// No sort is large enough to have this value.
const UNBOUND: Value = Value::MAX;

/// One colour that a transition needs in a place.
pub(super) struct Pattern<'n> {
    pub place: ColouredPlaceId,
    domain: &'n Domain,
    /// Constants and shifted variables only.
    scalars: Vec<Scalar>,
}

/// Necessary conditions for a binding of a transition to fire.
pub(super) struct Query<'n> {
    id: ColouredTransitionId,
    transition: &'n ColouredTransition,
    pub patterns: Vec<Pattern<'n>>,
    conjuncts: Vec<&'n Guard>,
    /// The work of looking at all the conditions once.
    steps: u64,
    /// The arcs of one binding.
    arcs: u64,
}

/// A search for the bindings of a query.
pub(super) struct Join<'j, 'n> {
    query: &'j Query<'n>,
    tables: &'j IdVec<ColouredPlaceId, Table>,
    budget: &'j mut Budget<'n>,
    binding: Vec<Value>,
    /// The bound variables, in the order in which they were bound.
    trail: Vec<VariableId>,
    /// The pattern that is the first to take a given colour.
    seed: Option<(usize, Colour)>,
    found: &'j mut Bindings,
}

/// The bindings of one transition, end to end.
#[derive(Default)]
pub(super) struct Bindings {
    values: Vec<Value>,
    len: usize,
}

enum Branch<'j> {
    Rows(&'j Pattern<'j>, &'j [Colour]),
    Values(VariableId, Range<Value>),
    Complete,
    Dead,
}

impl<'n> Pattern<'n> {
    /// One of the colours of `tuple`. A class does not tell the value that it came from, so it gives no pattern.
    fn new(place: ColouredPlaceId, domain: &'n Domain, tuple: &Tuple) -> Option<Self> {
        let scalar = |component: &Component| match component {
            Component::One(Scalar::Class(..)) => None,
            Component::One(scalar) => Some(scalar.clone()),
            Component::All => Some(Scalar::Constant(0)),
        };
        Some(Self { place, domain, scalars: tuple.components.iter().map(scalar).collect::<Option<_>>()? })
    }

    /// Its colour, if it has no variables.
    pub fn ground(&self) -> Option<Colour> {
        self.scalars.iter().all(|scalar| scalar.variable().is_none()).then(|| self.colour(&[]))
    }

    fn colour(&self, binding: &[Value]) -> Colour {
        self.domain.colour(self.scalars.iter().map(|scalar| scalar.evaluate(binding)))
    }
}

impl<'n> Query<'n> {
    pub fn new(net: &'n ColouredNet, id: ColouredTransitionId) -> Self {
        let transition = &net.transitions[id];
        let mut patterns = Vec::new();
        for arc in &transition.inputs {
            let domain = &net.places[arc.place].domain;
            patterns.extend(arc.inscription.tuples.iter().filter_map(|tuple| Pattern::new(arc.place, domain, tuple)));
        }
        let widths = (transition.inputs.iter().chain(&transition.outputs))
            .map(|arc| arc.inscription.width(&net.places[arc.place].domain));
        let looks: usize = patterns.iter().map(|pattern| 1 + pattern.scalars.len()).sum();
        Self {
            id,
            transition,
            patterns,
            conjuncts: transition.guard.conjuncts(),
            steps: (looks + transition.variables.len() + size(&transition.guard)) as u64,
            arcs: widths.fold(0, u64::saturating_add),
        }
    }
}

impl Bindings {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, index: usize) -> &[Value] {
        let width = self.values.len() / self.len;
        &self.values[index * width..][..width]
    }
}

impl<'j, 'n> Join<'j, 'n> {
    pub fn new(
        query: &'j Query<'n>,
        tables: &'j IdVec<ColouredPlaceId, Table>,
        budget: &'j mut Budget<'n>,
        found: &'j mut Bindings,
    ) -> Self {
        let binding = vec![UNBOUND; query.transition.variables.len()];
        Self { query, tables, budget, binding, trail: Vec::new(), seed: None, found }
    }

    /// Finds all the bindings, or with a `seed` those in which that pattern, and none before it, takes that colour.
    pub fn run(mut self, seed: Option<(usize, Colour)>) -> Result<(), TooLarge> {
        self.seed = seed;
        match seed {
            Some((pattern, colour)) => self.try_row(&self.query.patterns[pattern], colour),
            None => self.search(),
        }
    }

    fn search(&mut self) -> Result<(), TooLarge> {
        self.spend(Resource::Steps, self.query.steps)?;
        match self.branch() {
            Branch::Rows(pattern, rows) => rows.iter().try_for_each(|&row| self.try_row(pattern, row)),
            Branch::Values(variable, values) => {
                for value in values {
                    self.binding[variable.index()] = value;
                    self.search()?;
                }
                self.binding[variable.index()] = UNBOUND;
                Ok(())
            }
            Branch::Complete => self.record(),
            Branch::Dead => Ok(()),
        }
    }

    fn try_row(&mut self, pattern: &Pattern<'_>, row: Colour) -> Result<(), TooLarge> {
        self.spend(Resource::Steps, 1 + pattern.scalars.len() as u64)?;
        let mark = self.trail.len();
        if pattern.scalars.iter().zip(pattern.domain.values(row)).all(|(scalar, value)| self.unify(scalar, value)) {
            self.search()?;
        }
        self.trail.drain(mark..).for_each(|variable| self.binding[variable.index()] = UNBOUND);
        Ok(())
    }

    fn unify(&mut self, scalar: &Scalar, value: Value) -> bool {
        match (self.known(scalar), scalar) {
            (None, Scalar::Variable(shifted)) => {
                self.binding[shifted.variable.index()] = shifted.solve(value);
                self.trail.push(shifted.variable);
                true
            }
            (known, _) => known == Some(value),
        }
    }

    fn record(&mut self) -> Result<(), TooLarge> {
        if let Some((seed, colour)) = self.seed {
            let (earlier, place) = (&self.query.patterns[..seed], self.query.patterns[seed].place);
            if earlier.iter().any(|pattern| pattern.place == place && pattern.colour(&self.binding) == colour) {
                return Ok(());
            }
        }
        self.spend(Resource::Transitions, 1)?;
        self.spend(Resource::Arcs, self.query.arcs)?;
        self.found.values.extend(&self.binding);
        self.found.len += 1;
        Ok(())
    }

    /// The narrowest way to bind more variables.
    fn branch(&self) -> Branch<'j> {
        if !self.may_hold(&self.query.transition.guard) {
            return Branch::Dead;
        }
        let (mut best, mut fewest) = (Branch::Complete, usize::MAX);
        for pattern in &self.query.patterns {
            let (table, known) = (&self.tables[pattern.place], pattern.scalars.iter().map(|scalar| self.known(scalar)));
            if known.clone().any(|value| value.is_none()) {
                let rows = table.candidates(known);
                if rows.len() < fewest {
                    (best, fewest) = (Branch::Rows(pattern, rows), rows.len());
                }
            } else if !table.contains(pattern.colour(&self.binding)) {
                return Branch::Dead;
            }
        }
        for (variable, values) in self.intervals() {
            if values.len() < fewest {
                (fewest, best) = (values.len(), Branch::Values(variable, values));
            }
        }
        best
    }

    /// For each unbound variable, an interval that holds the values which the conjuncts allow.
    fn intervals(&self) -> Vec<(VariableId, Range<Value>)> {
        let variables = self.query.transition.variables.entries().filter(|(id, _)| self.binding[id.index()] == UNBOUND);
        let mut intervals: Vec<_> = variables.map(|(id, variable)| (id, 0..variable.sort.size())).collect();
        for (variable, allowed) in self.query.conjuncts.iter().filter_map(|conjunct| self.restriction(conjunct)) {
            let position = intervals.partition_point(|(id, _)| *id < variable);
            let (_, values) = &mut intervals[position];
            *values = values.start.max(allowed.start)..values.end.min(allowed.end);
        }
        intervals
    }

    /// What a comparison between a known value and an unbound variable leaves to that variable.
    fn restriction(&self, conjunct: &Guard) -> Option<(VariableId, Range<Value>)> {
        let Guard::Compare(left, comparison, right) = conjunct else { return None };
        let (open, value, is_left) = match (self.known(left), self.known(right), left, right) {
            (None, Some(value), Scalar::Variable(open), _) => (open, value, true),
            (Some(value), None, _, Scalar::Variable(open)) => (open, value, false),
            _ => return None,
        };
        let values = match (comparison, open.by, is_left) {
            (Comparison::Equal, ..) => open.solve(value)..open.solve(value) + 1,
            (Comparison::Less, 0, true) => 0..value,
            (Comparison::Less, 0, false) => value + 1..open.size,
            (Comparison::LessOrEqual, 0, true) => 0..value + 1,
            (Comparison::LessOrEqual, 0, false) => value..open.size,
            _ => return None,
        };
        Some((open.variable, values))
    }

    /// Whether `guard` holds if every comparison with an unbound variable does.
    fn may_hold(&self, guard: &Guard) -> bool {
        match guard {
            Guard::Compare(left, _, right) => {
                self.known(left).is_none() || self.known(right).is_none() || guard.holds(&self.binding)
            }
            Guard::And(guards) => guards.iter().all(|guard| self.may_hold(guard)),
            Guard::Or(guards) => guards.iter().any(|guard| self.may_hold(guard)),
        }
    }

    fn known(&self, scalar: &Scalar) -> Option<Value> {
        let is_known = scalar.variable().is_none_or(|variable| self.binding[variable.index()] != UNBOUND);
        is_known.then(|| scalar.evaluate(&self.binding))
    }

    fn spend(&mut self, resource: Resource, amount: u64) -> Result<(), TooLarge> {
        self.budget.spend(Node::Transition(self.query.id), resource, amount)
    }
}

fn size(guard: &Guard) -> usize {
    match guard {
        Guard::Compare(..) => 2,
        Guard::And(guards) | Guard::Or(guards) => 1 + guards.iter().map(size).sum::<usize>(),
    }
}
