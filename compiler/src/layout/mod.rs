//! Where each variable lives in a packed state.

mod guess;
mod order;
mod plan;
mod reading;
mod space;

use std::fmt::Write;

pub use guess::Guesses;
pub use reading::{Reading, Term};
use spelunk_ir::semantics::State;
use spelunk_ir::{Dependency, IdVec, Model, Range, VarId};
use spelunk_runtime::stubborn::FieldTest;

/// Some adjacent bits of one word. It may have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Field {
    pub word: u32,
    pub shift: u8,
    pub bits: u8,
}

impl Field {
    /// The greatest value that it can hold.
    pub fn top(self) -> u64 {
        u64::MAX.checked_shr(64 - u32::from(self.bits)).unwrap_or(0)
    }

    /// Its bits within the word.
    pub fn mask(self) -> u64 {
        self.top() << self.shift
    }

    pub fn read(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.top()
    }
}

/// Fields of one width, for an array with computed indices: all in one word, or filling words from their start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    pub first: Field,
    pub length: u32,
}

impl Grid {
    pub fn per_word(self) -> u32 {
        64 / u32::from(self.first.bits.max(1))
    }

    /// All but its first word, as the kernel reads it.
    pub fn shape(self) -> u64 {
        let Field { shift, bits, .. } = self.first;
        u64::from(shift) | u64::from(bits) << 8 | u64::from(self.per_word()) << 16 | u64::from(self.length) << 32
    }

    pub fn field(self, index: u32) -> Field {
        let Field { word, shift, bits } = self.first;
        Field { word: word + index / self.per_word(), shift: shift + (index % self.per_word()) as u8 * bits, bits }
    }
}

/// A number that is stored as its distance from `range.min`. One with a single value takes no bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub field: Field,
    pub range: Range,
    /// Whether `range.max` is only a guess. It is then all that the field can hold.
    pub guessed: bool,
}

/// A place in a unit: it has a token when the unit's field holds its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub field: Field,
    /// From 1 to `members`. Code 0 means that no member has a token.
    pub code: u32,
    pub members: u32,
}

/// How one variable is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// A number for each element. With a grid they have one range.
    Numbers(Vec<Number>, Option<Grid>),
    Member(Member),
    /// Not at all: it follows from others, and lies in the range.
    Derived(Dependency, Range),
}

/// The packing of a model's states into words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(crate) variables: IdVec<VarId, Storage>,
    /// The commands that the range analysis proves never to be enabled.
    pub(crate) dead: Vec<bool>,
    words: usize,
    bits: usize,
    middle: usize,
}

impl Layout {
    /// Words in a state; at least one.
    pub fn words(&self) -> usize {
        self.words
    }

    /// Bits in use.
    pub fn bits(&self) -> usize {
        self.bits
    }

    pub(crate) fn middle(&self) -> usize {
        self.middle
    }

    /// The values that a variable has in the reachable states that fit this layout.
    pub fn range(&self, variable: VarId) -> Range {
        match &self.variables[variable] {
            Storage::Numbers(numbers, _) => {
                numbers.iter().map(|number| number.range).fold(numbers[0].range, Range::join)
            }
            Storage::Member(_) => Range::new(0, 1),
            Storage::Derived(_, range) => *range,
        }
    }

    /// How one field tells whether an element has one of `values` or, unless `inside`, none of them; if one field does.
    pub fn test(&self, variable: VarId, element: usize, values: Range, inside: bool) -> Option<FieldTest> {
        let (field, offset, Range { min, max }, inside) = match &self.variables[variable] {
            Storage::Numbers(numbers, _) => (numbers[element].field, numbers[element].range.min, values, inside),
            Storage::Member(member) if values.contains(0) != values.contains(1) => {
                (member.field, 0, Range::single(member.code.into()), inside == values.contains(1))
            }
            Storage::Member(_) | Storage::Derived(..) => return None,
        };
        Some(FieldTest { word: field.word, shift: field.shift, mask: field.top(), offset, min, max, inside })
    }

    /// Packs a reachable state, or names the variables that do not fit what was guessed for them.
    pub fn pack(&self, state: &State) -> Result<Vec<u64>, Vec<VarId>> {
        let (mut words, mut misfits, mut values) = (vec![0; self.words], Vec::new(), state.0.iter().copied());
        for (variable, storage) in self.variables.entries() {
            let mut put = |field: Field, raw: u64, fits: bool| match fits && field.read(&words) == 0 {
                true => words[field.word as usize] |= raw << field.shift,
                false => misfits.push(variable),
            };
            match storage {
                Storage::Numbers(numbers, _) => numbers.iter().zip(&mut values).for_each(|(number, value)| {
                    put(number.field, value.abs_diff(number.range.min), number.range.contains(value));
                }),
                Storage::Member(member) => match values.next() {
                    Some(0) => {}
                    tokens => put(member.field, member.code.into(), tokens == Some(1)),
                },
                Storage::Derived(..) => drop(values.next()),
            }
        }
        if misfits.is_empty() { Ok(words) } else { Err(misfits) }
    }

    /// The values in a packed state.
    pub fn unpack(&self, words: &[u64]) -> State {
        let elements = |storage: &Storage| if let Storage::Numbers(numbers, _) = storage { numbers.len() } else { 1 };
        let cells =
            self.variables.entries().flat_map(|(id, storage)| (0..elements(storage)).map(move |element| (id, element)));
        State(cells.map(|(variable, element)| self.read(words, variable, element)).collect())
    }

    /// The value of one element in a packed state. A scalar is its own element 0.
    pub fn read(&self, words: &[u64], variable: VarId, element: usize) -> i64 {
        match &self.variables[variable] {
            Storage::Numbers(numbers, _) => {
                numbers[element].range.min.wrapping_add_unsigned(numbers[element].field.read(words))
            }
            Storage::Member(member) => (member.field.read(words) == u64::from(member.code)).into(),
            Storage::Derived(dependency, _) => {
                dependency.terms.iter().fold(dependency.constant, |sum, &(factor, term)| {
                    sum.wrapping_add(factor.wrapping_mul(self.read(words, term, 0)))
                })
            }
        }
    }

    /// A line for each element of each variable of `model`, which says how it is stored.
    pub fn describe(&self, model: &Model) -> String {
        let mut text = String::new();
        let place = |Field { word, shift, bits }| format!("word {word} bits {shift}..{}", shift + bits);
        let memberships = model.memberships();
        for (id, storage) in self.variables.entries() {
            let name = |element| match memberships[id] {
                Some((family, first)) => model.typing.cell_name(family, first + element),
                None => model.variables[id].element_name(element),
            };
            let mut line = |element, how: String| writeln!(text, "{:?}: {how}", name(element));
            let written = match storage {
                Storage::Numbers(numbers, _) => numbers.iter().enumerate().try_for_each(|(element, number)| {
                    let (min, guessed) = (number.range.min, if number.guessed { ", guessed" } else { "" });
                    match (number.field.bits, min) {
                        (0, _) => line(element, format!("always {min}")),
                        (_, 0) => line(element, format!("{}{guessed}", place(number.field))),
                        _ => line(element, format!("{} plus {min}{guessed}", place(number.field))),
                    }
                }),
                Storage::Member(member) => line(0, format!("{} equal {}", place(member.field), member.code)),
                Storage::Derived(..) => line(0, "follows from an invariant".into()),
            };
            written.expect("a string takes any text");
        }
        text
    }
}

/// The bits that the numbers from 0 to `top` need.
fn bits_for(top: u64) -> u8 {
    (u64::BITS - top.leading_zeros()) as u8
}
