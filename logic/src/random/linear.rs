//! LTL by the closure tableau of Clarke, Grumberg and Hamaguchi (1997).
//!
//! A node is a state and a guess, a bit for each temporal operator, of what holds in the next state. An edge confirms
//! the guess, and fairness rules out the paths that put an operator off for ever with the wrong value.

use super::kripke::fair_states;
use super::lasso::{is_least, operands, unfold};
use super::{Kripke, Letter, evaluate};
use crate::ltl::{Ltl, LtlOp};

/// What follows from one guess in one state, for each temporal operator in a fixed order.
#[derive(Default)]
struct Node {
    guess: usize,
    /// The guess that a predecessor must have made.
    confirms: usize,
    /// Whether the operator is not being put off.
    settled: Vec<bool>,
}

impl Node {
    fn value(&mut self, formula: &Ltl, letter: &Letter) -> bool {
        evaluate(formula, letter, &mut |operator| {
            let (f, g) = operands(operator);
            let (f, g) = (self.value(f, letter), self.value(g, letter));
            let (bit, is_next) = (self.settled.len(), matches!(operator, LtlOp::Next(_)));
            let value = unfold(operator, f, g, self.guess >> bit & 1 == 1);
            self.confirms |= usize::from(if is_next { f } else { value }) << bit;
            self.settled.push(is_next || value == unfold(operator, f, g, !is_least(operator)));
            value
        })
    }
}

impl Kripke {
    /// Whether every run satisfies `formula`, where a deadlock repeats for ever. The work doubles with each temporal
    /// operator.
    pub fn satisfies_ltl(&self, formula: &Ltl) -> bool {
        let mut probe = Node::default();
        probe.value(formula, &self.letters[0]);
        let (guesses, mut sets) = (1 << probe.settled.len(), vec![Vec::new(); probe.settled.len()]);
        let (mut values, mut confirming) = (Vec::new(), vec![Vec::new(); self.letters.len() * guesses]);
        for (state, letter) in self.letters.iter().enumerate() {
            for guess in 0..guesses {
                let mut node = Node { guess, ..Node::default() };
                values.push(node.value(formula, letter));
                confirming[state * guesses + node.confirms].push(state * guesses + guess);
                sets.iter_mut().zip(node.settled).for_each(|(set, settled)| set.push(settled));
            }
        }
        let successors = |node: usize| {
            let (state, guess) = (node / guesses, node % guesses);
            let targets =
                self.successors[state].iter().copied().chain(self.successors[state].is_empty().then_some(state));
            targets.flat_map(|target| &confirming[target * guesses + guess]).copied().collect()
        };
        let fair = fair_states(&Vec::from_iter((0..values.len()).map(successors)), &sets);
        (0..guesses).all(|initial| values[initial] || !fair[initial])
    }
}
