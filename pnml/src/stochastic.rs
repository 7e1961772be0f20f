//! What the transitions of a stochastic net mean once time is left out.
//!
//! A delay that may be of any length rules out no order of firings, and so is dropped. What is left is a rank.

use crate::Error;
use crate::dialect::Field;
use crate::document::Parser;
use crate::fields::{Fields, Value};

/// The distributions of ProM and pm4py under which a transition can win or lose any race.
const UNBOUNDED: [&str; 7] = ["EXPONENTIAL", "NORMAL", "LOGNORMAL", "GAMMA", "WEIBULL", "GAUSSIAN_KERNEL", "UNDEFINED"];

/// The rank of a transition. The greater goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level {
    priority: i64,
    is_immediate: bool,
}

impl Parser<'_> {
    pub fn level(&mut self, fields: &Fields<'_>) -> Result<Level, Error> {
        if let Some(rate) = fields.get(Field::Rate) {
            self.notes.ignore("rates");
            if !self.components.resolve(&rate.text).parse().is_ok_and(|rate: f64| rate > 0.0) {
                return Err(
                    rate.refuse("a rate must be a positive number, since a transition cannot fire at the rate 0")
                );
            }
        }
        match fields.get(Field::Distribution) {
            Some(distribution) => distributed_level(distribution, fields),
            None => pipe_level(fields),
        }
    }
}

/// In ProM and pm4py the priority counts for all transitions.
fn distributed_level(distribution: &Value<'_>, fields: &Fields<'_>) -> Result<Level, Error> {
    let is_immediate = distribution.text == "IMMEDIATE";
    if !is_immediate && !UNBOUNDED.contains(&&*distribution.text) {
        return Err(distribution.refuse("a delay with bounds belongs to nets with time"));
    }
    let is_zero = |weight: &&Value| is_immediate && weight.text.parse() == Ok(0.0);
    if let Some(weight) = fields.get(Field::Probability).filter(is_zero) {
        return Err(weight.refuse("an immediate transition of the weight 0 is never chosen"));
    }
    let priority = fields.get(Field::Priority).map_or(Ok(is_immediate.into()), |priority| priority.count(0))?;
    Ok(Level { priority, is_immediate })
}

/// In PIPE the timed transitions race each other, whatever priority the file gives them.
fn pipe_level(fields: &Fields<'_>) -> Result<Level, Error> {
    let priority = match fields.get(Field::Priority) {
        Some(value) if !value.is_pipe => {
            return Err(value.refuse("editors differ on whether a high <priority> goes first"));
        }
        Some(value) => value.count(0)?,
        None => 1,
    };
    let is_immediate = fields.flag(Field::IsTimed)? != Some(true);
    Ok(Level { priority: if is_immediate { priority } else { 0 }, is_immediate })
}
