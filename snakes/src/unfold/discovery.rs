//! A plain search of the net itself, which meets just the colours and modes that are reachable.
//!
//! It is several times slower than a search of the unfolding, so it only ever gets a budget.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use spelunk_ir::{Id, IdVec};

use super::ground::{Ground, Step, Test};
use super::modes::{Modes, Next, NodeId, Outcome, Tokens, add};
use super::{Budget, Unfinished};
use crate::net::{PlaceId, TransitionId};
use crate::python::{Cell, NoMarking, Value};

/// A marking with more tokens than this in a flushed place is left to the search of the unfolding.
pub const MOST_FLUSHED: u64 = 1 << 16;

#[derive(Debug)]
pub struct Discovery {
    seen: HashSet<Arc<[(Cell, u64)]>>,
    waiting: VecDeque<Arc<[(Cell, u64)]>>,
    has_skipped: bool,
    /// The cells that have had a token, in the order in which they got one.
    pub met: Vec<Cell>,
    is_met: HashSet<Cell>,
    /// Each mode, with the tokens of its flushes.
    pub modes: Vec<(NodeId, Tokens)>,
    outcomes: HashMap<(NodeId, Tokens), Outcome>,
    /// The tokens of the present marking, by place.
    marked: IdVec<PlaceId, Tokens>,
    inhibitors: IdVec<TransitionId, Vec<(usize, PlaceId, u64)>>,
}

impl Discovery {
    pub fn new(modes: &Modes) -> Self {
        let (seen, waiting, has_skipped, met, is_met, found, outcomes) = Default::default();
        let marked = modes.net.places.iter().map(|_| Tokens::new()).collect();
        let inhibitors = modes.net.transitions.ids().map(|transition| modes.inhibitors(transition)).collect();
        let mut discovery =
            Self { seen, waiting, has_skipped, met, is_met, modes: found, outcomes, marked, inhibitors };
        discovery.visit(&modes.initial);
        discovery
    }

    pub fn is_exhausted(&self) -> bool {
        self.waiting.is_empty() && !self.has_skipped
    }

    /// Those that it has found, in no order.
    pub fn markings(&self) -> impl Iterator<Item = &[(Cell, u64)]> {
        self.seen.iter().map(|marking| &**marking)
    }

    fn visit(&mut self, marking: &[(Cell, u64)]) {
        if !self.seen.contains(marking) {
            self.met.extend(marking.iter().map(|&(cell, _)| cell).filter(|&cell| self.is_met.insert(cell)));
            let marking = Arc::<[_]>::from(marking);
            self.waiting.push_back(marking.clone());
            self.seen.insert(marking);
        }
    }

    /// Has `marking`, which is reachable, be the next to be expanded.
    pub fn turn_to(&mut self, marking: &[(Cell, u64)]) {
        self.seen.remove(marking);
        self.visit(marking);
    }

    /// Spends half of `budget` depth first, where a search of the unfolding has stopped or colours lie deep, and half breadth first.
    pub fn run(&mut self, modes: &mut Modes, budget: Budget<'_>) -> Result<(), Unfinished> {
        modes.machine.may_call = true;
        let halfway = modes.work.midpoint(budget.end);
        while budget.lasts(modes)? {
            let next = if modes.work < halfway { self.waiting.pop_back() } else { self.waiting.pop_front() };
            let Some(marking) = next else { break };
            self.expand(&marking, modes, budget).inspect_err(|_| self.waiting.push_back(marking.clone()))?;
        }
        Ok(())
    }

    fn expand(&mut self, marking: &[(Cell, u64)], modes: &mut Modes, budget: Budget<'_>) -> Result<(), Unfinished> {
        self.marked.iter_mut().for_each(Vec::clear);
        marking.iter().for_each(|&(cell, tokens)| self.marked[modes.cells[cell].0].push((cell, tokens)));
        modes.work += (modes.roots.len() + marking.len()) as u64 / 4;
        let mut open = modes.roots.clone();
        open.retain(|&root| !self.is_blocked(modes.nodes[root].transition, modes));
        while let Some(node) = open.pop() {
            budget.lasts(modes)?;
            match modes.nodes[node].next {
                Next::Leaf => self.fire(node, marking, modes),
                Next::Only(cell) if tokens_in(marking, cell) == 0 => {}
                Next::Only(cell) => open.extend(modes.step(node, cell)),
                Next::Any(place) => {
                    open.extend(self.marked[place].iter().filter_map(|&(cell, _)| modes.step(node, cell)))
                }
            }
        }
        Ok(())
    }

