//! Claims about single states, as the goals of one survey.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{BinaryOp, Expr, Model, Place, Range, UnaryOp};
use spelunk_logic::contest::Bounds;

use super::{Doubt, Outcome, Property, Request, Session, Technique};
use crate::safety::{self, Aim, End, Findings, Goal, Hit, Sighting, Survey};
use crate::wording;
use crate::{Error, Options, Stop, Trace};

impl Session<'_> {
    pub(super) fn decide_states(&mut self, claims: &[usize], options: &Options) -> Result<(), Error> {
        let (model, request) = (self.plain.clone(), self.request);
        let properties = || claims.iter().map(|&claim| &request.claims[claim].property);
        let (mut all_goals, mut spans) = (Vec::new(), Vec::new());
        for goals in properties().map(|property| goals(property, &model, request)) {
            spans.push(all_goals.len()..all_goals.len() + goals.len());
            all_goals.extend(goals);
        }
        let survey = Survey {
            goals: all_goals,
            whole: properties().any(|property| *property == Property::Bounded),
            patience: if properties().any(|property| *property == Property::QuasiLive) { u64::MAX } else { 0 },
            paths: request.traces,
            shortest: request.shortest,
        };
        let record = |session: &mut Self, findings: &Findings| {
            let sightings = spans.iter().map(|span| &findings.sightings[span.clone()]);
            let outcomes = properties().zip(sightings).map(|(it, seen)| judge(it, seen, findings, &model));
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
        mut news: impl FnMut(&mut Self, &Findings) + Send,
    ) -> Result<Findings, Error> {
        let (model, own) = (self.plain.clone(), survey.goals.len());
        survey.goals.extend(self.coverage.goals(self.request));
        let mut findings = safety::survey(&model, &survey, options, self.monitor, |it| news(self, it))?;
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

/// For each place, that it has another number of tokens than at first.
fn changes(model: &Model) -> Vec<Goal> {
    let semantics = Semantics::new(model);
    let initial = semantics.initial();
    let change = |Place { tokens, .. }| {
        let at_first = semantics.evaluate(&tokens, &initial).expect("counting tokens cannot fault");
        Goal { expr: Expr::binary(BinaryOp::Ne, tokens, Expr::Const(at_first)), aim: Aim::Existence }
    };
    model.places().into_iter().map(change).collect()
}

fn goals(property: &Property, model: &Model, request: &Request) -> Vec<Goal> {
    match property {
        Property::StableMarking => changes(model),
        Property::Bounds(it) => it.values().iter().map(|it| Goal { expr: it.clone(), aim: Aim::Greatest }).collect(),
        _ => vec![goal(property, model, request)],
    }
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

/// `sightings` are those of the [`goals`] of `property`.
fn judge(property: &Property, sightings: &[Sighting], findings: &Findings, model: &Model) -> Outcome {
    let outcome = match property {
        Property::StableMarking => stability(sightings, findings, model),
        Property::Bounds(bounds) => comparison(bounds, sightings, findings),
        _ => outcome(property, &sightings[0], findings, model),
    };
    let is_pumped = outcome.unbounded.is_some() || sightings.iter().any(|sighting| sighting.is_pumped);
    outcome.by(if is_pumped { Technique::Pump } else { Technique::Search })
}

fn stability(changes: &[Sighting], findings: &Findings, model: &Model) -> Outcome {
    let stable = model.places().into_iter().zip(changes).filter(|(_, change)| change.hit.is_none());
    let stable = Vec::from_iter(stable.map(|(place, _)| place.name));
    match &findings.end {
        _ if stable.is_empty() => false.into(),
        End::Stopped(stop) => stop.clone().into(),
        End::Satisfied => unreachable!("a survey is not satisfied while a claim is open"),
        End::Exhausted => {
            let culprits =
                vec![format!("the number of tokens never changes in {}", wording::group("place", stable.into_iter()))];
            Outcome { culprits, ..true.into() }
        }
    }
}

/// What has been seen of each value may settle the condition, however the search has ended.
fn comparison(bounds: &Bounds, values: &[Sighting], findings: &Findings) -> Outcome {
    let mut known = Vec::new();
    for value in values {
        let seen = value.greatest.unwrap_or(i64::MIN);
        known.push(match &value.hit {
            Some(Hit::Fault(fault)) => return Doubt::Undefined(fault.clone()).into(),
            Some(_) => Bounds::ENDLESS,
            None => Range::new(seen, if findings.end == End::Exhausted { seen } else { i64::MAX }),
        });
    }
    match (bounds.decide(&known), &findings.end, &findings.unbounded) {
        (Some(holds), ..) => holds.into(),
        (None, End::Stopped(stop), _) => stop.clone().into(),
        (None, _, Some(proof)) => Stop::Unbounded(proof.clone()).into(),
        (None, ..) => unreachable!("a search that is not stopped gives each value a bound or a pump"),
    }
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
        (_, Some(Hit::State(_) | Hit::Met), _) => shown(is_reach.into(), sighting, model),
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
