//! The statements of an effect, and the storing of whole arrays and records.

use spelunk_ir::access::Access;
use spelunk_ir::{Expr, Stmt, Target};

use super::Lowerer;
use crate::syntax::ast::{self, Assignment, ExprKind, Reference, Statement};
use crate::translate::{Place, Value};
use crate::types::Type;

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) -> Vec<Stmt> {
        let mut effect = Vec::new();
        for statement in block {
            match statement {
                Statement::Assign(Assignment { target, value }) => effect.extend(self.assignment(target, value)),
                Statement::If { condition, then, otherwise } => {
                    effect.extend(self.branch(condition, |it, holds| it.block(if holds { then } else { otherwise })));
                }
                Statement::For { names, body, .. } => {
                    let rounds = self.translator.rounds(names);
                    for round in rounds.numbers() {
                        if self.translator.begin(&rounds, round) {
                            effect.extend(self.block(body));
                        }
                    }
                    self.translator.end(&rounds);
                }
            }
        }
        effect
    }

    /// What `side` does where `condition` holds, and where it does not.
    fn branch(&mut self, condition: &ast::Expr, mut side: impl FnMut(&mut Self, bool) -> Vec<Stmt>) -> Vec<Stmt> {
        match self.translator.number(condition) {
            Expr::Const(value) => side(self, value != 0),
            condition => vec![Stmt::If(condition, side(self, true), side(self, false))],
        }
    }

    /// A choice between whole values becomes one between statements, of which the analyses can tell more.
    fn assignment(&mut self, target: &Reference, value: &ast::Expr) -> Vec<Stmt> {
        if let ExprKind::Conditional(operands) = value.kind() {
            let [condition, then, otherwise] = operands.all();
            return self.branch(&condition, |it, holds| it.assignment(target, if holds { &then } else { &otherwise }));
        }
        let value = self.translator.value(value);
        self.store(target, value)
    }

    /// Statements that put `value` in `target`, both as they are before the first of them.
    pub(super) fn store(&mut self, target: &Reference, value: Value) -> Vec<Stmt> {
        let (place, mut cells) = (self.translator.place(target), Vec::new());
        if !matches!(place.ty, Type::Scalar(_)) {
            let largest = value.leaves().iter().map(|leaf| leaf.size()).max().unwrap_or(0);
            self.translator.spend(place.ty.cells().saturating_mul(place.index.size() + largest), &target.span);
        }
        if self.translator.failure.is_some() {
            return Vec::new();
        }
        place.scatter(value, &mut cells);
        let assignment = |(place, value): (Place, Value)| {
            let stored = match value {
                Value::Present(value) if self.translator.takes_as_it_is(place.scalar()) => value,
                value => self.translator.stored(
                    value,
                    place.scalar(),
                    &format!("stored in `{}`", target.name.text),
                    &target.span,
                ),
            };
            (self.translator.memory.target(place), stored)
        };
        let assignments = cells.into_iter().map(assignment).collect();
        self.simultaneously(assignments)
    }

    /// What reads a variable that an earlier one of the `assignments` writes is set aside first.
    fn simultaneously(&mut self, assignments: Vec<(Target, Expr)>) -> Vec<Stmt> {
        let (mut effect, mut stores, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for (Target { variable, index }, value) in assignments {
            let mut as_before = |expr: Expr| {
                let is_overwritten =
                    !written.is_empty() && Access::of_expr(&expr).reads.iter().any(|it| written.contains(&it.variable));
                if is_overwritten { self.temps.remember(expr, &mut effect) } else { expr }
            };
            stores.push(Stmt::Assign(Target { variable, index: index.map(&mut as_before) }, as_before(value)));
            if !written.contains(&variable) {
                written.push(variable);
            }
        }
        effect.append(&mut stores);
        effect
    }
}
