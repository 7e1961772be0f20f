//! Infinite words that repeat, on which a formula can be evaluated directly.

use spelunk_ir::{Id, IdVec};

use super::kripke::fair_states;
use super::{Letter, evaluate_everywhere, fixpoint};
use crate::Buchi;
use crate::automaton::Edge;
use crate::ltl::{Ltl, LtlOp};

/// The word that reads `letters`, and then those from `loop_from` on for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    /// At least one.
    pub letters: Vec<Letter>,
    /// The position that follows the last.
    pub loop_from: usize,
}

impl Lasso {
    /// A short random word over `atoms` atoms.
    pub fn random(atoms: usize, seed: u64) -> Self {
        let mut rng = spelunk_ir::random::rng(seed);
        let length = rng.u32(1..8);
        // An uneven chance for each atom makes words on which it nearly always holds.
        let chances: Vec<_> = (0..atoms).map(|_| rng.u32(1..6)).collect();
        let letters =
            (0..length).map(|_| chances.iter().map(|&chance| rng.u32(..6) < chance).collect::<IdVec<_, _>>()).collect();
        Self { letters, loop_from: rng.u32(..length) as usize }
    }

    /// Whether the word satisfies `formula`.
    pub fn satisfies(&self, formula: &Ltl) -> bool {
        self.positions(formula)[0]
    }

    /// Whether `automaton` has an accepting run on the word.
    pub fn is_accepted_by(&self, automaton: &Buchi) -> bool {
        let states = automaton.states();
        let (mut successors, mut accepting) = (Vec::new(), Vec::new());
        for (position, letter) in self.letters.iter().enumerate() {
            let reads = |edge: &&Edge| {
                edge.label.iter().any(|cube| cube.iter().all(|literal| letter[literal.atom] == literal.holds))
            };
            let target = |edge: &Edge| self.after(position) * states.len() + edge.to.index();
            successors.extend(states.iter().map(|state| state.edges.iter().filter(reads).map(target).collect()));
            accepting.extend(states.iter().map(|state| state.accepting));
        }
        fair_states(&successors, &[accepting])[0]
    }

    fn after(&self, position: usize) -> usize {
        if position + 1 == self.letters.len() { self.loop_from } else { position + 1 }
    }

    fn positions(&self, formula: &Ltl) -> Vec<bool> {
        let length = self.letters.len();
        evaluate_everywhere(formula, &self.letters, |operator| {
            let (f, g) = operands(operator);
            let (f, g) = (self.positions(f), self.positions(g));
            match operator {
                LtlOp::Next(_) => (0..length).map(|at| f[self.after(at)]).collect(),
                _ => {
                    fixpoint(length, !is_least(operator), |set, at| unfold(operator, f[at], g[at], set[self.after(at)]))
                }
            }
        })
    }
}

/// A unary operator's second operand is a constant.
pub(super) fn operands(operator: &LtlOp) -> (&Ltl, &Ltl) {
    match operator {
        LtlOp::Next(f) | LtlOp::Finally(f) | LtlOp::Globally(f) => (f, &Ltl::Const(false)),
        LtlOp::Until(f, g) | LtlOp::Release(f, g) | LtlOp::WeakUntil(f, g) => (f, g),
    }
}

/// The value of `operator` now, from those of its operands now and from `later`: its own value in the next state, or
/// for `X` that of its operand.
pub(super) fn unfold(operator: &LtlOp, f: bool, g: bool, later: bool) -> bool {
    match operator {
        LtlOp::Next(_) => later,
        LtlOp::Finally(_) => f || later,
        LtlOp::Globally(_) => f && later,
        LtlOp::Until(..) | LtlOp::WeakUntil(..) => g || f && later,
        LtlOp::Release(..) => g && (f || later),
    }
}

/// Whether `operator` is false when [`unfold`] puts it off for ever.
pub(super) fn is_least(operator: &LtlOp) -> bool {
    matches!(operator, LtlOp::Finally(_) | LtlOp::Until(..))
}
