//! The tables with which the kernel finds enabled commands. Each builder takes the conjuncts that it can decide out of
//! the guards; what is left becomes routines.

mod index;
mod sieve;

pub(crate) use index::IndexTables;
pub(crate) use sieve::SieveTables;

use crate::packed::Term;

/// The conjuncts of a command, or `None` if it is never enabled.
pub(crate) type Guard = Option<Vec<Term>>;

/// The conjuncts that may be tested in any order: those before the first that can fault.
fn movable(conjuncts: &[Term]) -> &[Term] {
    &conjuncts[..conjuncts.iter().position(Term::can_fail).unwrap_or(conjuncts.len())]
}

/// Removes the conjuncts at `positions`.
fn remove(conjuncts: &mut Vec<Term>, positions: impl IntoIterator<Item = usize>) {
    let mut keep = vec![true; conjuncts.len()];
    positions.into_iter().for_each(|position| keep[position] = false);
    let mut keep = keep.into_iter();
    conjuncts.retain(|_| keep.next() == Some(true));
}
