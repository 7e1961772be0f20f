//! The terms of markings and inscriptions.
//!
//! A *binding* is a slice with a value for each variable of a transition, in the order of their ids.

use std::sync::Arc;

use spelunk_ir::Id;

use super::{Colour, Domain, Value, VariableId};

/// A term for one value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// This value.
    Constant(Value),
    /// A variable, or one of its successors.
    Variable(Shifted),
    /// The class in which a variable, or one of its successors, lies. The table has the class of each value.
    Class(Shifted, Arc<[Value]>),
}

/// The value `(variable + by) % size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shifted {
    /// The variable.
    pub variable: VariableId,
    /// How many successors further; less than `size`.
    pub by: u32,
    /// The size of the variable's sort.
    pub size: u32,
}

/// What a [`Tuple`] has in one position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Component {
    /// One value.
    One(Scalar),
    /// Each value of the sort.
    All,
}

/// Equally many tokens of each colour that the components describe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuple {
    /// The tokens of each colour; at least 1.
    pub weight: i64,
    /// One for each sort of the domain.
    pub components: Vec<Component>,
}

/// A term for a multiset of colours: the sum of its tuples and its differences.
///
/// Under a binding, several of these may give the same colour. All the weights in the term, those inside differences
/// too, add up to at most [`MAX_TOKENS`](spelunk_ir::MAX_TOKENS).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Multiset {
    /// The plain summands.
    pub tuples: Vec<Tuple>,
    /// The summands that subtract. Most terms have none.
    pub differences: Vec<Difference>,
}

/// For each colour, the tokens of `left` less those of `right`, or none if `right` has more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The minuend.
    pub left: Multiset,
    /// The subtrahend.
    pub right: Multiset,
}

impl Shifted {
    /// The value under `binding`.
    fn evaluate(self, binding: &[Value]) -> Value {
        self.add(binding[self.variable.index()], self.by)
    }

    /// The value that the variable must have for this term to be `value`.
    pub(crate) fn solve(self, value: Value) -> Value {
        self.add(value, self.size - self.by)
    }

    fn add(self, value: Value, steps: u32) -> Value {
        value.checked_sub(self.size - steps).unwrap_or_else(|| value + steps)
    }
}

impl Scalar {
    /// The value under `binding`.
    pub(crate) fn evaluate(&self, binding: &[Value]) -> Value {
        match self {
            Self::Constant(value) => *value,
            Self::Variable(shifted) => shifted.evaluate(binding),
            Self::Class(shifted, classes) => classes[shifted.evaluate(binding) as usize],
        }
    }

    /// The variable on which the value depends.
    pub(crate) fn variable(&self) -> Option<VariableId> {
        match self {
            Self::Constant(_) => None,
            Self::Variable(shifted) | Self::Class(shifted, _) => Some(shifted.variable),
        }
    }
}

impl Tuple {
    /// The number of its colours.
    pub fn width(&self, domain: &Domain) -> u64 {
        let spread = self.components.iter().zip(&domain.sorts).filter(|(component, _)| **component == Component::All);
        spread.map(|(_, sort)| u64::from(sort.size())).product()
    }

    /// Appends its colours under `binding`, in increasing order, each with the weight.
    fn expand(&self, domain: &Domain, binding: &[Value], tokens: &mut Vec<(Colour, i64)>) {
        let start = tokens.len();
        tokens.push((0, self.weight));
        for (component, sort) in self.components.iter().zip(&domain.sorts) {
            let size = u64::from(sort.size());
            match component {
                Component::One(scalar) => {
                    let value = u64::from(scalar.evaluate(binding));
                    tokens[start..].iter_mut().for_each(|(colour, _)| *colour = *colour * size + value);
                }
                Component::All => {
                    for (prefix, weight) in tokens.split_off(start) {
                        tokens.extend((0..size).map(|value| (prefix * size + value, weight)));
                    }
                }
            }
        }
    }
}

impl Multiset {
    /// The colours that have tokens under `binding`, in increasing order, each with its number.
    ///
    /// Time and memory are in proportion to the [width](Self::width), which a short term can make vast.
    pub fn evaluate(&self, domain: &Domain, binding: &[Value]) -> Vec<(Colour, i64)> {
        let mut tokens = Vec::with_capacity(self.tuples.len());
        for tuple in &self.tuples {
            tuple.expand(domain, binding, &mut tokens);
        }
        for Difference { left, right } in &self.differences {
            let mut balance = left.evaluate(domain, binding);
            balance.extend(right.evaluate(domain, binding).into_iter().map(|(colour, count)| (colour, -count)));
            tokens.extend(add_up(balance).into_iter().filter(|&(_, count)| count > 0));
        }
        add_up(tokens)
    }

    /// The colours of all its tuples together, with repeats, and with those that are subtracted.
    pub fn width(&self, domain: &Domain) -> u64 {
        self.all_tuples().iter().fold(0, |width, tuple| width.saturating_add(tuple.width(domain)))
    }

    /// Every tuple, those on both sides of the differences too.
    pub fn all_tuples(&self) -> Vec<&Tuple> {
        let (mut tuples, mut terms) = (Vec::new(), vec![self]);
        while let Some(term) = terms.pop() {
            tuples.extend(&term.tuples);
            terms.extend(term.differences.iter().flat_map(|difference| [&difference.left, &difference.right]));
        }
        tuples
    }

    /// Whether it has no summand.
    pub fn is_empty(&self) -> bool {
        self.tuples.is_empty() && self.differences.is_empty()
    }

    /// Makes this the sum of itself and `other`.
    pub fn add(&mut self, other: Self) {
        self.tuples.extend(other.tuples);
        self.differences.extend(other.differences);
    }
}

impl From<Tuple> for Multiset {
    fn from(tuple: Tuple) -> Self {
        Self { tuples: vec![tuple], differences: Vec::new() }
    }
}

impl From<Difference> for Multiset {
    fn from(difference: Difference) -> Self {
        Self { tuples: Vec::new(), differences: vec![difference] }
    }
}

fn add_up(mut tokens: Vec<(Colour, i64)>) -> Vec<(Colour, i64)> {
    tokens.sort_unstable_by_key(|&(colour, _)| colour);
    tokens.dedup_by(|later, first| {
        let same = later.0 == first.0;
        if same {
            first.1 += later.1;
        }
        same
    });
    tokens
}
