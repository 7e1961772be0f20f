//! How the states of a file are spelt.

use serde::{Deserialize, Serialize};
use spelunk_compiler::{Layout, Reading, Term};
use spelunk_ir::semantics::State;

/// A [`Term`] as its factor, word, shift, bits and code.
type StoredTerm = (i64, u32, u8, u8, u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoding {
    /// How many of the low bytes of each word are kept.
    pub word_bytes: Vec<u8>,
    /// A constant and terms for each value of a state.
    values: Vec<(i64, Vec<StoredTerm>)>,
}

impl Encoding {
    pub fn of(layout: &Layout) -> Self {
        let (readings, mut word_bytes) = (layout.readings(), vec![1; layout.words()]);
        for term in readings.iter().flat_map(|reading| &reading.terms) {
            let bytes = &mut word_bytes[term.word as usize];
            *bytes = (term.shift + term.bits).div_ceil(8).max(*bytes);
        }
        let term = |&Term { factor, word, shift, bits, code }: &Term| (factor, word, shift, bits, code);
        let value = |reading: &Reading| (reading.constant, reading.terms.iter().map(term).collect());
        Self { word_bytes, values: readings.iter().map(value).collect() }
    }

    /// Whether it describes states of so many `values`, and stays within their words.
    pub fn is_sound(&self, values: usize) -> bool {
        let fits = |&(_, word, shift, bits, _): &StoredTerm| {
            (word as usize) < self.word_bytes.len() && bits > 0 && u32::from(shift) + u32::from(bits) <= 64
        };
        self.values.len() == values
            && !self.word_bytes.is_empty()
            && self.word_bytes.iter().all(|bytes| (1..=8).contains(bytes))
            && self.values.iter().flat_map(|(_, terms)| terms).all(fits)
    }

    /// Sets `state` to the values in `words`.
    pub fn read(&self, words: &[u64], state: &mut State) {
        let add = |sum: i64, &(factor, word, shift, bits, code): &StoredTerm| {
            let field = words[word as usize] >> shift & u64::MAX >> (64 - bits);
            let value = if code == 0 { field as i64 } else { (field == u64::from(code)).into() };
            sum.wrapping_add(factor.wrapping_mul(value))
        };
        state.0.clear();
        state.0.extend(self.values.iter().map(|(constant, terms)| terms.iter().fold(*constant, add)));
    }
}
