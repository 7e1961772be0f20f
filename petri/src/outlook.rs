//! What the arcs of a net say about the start and the end of all its runs.
//!
//! A folded net is judged by its skeleton, which has all its runs and more. Inhibitor arcs and priorities only take runs
//! away, so they are ignored.

use foldhash::HashMap;
use spelunk_base::Lists;
use spelunk_ir::analyses::NetView;
use spelunk_ir::{BinaryOp, CommandId, Expr, Id, IdVec, Model, Range, UnaryOp, VarId};

use crate::algebra::formula::linear;
use crate::{Skeleton, skeleton};

/// The structure of one net, ready for questions.
pub struct Outlook {
    net: NetView,
    skeleton: Option<Skeleton>,
    /// For each place, the transitions that change it, with what they add.
    columns: Lists<VarId, (CommandId, i64)>,
    /// For each transition, the fewest steps after which it may be enabled, or [`Outlook::STEPS`] if that is more.
    earliest: IdVec<CommandId, usize>,
}

impl Outlook {
    /// It looks so many steps ahead.
    pub const STEPS: usize = 16;

    /// That of `model`, if it is a net without reset arcs.
    pub fn new(model: &Model) -> Option<Self> {
        let (net, skeleton) = match model.analyses().net() {
            Some(net) => (net, None),
            None => skeleton(model).and_then(|skeleton| Some((skeleton.model.analyses().net()?, Some(skeleton))))?,
        };
        net.firings.iter().all(|firing| firing.resets.is_empty()).then_some(())?;
        let arcs = net.firings.iter().enumerate().flat_map(|(transition, firing)| {
            let changes = firing.transfer.changes.iter().filter(|change| change.adds != 0);
            changes.map(move |change| (change.variable, (CommandId::new(transition), change.adds)))
        });
        Some(Self { columns: Lists::group(net.initial.len(), arcs), earliest: earliest(&net), net, skeleton })
    }

    /// Whether every run is finite. A transition fires finitely often if it drains a place that only such transitions fill.
    pub fn terminates(&self) -> bool {
        let fillers = self.columns.entries().map(|(_, column)| column.iter().filter(|&&(_, adds)| adds > 0).count());
        let mut fillers = IdVec::<VarId, usize>::from_iter(fillers);
        let mut finite = Vec::from_iter(fillers.ids().filter(|&place| fillers[place] == 0));
        let mut is_finite: IdVec<CommandId, bool> = vec![false; self.earliest.len()].into();
        while let Some(place) = finite.pop() {
            for &(drainer, _) in self.columns[place].iter().filter(|&&(_, adds)| adds < 0) {
                if std::mem::replace(&mut is_finite[drainer], true) {
                    continue;
                }
                for change in self.net.firings[drainer].transfer.changes.iter().filter(|change| change.adds > 0) {
                    fillers[change.variable] -= 1;
                    finite.extend((fillers[change.variable] == 0).then_some(change.variable));
                }
            }
        }
        !is_finite.contains(&false)
    }

    /// For so many steps, up to [`Self::STEPS`], `condition` keeps its initial value on every run.
    pub fn steady_steps(&self, condition: &Expr) -> usize {
        let steady = match &self.skeleton {
            Some(skeleton) => skeleton.value(condition).and_then(|counted| self.steady(&counted)),
            None => self.steady(condition),
        };
        steady.map_or(0, |(_, steps)| steps)
    }

    /// The initial value of `condition`, and the steps for which it lasts.
    fn steady(&self, condition: &Expr) -> Option<(bool, usize)> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        match condition {
            Expr::Unary(UnaryOp::Not, operand) => self.steady(operand).map(|(holds, steps)| (!holds, steps)),
            Expr::And(operands) | Expr::Or(operands) => {
                let decisive = matches!(condition, Expr::Or(_));
                let all = Option::<Vec<_>>::from_iter(operands.iter().map(|operand| self.steady(operand)))?;
                let longest = all.iter().filter(|(holds, _)| *holds == decisive).map(|&(_, steps)| steps).max();
                let shortest = all.iter().map(|&(_, steps)| steps).min().unwrap_or(Self::STEPS);
                Some(longest.map_or((!decisive, shortest), |steps| (decisive, steps)))
            }
            Expr::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) => {
                self.comparison(*op, &Expr::binary(BinaryOp::Sub, Expr::clone(left), Expr::clone(right)))
            }
            _ => self.comparison(Ne, condition),
        }
    }

    /// The same for `value op 0`. In each step, the value moves by no more than a transition that may fire then moves it.
    fn comparison(&self, op: BinaryOp, value: &Expr) -> Option<(bool, usize)> {
        let ((sum, mut start), mut effects) = (linear(value)?, HashMap::<CommandId, i64>::default());
        for (place, factor) in sum {
            start = start.checked_add(factor.checked_mul(self.net.initial[place])?)?;
            for &(transition, adds) in &self.columns[place] {
                let effect = effects.entry(transition).or_default();
                *effect = effect.checked_add(factor.checked_mul(adds)?)?;
            }
        }
        let mut fresh = [Range::single(0); Self::STEPS + 1];
        for (transition, effect) in effects {
            let step = &mut fresh[self.earliest[transition]];
            *step = step.join(Range::single(effect));
        }
        let (mut values, mut moves, mut steps) = (Range::single(start), Range::single(0), 0);
        while steps < Self::STEPS {
            moves = moves.join(fresh[steps]);
            values = BinaryOp::Add.range(values, moves);
            if op.range(values, Range::single(0)).as_single().is_none() {
                break;
            }
            steps += 1;
        }
        Some((op.apply(start, 0)? != 0, steps))
    }
}

