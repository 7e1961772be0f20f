//! By how much a step can change the value of an expression.
//!
//! Each subexpression gets an interval for its change, and a bound on its magnitude. Wrapping would spoil the first, so
//! where the second does not rule that out, all that is known is whether the operands stay the same.

use spelunk_ir::access::Cell;
use spelunk_ir::analyses::{Summary, Update, Write};
use spelunk_ir::{BinaryOp, Expr, IntType, Model, UnaryOp, VarId};

/// No value has a greater magnitude.
const HUGE: i128 = 1 << 63;

/// What is known of the writes of a command, or of a sequence of them.
#[derive(Debug)]
pub(crate) struct Effect {
    pub summary: Summary,
    /// Each variable that goes from one known value to another, as the location of a process does.
    pub moves: Vec<(VarId, i64, i64)>,
}

/// The value after a step less the value before it lies from `least` to `most`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drift {
    pub least: i128,
    pub most: i128,
    magnitude: i128,
}

impl Effect {
    pub fn new(summary: Summary) -> Self {
        let movement = |write: &Write| match (write.cell.element, write.update) {
            (None, Update::Set(to)) => Some((write.cell.variable, write.from?, to)),
            _ => None,
        };
        let moves = summary.writes.iter().filter_map(movement).collect();
        Self { summary: Summary { reads: Vec::new(), ..summary }, moves }
    }

    /// The effect of adding to scalars, which come in ascending order.
    pub(super) fn adding(adds: impl Iterator<Item = (VarId, i64)>) -> Self {
        let write = |(variable, amount)| Write {
            cell: Cell { variable, element: None },
            from: None,
            update: Update::Add(amount),
            is_certain: true,
        };
        Self::new(Summary { reads: Vec::new(), writes: adds.map(write).collect() })
    }

    /// The drift of an expression that cannot fault, over a step between two states that are no deadlocks.
    pub(super) fn drift(&self, model: &Model, expr: &Expr) -> Drift {
        let of = |operand| self.drift(model, operand);
        match expr {
            Expr::Const(value) => Drift::by(0, i128::from(*value).abs()),
            Expr::Deadlock => Drift::by(0, 1),
            Expr::Var(variable) => self.variable(model, *variable, None),
            Expr::Element(array, index) => match **index {
                Expr::Const(index) => self.variable(model, *array, u32::try_from(index).ok()),
                _ => Drift::any(HUGE),
            },
            Expr::Lookup(..) | Expr::Total(_) | Expr::Temp(_) => Drift::any(HUGE),
            Expr::Exists(..) => Drift::any(1),
            Expr::Unary(UnaryOp::Not, operand) => self.truth(model, operand).times(-1),
            Expr::Unary(UnaryOp::Negate, operand) => of(operand).times(-1),
            Expr::Unary(op, operand) => match of(operand) {
                drift if *op == UnaryOp::Wrap(IntType::I32) && drift.magnitude <= i32::MAX.into() => drift,
                drift => Drift::opaque(&[drift], HUGE),
            },
            Expr::Binary(op, left, right) => {
                self.location_test(expr).unwrap_or_else(|| match (op, &**left, &**right) {
                    (BinaryOp::Mul, &Expr::Const(factor), other) | (BinaryOp::Mul, other, &Expr::Const(factor)) => {
                        of(other).times(factor)
                    }
                    _ => binary(*op, of(left), of(right)),
                })
            }
            Expr::And(operands) if operands.contains(&Expr::Deadlock) => Drift::by(0, 1),
            Expr::And(operands) | Expr::Or(operands) => {
                operands.iter().map(|operand| self.truth(model, operand)).fold(Drift::by(0, 1), |all, one| Drift {
                    least: all.least.min(one.least),
                    most: all.most.max(one.most),
                    magnitude: 1,
                })
            }
            Expr::Sum(operands) => operands.iter().map(of).fold(Drift::by(0, 0), Drift::plus),
        }
    }

    /// The drift of whether `expr` is true.
    pub(super) fn truth(&self, model: &Model, expr: &Expr) -> Drift {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let never_negative = match expr {
            Expr::Var(variable) | Expr::Element(variable, _) => model.variables[*variable].range.min >= 0,
            Expr::Binary(op, ..) => matches!(op, Eq | Ne | Lt | Le | Gt | Ge),
            _ => matches!(expr, Expr::And(_) | Expr::Or(_) | Expr::Unary(UnaryOp::Not, _)),
        };
        let drift = self.drift(model, expr);
        if never_negative { drift.above_threshold() } else { Drift::opaque(&[drift], 1) }
    }

    fn variable(&self, model: &Model, variable: VarId, element: Option<u32>) -> Drift {
        let range = model.variables[variable].range;
        let magnitude = i128::from(range.min).abs().max(i128::from(range.max).abs());
        match self.summary.update(Cell { variable, element }) {
            Some(Update::Add(amount)) => Drift::by(amount.into(), magnitude),
            Some(Update::Set(_) | Update::Maybe(_)) => Drift::any(magnitude),
            None => Drift::by(0, magnitude),
        }
    }

