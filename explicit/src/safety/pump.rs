//! What a pump says about the goals of an unbounded net: each round adds the same tokens, for as long as one likes.

use std::collections::BTreeSet;

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, CommandId, Expr, Id, MAX_TOKENS, Model};
use spelunk_petri::scout::{Pump, pump_on};
use spelunk_trace::Run;

use super::{Aim, Effect, Findings, Hit, Survey, is_affordable};
use crate::{Settings, Unbounded};

/// For each goal, at most this many numbers of rounds are tried.
const TRIES: usize = 256;
/// A path of more steps shows nothing that the pump does not.
const LONGEST: usize = 100_000;

/// The markings between the rounds of a pump.
struct Rounds<'a> {
    semantics: Semantics<'a>,
    start: &'a [i64],
    gain: &'a [i64],
}

/// Notes the transitions of the pump as fired, and the values that every round raises as unbounded.
pub(super) fn raise(model: &Model, pump: &Pump, survey: &Survey, findings: &mut Findings) {
    let transitions = model.transition_of_each_command();
    pump.prefix.iter().chain(&pump.cycle).for_each(|step| findings.fired[transitions[step.index()] as usize] = true);

    for (goal, sighting) in survey.goals.iter().zip(&mut findings.sightings) {
        if goal.aim == Aim::Greatest && raises(model, pump, &goal.expr) {
            (sighting.hit, sighting.is_pumped) = (Some(Hit::Unbounded), true);
        }
    }
}

/// A pump at the end of `path` that raises `value` without end.
pub fn pump_raising(model: &Model, path: &[CommandId], value: &Expr) -> Option<Unbounded> {
    pump_on(model, path).filter(|pump| raises(model, pump, value)).map(|pump| Unbounded::new(model, &pump))
}

fn raises(model: &Model, pump: &Pump, value: &Expr) -> bool {
    let gains = model.variables.ids().zip(pump.gain.iter().copied()).filter(|&(_, gain)| gain != 0);
    !value.may_fault(&|_| 1) && Effect::adding(gains).drift(model, value).least > 0
}

/// Meets the goals that the search left open, where enough rounds do.
pub(super) fn follow(model: &Model, pump: &Pump, survey: &Survey, settings: &Settings, findings: &mut Findings) {
    let rounds = Rounds { semantics: Semantics::new(model), start: &pump.start, gain: &pump.gain };
    let goals = survey.goals.iter().zip(&mut findings.sightings);
    for (goal, sighting) in goals.filter(|(goal, sighting)| goal.aim != Aim::Greatest && sighting.hit.is_none()) {
        let markings =
            rounds.turning_points(&goal.expr).into_iter().filter_map(|round| Some((round, rounds.after(round)?)));
        let mut hits =
            markings.take(TRIES).filter_map(|(count, marking)| Some((count, goal.hit(&rounds.semantics, marking)?)));
        let Some((count, hit)) = hits.next() else { continue };
        (sighting.hit, sighting.is_pumped) = (Some(hit), true);
        let length = pump.cycle.len().saturating_mul(count as usize).saturating_add(pump.prefix.len());
        let wants_path = goal.aim == Aim::Witness && survey.paths > 0 && !survey.shortest;
        if wants_path && length <= LONGEST && is_affordable(length, model, settings) {
            let steps = pump.prefix.iter().chain(pump.cycle.iter().cycle()).take(length);
            sighting.traces.extend(Run::finite(steps.copied().collect()).trace(model));
        }
    }
}

impl Rounds<'_> {
    fn after(&self, rounds: i64) -> Option<State> {
        let tokens = |(&start, &gain): (&i64, &i64)| {
            gain.checked_mul(rounds)?.checked_add(start).filter(|&tokens| tokens <= MAX_TOKENS)
        };
        self.start.iter().zip(self.gain).map(tokens).collect::<Option<_>>().map(State)
    }

    /// The numbers of rounds after which a comparison in `condition` may turn, if its sides are linear.
    fn turning_points(&self, condition: &Expr) -> BTreeSet<i64> {
        let (mut points, markings) = (BTreeSet::from([0, 1]), [self.after(0), self.after(1)]);
        let crossing = |left: &Expr, right: &Expr| {
            let [before, after] = markings.each_ref().map(|marking| {
                let [left, right] = [left, right].map(|side| self.semantics.evaluate(side, marking.as_ref()?).ok());
                left?.checked_sub(right?)
            });
            before?.checked_div(before?.checked_sub(after?)?).filter(|rounds| (0..MAX_TOKENS).contains(rounds))
        };
        condition.walk(&mut |expr| {
            use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
            if let Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge, left, right) = expr {
                points.extend(crossing(left, right).into_iter().flat_map(|rounds| [rounds, rounds + 1]));
            }
        });
        points
    }
}
