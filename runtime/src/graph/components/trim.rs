//! Closing the states whose successors are all closed.
//!
//! A depth-first search waits for memory at each state, whereas a sweep reads the edges in the order in which they lie.
//! Ids were given breadth first, so most steps lead to a higher one, and a sweep downwards closes whole paths at once.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::bits::{Bits, falling};
use crate::Cutoff;
use crate::graph::Edges;

/// The words of a set that a thread takes at once.
const BLOCK_WORDS: usize = 64;
/// Another sweep follows one that closes at least one in so many of the open states. So all take linear time.
const YIELD: u64 = 8;

/// Returns the number of states that stay open.
pub(super) fn trim(edges: &Edges, closed: &Bits) -> Result<u64, Cutoff> {
    let mut open: u64 = (0..closed.words()).map(|index| u64::from(closed.word(index).count_zeros())).sum();
    loop {
        let (left, blocks) = (AtomicU64::new(0), (0..closed.words()).step_by(BLOCK_WORDS).rev());
        edges.means.crew_for(open).share(blocks, |start, (): &mut ()| {
            let words = (start..closed.words().min(start + BLOCK_WORDS)).rev();
            left.fetch_add(words.map(|index| u64::from(sweep(edges, closed, index).count_zeros())).sum(), Relaxed);
        })?;
        let before = std::mem::replace(&mut open, left.into_inner());
        // A sweep also reads the words that are all closed.
        if (before - open) * YIELD < before + closed.words() as u64 {
            return Ok(open);
        }
    }
}

/// Deals with the states of word number `index`, and returns that.
#[inline(always)]
fn sweep(edges: &Edges, closed: &Bits, index: usize) -> u64 {
    let mut word = closed.word(index);
    for state in falling(index, !word) {
        let is_done = edges.targets(state).iter().fold(true, |all, &target| all & closed.has(target));
        word |= u64::from(is_done) << (state % 64);
        closed.set_word(index, word);
    }
    word
}
