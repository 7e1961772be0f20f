//! The rounds in which a formula is decided.
//!
//! Attempts at both values take turns with attempts to show that a subformula is the same in all reachable states. When
//! one is, the formula is rewritten, and a new prover takes over.

use std::rc::Rc;

use spelunk_ir::Model;
use spelunk_logic::Atoms;
use spelunk_logic::ctl::{GlobalFacts, Node, NormalForm, Term};

use super::algebra::Algebra;
use super::prover::{Halt, LEAST, Prover, Work};
use super::{Decision, Limits, structure};

/// The most subformulas that are searched for being constant.
const MOST_LEMMAS: usize = 64;
/// The work of building a prover, for each command and variable.
const SETUP: Work = 300;
/// The work that takes about as long as a unit of the algebra's effort.
const EFFORT: Work = 150_000;

pub(super) struct Inquiry<'a> {
    model: &'a Model,
    atoms: &'a Atoms,
    limits: &'a Limits<'a>,
    /// The work for one attempt at the root.
    turn: Work,
    /// The net is not analysed unless short attempts fail.
    algebra: Option<Option<Algebra<'a>>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(model: &'a Model, atoms: &'a Atoms, limits: &'a Limits<'a>) -> Self {
        Self { model, atoms, limits, turn: 8 * LEAST, algebra: None }
    }

    pub fn decide(mut self, mut formula: NormalForm, mut root: Term) -> Result<Decision, Halt> {
        let (mut is_rewritten, mut stored) = (false, 0);
        let setup = SETUP * (self.model.commands.len() + self.model.variables.len()) as Work;
        loop {
            let (mut lemmas, mut findings) = (lemmas(&mut formula, root), GlobalFacts::default());
            let mut prover = Prover::new(self.model, self.atoms, Rc::new(formula), self.limits, self.turn)?;
            prover.stored = stored;
            prover.survey();
            while findings.is_empty() || self.turn < setup {
                if let Some(holds) = self.round(&mut prover, root)? {
                    // An empty path would claim that the initial state shows what a constant has contributed.
                    let steps = prover.show(root.is(holds)).unwrap_or(None);
                    return Ok(Decision { holds, steps: steps.filter(|run| !is_rewritten || !run.0.is_empty()) });
                }
                self.try_lemmas(&mut prover, &mut lemmas)?;
                let fixed = |node| Some((node, prover.notes[node].fixed?));
                findings.constants.extend(prover.formula.below(root).into_iter().filter_map(fixed));
                if self.turn > setup.max(2 * EFFORT) {
                    self.analyse(&mut prover, root, &mut findings);
                }
                self.turn += if findings.is_empty() || self.turn < setup { self.turn * 3 / 4 } else { 0 };
            }
            (formula, root) = prover.formula.rewritten(root, &findings);
            (is_rewritten, stored) = (true, prover.stored);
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
        let share = LEAST + self.turn / (lemmas.len() as Work + 1);
        for lemma in std::mem::take(lemmas) {
            if prover.attempt(!lemma, share / 2)?.is_none() && prover.attempt(lemma, share)?.is_none() {
                lemmas.push(lemma);
            }
        }
        Ok(())
    }

    fn analyse(&mut self, prover: &mut Prover<'_>, root: Term, findings: &mut GlobalFacts) {
        let algebra = self.algebra.get_or_insert_with(|| {
            findings.is_reversible = structure::is_reversible(self.model);
            Algebra::new(self.model, self.atoms)
        });
        let Some(algebra) = algebra else { return };
        algebra.examine(&prover.formula, root, self.turn / EFFORT / 2, self.limits.control, findings);
        if findings.is_empty() {
            algebra.advise(prover, root, self.turn / EFFORT / 2, self.limits.control);
        }
    }
}

/// Invariants that would make a subformula constant, and that stubborn sets may prove without seeing all states.
fn lemmas(formula: &mut NormalForm, root: Term) -> Vec<Term> {
    let temporal = formula.below(root).into_iter().filter(|&node| !formula.is_plain(node.into()));
    let parts = temporal.flat_map(|node| formula.nodes[node].operands()).flat_map(|term| [term, !term]);
    let is_search =
        |term: Term| matches!(formula[term], Node::Until(_)) && (formula.fades(term) || formula.lasts(term));
    let mut parts = Vec::from_iter(parts.filter(|&part| formula.is_plain(part) || is_search(part)));
    parts.sort_unstable();
    parts.dedup();
    parts.into_iter().take(MOST_LEMMAS).map(|part| !formula.finally(!part)).collect()
}
