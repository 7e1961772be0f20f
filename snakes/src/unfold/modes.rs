//! The modes of transitions, each worked out once.
//!
//! A transition matches its patterns one after the other. Each way to match the first few is a node of a trie, whose leaves
//! are the modes, but for the multisets of flushes.

use std::sync::Arc;

use foldhash::HashMap;
use spelunk_ir::{IdVec, define_id};

use crate::net::{Input, Net, Output, PlaceId, TOKEN, Term, Transition, TransitionId};
use crate::python::{Cell, Count, Halt, Machine, Marking, Name, NoMarking, Operand, Value};

/// The work that a new cell or node stands for. A cell makes every state wider, and a mode becomes a command.
const CELL_WORK: u64 = 256;
const NODE_WORK: u64 = 16;
/// A token has no more parts and characters.
const MOST_PARTS: usize = 1 << 16;

/// The tokens that a mode gives to each place.
type Given = Vec<(PlaceId, Value, Count)>;

define_id! {
    /// A way to match the first patterns of a transition.
    pub NodeId
}

pub type Tokens = Vec<(Cell, u64)>;

#[derive(Debug)]
pub struct Node {
    pub transition: TransitionId,
    pub variables: Vec<(Name, Value)>,
    matched: Vec<Cell>,
    pub next: Next,
    /// In a leaf, the tokens that have to be there, and those that are taken.
    pub needs: Tokens,
    pub takes: Tokens,
}

/// What the next pattern may match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    Leaf,
    Only(Cell),
    Any(PlaceId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Disabled,
    /// It gives these tokens.
    Fires(Arc<[(Cell, Count)]>),
    Raises(String),
    Postponed,
}

/// A pattern, and which input of its transition it is part of.
#[derive(Debug)]
struct Pattern {
    place: PlaceId,
    term: Term,
    input: usize,
}

#[derive(Debug)]
pub struct Modes {
    pub net: Arc<Net>,
    pub machine: Machine,
    pub cells: IdVec<Cell, (PlaceId, Value)>,
    pub nodes: IdVec<NodeId, Node>,
    /// One for each transition that may fire.
    pub roots: Vec<NodeId>,
    pub initial: Tokens,
    /// Roughly the steps so far.
    pub work: u64,
    known_cells: HashMap<(PlaceId, Value), Cell>,
    patterns: IdVec<TransitionId, Vec<Pattern>>,
    children: HashMap<(NodeId, Cell), NodeId>,
    outcomes: HashMap<NodeId, Outcome>,
    blockers: HashMap<(TransitionId, usize, Cell), Result<bool, Halt>>,
}

/// Adds `tokens` of `cell` to a sorted list.
pub fn add(all: &mut Tokens, cell: Cell, tokens: u64) {
    match all.binary_search_by_key(&cell, |&(cell, _)| cell) {
        Ok(position) => all[position].1 += tokens,
        Err(position) if tokens > 0 => all.insert(position, (cell, tokens)),
        Err(_) => {}
    }
}

impl From<Halt> for Outcome {
    fn from(halt: Halt) -> Self {
        if halt == Halt::Postponed { Self::Postponed } else { Self::Raises(halt.to_string()) }
    }
}

impl Modes {
    pub fn new(net: Arc<Net>, machine: Machine) -> Self {
        let (cells, nodes, roots, initial, work, known_cells, children, outcomes, blockers) = Default::default();
        let patterns = net.transitions.iter().map(patterns).collect();
        let mut modes = Self {
            net: net.clone(),
            machine,
            cells,
            nodes,
            roots,
            initial,
            work,
            known_cells,
            patterns,
            children,
            outcomes,
            blockers,
        };
        for (id, place) in net.places.entries() {
            for (token, copies) in &place.initial {
                let cell = modes.cell(id, token.clone());
                add(&mut modes.initial, cell, u64::from(*copies));
            }
        }
        for (id, transition) in net.transitions.entries() {
            if !transition.inputs.is_empty() && transition.idleness().is_none() {
                let root = modes.node(id, Vec::new(), Vec::new());
                modes.roots.push(root);
            }
        }
        modes
    }

    pub fn cell(&mut self, place: PlaceId, value: Value) -> Cell {
        *self.known_cells.entry((place, value)).or_insert_with_key(|key| {
            self.work += CELL_WORK;
            self.cells.push(key.clone())
        })
    }

    pub fn transition(&self, node: NodeId) -> &Transition {
        &self.net.transitions[self.nodes[node].transition]
    }