    fn location_test(&self, expr: &Expr) -> Option<Drift> {
        let (op @ (BinaryOp::Eq | BinaryOp::Ne), variable, value) = expr.as_with_constant()? else { return None };
        let &(_, from, to) = self.moves.iter().find(|(location, ..)| *location == variable)?;
        Some(Drift::by((op.apply(to, value)? - op.apply(from, value)?).into(), 1))
    }
}

fn binary(op: BinaryOp, left: Drift, right: Drift) -> Drift {
    // A comparison sees the difference without wrapping.
    let difference = Drift { least: left.least - right.most, most: left.most - right.least, magnitude: HUGE };
    match op {
        BinaryOp::Add => left.plus(right),
        BinaryOp::Sub => left.plus(right.times(-1)),
        BinaryOp::Gt | BinaryOp::Ge => difference.above_threshold(),
        BinaryOp::Lt | BinaryOp::Le => difference.above_threshold().times(-1),
        BinaryOp::Eq | BinaryOp::Ne => Drift::opaque(&[difference], 1),
        _ => Drift::opaque(&[left, right], HUGE),
    }
}

impl Drift {
    fn by(amount: i128, magnitude: i128) -> Self {
        Self { least: amount, most: amount, magnitude }
    }

    fn any(magnitude: i128) -> Self {
        Self { least: -2 * magnitude, most: 2 * magnitude, magnitude }
    }

    /// The drift of some function of `operands`.
    fn opaque(operands: &[Self], magnitude: i128) -> Self {
        let is_still = operands.iter().all(|operand| operand.least == 0 && operand.most == 0);
        if is_still { Self::by(0, magnitude) } else { Self::any(magnitude) }
    }

    /// The drift of whether the value exceeds some constant.
    fn above_threshold(self) -> Self {
        Self { least: self.least.signum().min(0), most: self.most.signum().max(0), magnitude: 1 }
    }

    fn plus(self, other: Self) -> Self {
        match self.magnitude + other.magnitude {
            HUGE.. => Self::opaque(&[self, other], HUGE),
            magnitude => Self { least: self.least + other.least, most: self.most + other.most, magnitude },
        }
    }

    fn times(self, factor: i64) -> Self {
        let factor = i128::from(factor);
        match self.magnitude * factor.abs() {
            HUGE.. => Self::opaque(&[self], HUGE),
            magnitude => {
                let ends = [self.least.saturating_mul(factor), self.most.saturating_mul(factor)];
                let [least, most] =
                    [ends[0].min(ends[1]), ends[0].max(ends[1])].map(|end| end.clamp(-2 * HUGE, 2 * HUGE));
                Self { least, most, magnitude }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use spelunk_ir::random;
    use spelunk_ir::semantics::Semantics;
    use spelunk_logic::Scope;

    use super::*;

    #[test]
    fn every_step_stays_within_the_drift() {
        let mut moved = 0;
        for seed in 0..400 {
            let model =
                Model { property: None, ..if seed % 2 == 0 { random::net(seed) } else { random::program(seed) } };
            let (semantics, scope) = (Semantics::new(&model), Scope::new(&model));
            let Ok(space) = semantics.explore(200) else { continue };
            let formulas =
                (0..4).map(|offset| scope.state(&spelunk_logic::random::state(&model, 4 * seed + offset)).unwrap());
            let guards = model.commands.iter().flat_map(|command| command.guard.clone());
            let roots: Vec<Expr> = formulas.map(|formula| formula.value).chain(guards).collect();
            let mut exprs = Vec::new();
            roots.iter().for_each(|root| root.walk(&mut |expr| exprs.push(expr)));
            exprs.retain(|expr| !expr.may_fault(&|array| model.variables[array].initial.len()));
            for state in space.states.iter().take(20) {
                let steps = semantics.successors(state).unwrap();
                for step in steps.iter().filter(|step| !semantics.successors(&step.target).unwrap().is_empty()) {
                    let effect = Effect::new(model.analyses().summary(step.command.unwrap()).into_owned());
                    for expr in &exprs {
                        let [before, after] =
                            [state, &step.target].map(|state| semantics.evaluate(expr, state).unwrap());
                        let (drift, truth) = (effect.drift(&model, expr), effect.truth(&model, expr));
                        let change = i128::from(after) - i128::from(before);
                        assert!((drift.least..=drift.most).contains(&change), "seed {seed}: {expr:?}");
                        let change = i128::from(after != 0) - i128::from(before != 0);
                        assert!((truth.least..=truth.most).contains(&change), "seed {seed}: {expr:?}");
                        moved += usize::from(before != after);
                    }
                }
            }
        }
        spelunk_ir::floor!(moved > 1000);
    }
}
