//! Random nets, made of state machines that synchronise. Each machine conserves its coins, which gives the facts.

use std::collections::BTreeMap;

use super::{Dice, MAX_STATES};
use crate::{Change, Command, Dependency, MAX_TOKENS, Model, Range, Role, Transfer, VarId, Variable};

/// A model of transfers with weights and self-loops. Its bounds and dependencies are true, and its units often are.
///
/// About one in six has a place that may grow for ever; the others have at most [`MAX_STATES`] states. About one in
/// eight has over 64 places and commands, and half of those have over 256.
pub fn net(seed: u64) -> Model {
    let mut builder = Builder { dice: Dice::new(seed), model: Model::default(), machines: Vec::new() };
    builder.machines();
    let mut transitions = builder.transitions();
    builder.side_places(&mut transitions);
    if !builder.dice.one_in(4) {
        builder.facts();
    }
    let Builder { mut dice, mut model, .. } = builder;
    dice.0.shuffle(&mut transitions);
    for (index, arcs) in transitions.into_iter().enumerate() {
        let change = |(variable, (needs, gives))| Change { variable, needs, adds: gives - needs };
        let transfer = Transfer { changes: arcs.into_iter().map(change).collect() };
        let (guard, effect) = (transfer.guard(), transfer.effect());
        model.commands.push(Command { label: format!("t{index}"), guard, effect, ..Command::default() });
    }
    model.source.name = "random net".into();
    model
}

/// What a transition takes from each place and gives to it.
type Arcs = BTreeMap<VarId, (i64, i64)>;

/// The most tokens in a place that is only ever drained.
const FUEL: i64 = 3;

struct Machine {
    coins: i64,
    /// Each place, with the tokens that one coin is worth there. The first has a multiple of every other worth.
    places: Vec<(VarId, i64)>,
}

struct Builder {
    dice: Dice,
    model: Model,
    machines: Vec<Machine>,
}

impl Builder {
    fn place(&mut self, tokens: i64) -> VarId {
        let (name, range) = (format!("p{}", self.model.variables.len()), Range::new(0, MAX_TOKENS));
        self.model.variables.push(Variable { name, role: Role::Tokens, range, is_array: false, initial: vec![tokens] })
    }

    fn machines(&mut self) {
        let mut sizes = match self.dice.below(16) {
            0 => vec![(self.dice.count(65, 130), 1)],
            1 => vec![(self.dice.count(257, 300), 1)],
            _ => Vec::new(),
        };
        sizes.extend((0..self.dice.count(2, 6)).map(|_| (self.dice.count(2, 5), self.dice.pick(&[1, 1, 1, 2, 3, 9]))));
        let mut room = MAX_STATES / (FUEL as usize + 1);
        for (size, coins) in sizes {
            let markings = (1..=coins as usize).fold(1, |ways, coin| ways * (size - 1 + coin) / coin);
            if markings <= room {
                room /= markings;
                self.machine(size, coins);
            }
        }
    }

    fn machine(&mut self, size: usize, coins: i64) {
        let worths = self.dice.pick::<&[i64]>(&[&[1], &[1], &[1], &[1], &[2, 1], &[6, 3, 1], &[300, 1]]);
        let places =
            (0..size).map(|index| (self.place(0), if index == 0 { worths[0] } else { self.dice.pick(worths) }));
        let places: Vec<_> = places.collect();
        let is_scattered = self.dice.one_in(3);
        for _ in 0..coins {
            let (place, worth) = if is_scattered { self.dice.pick(&places) } else { places[0] };
            self.model.variables[place].initial[0] += worth;
        }
        self.machines.push(Machine { coins, places });
    }

    /// A cycle through each machine and some more moves, of which some also move or test a coin elsewhere.
    fn transitions(&mut self) -> Vec<Arcs> {
        let mut transitions = Vec::new();
        for Machine { places, .. } in &self.machines {
            for index in 0..places.len() + self.dice.below(4) {
                let is_extra = index >= places.len();
                let to = if is_extra { self.dice.pick(places) } else { places[(index + 1) % places.len()] };
                let mut moves = vec![(places[index % places.len()], to)];
                while self.dice.one_in(if is_extra { 2 } else { 2 * places.len() as u32 }) {
                    let other = &self.machines[self.dice.below(self.machines.len())].places;
                    let from = self.dice.pick(other);
                    moves.push((from, if self.dice.one_in(2) { from } else { self.dice.pick(other) }));
                }
                let mut arcs = Arcs::new();
                for ((from, taken), (to, given)) in moves {
                    arcs.entry(from).or_default().0 += taken;
                    arcs.entry(to).or_default().1 += given;
                }
                transitions.push(arcs);
            }
        }
        transitions
    }

    /// Places outside the machines: one that is only drained, one that is only tested, and one that is filled.
    fn side_places(&mut self, transitions: &mut [Arcs]) {
        let filled = [(0, self.dice.pick(&[1, 1, 2, 50])), (1, 0)];
        for (rarity, tokens, arcs) in [(3, FUEL, &[(1, 0), (2, 1)]), (5, 2, &[(2, 2), (3, 3)]), (6, 0, &filled)] {
            if self.dice.one_in(rarity) {
                let place = self.place(tokens);
                for &arc in arcs {
                    transitions[self.dice.below(transitions.len())].entry(place).or_insert(arc);
                }
            }
        }
    }

    fn facts(&mut self) {
        let facts = &mut self.model.facts;
        for Machine { coins, places } in &self.machines {
            if !self.dice.one_in(3) {
                facts.bounds.extend(places.iter().map(|&(place, worth)| (place, coins * worth)));
            }
            let has_dependency = self.dice.one_in(2);
            if has_dependency {
                let (variable, scale) = places[0];
                let terms = places[1..].iter().map(|&(place, worth)| (-scale / worth, place)).collect();
                facts.dependencies.push(Dependency { variable, constant: coins * scale, terms });
            }
            let is_safe = *coins == 1 && places[0].1 == 1;
            if is_safe != self.dice.one_in(6) {
                let first = usize::from(has_dependency || self.dice.one_in(2));
                facts.units.push(places[first..].iter().map(|&(place, _)| place).collect());
            }
        }
    }
}
