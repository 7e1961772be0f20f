//! Range analysis: abstract interpretation with intervals, after Cousot and Cousot (POPL 1977).
//!
//! Every range covers the values of all reachable states, in the product with the property if there is one. A step that
//! faults has no successor, so no range exceeds the declared one. The analysis is deterministic. When its work budget
//! runs out, it only tells the variables that never change from those that may.

mod cells;
mod fixpoint;
mod machine;
mod plan;
mod risks;
mod thresholds;

use self::cells::Cells;
pub use self::risks::Risk;
use crate::{BinaryOp, Command, CommandId, Expr, IdVec, MAX_TOKENS, Model, Range, Role, Stmt, VarId};

/// What values the variables of a model can take.
#[derive(Clone, Debug)]
pub struct Ranges {
    cells: Cells,
    /// For each cell.
    in_states: Vec<Range>,
    /// For each cell.
    held: Vec<Range>,
    held_by_variable: IdVec<VarId, Range>,
    dead: IdVec<CommandId, bool>,
}

impl Ranges {
    /// Analyses a verified model. Places get no more than their [proved bounds](crate::Facts::bounds).
    pub(crate) fn of(model: &Model) -> Self {
        let changes = changes(model);
        let limits = limits(model, &changes);
        let is_net = model.variables.iter().all(|variable| variable.role == Role::Tokens);
        let solved = if is_net { None } else { fixpoint::solve(model, &limits) };
        let mut ranges = solved.unwrap_or_else(|| {
            let dead = model.commands.iter().map(|command| fails_within(command, &limits)).collect();
            Self::uniform(model, &limits, dead)
        });
        for (id, constant) in model.variables.entries().filter(|&(id, _)| !changes[id]) {
            for (cell, &value) in ranges.cells.of(id).zip(&constant.initial) {
                (ranges.in_states[cell], ranges.held[cell]) = (Range::single(value), Range::single(value));
            }
        }
        ranges
    }

    /// The declared ranges, and no dead command.
    pub fn declared(model: &Model) -> Self {
        let ranges = model.variables.iter().map(|variable| variable.range).collect();
        Self::uniform(model, &ranges, vec![false; model.commands.len()].into())
    }

    /// Covers the values of one element in all reachable states. A scalar is its own element 0.
    pub fn element(&self, variable: VarId, element: usize) -> Range {
        self.in_states[self.cells.of(variable)][element]
    }

    /// Covers every value that one element ever holds, also between two statements and in a step that goes on to fault.
    pub fn held_element(&self, variable: VarId, element: usize) -> Range {
        self.held[self.cells.of(variable)][element]
    }

    /// Covers [`Ranges::held_element`] for all elements.
    pub fn held(&self, variable: VarId) -> Range {
        self.held_by_variable[variable]
    }

    /// Whether the guard of `command` is proved to be false, without a fault, in all reachable states.
    pub fn is_dead(&self, command: CommandId) -> bool {
        self.dead[command]
    }

    fn new(model: &Model, in_states: Vec<Range>, held: Vec<Range>, dead: IdVec<CommandId, bool>) -> Self {
        let cells = Cells::new(model);
        let held_by_variable = model.variables.ids().map(|id| hull(held[cells.of(id)].iter().copied())).collect();
        Self { cells, in_states, held, held_by_variable, dead }
    }

    fn uniform(model: &Model, ranges: &IdVec<VarId, Range>, dead: IdVec<CommandId, bool>) -> Self {
        let of_elements =
            model.variables.entries().flat_map(|(id, variable)| variable.initial.iter().map(move |_| ranges[id]));
        let of_elements: Vec<Range> = of_elements.collect();
        Self::new(model, of_elements.clone(), of_elements, dead)
    }
}

/// The least range that covers all of `ranges`, of which there is at least one.
fn hull(ranges: impl Iterator<Item = Range>) -> Range {
    ranges.reduce(Range::join).unwrap_or(Range::ALL)
}

/// Whether anything may change each variable.
fn changes(model: &Model) -> IdVec<VarId, bool> {
    let edges = model.property.iter().flat_map(|automaton| &automaton.edges);
    let effects = model.commands.iter().map(|command| &command.effect).chain(edges.map(|edge| &edge.effect));
    let mut changes: IdVec<VarId, bool> = vec![false; model.variables.len()].into();
    for statement in effects.flatten() {
        statement.walk(&mut |statement| {
            if let Stmt::Assign(target, value) = statement
                && !changes[target.variable]
            {
                changes[target.variable] = value.as_with_constant() != Some((BinaryOp::Add, target.variable, 0));
            }
        });
    }
    model.property.iter().for_each(|automaton| changes[automaton.location] = true);
    changes
}

/// What is known of each variable without a fixpoint: its initial values if nothing changes it, or else its bound.
fn limits(model: &Model, changes: &IdVec<VarId, bool>) -> IdVec<VarId, Range> {
    let initial = |values: &[i64]| hull(values.iter().copied().map(Range::single));
    let mut limits: IdVec<VarId, Range> = model.variables.iter().map(|variable| initial(&variable.initial)).collect();
    model.variables.entries().filter(|&(id, _)| changes[id]).for_each(|(id, variable)| limits[id] = variable.range);
    model.facts.bounds.iter().for_each(|&(place, bound)| limits[place].max = limits[place].max.min(bound));
    limits
}

/// Whether the guard starts with plain comparisons, of which one is false throughout `limits`.
fn fails_within(command: &Command, limits: &IdVec<VarId, Range>) -> bool {
    let mut tests = command.guard.iter().map_while(Expr::as_with_constant).take_while(|(op, ..)| op.is_comparison());
    tests.any(|(op, variable, value)| {
        // What spelunk cannot count may still happen, so the limit on tokens rules nothing out.
        let is_past_limit = limits[variable].max == MAX_TOKENS && value >= MAX_TOKENS;
        !is_past_limit && op.range(limits[variable], Range::single(value)) == Range::single(0)
    })
}

impl BinaryOp {
    /// The comparison with the opposite result, if this is a comparison.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            _ => return None,
        })
    }

    /// Whether its value says how its operands compare.
    pub fn is_comparison(self) -> bool {
        self.negated().is_some()
    }
}