    /// An exception blocks too, since the unfolding faults there.
    fn is_blocked(&self, transition: TransitionId, modes: &mut Modes) -> bool {
        self.inhibitors[transition].iter().any(|&(position, place, copies)| {
            self.marked[place]
                .iter()
                .any(|&(cell, tokens)| tokens >= copies && modes.blocks(transition, position, cell) != Ok(false))
        })
    }

    fn fire(&mut self, leaf: NodeId, marking: &[(Cell, u64)], modes: &mut Modes) {
        if modes.nodes[leaf].needs.iter().any(|&(cell, tokens)| tokens_in(marking, cell) < tokens) {
            return;
        }
        let flushed =
            Vec::from_iter(modes.transition(leaf).flushes().flat_map(|(place, ..)| &self.marked[place]).copied());
        if flushed.iter().any(|&(_, tokens)| tokens > MOST_FLUSHED) {
            self.has_skipped = true;
            return;
        }
        let key = (leaf, flushed);
        let outcome = self.outcomes.get(&key).cloned().unwrap_or_else(|| {
            let outcome = self.evaluate(leaf, modes);
            self.modes.push(key.clone());
            self.outcomes.entry(key).or_insert(outcome).clone()
        });
        let Outcome::Fires(given) = outcome else { return };
        let is_emptied = |cell: Cell| {
            modes.transition(leaf).flushes().any(|(place, _, keeps)| !keeps && place == modes.cells[cell].0)
        };
        let left = marking.iter().map(|&(cell, tokens)| (cell, tokens - tokens_in(&modes.nodes[leaf].takes, cell)));
        let mut target = Vec::from_iter(left.filter(|&(cell, tokens)| tokens > 0 && !is_emptied(cell)));
        given.iter().for_each(|(cell, count)| add(&mut target, *cell, count.constant));
        modes.work += 2 + target.len() as u64 / 8;
        self.visit(&target);
    }

    fn evaluate(&self, leaf: NodeId, modes: &mut Modes) -> Outcome {
        let (mut variables, mut work) = (Vec::new(), 0);
        for (place, name, _) in modes.transition(leaf).flushes() {
            let items = self.marked[place]
                .iter()
                .flat_map(|&(cell, tokens)| std::iter::repeat_n(&modes.cells[cell].1, tokens as usize));
            let items = Vec::from_iter(items.cloned());
            work += 8 * items.len() as u64;
            variables.push((name.clone(), Value::multiset(items).into()));
        }
        modes.work += work;
        if variables.is_empty() { modes.outcome(leaf) } else { modes.evaluate(leaf, variables, &mut NoMarking) }
    }

    /// The net of all that it has met. A flush has a step for each multiset.
    pub fn ground(&self, modes: &mut Modes) -> Ground {
        let mut ground = Ground::new(modes);
        self.met.iter().for_each(|&cell| ground.cells[modes.cells[cell].0.index()].push(cell));
        for key @ (leaf, flushed) in &self.modes {
            let mut step = Step::of(modes, *leaf, self.outcomes[key].clone());
            for (place, _, keeps) in modes.transition(*leaf).flushes().filter(|_| step.outcome != Outcome::Disabled) {
                for &cell in ground.of(place) {
                    let tokens = flushed.iter().find(|&&(own, _)| own == cell).map_or(0, |&(_, tokens)| tokens);
                    step.tests.extend(
                        (tokens > 0)
                            .then(|| Test::at_least(cell, tokens))
                            .into_iter()
                            .chain([Test::below(cell, tokens + 1)]),
                    );
                    if !keeps {
                        add(&mut step.takes, cell, tokens);
                    }
                }
            }
            ground.steps.push(step);
        }
        modes.machine.may_call = false;
        ground.finish(modes, true)
    }
}

fn tokens_in(sorted: &[(Cell, u64)], cell: Cell) -> u64 {
    sorted.binary_search_by_key(&cell, |&(cell, _)| cell).map_or(0, |position| sorted[position].1)
}
