//! Widening with thresholds: a range that keeps growing jumps to ever rarer values.

use crate::{Command, Expr, Model, Range};

/// A range may grow this often without being widened.
const EXACT_GROWTHS: u32 = 4;
/// Up to this many growths it stops at every constant of the model.
const FINE_GROWTHS: u32 = 10;
/// Up to this many growths it stops at the constants that are compared with, and after that nowhere.
const COARSE_GROWTHS: u32 = 40;

/// Where a growing bound is likely to come to rest, each list in ascending order.
pub(super) struct Thresholds {
    fine: Vec<i64>,
    coarse: Vec<i64>,
}

impl Thresholds {
    pub fn new<'m>(model: &Model, commands: impl Iterator<Item = &'m Command>) -> Self {
        let mut constants = Vec::new();
        let mut compared: Vec<i64> = model.variables.iter().map(|variable| variable.initial.len() as i64).collect();
        let mut note = |expr: &Expr| match expr {
            Expr::Const(value) => constants.push(*value),
            Expr::Binary(op, ..) if op.is_comparison() => {
                compared.extend(
                    expr.operands()
                        .filter_map(|operand| if let Expr::Const(operand) = operand { Some(operand) } else { None }),
                );
            }
            _ => {}
        };
        commands.for_each(|command| command.each_expression(|expr| expr.walk(&mut note)));
        constants.extend(model.variables.iter().flat_map(|variable| &variable.initial).chain(&compared));
        Self { fine: with_neighbours(constants), coarse: with_neighbours(compared) }
    }

    /// What to take for a range that has grown from `old` to `new`, after `growths` earlier times.
    pub fn widen(&self, old: Range, new: Range, growths: u32) -> Range {
        let stops: &[i64] = match growths {
            ..EXACT_GROWTHS => return new,
            EXACT_GROWTHS..FINE_GROWTHS => &self.fine,
            FINE_GROWTHS..COARSE_GROWTHS => &self.coarse,
            COARSE_GROWTHS.. => &[],
        };
        let below = || stops[..stops.partition_point(|&stop| stop <= new.min)].last().map_or(i64::MIN, |&stop| stop);
        let above = || stops.get(stops.partition_point(|&stop| stop < new.max)).map_or(i64::MAX, |&stop| stop);
        Range::new(if new.min < old.min { below() } else { old.min }, if new.max > old.max { above() } else { old.max })
    }
}

/// A loop that tests against c stops at c or next to it.
fn with_neighbours(mut values: Vec<i64>) -> Vec<i64> {
    values.sort_unstable();
    values.dedup();
    let mut stops: Vec<i64> =
        values.iter().flat_map(|value| [value.saturating_sub(1), *value, value.saturating_add(1)]).collect();
    stops.sort_unstable();
    stops.dedup();
    stops
}
