//! CTL over maximal paths, with a fixpoint of its own for each operator.

use super::{Kripke, evaluate_everywhere, fixpoint};
use crate::ctl::{Ctl, CtlOp, Quantifier};

impl Kripke {
    /// Whether each state satisfies `formula`.
    pub fn ctl_states(&self, formula: &Ctl) -> Vec<bool> {
        let states = self.letters.len();
        let next = |quantifier: Quantifier, set: &[bool], state: usize| match quantifier {
            Quantifier::Exists => self.successors[state].iter().any(|&next| set[next]),
            Quantifier::All => self.successors[state].iter().all(|&next| set[next]),
        };
        let dead = |state: usize| self.successors[state].is_empty();
        let until = |paths, f: Vec<bool>, g: Vec<bool>| {
            fixpoint(states, false, |set, state| g[state] || f[state] && !dead(state) && next(paths, set, state))
        };
        evaluate_everywhere(formula, &self.letters, |operator| match operator {
            CtlOp::Next(paths, f) => {
                let f = self.ctl_states(f);
                (0..states).map(|state| next(*paths, &f, state)).collect()
            }
            CtlOp::Globally(paths, f) => {
                let f = self.ctl_states(f);
                fixpoint(states, true, |set, state| f[state] && (dead(state) || next(*paths, set, state)))
            }
            CtlOp::Finally(paths, g) => until(*paths, vec![true; states], self.ctl_states(g)),
            CtlOp::Until(paths, f, g) => until(*paths, self.ctl_states(f), self.ctl_states(g)),
        })
    }

    /// Whether the initial state satisfies `formula`.
    pub fn satisfies_ctl(&self, formula: &Ctl) -> bool {
        self.ctl_states(formula)[0]
    }
}
