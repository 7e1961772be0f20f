//! Reductions that keep the number of markings, after Berthomieu, Le Botlan and Dal Zilio (SPIN 2018).
//!
//! Each rule puts one place in the stead of two, and keeps the equation between them. A marking of the original net is
//! reachable exactly if it solves the equations for some reachable marking of what is left. Rules that only preserve a
//! verdict, as those for checking do, would give wrong counts.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use spelunk_base::{IdVec, define_id};
use spelunk_ir::analyses::NetView;
use spelunk_ir::{MAX_TOKENS, VarId};
use spelunk_petri::{Arc, Net, PlaceId};

define_id! {
    /// A place of the original net, under its own number, or one that stands for two others.
    pub(super) Node
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Equation {
    Original,
    /// It has the tokens of both, which can be spread over them in any way.
    Sum(Node, Node),
    /// It has the tokens of the first. The second always has so many more.
    Twins(Node, Node, i64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    needs: i64,
    adds: i64,
}

type Transition = BTreeMap<Node, Change>;

/// The equations form a forest, whose roots are the places that are left and the constant ones.
pub(super) struct Reduction {
    pub equations: IdVec<Node, Equation>,
    pub parents: IdVec<Node, Option<Node>>,
    pub initial: IdVec<Node, i64>,
    transitions: Vec<Transition>,
}

impl From<VarId> for Node {
    fn from(place: VarId) -> Self {
        Self(place.0)
    }
}

impl Reduction {
    /// Applies the rules to a net with ordinary arcs as long as one fits and `go_on` agrees.
    pub fn new(net: &NetView, go_on: impl Fn() -> bool) -> Self {
        let change = |own: &spelunk_ir::Change| (own.variable.into(), Change { needs: own.needs, adds: own.adds });
        let mut reduction = Self {
            equations: net.initial.iter().map(|_| Equation::Original).collect(),
            parents: net.initial.iter().map(|_| None).collect(),
            initial: net.initial.iter().copied().collect(),
            transitions: net
                .firings
                .iter()
                .map(|firing| firing.transfer.changes.iter().map(change).collect())
                .collect(),
        };
        loop {
            reduction.tidy();
            let rules = [Self::twins, Self::chains, Self::cycles];
            let mut found = rules.iter().map(|rule| rule(&reduction));
            let Some(equations) = found.find(|equations| !equations.is_empty()).filter(|_| go_on()) else {
                return reduction;
            };
            if !reduction.apply(equations) {
                return reduction;
            }
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = Node> {
        self.parents.ids().filter(|&node| self.parents[node].is_none())
    }

    /// How many times two places have been merged.
    pub fn sums(&self) -> usize {
        self.equations.iter().filter(|equation| matches!(equation, Equation::Sum(..))).count()
    }

    /// The net that is left, whose places are the [roots](Self::roots).
    pub fn residue(&self) -> Net {
        let mut net = Net::default();
        let mut add = |root: Node| {
            let place =
                spelunk_petri::Place { id: root.0.to_string(), initial: self.initial[root], ..Default::default() };
            (root, net.places.push(place))
        };
        let places: HashMap<Node, PlaceId> = self.roots().map(&mut add).collect();
        for (number, transition) in self.transitions.iter().enumerate() {
            let arcs = |weight: fn(&Change) -> i64| {
                let arcs = transition.iter().map(|(root, change)| Arc { place: places[root], weight: weight(change) });
                arcs.filter(|arc| arc.weight > 0).collect()
            };
            let (inputs, outputs) = (arcs(|change| change.needs), arcs(|change| change.needs + change.adds));
            net.transitions.push(spelunk_petri::Transition {
                id: number.to_string(),
                inputs,
                outputs,
                ..Default::default()
            });
        }
        net
    }

    /// Drops the arcs of constant places, and the transitions that add no marking.
    fn tidy(&mut self) {
        loop {
            let changed = self.transitions.iter().flatten().filter(|(_, change)| change.adds != 0);
            let (varying, before) = (HashSet::from_iter(changed.map(|(&place, _)| place)), self.transitions.len());
            self.transitions.retain_mut(|transition| {
                let mut constant = transition.extract_if(.., |place, _| !varying.contains(place));
                let is_enabled = constant.all(|(place, change)| change.needs <= self.initial[place]);
                is_enabled && transition.values().any(|change| change.adds != 0)
            });
            if self.transitions.len() == before {
                break;
            }
        }
        self.transitions.sort_unstable();
        self.transitions.dedup();
    }

    /// Places that every transition changes alike.
    fn twins(&self) -> Vec<Equation> {
        let mut effects = BTreeMap::<Node, Vec<(usize, i64)>>::new();
        for (number, transition) in self.transitions.iter().enumerate() {
            for (&place, change) in transition.iter().filter(|(_, change)| change.adds != 0) {
                effects.entry(place).or_default().push((number, change.adds));
            }
        }
        let mut alike = IndexMap::<_, Vec<Node>>::new();
        effects.into_iter().for_each(|(place, effect)| alike.entry(effect).or_default().push(place));
        let twins = |&[one, other]: &[Node; 2]| match self.initial[other] - self.initial[one] {
            surplus @ 0.. => Equation::Twins(one, other, surplus),
            lack => Equation::Twins(other, one, -lack),
        };
        alike.values().flat_map(|places| places.as_chunks().0).map(twins).collect()
    }

    /// A place that starts empty, and gets tokens only by a move from one other. That move can wait until they are needed.
    fn chains(&self) -> Vec<Equation> {
        let mut givers = HashMap::<Node, usize>::default();
        for (&place, _) in self.transitions.iter().flatten().filter(|(_, change)| change.needs + change.adds > 0) {
            *givers.entry(place).or_default() += 1;
        }
        let is_chain = |(_, to): &(Node, Node)| givers[to] == 1 && self.initial[*to] == 0;
        self.moves().filter(is_chain).map(|(from, to)| Equation::Sum(from, to)).collect()
    }

    /// Places between which moves lead both ways.
    fn cycles(&self) -> Vec<Equation> {
        let mut targets = HashMap::<Node, Vec<Node>>::default();
        self.moves().for_each(|(from, to)| targets.entry(from).or_default().push(to));
        let leads_back = |&(from, to): &(Node, Node)| {
            let (mut open, mut seen) = (vec![to], HashSet::default());
            while let Some(place) = open.pop().filter(|_| !seen.contains(&from)) {
                open.extend(targets.get(&place).into_iter().flatten().filter(|&&next| seen.insert(next)));
            }
            seen.contains(&from)
        };
        self.moves().filter(leads_back).map(|(from, to)| Equation::Sum(from, to)).collect()
    }

    /// The transitions that take one token from a place and put it into another, and do nothing else.
    fn moves(&self) -> impl Iterator<Item = (Node, Node)> {
        self.transitions.iter().filter(|transition| transition.len() == 2).filter_map(|transition| {
            let with = |wanted| transition.iter().find(|&(_, &change)| change == wanted).map(|(&place, _)| place);
            with(Change { needs: 1, adds: -1 }).zip(with(Change { needs: 0, adds: 1 }))
        })
    }

    /// Applies those of `equations` that share no place with an earlier one, and returns whether there were any.
    fn apply(&mut self, equations: Vec<Equation>) -> bool {
        let before = self.equations.len();
        for equation in equations {
            let (one, other, tokens) = match equation {
                Equation::Sum(one, other) => (one, other, self.initial[one] + self.initial[other]),
                Equation::Twins(one, other, _) => (one, other, self.initial[one]),
                Equation::Original => unreachable!("no rule makes a place of the original net"),
            };
            if self.parents[one].is_none() && self.parents[other].is_none() && tokens <= MAX_TOKENS {
                let parent = Some(self.equations.push(equation));
                (self.parents[one], self.parents[other]) = (parent, parent);
                self.parents.push(None);
                self.initial.push(tokens);
            }
        }
        self.transitions = self.transitions.iter().map(|transition| self.renamed(transition)).collect();
        self.equations.len() > before
    }

    fn renamed(&self, transition: &Transition) -> Transition {
        let change = |place| transition.get(&place).copied().unwrap_or_default();
        let rename = |&place: &Node| match self.parents[place].map(|parent| (parent, self.equations[parent])) {
            Some((parent, Equation::Sum(one, other))) => {
                let (one, other) = (change(one), change(other));
                (parent, Change { needs: one.needs + other.needs, adds: one.adds + other.adds })
            }
            Some((parent, Equation::Twins(kept, twin, surplus))) => {
                (parent, Change { needs: change(kept).needs.max(change(twin).needs - surplus), ..change(kept) })
            }
            _ => (place, change(place)),
        };
        transition.keys().map(rename).filter(|(_, change)| *change != Change::default()).collect()
    }
}
