//! Questions about single states, shared between claims, with what is known of their answers.
//!
//! Every goal asks for the greatest value of an expression in the reachable states. For a condition, that is whether it
//! is ever other than in the initial state: if not, it is a constant.

use std::cell::OnceCell;
use std::ops::Not;
use std::sync::Arc;

use foldhash::HashMap;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, Expr, IdVec, Model, Range, UnaryOp};
use spelunk_petri::Outlook;
use spelunk_trace::Trace;

use super::idlers::Idlers;
use crate::facts::{GoalId, Growth};
use crate::{Technique, subjects};

/// A connective with more operands than this is not taken apart.
const MOST_OPERANDS: usize = 8;

/// The condition of a goal, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Condition {
    pub goal: GoalId,
    pub holds: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    Atom(Arc<Expr>),
    And(Vec<Condition>),
    Value(Arc<Expr>),
}

pub(super) struct Goal {
    shape: Shape,
    /// Whether a condition holds in the initial state.
    initially: bool,
    expr: OnceCell<Arc<Expr>>,
    steady_steps: OnceCell<usize>,
    /// Where the greatest value lies.
    pub known: Range,
    /// A path to the least value of that range.
    pub trace: Option<Trace>,
    pub growth: Option<Growth>,
    pub may_fault: bool,
    /// The techniques that can do no more for it.
    pub given_up: Vec<Technique>,
}

pub(super) struct Goals<'m> {
    semantics: Semantics<'m>,
    initial: State,
    goals: IdVec<GoalId, Goal>,
    ids: HashMap<Shape, GoalId>,
    idlers: OnceCell<Idlers>,
    outlook: OnceCell<Option<(Outlook, bool)>>,
}

impl Condition {
    pub const TRUE: Self = Self { goal: GoalId(0), holds: true };

    pub fn constant(holds: bool) -> Self {
        Self { holds, ..Self::TRUE }
    }

