//! The sets from which colours come.

use std::borrow::Cow;
use std::sync::Arc;

/// A member of a [`Sort`]: its position, from 0.
pub type Value = u32;

/// A member of a [`Domain`]: its values as the digits of one number, the first component's the most significant.
pub type Colour = u64;

/// A finite ordered set that is neither empty nor a product. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// Named constants.
    Enumeration(Arc<Enumeration>),
    /// Consecutive integers.
    Range {
        /// The least of them.
        start: i64,
        /// How many there are.
        size: u32,
    },
}

/// The constants of an enumerated sort.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enumeration {
    /// What tells this sort from another with the same constants.
    pub id: String,
    /// Their names, which are distinct.
    pub constants: Vec<String>,
    /// Whether they are only those that have been found, so that a formula may name another, which has no tokens.
    pub is_partial: bool,
}

/// The colours of a place: a product of sorts, with fewer than 2^63 members. The dot sort is the empty product.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Domain {
    /// The components.
    pub sorts: Vec<Sort>,
}

impl Sort {
    /// The sort of the given constants.
    pub fn enumeration(id: impl Into<String>, constants: Vec<String>) -> Self {
        Self::Enumeration(Arc::new(Enumeration { id: id.into(), constants, is_partial: false }))
    }

    /// The same for one that is [partial](Enumeration::is_partial).
    pub fn partial(id: impl Into<String>, constants: Vec<String>) -> Self {
        Self::Enumeration(Arc::new(Enumeration { id: id.into(), constants, is_partial: true }))
    }

    /// The number of values.
    pub fn size(&self) -> u32 {
        match self {
            Self::Enumeration(enumeration) => enumeration.constants.len() as u32,
            Self::Range { size, .. } => *size,
        }
    }

    /// How `value` is written.
    pub fn name(&self, value: Value) -> Cow<'_, str> {
        match self {
            Self::Enumeration(enumeration) => Cow::Borrowed(&enumeration.constants[value as usize]),
            Self::Range { start, .. } => (start + i64::from(value)).to_string().into(),
        }
    }
}

impl Domain {
    /// Its one sort, if that is [partial](Enumeration::is_partial). The constants of such a sort are whole colours.
    pub fn partial(&self) -> Option<&Enumeration> {
        if let [Sort::Enumeration(sort)] = &self.sorts[..] { sort.is_partial.then_some(sort) } else { None }
    }

    /// The number of colours.
    pub fn size(&self) -> u64 {
        self.sorts.iter().map(|sort| u64::from(sort.size())).product()
    }

    /// The colour with one of `values` in each component.
    pub fn colour(&self, values: impl IntoIterator<Item = Value>) -> Colour {
        self.sorts
            .iter()
            .zip(values)
            .fold(0, |colour, (sort, value)| colour * u64::from(sort.size()) + u64::from(value))
    }

    /// The components of `colour`.
    pub fn values(&self, mut colour: Colour) -> impl Iterator<Item = Value> {
        let mut stride = self.size();
        self.sorts.iter().map(move |sort| {
            stride /= u64::from(sort.size());
            let value = colour / stride;
            colour %= stride;
            value as Value
        })
    }

    /// How `colour` is written: `a,3` for a pair, and as nothing for the dot.
    pub fn name(&self, colour: Colour) -> String {
        let names: Vec<_> = self.sorts.iter().zip(self.values(colour)).map(|(sort, value)| sort.name(value)).collect();
        names.join(",")
    }
}
