//! The tokens of a flushed place, as far as an expression asks about them.
//!
//! A place with n colours has at least 2^n multisets. But `len(v) == 5` only asks whether some counters add up to five,
//! and `b<<(v)` asks nothing. So a flushed multiset stays a list of values with counters, until something needs all of it.

use std::rc::Rc;

use super::{Evaluation, Halt, Value, needs_python, operators};

spelunk_ir::define_id! {
    /// The counter for one colour of one place.
    pub(crate) Cell
}

/// Answers questions about a marking.
pub(crate) trait Marking {
    /// Whether `cells`, of which there are some, hold `least` tokens together, which is more than 0.
    fn has(&mut self, cells: &[Cell], least: u64) -> Evaluation<bool>;
}

/// For expressions without a flushed multiset that is still open.
pub(crate) struct NoMarking;

impl Marking for NoMarking {
    fn has(&mut self, _: &[Cell], _: u64) -> Evaluation<bool> {
        Err(Halt::Postponed)
    }
}

/// A constant, and the tokens in some cells, which may repeat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Count {
    pub constant: u64,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Known(Value),
    /// An integer.
    Count(Count),
    /// Each value so many times: a multiset, or else a list in the order of the multiset that it was made from.
    Bag {
        items: Rc<[(Value, Count)]>,
        is_list: bool,
    },
}

impl Count {
    pub fn of(constant: u64) -> Self {
        Self { constant, cells: Vec::new() }
    }

    pub fn sum<'a>(counts: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = counts.fold(Self::default(), |mut sum, count| {
            sum.cells.extend(&count.cells);
            Self { constant: sum.constant + count.constant, ..sum }
        });
        sum.cells.sort_unstable();
        sum
    }

    pub fn is_at_least(&self, least: i64, marking: &mut dyn Marking) -> Evaluation<bool> {
        match u64::try_from(least).ok().and_then(|least| least.checked_sub(self.constant)) {
            None | Some(0) => Ok(true),
            Some(_) if self.cells.is_empty() => Ok(false),
            Some(rest) => marking.has(&self.cells, rest),
        }
    }

    fn value(&self, marking: &mut dyn Marking) -> Evaluation<i64> {
        let mut value = self.constant as i64;
        while self.is_at_least(value + 1, marking)? {
            value += 1;
        }
        Ok(value)
    }

    /// `self operator number`, with no more than two questions.
    pub(super) fn compare(&self, operator: &str, number: i64, marking: &mut dyn Marking) -> Option<Evaluation<bool>> {
        let mut reaches = |least| self.is_at_least(least, marking);
        let (above, mut holds) = (number.checked_add(1)?, |least, wanted| Ok(reaches(least)? == wanted));
        Some(match operator {
            ">=" => holds(number, true),
            ">" => holds(above, true),
            "<" => holds(number, false),
            "<=" => holds(above, false),
            "==" | "!=" => holds(number, true)
                .and_then(|is_enough| Ok(is_enough && holds(above, false)?))
                .map(|is_equal| is_equal == (operator == "==")),
            _ => return None,
        })
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Known(value)
    }
}

impl Operand {
    /// The multiset of a place that has these colours.
    pub fn flushed(colours: impl Iterator<Item = (Value, Cell)>) -> Self {
        let mut items = Vec::from_iter(colours.map(|(value, cell)| (value, Count { constant: 0, cells: vec![cell] })));
        items.sort_by(|one, other| one.0.cmp(&other.0));
        Self::Bag { items: items.into(), is_list: false }
    }

    /// Asks all that it takes to know it.
    pub fn known(self, marking: &mut dyn Marking) -> Evaluation<Value> {
        let (items, is_list) = match self {
            Self::Known(value) => return Ok(value),
            Self::Count(count) => return count.value(marking).map(Value::Int),
            Self::Bag { items, is_list } => (items, is_list),
        };
        let mut all = Vec::new();
        for (value, count) in &*items {
            let copies = count.value(marking)? as usize;
            if all.len() + copies > operators::MOST_ITEMS {
                return needs_python("so long a sequence");
            }
            all.extend(std::iter::repeat_n(value, copies).cloned());
        }
        Ok(if is_list { Value::List(all.into()) } else { Value::multiset(all) })
    }

    pub fn is_true(&self, marking: &mut dyn Marking) -> Evaluation<bool> {
        match self {
            Self::Known(value) => operators::is_true(value),
            Self::Count(count) => count.is_at_least(1, marking),
            Self::Bag { items, .. } => those(items, |_| Ok(true))?.is_at_least(1, marking),
        }
    }
}

/// How many of `items` are `wanted`.
pub(super) fn those(items: &[(Value, Count)], wanted: impl Fn(&Value) -> Evaluation<bool>) -> Evaluation<Count> {
    let mut counts = Vec::new();
    for (value, count) in items {
        if wanted(value)? {
            counts.push(count);
        }
    }
    Ok(Count::sum(counts.into_iter()))
}
