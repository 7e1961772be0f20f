//! A layout as plain arithmetic, by which packed states can be read without knowing how it was chosen.

use spelunk_ir::VarId;

use super::{Field, Layout, Storage};

/// The value of one element of a variable: a constant plus some terms, modulo 2^64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The constant.
    pub constant: i64,
    /// The terms.
    pub terms: Vec<Term>,
}

/// A multiple of some adjacent bits of a packed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// What the bits are multiplied by.
    pub factor: i64,
    /// The word that has them.
    pub word: u32,
    /// The lowest of them.
    pub shift: u8,
    /// How many they are; at least one.
    pub bits: u8,
    /// Unless it is 0, the bits count as 1 if they spell this number, and as 0 otherwise.
    pub code: u32,
}

impl Layout {
    /// How to read each value of an [unpacked](Self::unpack) state.
    pub fn readings(&self) -> Vec<Reading> {
        let elements = |storage: &Storage| if let Storage::Numbers(numbers, _) = storage { numbers.len() } else { 1 };
        let cells =
            self.variables.entries().flat_map(|(id, storage)| (0..elements(storage)).map(move |element| (id, element)));
        let reading = |(variable, element)| {
            let mut reading = Reading { constant: 0, terms: Vec::new() };
            self.add_reading(&mut reading, 1, variable, element);
            reading
        };
        cells.map(reading).collect()
    }

    fn add_reading(&self, sum: &mut Reading, factor: i64, variable: VarId, element: usize) {
        let term = |Field { word, shift, bits }, code| (bits > 0).then_some(Term { factor, word, shift, bits, code });
        let constant = match &self.variables[variable] {
            Storage::Numbers(numbers, _) => {
                sum.terms.extend(term(numbers[element].field, 0));
                numbers[element].range.min
            }
            Storage::Member(member) => {
                sum.terms.extend(term(member.field, member.code));
                0
            }
            Storage::Derived(dependency, _) => {
                dependency
                    .terms
                    .iter()
                    .for_each(|&(own, term)| self.add_reading(sum, factor.wrapping_mul(own), term, 0));
                dependency.constant
            }
        };
        sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(constant));
    }
}
