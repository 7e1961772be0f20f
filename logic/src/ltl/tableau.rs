//! From a term to a transition-based generalised Büchi automaton, after Couvreur (FM 1999).
//!
//! A term expands to a Boolean function of the atoms now, of terms that must hold next, and of promises: goals that are
//! put off. A run accepts if it puts no goal off for ever. A state is an expansion, so terms that expand alike share
//! one. As in Duret-Lutz (IJCCBS 2014), letters are told apart first, which keeps the automaton nearly deterministic.
//!
//! The terms of a state are never simplified against each other: dropping `F f` beside `GXF f` would lose a promise.

use foldhash::HashMap;

use super::terms::{FALSE, Shape, Term, Terms};
use crate::automaton::bdd::{Bdd, Bdds, Var};
use crate::automaton::graph::{Arc, Graph, Marks, Numbering};
use crate::budget::ALLOCATION;
use crate::{Refusal, limits};

/// Atoms are the variables below this, so they are at the top of every diagram.
const FIRST_OBLIGATION: Var = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Obligation {
    Next(Term),
    Promise(Term),
}

struct Tableau<'t, 'b, 'c> {
    terms: &'t Terms,
    bdds: &'b mut Bdds<'c>,
    obligations: Numbering<Obligation>,
    /// The goal of each acceptance set.
    goals: Numbering<Term>,
    expansions: HashMap<(Term, bool), Bdd>,
}

pub fn build(terms: &Terms, root: Term, bdds: &mut Bdds) -> Result<Graph, Refusal> {
    let (obligations, goals, expansions) = Default::default();
    let mut tableau = Tableau { terms, bdds, obligations, goals, expansions };
    let mut states = Numbering::default();
    states.state(tableau.expand(root, false)?)?;
    let mut arcs = Vec::new();
    while let Some(state) = states.get(arcs.len()) {
        arcs.push(tableau.arcs(state, &mut states)?);
    }
    let sets = tableau.goals.bits();
    arcs.iter_mut().flatten().for_each(|arc| arc.marks &= sets);
    Ok(Graph { arcs, sets, state_based: false })
}

impl Tableau<'_, '_, '_> {
    fn arcs(&mut self, state: Bdd, states: &mut Numbering<Bdd>) -> Result<Vec<Arc>, Refusal> {
        let mut arcs = Vec::new();
        for (label, obligations) in self.bdds.cofactors(state, FIRST_OBLIGATION)? {
            // Obligations occur only positively, so the cubes are their least sufficient sets.
            for cube in self.bdds.cover(obligations)? {
                let (mut target, mut marks) = (Bdd::TRUE, Marks::MAX);
                for (var, _) in cube.into_iter().rev() {
                    match self.obligations.get((var - FIRST_OBLIGATION) as usize).expect("it was numbered") {
                        Obligation::Promise(goal) => marks &= !(1 << self.acceptance_set(goal)?),
                        Obligation::Next(term) => {
                            let expansion = self.expand(term, false)?;
                            target = self.bdds.and(target, expansion)?;
                        }
                    }
                }
                self.bdds.budget.spend(ALLOCATION)?;
                arcs.push(Arc { to: states.state(target)?, label, marks });
            }
        }
        Ok(arcs)
    }

    fn acceptance_set(&mut self, goal: Term) -> Result<usize, Refusal> {
        Some(self.goals.number(goal)).filter(|&set| set < limits::ACCEPTANCE_SETS).ok_or(Refusal::AcceptanceSets)
    }

    /// `recurs` says that a `G` around `term` will ask for it again, so that it need not ask for itself.
    fn expand(&mut self, term: Term, recurs: bool) -> Result<Bdd, Refusal> {
        if let Some(&known) = self.expansions.get(&(term, recurs)) {
            return Ok(known);
        }
        let expansion = match *self.terms.shape(term) {
            Shape::Const(value) => Bdd::constant(value),
            Shape::Literal(atom, value) => self.bdds.literal(atom.0, value)?,
            Shape::And(ref operands) => operands.iter().try_fold(Bdd::TRUE, |all, &operand| {
                let operand = self.expand(operand, recurs)?;
                self.bdds.and(all, operand)
            })?,
            Shape::Or(ref operands) => operands.iter().try_fold(Bdd::FALSE, |any, &operand| {
                let operand = self.expand(operand, false)?;
                self.bdds.or(any, operand)
            })?,
            Shape::Next(f) => self.next(f)?,
            Shape::Until(f, g) | Shape::WeakUntil(f, g) => {
                let (holding, done, later) =
                    (self.expand(f, false)?, self.expand(g, false)?, self.later(term, recurs)?);
                let waiting = self.bdds.and(holding, later)?;
                self.bdds.or(done, waiting)?
            }
            Shape::Release(f, g) | Shape::StrongRelease(f, g) => {
                let (done, holding) = (self.expand(f, false)?, self.expand(g, f == FALSE)?);
                let later = self.later(term, recurs)?;
                let rest = self.bdds.or(done, later)?;
                self.bdds.and(holding, rest)?
            }
        };
        self.expansions.insert((term, recurs), expansion);
        Ok(expansion)
    }

    /// What it takes to leave `term` to the next state.
    fn later(&mut self, term: Term, recurs: bool) -> Result<Bdd, Refusal> {
        let next = if recurs { Bdd::TRUE } else { self.next(term)? };
        let (Shape::Until(_, goal) | Shape::StrongRelease(goal, _)) = *self.terms.shape(term) else { return Ok(next) };
        let promise = self.obligation(Obligation::Promise(goal))?;
        self.bdds.and(next, promise)
    }

    fn next(&mut self, term: Term) -> Result<Bdd, Refusal> {
        let Shape::And(operands) = self.terms.shape(term) else { return self.obligation(Obligation::Next(term)) };
        operands.iter().try_fold(Bdd::TRUE, |all, &operand| {
            let operand = self.next(operand)?;
            self.bdds.and(all, operand)
        })
    }

    fn obligation(&mut self, obligation: Obligation) -> Result<Bdd, Refusal> {
        self.bdds.literal(FIRST_OBLIGATION + self.obligations.number(obligation) as Var, true)
    }
}
