//! Seeded random formulas, and slow but obvious checkers, for the tests of every crate.
//!
//! The checkers share nothing with the translator or with [`ctl`](crate::ctl): each follows the definition of
//! its logic over an explicit graph.

mod branching;
mod formulas;
mod kripke;
mod lasso;
mod linear;

pub use formulas::{ctl, ltl, state};
pub use kripke::{Kripke, Letter, has_accepting_cycle};
pub use lasso::Lasso;

use crate::Formula;

/// The value of `formula`, given those of its atoms and of its outermost temporal operators. No operand is skipped.
fn evaluate<'f, T>(formula: &'f Formula<T>, letter: &Letter, temporal: &mut impl FnMut(&'f T) -> bool) -> bool {
    let mut of = |operand: &'f Formula<T>| evaluate(operand, letter, temporal);
    match formula {
        Formula::Const(value) => *value,
        Formula::Atom(atom) => letter[*atom],
        Formula::Not(operand) => !of(operand),
        Formula::And(operands) => operands.iter().filter(|&operand| !of(operand)).count() == 0,
        Formula::Or(operands) => operands.iter().filter(|&operand| of(operand)).count() > 0,
        Formula::Implies(f, g) => !of(f) | of(g),
        Formula::Iff(f, g) => of(f) == of(g),
        Formula::Temporal(operator) => temporal(operator),
    }
}

/// Where `formula` holds among `letters`, given where each of its outermost temporal operators does.
fn evaluate_everywhere<T>(formula: &Formula<T>, letters: &[Letter], temporal: impl Fn(&T) -> Vec<bool>) -> Vec<bool> {
    let mut sets = Vec::new();
    let at = |(position, letter)| {
        let mut met = 0;
        evaluate(formula, letter, &mut |operator| {
            if met == sets.len() {
                sets.push(temporal(operator));
            }
            met += 1;
            sets[met - 1][position]
        })
    };
    (0usize..).zip(letters).map(at).collect()
}

/// The least solution of `set[i] = step(set, i)` if `start` is false, and else the greatest.
fn fixpoint(length: usize, start: bool, step: impl Fn(&[bool], usize) -> bool) -> Vec<bool> {
    let (mut set, mut changed) = (vec![start; length], true);
    while std::mem::take(&mut changed) {
        for at in (0..length).rev() {
            let value = step(&set, at);
            changed |= std::mem::replace(&mut set[at], value) != value;
        }
    }
    set
}