    pub fn as_constant(self) -> Option<bool> {
        (self.goal == Self::TRUE.goal).then_some(self.holds)
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

impl Goal {
    pub fn is_value(&self) -> bool {
        matches!(self.shape, Shape::Value(_))
    }

    pub fn is_open(&self) -> bool {
        self.known.min < self.known.max
    }
}

impl<'m> Goals<'m> {
    pub fn new(model: &'m Model) -> Self {
        let semantics = Semantics::new(model);
        let (goals, ids, idlers, outlook) = Default::default();
        let mut goals = Self { initial: semantics.initial(), semantics, goals, ids, idlers, outlook };
        goals.intern(Shape::And(Vec::new()), true, Range::single(0));
        goals
    }

    /// The greatest value of `expr`, unless it faults in the initial state.
    pub fn value(&mut self, expr: &Expr) -> Option<GoalId> {
        let at_first = self.semantics.evaluate(expr, &self.initial).ok()?;
        Some(self.intern(Shape::Value(expr.clone().into()), false, Range::new(at_first, i64::MAX)))
    }

    /// `expr` as a whole, unless it faults in the initial state.
    pub fn atom(&mut self, expr: &Expr) -> Option<Condition> {
        if let Expr::Unary(UnaryOp::Not, operand) = expr {
            return self.atom(operand).map(Not::not);
        }
        let initially = self.semantics.evaluate(expr, &self.initial).ok()? != 0;
        Some(Condition {
            goal: self.intern(Shape::Atom(expr.clone().into()), initially, Range::new(0, 1)),
            holds: true,
        })
    }

    /// `expr`, which cannot fault, with a goal for each part of it. The guard of a transition is not worth taking apart.
    pub fn condition(&mut self, expr: &Expr) -> Condition {
        let is_guard = |operands: &[Expr]| {
            operands.iter().all(|operand| matches!(operand.as_with_constant(), Some((BinaryOp::Ge, ..))))
        };
        let mut parts = |operands: &[Expr]| Vec::from_iter(operands.iter().map(|operand| self.condition(operand)));
        match expr {
            &Expr::Const(value) => Condition::constant(value != 0),
            Expr::Unary(UnaryOp::Not, operand) => !self.condition(operand),
            Expr::And(operands) if operands.len() <= 1 || operands.len() <= MOST_OPERANDS && !is_guard(operands) => {
                let operands = parts(operands);
                self.all(operands)
            }
            Expr::Or(operands) if operands.len() <= MOST_OPERANDS => {
                let operands = parts(operands);
                self.any(operands)
            }
            _ => self.atom(expr).expect("it cannot fault"),
        }
    }

    pub fn all(&mut self, operands: impl IntoIterator<Item = Condition>) -> Condition {
        let flatten = |operand: Condition| match &self[operand.goal].shape {
            Shape::And(inner) if operand.holds => inner.clone(),
            _ => vec![operand],
        };
        let mut operands = Vec::from_iter(operands.into_iter().flat_map(flatten));
        operands.sort_unstable();
        operands.dedup();
        if operands.contains(&!Condition::TRUE) || operands.windows(2).any(|pair| pair[0] == !pair[1]) {
            return !Condition::TRUE;
        }
        if let [only] = operands[..] {
            return only;
        }
        let initially = operands.iter().all(|&operand| self.initially(operand));
        Condition { goal: self.intern(Shape::And(operands), initially, Range::new(0, 1)), holds: true }
    }

    pub fn any(&mut self, operands: impl IntoIterator<Item = Condition>) -> Condition {
        !self.all(operands.into_iter().map(Not::not))
    }

    pub fn initially(&self, condition: Condition) -> bool {
        self[condition.goal].initially == condition.holds
    }

    /// Whether every reachable state is known to have a step that leaves `condition` as it is.
    pub fn can_idle(&self, condition: Condition) -> bool {
        let idlers = self.idlers.get_or_init(|| Idlers::new(self.semantics.model()));
        !idlers.is_empty() && idlers.spare(&self.expr(condition.goal))
    }

    /// Whether the arcs show that every run is finite.
    pub fn terminates(&self) -> bool {
        self.outlook().is_some_and(|&(_, terminates)| terminates)
    }

    /// If `condition` is a deadlock, notes that a net which terminates has one.
    pub fn infer_deadlock(&mut self, condition: Condition) {
        let goal = &self[condition.goal];
        let is_deadlock = matches!(&goal.shape, Shape::Atom(expr) if **expr == Expr::Deadlock);
        if is_deadlock && !goal.initially && goal.is_open() && self.terminates() {
            self[condition.goal].known = Range::single(1);
        }
    }

    /// For so many steps, `condition` is known to keep its initial value on every run.
    pub fn steady_steps(&self, condition: Condition) -> usize {
        let steps = || self.outlook().map_or(0, |(outlook, _)| outlook.steady_steps(&self.expr(condition.goal)));
        *self[condition.goal].steady_steps.get_or_init(steps)
    }

    /// With whether the net terminates.
    fn outlook(&self) -> Option<&(Outlook, bool)> {
        let judged = |outlook: Outlook| {
            let terminates = outlook.terminates();
            (outlook, terminates)
        };
        self.outlook.get_or_init(|| Outlook::new(self.semantics.model()).map(judged)).as_ref()
    }

    /// Whether some reachable state satisfies `condition`, if that is known.
    pub fn is_reachable(&self, condition: Condition) -> Option<bool> {
        if self.initially(condition) {
            Some(true)
        } else {
            self[condition.goal].known.as_single().map(|differs| differs != 0)
        }
    }

    /// `condition` without the parts that are known to be constant. The goals of those that are left go to `parts`.
    pub fn simplify(&mut self, condition: Condition, parts: &mut Vec<GoalId>) -> Condition {
        let simpler = match &self[condition.goal].shape {
            Shape::And(operands) if self[condition.goal].known.max > 0 => {
                let operands =
                    Vec::from_iter(operands.clone().into_iter().map(|operand| self.simplify(operand, parts)));
                let all = self.all(operands);
                if condition.holds { all } else { !all }
            }
            _ => condition,
        };
        if self[simpler.goal].known.max == 0 {
            return Condition::constant(self.initially(condition));
        }
        if self[simpler.goal].known.min < self[condition.goal].known.min {
            (self[simpler.goal].known, self[simpler.goal].trace) =
                (Range::single(1), self[condition.goal].trace.clone());
        }
        parts.push(simpler.goal);
        simpler
    }

    /// The expression whose greatest value `goal` asks for.
    pub fn expr(&self, goal: GoalId) -> Arc<Expr> {
        let expr = || match &self[goal].shape {
            Shape::Value(value) => value.clone(),
            _ => self.spell(Condition { goal, holds: !self[goal].initially }).into(),
        };
        self[goal].expr.get_or_init(expr).clone()
    }

    pub fn spell(&self, condition: Condition) -> Expr {
        match (&self[condition.goal].shape, condition.holds) {
            (Shape::And(operands), true) => Expr::And(operands.iter().map(|&operand| self.spell(operand)).collect()),
            (Shape::And(operands), false) => Expr::Or(operands.iter().map(|&operand| self.spell(!operand)).collect()),
            (Shape::Atom(expr) | Shape::Value(expr), true) => Expr::clone(expr),
            (Shape::Atom(expr) | Shape::Value(expr), false) => Expr::unary(UnaryOp::Not, Expr::clone(expr)),
        }
    }

    fn intern(&mut self, shape: Shape, initially: bool, known: Range) -> GoalId {
        let (expr, steady_steps, trace, growth, given_up) = Default::default();
        let (goals, model) = (&mut self.goals, self.semantics.model());
        *self.ids.entry(shape).or_insert_with_key(|shape| {
            let may_fault = matches!(shape, Shape::Atom(expr) | Shape::Value(expr) if subjects::may_fault(expr, model));
            goals.push(Goal {
                shape: shape.clone(),
                initially,
                expr,
                steady_steps,
                known,
                trace,
                growth,
                may_fault,
                given_up,
            })
        })
    }
}

impl std::ops::Index<GoalId> for Goals<'_> {
    type Output = Goal;

    fn index(&self, goal: GoalId) -> &Goal {
        &self.goals[goal]
    }
}

impl std::ops::IndexMut<GoalId> for Goals<'_> {
    fn index_mut(&mut self, goal: GoalId) -> &mut Goal {
        &mut self.goals[goal]
    }
}
