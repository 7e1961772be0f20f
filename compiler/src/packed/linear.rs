//! Sums of many variables, such as the tokens of a net, with a few operations for each word of the state.

use std::collections::BTreeMap;

use spelunk_ir::{BinaryOp, Range, UnaryOp, VarId};

use super::{Lowering, Term, Value};
use crate::layout::{Field, Storage};

/// A constant, plus a function of each field.
#[derive(Default)]
struct Form {
    constant: i64,
    /// The factor of each field that holds a number, and the greatest value in it.
    numbers: BTreeMap<Field, (i64, i64)>,
    units: BTreeMap<Field, Weights>,
}

/// What the codes of a unit add. A sum seldom has more than a few members of a large one.
struct Weights {
    last_code: u32,
    by_code: BTreeMap<u32, i64>,
}

impl Weights {
    fn of(&self, code: u32) -> i64 {
        self.by_code.get(&code).copied().unwrap_or(0)
    }
}

impl Lowering<'_> {
    /// The sum of `cells`, each a variable and one of its elements.
    pub(super) fn linear(&mut self, cells: impl Iterator<Item = (VarId, usize)>) -> Value {
        let mut form = Form::default();
        cells.for_each(|cell| self.add(&mut form, 1, cell));
        let mut parts = vec![Value::constant(form.constant)];
        for (field, weights) in form.units {
            match weights.last_code {
                1 => drop(form.numbers.insert(field, (weights.of(1), 1))),
                _ => parts.push(self.unit(field, &weights)),
            }
        }
        let mut flags: BTreeMap<(u32, i64), u64> = BTreeMap::new();
        for (field, (factor, top)) in form.numbers {
            match top {
                // A flag is later tested as a field of one bit, which must not lie within another field.
                1 if field.bits == 1 => *flags.entry((field.word, factor)).or_default() |= 1 << field.shift,
                _ => parts.push(Self::scaled(Value::new(Term::Field(field), Range::new(0, top), false), factor)),
            }
        }
        for ((word, factor), mask) in flags {
            let count = Value::new(Term::Count(word, mask), Range::new(0, mask.count_ones().into()), false);
            parts.push(Self::scaled(count, factor));
        }
        match parts.as_slice() {
            // Of places that always have one token between them, the last is marked when no other is.
            [one, only] if one.as_constant() == Some(1) => complement(&only.term).unwrap_or_else(|| Value::sum(parts)),
            _ => Value::sum(parts),
        }
    }

    fn add(&self, form: &mut Form, factor: i64, (variable, element): (VarId, usize)) {
        let mut add_constant = |value: i64| form.constant = form.constant.wrapping_add(factor.wrapping_mul(value));
        match &self.layout.variables[variable] {
            Storage::Numbers(numbers, _) => {
                let range = numbers[element].range;
                add_constant(range.min);
                let top = range.max.checked_sub(range.min).unwrap_or(i64::MAX);
                let (sum, _) = form.numbers.entry(numbers[element].field).or_insert((0, top));
                *sum = sum.wrapping_add(factor);
            }
            Storage::Member(member) => {
                let none = || Weights { last_code: member.members, by_code: BTreeMap::new() };
                let weight =
                    form.units.entry(member.field).or_insert_with(none).by_code.entry(member.code).or_default();
                *weight = weight.wrapping_add(factor);
            }
            Storage::Derived(dependency, _) => {
                add_constant(dependency.constant);
                dependency
                    .terms
                    .iter()
                    .for_each(|&(inner, term)| self.add(form, factor.wrapping_mul(inner), (term, 0)));
            }
        }
    }

    /// The entry of `weights` at the code in `field`: a comparison where one run of codes has one weight.
    fn unit(&mut self, field: Field, weights: &Weights) -> Value {
        let mut codes = weights.by_code.iter().filter(|&(_, &weight)| weight != 0).map(|(&code, _)| code);
        let Some(first) = codes.next() else { return Value::constant(0) };
        let last = codes.next_back().unwrap_or(first);
        if (first..=last).all(|code| weights.of(code) == weights.of(first)) {
            let high = if last == weights.last_code { field.top() as u32 } else { last };
            return Self::scaled(Value::within(field, first, high), weights.of(first));
        }
        let table = Vec::from_iter((0..=weights.last_code).map(|code| weights.of(code)));
        self.lookup(&table, Value::new(Term::Field(field), Range::new(0, weights.last_code.into()), false))
    }
}

/// `1 + term` as a negation, if `term` is minus the truth of one test.
fn complement(term: &Term) -> Option<Value> {
    let Term::Binary(BinaryOp::Mul, test, factor) = term else { return None };
    let test = match **test {
        Term::Within(field, low, high) => Value::within(field, low, high),
        Term::Count(word, mask) if mask.is_power_of_two() => {
            Value::within(Field { word, shift: mask.trailing_zeros() as u8, bits: 1 }, 1, 1)
        }
        _ => return None,
    };
    (**factor == Term::Const(-1)).then(|| Value::unary(UnaryOp::Not, test))
}
