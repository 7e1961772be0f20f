//! LTL on a graph that is there already, so that many formulas share one exploration.
//!
//! The product with the automaton is never stored: a pair of a state and a location has two bits in a flat table. The
//! search is the nested one of Schwoon and Esparza (TACAS 2005). It gives a verdict and no lasso.

use std::time::Instant;

use spelunk_ir::{Id, IdVec};
use spelunk_logic::automaton::{Literal, StateId as Location};
use spelunk_logic::ltl::Ltl;
use spelunk_logic::{AtomId, Buchi, Budget, Temporal};
use spelunk_runtime::graph::{Graph, INITIAL, StateSet};
use spelunk_runtime::memory::Array;
use spelunk_runtime::store::StateId;
use spelunk_runtime::{Control, Cutoff};

use super::probes::{ProbedAtoms, Probes};
use super::space::Space;
use super::{Answer, Attempted};
use crate::Stop;

/// A formula, ready to be checked.
pub(super) struct Claim<'q> {
    formula: &'q Temporal<Ltl>,
    atoms: ProbedAtoms<'q>,
}

impl<'q> Claim<'q> {
    pub fn new(formula: &'q Temporal<Ltl>, probes: &mut Probes) -> Self {
        Self { formula, atoms: probes.of_atoms(&formula.atoms) }
    }

    /// An automaton can be huge, so it gets half of the time that is left.
    pub fn decide(&self, space: &Space<'_>) -> Attempted {
        let now = Instant::now();
        let halfway = space.control.deadline().map(|deadline| now + deadline.saturating_duration_since(now) / 2);
        let control = halfway.map_or_else(|| space.control.clone(), |end| space.control.sooner(end));
        let automaton = self.formula.violations(Budget::new(&|| control.check().is_err()));
        let automaton = automaton.map_err(|_| Stop::Cutoff(control.check().err().unwrap_or(Cutoff::States)))?;
        let atoms = self.atoms.label(space)?;
        let product = Product { graph: &space.graph, automaton: &automaton, atoms, control };
        Ok(Answer { holds: !product.has_accepting_cycle().map_err(Stop::Cutoff)?, ..Answer::YES })
    }
}

struct Product<'a> {
    graph: &'a Graph<'a>,
    automaton: &'a Buchi,
    atoms: IdVec<AtomId, StateSet>,
    control: Control,
}

type Pair = (StateId, Location);

/// A state, a location, and how many of the location's edges and of the state's successors have been followed.
type Frame = [StateId; 4];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    /// Not seen.
    White,
    /// On the stack of the outer search.
    Cyan,
    /// Left by the outer search.
    Blue,
    /// On no accepting cycle.
    Red,
}

struct Colours {
    cells: Array<u8>,
    states: usize,
}

impl Product<'_> {
    fn has_accepting_cycle(&self) -> Result<bool, Cutoff> {
        let states = self.graph.state_count();
        let cells = self.graph.array((states * self.automaton.states().len()).div_ceil(4))?;
        let (mut colours, mut rounds) = (Colours { cells, states }, 0);
        let (mut outer, mut inner) = (self.graph.array::<Frame>(0)?, self.graph.array(0)?);
        colours.set((INITIAL, Location(0)), Colour::Cyan);
        outer.push(frame((INITIAL, Location(0))))?;
        while let Some(top) = outer.last_mut() {
            self.pace(&mut rounds)?;
            let here = (top[0], Location::new(top[1] as usize));
            let closes = |next| colours.get(next) == Colour::Cyan && (self.accepts(here) || self.accepts(next));
            match self.advance(top, |next| colours.get(next) == Colour::White || closes(next)) {
                Some(next) if closes(next) => return Ok(true),
                Some(next) => {
                    colours.set(next, Colour::Cyan);
                    outer.push(frame(next))?;
                }
                None if self.accepts(here) && self.returns(here, &mut colours, &mut inner, &mut rounds)? => {
                    return Ok(true);
                }
                None => {
                    colours.set(here, if self.accepts(here) { Colour::Red } else { Colour::Blue });
                    outer.truncate(outer.len() - 1);
                }
            }
        }
        Ok(false)
    }

    /// The inner search: whether `seed` leads back to the stack of the outer one.
    fn returns(
        &self,
        seed: Pair,
        colours: &mut Colours,
        stack: &mut Array<Frame>,
        rounds: &mut u64,
    ) -> Result<bool, Cutoff> {
        stack.push(frame(seed))?;
        while let Some(top) = stack.last_mut() {
            self.pace(rounds)?;
            match self.advance(top, |next| colours.get(next) != Colour::Red) {
                Some(next) if colours.get(next) == Colour::Cyan => return Ok(true),
                Some(next) => {
                    colours.set(next, Colour::Red);
                    stack.push(frame(next))?;
                }
                None => stack.truncate(stack.len() - 1),
            }
        }
        Ok(false)
    }

    /// The next successor of a frame that is `wanted`. A deadlock is its own successor.
    fn advance(&self, [state, location, edge, step]: &mut Frame, wanted: impl Fn(Pair) -> bool) -> Option<Pair> {
        let (itself, edges) = ([*state], &self.automaton.states()[Location::new(*location as usize)].edges);
        let targets = Some(self.graph.successors(*state)).filter(|targets| !targets.is_empty()).unwrap_or(&itself);
        let holds = |literal: &Literal| self.atoms[literal.atom].contains(*state) == literal.holds;
        while let Some(taken) = edges.get(*edge as usize) {
            if *step > 0 || taken.label.iter().any(|cube| cube.iter().all(holds)) {
                while let Some(&target) = targets.get(*step as usize) {
                    *step += 1;
                    if wanted((target, taken.to)) {
                        return Some((target, taken.to));
                    }
                }
            }
            (*edge, *step) = (*edge + 1, 0);
        }
        None
    }

    fn accepts(&self, (_, location): Pair) -> bool {
        self.automaton.states()[location].accepting
    }

    fn pace(&self, rounds: &mut u64) -> Result<(), Cutoff> {
        *rounds += 1;
        if rounds.is_multiple_of(4096) { self.control.check() } else { Ok(()) }
    }
}

fn frame((state, location): Pair) -> Frame {
    [state, location.index() as StateId, 0, 0]
}

impl Colours {
    fn get(&self, pair: Pair) -> Colour {
        let (cell, shift) = self.position(pair);
        [Colour::White, Colour::Cyan, Colour::Blue, Colour::Red][usize::from(self.cells[cell] >> shift & 3)]
    }

    fn set(&mut self, pair: Pair, colour: Colour) {
        let (cell, shift) = self.position(pair);
        self.cells[cell] = self.cells[cell] & !(3 << shift) | (colour as u8) << shift;
    }

    fn position(&self, (state, location): Pair) -> (usize, usize) {
        let number = location.index() * self.states + state as usize;
        (number / 4, number % 4 * 2)
    }
}
