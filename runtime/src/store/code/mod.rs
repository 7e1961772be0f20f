//! Codes that turn a wide state into a key of one word, and back.
//!
//! A part of a state takes few of the values that its bits allow. A code numbers the values of each part as they occur,
//! and a key has the number of each part.

mod allotment;
mod dictionary;
mod tree;
mod windows;

pub(crate) use self::tree::Tree;
pub(super) use self::windows::Windows;
use super::{Company, Full, Statistics};
use crate::{Crew, Cutoff};

/// Every code can grow to keys of so many bits. Windows need the last bit to tell a value that has not occurred.
pub(super) const MOST_KEY_BITS: u32 = 63;

/// A bijection between the states that it has seen and their keys. A state's key never changes.
pub(crate) trait Code: Send + Sync {
    /// One thread's way in.
    fn coder(&self, company: Company) -> Box<dyn Coder + Send + '_>;

    /// The bits that keys will have after the next growth. Beyond [`MOST_KEY_BITS`] that may fail.
    fn key_bits(&self) -> u32;

    /// For each part, the bits of a key that have its number, the lowest first.
    fn fields(&self) -> Vec<Vec<u32>>;

    /// Makes room after a coder found it [`Full`].
    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff>;

    /// What it costs.
    fn statistics(&self) -> Statistics;
}

/// One thread's way into a [`Code`].
pub(crate) trait Coder {
    /// Rebuilds the states of `keys`.
    fn decode(&mut self, keys: &[u64], states: &mut [u64]);

    /// Sets `keys` to those of `states`. If it helps, `parents` is asked to append the position of each one's
    /// parent among the states last decoded; or nothing, if they have none.
    fn encode(
        &mut self,
        states: &[u64],
        parents: &mut dyn FnMut(&mut Vec<u32>),
        keys: &mut Vec<u64>,
    ) -> Result<(), Full>;
}
