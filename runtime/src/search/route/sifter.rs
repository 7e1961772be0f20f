//! One thread's part in inserting the successors of a round.
//!
//! It takes its own bin of every share, in order. All copies of a state are in the bins of one sifter, so the copy that
//! is found new is the first, although other sifters fill the same store meanwhile.

use super::share::Bin;
use crate::Stopwatch;
use crate::store::{Access, Fresh, Full};

/// States go to the store in batches of about so many words.
const BATCH_WORDS: usize = 2048;

/// The new states of a bin: their positions in the share, and their handles.
#[derive(Default)]
pub(super) struct Found {
    pub positions: Vec<u32>,
    pub handles: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Sifter {
    /// By share.
    pub found: Vec<Found>,
    /// The bins that it is done with, and the states of the next.
    bins_done: usize,
    states_done: usize,
    fresh: Fresh,
}

impl Sifter {
    /// Prepares for a round with so many `shares`.
    pub fn reset(&mut self, shares: usize) {
        self.found.resize_with(shares, Found::default);
        for found in &mut self.found {
            found.positions.clear();
            found.handles.clear();
        }
        (self.bins_done, self.states_done) = (0, 0);
    }

    /// Inserts the states of `bins`. After [`Full`], the next call carries on.
    pub fn sift<'b>(
        &mut self,
        bins: impl Iterator<Item = &'b Bin>,
        access: &mut dyn Access,
        handle_words: usize,
    ) -> Result<(), Full> {
        for (bin, found) in bins.zip(&mut self.found).skip(self.bins_done) {
            while self.states_done < bin.positions.len() {
                let words = bin.states.len() / bin.positions.len();
                let positions = &bin.positions[self.states_done..];
                let count = positions.len().min(BATCH_WORDS.div_ceil(words));
                let states = &bin.states[self.states_done * words..][..count * words];
                self.fresh.clear();
                let outcome = access.insert(states, &[], &mut self.fresh, &mut Stopwatch::default());
                found.positions.extend(self.fresh.positions.iter().map(|&position| positions[position as usize]));
                found.handles.extend(self.fresh.whole_handles(handle_words));
                outcome?;
                self.states_done += count;
            }
            (self.bins_done, self.states_done) = (self.bins_done + 1, 0);
        }
        Ok(())
    }
}
