//! CTL on the fly: only the states and subformulas that the verdict depends on are looked at.
//!
//! As in the certain-zero algorithm (Dalsgaard et al., 2018), both values are final once found. Unlike there, no part of
//! the dependency graph can hold up the rest: every attempt has a bound on its work, and the bounds grow.

mod foresight;
mod formula;
mod liveness;
mod memory;
mod prover;
mod reduction;
mod search;
mod style;
mod witness;

use std::rc::Rc;

use foldhash::HashMap;
use spelunk_ir::{CommandId, Firing, Model};
use spelunk_logic::ctl::Ctl;
use spelunk_logic::{Atoms, Temporal};
use spelunk_runtime::Control;
use spelunk_runtime::memory::Budget;

use self::formula::{Formula, Node, NodeId, TRUE, Term};
pub(crate) use self::liveness::refute_liveness;
use self::prover::{Halt, LEAST, Prover, Work};
use crate::Stop;
use crate::finding::Finding;

/// The most temporal operators in a formula once it is written out. Nested equivalences double them.
const LARGEST: u32 = 10_000;
/// The most subformulas that are examined for being constant.
const MOST_LEMMAS: usize = 64;

pub(crate) struct Limits<'a> {
    pub control: &'a Control,
    pub budget: &'a Budget,
    /// The most states to store in all. One that is forgotten and stored again counts twice.
    pub max_states: u64,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub holds: bool,
    /// The path that shows it, as far as one path can, and where its loop starts.
    pub steps: Option<(Vec<CommandId>, Option<usize>)>,
}

/// Runs until `formula` is decided or a limit is reached. Steps aside if there are binders, or if anything may fault.
pub(crate) fn decide(model: &Model, formula: &Temporal<Ctl>, limits: &Limits<'_>) -> Option<Finding<Verdict>> {
    let may_fault = formula.atoms.iter().any(|it| it.expr.may_fault(&|array| model.variables[array].initial.len()));
    let mut terms = Formula::new();
    let root = terms.add(&formula.formula);
    if may_fault || terms.size(root) > LARGEST || !is_faultless(model) {
        return None;
    }
    finding(Inquiry { model, atoms: &formula.atoms, limits, turn: 8 * LEAST, stored: 0 }.decide(terms, root))
}

/// A place that overflows does not count here. It ends the search that meets it.
fn is_faultless(model: &Model) -> bool {
    model.commands.iter().all(|command| Firing::on_places(model, command).is_some())
}

fn finding<T>(outcome: Result<T, Halt>) -> Option<Finding<T>> {
    match outcome {
        Ok(answer) => Some(Finding::Done(answer)),
        Err(Halt::Cutoff(cutoff)) => Some(Finding::Stopped(Stop::Cutoff(cutoff))),
        Err(Halt::Unfit) => None,
    }
}

/// One call of [`decide`].
struct Inquiry<'a> {
    model: &'a Model,
    atoms: &'a Atoms,
    limits: &'a Limits<'a>,
    /// The work for one attempt at the root.
    turn: Work,
    stored: u64,
}

impl Inquiry<'_> {
    /// Attempts at both values take turns with attempts to show that a subformula is the same in all reachable states.
    /// When one is, the formula is rewritten.
    fn decide(&mut self, mut formula: Formula, mut root: Term) -> Result<Verdict, Halt> {
        let mut is_rewritten = false;
        loop {
            let mut lemmas = lemmas(&mut formula, root);
            let mut prover = Prover::new(self.model, self.atoms, Rc::new(formula), self.limits, self.turn)?;
            prover.stored = self.stored;
            prover.survey();
            let mut constants = loop {
                if let Some(holds) = self.round(&mut prover, root)? {
                    let steps = prover.show(root.is(holds)).unwrap_or(None);
                    return Ok(Verdict { holds, steps: steps.filter(|it| !is_rewritten || !it.0.is_empty()) });
                }
                self.try_lemmas(&mut prover, &mut lemmas)?;
                self.turn += self.turn / 2;
                let constants = constants(&prover, root);
                if !constants.is_empty() && self.turn > RESTART {
                    break constants;
                }
            };
            formula = Formula::new();
            root = formula.copy(&prover.formula, root, &mut constants);
            (is_rewritten, self.stored) = (true, prover.stored);
        }
    }

    fn round(&self, prover: &mut Prover<'_>, root: Term) -> Result<Option<bool>, Halt> {
        for wanted in [true, false] {
            if let Some(value) = prover.attempt(root.is(wanted), self.turn)? {
                return Ok(Some(value == wanted));
            }
        }
        Ok(None)
    }

    /// Drops those that are decided. Most are false, and a short search for a counterexample shows it.
    fn try_lemmas(&self, prover: &mut Prover<'_>, lemmas: &mut Vec<Term>) -> Result<(), Halt> {
        let share = LEAST + self.turn / lemmas.len().max(2) as Work;
        for lemma in std::mem::take(lemmas) {
            if prover.attempt(!lemma, share / 4)?.is_none() && prover.attempt(lemma, share)?.is_none() {
                lemmas.push(lemma);
            }
        }
        Ok(())
    }
}

/// Until attempts are this long, they cost less than starting again with another formula.
const RESTART: Work = 20_000;

/// Invariants that would make a subformula constant, and that stubborn sets may prove without seeing all states.
fn lemmas(formula: &mut Formula, root: Term) -> Vec<Term> {
    let is_needed = formula.below(root);
    let temporal = formula.nodes.entries().filter(|&(id, _)| is_needed[id] && !formula.is_plain(id.into()));
    let parts = temporal.flat_map(|(_, node)| node.operands()).flat_map(|it| [it, !it]);
    let is_search = |it: Term| matches!(formula[it], Node::Until(_)) && (formula.fades(it) || formula.lasts(it));
    let mut parts = Vec::from_iter(parts.filter(|&it| it.node != TRUE.node && (formula.is_plain(it) || is_search(it))));
    parts.sort_unstable();
    parts.dedup();
    parts.into_iter().take(MOST_LEMMAS).map(|part| !formula.finally(!part)).collect()
}

/// The nodes below `root` that are known to have one value in all reachable states.
fn constants(prover: &Prover<'_>, root: Term) -> HashMap<NodeId, Term> {
    let is_needed = prover.formula.below(root);
    let nodes = prover.notes.entries().filter(|&(id, _)| is_needed[id] && id != TRUE.node);
    nodes.filter_map(|(id, notes)| Some((id, TRUE.is(notes.fixed?)))).collect()
}

#[cfg(test)]
mod tests;