    fn node(&mut self, transition: TransitionId, variables: Vec<(Name, Value)>, matched: Vec<Cell>) -> NodeId {
        let pattern = self.patterns[transition].get(matched.len());
        let next = match pattern.map(|pattern| (pattern.place, constant(&pattern.term, &variables))) {
            Some((place, Some(value))) => Next::Only(self.cell(place, value)),
            Some((place, None)) => Next::Any(place),
            None => Next::Leaf,
        };
        let (needs, takes) = if next == Next::Leaf { self.demands(transition, &matched) } else { Default::default() };
        self.work += NODE_WORK;
        self.nodes.push(Node { transition, variables, matched, next, needs, takes })
    }

    /// A test reserves nothing, so a cell needs the most that the takes together or any one test asks for.
    fn demands(&self, transition: TransitionId, matched: &[Cell]) -> (Tokens, Tokens) {
        let (mut takes, mut tests) = (Tokens::new(), std::collections::BTreeMap::<usize, Tokens>::new());
        for (pattern, &cell) in self.patterns[transition].iter().zip(matched) {
            match self.net.transitions[transition].inputs[pattern.input].1 {
                Input::Take(_, copies) => add(&mut takes, cell, copies.into()),
                _ => add(tests.entry(pattern.input).or_default(), cell, 1),
            }
        }
        let mut needs = Vec::from_iter(tests.into_values().flatten().chain(takes.iter().copied()));
        needs.sort_unstable_by_key(|&(cell, tokens)| (cell, std::cmp::Reverse(tokens)));
        needs.dedup_by_key(|&mut (cell, _)| cell);
        (needs, takes)
    }

    /// The node in which the next pattern of `node` has matched `cell`, if it does.
    pub fn step(&mut self, node: NodeId, cell: Cell) -> Option<NodeId> {
        self.work += 1;
        if let Some(&child) = self.children.get(&(node, cell)) {
            return Some(child);
        }
        let (Node { transition, variables, matched, .. }, mut bound) = (&self.nodes[node], Vec::new());
        if !matches(&self.patterns[*transition][matched.len()].term, &self.cells[cell].1, variables, &mut bound) {
            return None;
        }
        let child = self.node(*transition, [&variables[..], &bound].concat(), [&matched[..], &[cell]].concat());
        Some(*self.children.entry((node, cell)).or_insert(child))
    }

    /// For a transition without a flush.
    pub fn outcome(&mut self, leaf: NodeId) -> Outcome {
        if let Some(outcome) = self.outcomes.get(&leaf) {
            return outcome.clone();
        }
        let outcome = self.evaluate(leaf, Vec::new(), &mut NoMarking);
        self.outcomes.extend((outcome != Outcome::Postponed).then(|| (leaf, outcome.clone())));
        outcome
    }

    /// `flushed` has the variables of its flushes.
    pub fn evaluate(&mut self, leaf: NodeId, mut flushed: Vec<(Name, Operand)>, marking: &mut dyn Marking) -> Outcome {
        let (net, node) = (self.net.clone(), &self.nodes[leaf]);
        flushed.extend(node.variables.iter().map(|(name, value)| (name.clone(), value.clone().into())));
        self.work += NODE_WORK;
        match self.fire(&net.transitions[node.transition], &flushed, marking) {
            Ok(Some(given)) => Outcome::Fires(
                given.into_iter().map(|(place, value, count)| (self.cell(place, value), count)).collect(),
            ),
            Ok(None) => Outcome::Disabled,
            Err(halt) => halt.into(),
        }
    }

    fn fire(
        &mut self,
        transition: &Transition,
        variables: &[(Name, Operand)],
        marking: &mut dyn Marking,
    ) -> Result<Option<Given>, Halt> {
        if !transition.guard.as_ref().map_or(Ok(true), |guard| self.machine.holds(guard, variables, marking))? {
            return Ok(None);
        }
        let mut given = Vec::new();
        for (place, output) in &transition.outputs {
            let (items, is_fill) = match output {
                Output::Give(term, copies) => {
                    (vec![(self.build(term, variables, marking)?, Count::of((*copies).into()))], false)
                }
                Output::Fill(code) => (self.machine.items(code, variables, marking)?, true),
            };
            for (value, count) in items {
                match self.accepts(*place, &value) {
                    Ok(true) if count == Count::default() => {}
                    Ok(true) => given.push((*place, value, count)),
                    // A colour of a flush that is not there does no harm.
                    _ if is_fill && !count.is_at_least(1, marking)? => {}
                    refusal => return refusal.map(|_| None),
                }
            }
        }
        Ok(Some(given))
    }