/// A transition that lacks tokens at first has to wait for one that brings some.
fn earliest(net: &NetView) -> IdVec<CommandId, usize> {
    let mut earliest: IdVec<CommandId, usize> = vec![Outlook::STEPS; net.firings.len()].into();
    let mut filled: IdVec<VarId, usize> = vec![usize::MAX; net.initial.len()].into();
    for steps in 0..Outlook::STEPS {
        for (firing, earliest) in net.firings.iter().zip(earliest.iter_mut()).filter(|(_, earliest)| **earliest > steps)
        {
            let changes = &firing.transfer.changes;
            if changes.iter().all(|arc| arc.needs <= net.initial[arc.variable] || filled[arc.variable] <= steps) {
                *earliest = steps;
                for output in changes.iter().filter(|arc| arc.adds > 0) {
                    filled[output.variable] = filled[output.variable].min(steps + 1);
                }
            }
        }
    }
    earliest
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use spelunk_ir::semantics::{Semantics, State};

    use super::*;
    use crate::coloured;

    /// Plain and folded nets.
    fn models() -> impl Iterator<Item = (u64, Model)> {
        let plain = (0..150).map(|seed| (seed, crate::lower(&crate::random::net(seed))));
        plain.chain((0..40).map(|seed| (seed, coloured::fold(&coloured::random::net(seed)).unwrap())))
    }

    /// The states after 0, 1, 2 ... steps, as long as they are few.
    fn layers(semantics: &Semantics<'_>) -> impl Iterator<Item = HashSet<State>> {
        std::iter::successors(Some(HashSet::from([semantics.initial()])), |layer| {
            let steps = Result::<Vec<_>, _>::from_iter(layer.iter().map(|state| semantics.successors(state))).ok()?;
            Some(HashSet::from_iter(steps.into_iter().flatten().map(|step| step.target))).filter(|next| next.len() < 60)
        })
    }

    #[test]
    fn a_condition_keeps_its_value_for_its_steady_steps() {
        let mut limited = 0;
        for (seed, model) in models() {
            let Some(outlook) = Outlook::new(&model) else { continue };
            let (semantics, places, mut rng) = (Semantics::new(&model), model.places(), fastrand::Rng::with_seed(seed));
            let layers = Vec::from_iter(layers(&semantics).take(8));
            let mut atom = || {
                let mut tokens = || rng.choice(&places).map_or(Expr::Const(0), |place| place.tokens.clone());
                let (left, right) = (tokens(), tokens());
                let op = [BinaryOp::Le, BinaryOp::Eq, BinaryOp::Gt][rng.usize(..3)];
                Expr::binary(op, left, Expr::Sum(vec![right, Expr::Const(rng.i64(-3..4))]))
            };
            for _ in 0..4 {
                let negation = Expr::unary(UnaryOp::Not, atom());
                for condition in [atom(), Expr::And(vec![atom(), negation]), Expr::Or(vec![atom(), atom()])] {
                    let steps = outlook.steady_steps(&condition);
                    let states = layers.iter().take(steps + 1).flatten();
                    let values =
                        HashSet::<_>::from_iter(states.map(|state| semantics.evaluate(&condition, state).unwrap()));
                    assert_eq!(values.len(), 1, "seed {seed}: {condition:?} for {steps} steps");
                    limited += usize::from((1..Outlook::STEPS).contains(&steps));
                }
            }
        }
        spelunk_ir::floor!(limited > 100, "{limited}");
    }

    #[test]
    fn a_net_that_terminates_repeats_no_marking() {
        let terminating = models().filter(|(_, model)| Outlook::new(model).is_some_and(|outlook| outlook.terminates()));
        let checked = terminating.inspect(|(seed, model)| {
            let semantics = Semantics::new(model);
            assert!(layers(&semantics).nth(2000).is_none_or(|layer| layer.is_empty()), "seed {seed}");
        });
        let count = checked.count();
        spelunk_ir::floor!(count > 3, "{count}");
    }
}
