//! Claims about single states, as the goals of one survey.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{BinaryOp, Expr, Model, Place, UnaryOp};

use super::{Doubt, Outcome, Property, Request, Session};
use crate::safety::{self, Aim, End, Findings, Goal, Hit, Sighting, Survey};
use crate::wording;
use crate::{Error, Options, Stop, Trace};

impl Session<'_> {
    pub(super) fn decide_states(&mut self, claims: &[usize], options: &Options) -> Result<(), Error> {
        let (model, request) = (self.plain.clone(), self.request);
        let properties = || claims.iter().map(|&claim| &request.claims[claim].property);
        let survey = Survey {
            goals: properties().map(|property| goal(property, &model, request)).collect(),
            whole: properties().any(|property| *property == Property::Bounded),
            patience: if properties().any(|property| *property == Property::QuasiLive) { u64::MAX } else { 0 },
            paths: request.traces,
            shortest: request.shortest,
        };
        let record = |session: &mut Self, findings: &Findings| {
            let outcomes = properties().zip(&findings.sightings).map(|(it, seen)| outcome(it, seen, findings, &model));
            session.record(claims.iter().copied().zip(outcomes));
        };
        let findings = self.survey(survey, options, record)?;
        record(self, &findings);
        Ok(())
    }

    /// Runs a survey, and keeps what it shows on the way about faults and about success that may be empty.
    pub(super) fn survey(
        &mut self,
        mut survey: Survey,
        options: &Options,
        mut before_paths: impl FnMut(&mut Self, &Findings),
    ) -> Result<Findings, Error> {
        let (model, own) = (self.plain.clone(), survey.goals.len());
        survey.goals.extend(self.coverage.goals(self.request));
        let mut findings = safety::survey(&model, &survey, options, self.monitor, |it| before_paths(self, it))?;
        self.coverage.learn(&findings.sightings.split_off(own), &findings);
        match &findings.end {
            End::Exhausted => self.is_faultless = true,
            End::Stopped(Stop::Fault(fault)) => self.report.fault = Some(fault.clone()),
            _ => {}
        }
        Ok(findings)
    }
}

fn is_crowded(place: &Place<'_>) -> Expr {
    Expr::binary(BinaryOp::Gt, place.tokens.clone(), Expr::Const(1))
}

/// What to look for: a witness of a claim about some state, and a counterexample to one about all.
fn goal(property: &Property, model: &Model, request: &Request) -> Goal {
    let not = |condition: &Expr| Expr::unary(UnaryOp::Not, condition.clone());
    let expr = match property {
        Property::DeadlockFree => {
            Expr::And([Expr::Deadlock].into_iter().chain(request.finals.iter().map(not)).collect())
        }
        Property::Reach(condition) => condition.clone(),
        Property::Invariant(condition) | Property::Assertion(condition) => not(condition),
        Property::Safe => Expr::Or(model.places().iter().map(is_crowded).collect()),
        Property::Bound(value) => return Goal { expr: value.clone(), aim: Aim::Greatest },
        _ => return Goal { expr: Expr::Or(Vec::new()), aim: Aim::InPassing },
    };
    Goal { expr, aim: Aim::Witness }
}

fn outcome(property: &Property, sighting: &Sighting, findings: &Findings, model: &Model) -> Outcome {
    let is_reach = matches!(property, Property::Reach(_));
    let unbounded = || Outcome { unbounded: findings.unbounded.clone(), ..false.into() };

    match (property, &sighting.hit, &findings.end) {
        (_, Some(Hit::Fault(fault)), _) => shown(Doubt::Undefined(fault.clone()).into(), sighting, model),
        (_, Some(Hit::Unbounded), _) => unbounded(),
        (Property::Safe, Some(Hit::State(state)), _) => {
            let semantics = Semantics::new(model);
            let mut crowded = model.places();
            crowded.retain(|place| semantics.evaluate(&is_crowded(place), state) == Ok(1));
            let culprits = vec![format!(
                "more than one token gets into {}",
                wording::group("place", crowded.iter().map(|it| it.name))
            )];
            shown(Outcome { culprits, ..false.into() }, sighting, model)
        }
        (_, Some(Hit::State(_)), _) => shown(is_reach.into(), sighting, model),
        (Property::Bounded, ..) if findings.unbounded.is_some() => unbounded(),
        (Property::QuasiLive, ..) if !findings.fired.contains(&false) => true.into(),
        (Property::QuasiLive, _, End::Exhausted) => {
            let dead = wording::transitions_without(model, &findings.fired);
            let culprits = Vec::from_iter(dead.map(|dead| format!("no reachable marking enables {dead}")));
            Outcome { culprits, ..false.into() }
        }
        (Property::Bound(_), _, End::Exhausted) => {
            shown(Outcome { greatest: sighting.greatest.or(Some(i64::MIN)), ..true.into() }, sighting, model)
        }
        (_, _, End::Exhausted) => (!is_reach).into(),
        (_, _, End::Stopped(stop)) => Outcome { greatest: sighting.greatest, ..stop.clone().into() },
        (_, None, End::Satisfied) => unreachable!("a survey is not satisfied while a claim is open"),
    }
}

/// `outcome` with the paths of `sighting`.
pub(super) fn shown(outcome: Outcome, sighting: &Sighting, model: &Model) -> Outcome {
    let traces: Vec<Trace> = sighting.paths.iter().map(|path| Trace::of(model, path)).collect();
    Outcome { lacks_trace: traces.is_empty(), traces, ..outcome }
}