    fn accepts(&mut self, place: PlaceId, value: &Value) -> Result<bool, Halt> {
        if !value.fits(MOST_PARTS) {
            return Err(Halt::Raised(format!(
                "a token may have at most {MOST_PARTS} parts and characters, and not nest so deep"
            )));
        }
        let token = [(TOKEN.into(), value.clone().into())];
        self.net.places[place].ty.as_ref().map_or(Ok(true), |ty| self.machine.holds(ty, &token, &mut NoMarking))
    }

    fn build(&mut self, term: &Term, variables: &[(Name, Operand)], marking: &mut dyn Marking) -> Result<Value, Halt> {
        match term {
            Term::Value(value) => Ok(value.clone()),
            Term::Variable(name) => {
                let (_, operand) = variables.iter().find(|(own, _)| own == name).expect("the transition would be idle");
                operand.clone().known(marking)
            }
            Term::Expression(code) => self.machine.token(code, variables, marking),
            Term::Tuple(terms) => terms
                .iter()
                .map(|term| self.build(term, variables, marking))
                .collect::<Result<Vec<_>, _>>()
                .map(Value::tuple),
        }
    }

    /// The inhibitors of `transition`: each one's position among the inputs, its place, and how many tokens it takes to block.
    pub fn inhibitors(&self, transition: TransitionId) -> Vec<(usize, PlaceId, u64)> {
        let inhibitor = |(position, (place, input)): (usize, &(PlaceId, Input))| match input {
            Input::Inhibit { copies, .. } => Some((position, *place, u64::from(*copies))),
            _ => None,
        };
        self.net.transitions[transition].inputs.iter().enumerate().filter_map(inhibitor).collect()
    }

    /// Whether enough tokens in `cell` make the inhibitor at `position` block.
    pub fn blocks(&mut self, transition: TransitionId, position: usize, cell: Cell) -> Result<bool, Halt> {
        self.work += 1;
        if let Some(answer) = self.blockers.get(&(transition, position, cell)) {
            return answer.clone();
        }
        let (_, Input::Inhibit { pattern, condition, .. }) = &self.net.transitions[transition].inputs[position] else {
            unreachable!("the position is that of an inhibitor")
        };
        let mut bound = Vec::new();
        let answer = match (matches(pattern, &self.cells[cell].1, &[], &mut bound), condition) {
            (true, Some(condition)) => {
                let variables = Vec::from_iter(bound.into_iter().map(|(name, value)| (name, value.into())));
                self.machine.holds(condition, &variables, &mut NoMarking)
            }
            (is_match, _) => Ok(is_match),
        };
        self.blockers.extend((answer != Err(Halt::Postponed)).then(|| ((transition, position, cell), answer.clone())));
        answer
    }
}

/// Constants go first, since they rule most out.
fn patterns(transition: &Transition) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for (input, (place, part)) in transition.inputs.iter().enumerate() {
        patterns.extend(part.patterns().iter().map(|term| Pattern { place: *place, term: term.clone(), input }));
    }
    patterns.sort_by_key(|pattern| !pattern.term.variables().is_empty());
    patterns
}

fn constant(pattern: &Term, variables: &[(Name, Value)]) -> Option<Value> {
    match pattern {
        Term::Value(value) => Some(value.clone()),
        Term::Variable(name) => variables.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone()),
        Term::Tuple(parts) => {
            parts.iter().map(|part| constant(part, variables)).collect::<Option<Vec<_>>>().map(Value::tuple)
        }
        Term::Expression(_) => None,
    }
}

/// The variables that are not `known` are added to `bound`.
fn matches(pattern: &Term, value: &Value, known: &[(Name, Value)], bound: &mut Vec<(Name, Value)>) -> bool {
    match (pattern, value.plain()) {
        (Term::Value(wanted), _) => wanted == value,
        (Term::Variable(name), _) => match known.iter().chain(&*bound).find(|(own, _)| own == name) {
            Some((_, wanted)) => wanted == value,
            None => {
                bound.push((name.clone(), value.clone()));
                true
            }
        },
        (Term::Tuple(parts), Value::Tuple(items)) => {
            parts.len() == items.len()
                && parts.iter().zip(&**items).all(|(part, item)| matches(part, item, known, bound))
        }
        _ => false,
    }
}
