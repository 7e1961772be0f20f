//! Small coloured nets that use every kind of term.

use std::collections::BTreeMap;

use fastrand::Rng;
use spelunk_ir::IdVec;

use crate::coloured::{
    ColouredArc, ColouredNet, ColouredPlace, ColouredPlaceId, ColouredTransition, Comparison, Component, Difference,
    Domain, Guard, Multiset, Scalar, Shifted, Sort, Tuple, Variable, VariableId,
};

const MOST_VARIABLES: usize = 4;

/// A net of a few nodes over sorts of a few values. Most are bounded, since transitions tend to give what they take.
pub fn net(seed: u64) -> ColouredNet {
    let mut generator = Generator { rng: spelunk_ir::random::rng(seed), sorts: Vec::new(), variables: None };
    generator.sorts = (0..generator.rng.u32(1..=2)).map(|index| generator.sort(index)).collect();
    let mut net = ColouredNet { name: format!("random {seed}"), ..ColouredNet::default() };
    net.places = (0..generator.rng.u32(2..=4)).map(|index| generator.place(index)).collect();
    net.transitions = (0..generator.rng.u32(2..=5)).map(|index| generator.transition(index, &net.places)).collect();
    net
}

struct Generator {
    rng: Rng,
    sorts: Vec<Sort>,
    /// Those of the transition that is being made. Each is made when a term first uses it.
    variables: Option<IdVec<VariableId, Variable>>,
}

type Places = IdVec<ColouredPlaceId, ColouredPlace>;
type Side = BTreeMap<ColouredPlaceId, Multiset>;

impl Generator {
    fn one_in(&mut self, cases: u32) -> bool {
        self.rng.u32(..cases) == 0
    }

    fn sort(&mut self, index: u32) -> Sort {
        let size = if self.one_in(10) { 1 } else { self.rng.u32(2..=4) };
        if self.rng.bool() {
            return Sort::Range { start: self.rng.i64(-1..=1), size };
        }
        Sort::enumeration(format!("S{index}"), ('a'..).take(size as usize).map(String::from).collect())
    }

    fn any_sort(&mut self) -> Sort {
        self.sorts[self.rng.u32(..self.sorts.len() as u32) as usize].clone()
    }

    fn place(&mut self, index: u32) -> ColouredPlace {
        let arity = [0, 1, 1, 1, 2, 2, 2, 3][self.rng.u32(..8) as usize];
        let domain = Domain { sorts: (0..arity).map(|_| self.any_sort()).collect() };
        let mut initial = Multiset::default();
        for _ in 0..self.rng.u32(u32::from(index == 0)..=3) {
            initial.add(self.summand(&domain, 6));
        }
        ColouredPlace { id: format!("P{index}"), domain, initial, ..ColouredPlace::default() }
    }

    fn transition(&mut self, index: u32, places: &Places) -> ColouredTransition {
        self.variables = Some(IdVec::default());
        let (mut inputs, mut outputs) = (Side::new(), Side::new());
        let taken = if self.one_in(40) { 0 } else { self.rng.u32(1..=2) };
        (0..taken).for_each(|_| self.add_arc(&mut inputs, places, 10));
        let given = if self.one_in(8) { self.rng.u32(0..=2) } else { taken };
        (0..given).for_each(|_| self.add_arc(&mut outputs, places, 30));
        if self.one_in(3) {
            let mut read = Side::new();
            self.add_arc(&mut read, places, 10);
            for (place, term) in read {
                inputs.entry(place).or_default().add(term.clone());
                outputs.entry(place).or_default().add(term);
            }
        }
        let guard = Guard::And((0..self.rng.u32(0..=2)).map(|_| self.guard(2)).collect());
        let arcs =
            |side: Side| side.into_iter().map(|(place, inscription)| ColouredArc { place, inscription }).collect();
        ColouredTransition {
            id: format!("t{index}"),
            variables: self.variables.take().unwrap_or_default(),
            guard,
            inputs: arcs(inputs),
            outputs: arcs(outputs),
            ..ColouredTransition::default()
        }
    }

    fn add_arc(&mut self, side: &mut Side, places: &Places, rarity: u32) {
        let place = ColouredPlaceId(self.rng.u32(..places.len() as u32));
        side.entry(place).or_default().add(self.summand(&places[place].domain, rarity));
    }

    /// Mostly one token. Each way to have more comes once in `rarity` times.
    fn summand(&mut self, domain: &Domain, rarity: u32) -> Multiset {
        if self.one_in(rarity) {
            let mut left = self.summand(domain, rarity);
            left.add(self.summand(domain, rarity));
            return Difference { left, right: self.summand(domain, rarity) }.into();
        }
        let weight = if self.one_in(rarity) { 2 } else { 1 };
        let component = |sort| if self.one_in(rarity) { Component::All } else { Component::One(self.scalar(sort)) };
        Tuple { weight, components: domain.sorts.iter().map(component).collect() }.into()
    }

    fn scalar(&mut self, sort: &Sort) -> Scalar {
        let source = self.one_in(12).then(|| self.any_sort());
        let shifted = if self.one_in(6) { None } else { self.shifted(source.as_ref().unwrap_or(sort)) };
        match (shifted, source) {
            (None, _) => Scalar::Constant(self.rng.u32(..sort.size())),
            (Some(shifted), None) => Scalar::Variable(shifted),
            (Some(shifted), Some(_)) => {
                Scalar::Class(shifted, (0..shifted.size).map(|_| self.rng.u32(..sort.size())).collect())
            }
        }
    }

    /// An old or a new variable of `sort`, if there may be one.
    fn shifted(&mut self, sort: &Sort) -> Option<Shifted> {
        let (wants_new, size) = (self.one_in(3), sort.size());
        let by = if self.one_in(4) { self.rng.u32(..size) } else { 0 };
        let variables = self.variables.as_mut()?;
        let old: Vec<_> = variables.ids().filter(|&id| variables[id].sort == *sort).collect();
        let variable = if (wants_new || old.is_empty()) && variables.len() < MOST_VARIABLES {
            variables.push(Variable { name: format!("x{}", variables.len()), sort: sort.clone() })
        } else {
            self.rng.choice(old)?
        };
        Some(Shifted { variable, by, size })
    }

    fn guard(&mut self, depth: u32) -> Guard {
        use Comparison::{Equal, Less, LessOrEqual, Unequal};
        if depth > 0 && self.one_in(4) {
            let guard = Guard::Or((0..self.rng.u32(1..=3)).map(|_| self.guard(depth - 1)).collect());
            return if self.one_in(4) { !guard } else { guard };
        }
        let (sort, comparison) = (self.any_sort(), [Equal, Unequal, Less, LessOrEqual][self.rng.u32(..4) as usize]);
        Guard::Compare(self.scalar(&sort), comparison, self.scalar(&sort))
    }
}
