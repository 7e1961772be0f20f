//! Success that may be empty: a premise that never holds, or a part of the model that never acts.
//!
//! Only a search of all states can say "never". One that was needed anyway is used. Otherwise premises get a search of
//! their own, which ends as soon as each has held, and the parts of the model get a short one.

use spelunk_ir::Model;
use spelunk_logic::Atom;

use super::assumptions;
use super::idle::idle_parts;
use super::ledger::Ledger;
use super::{Property, Request, Session};
use crate::safety::{Aim, End, Findings, Goal, Sighting, Survey};
use crate::{Backend, Error, Monitor, Options, Technique};

/// The states that are worth searching only to see every command fire.
const PATIENCE: u64 = 200_000;

/// What the surveys so far have seen.
pub(super) struct Coverage {
    /// For the premises of all claims in order, whether each has held, and how much that matters.
    premises: Vec<(bool, Aim)>,
    fired: Vec<bool>,
    /// Whether what has not been seen never happens.
    is_complete: bool,
}

fn premises(request: &Request) -> impl Iterator<Item = (usize, &Atom)> {
    request.claims.iter().enumerate().flat_map(|(number, claim)| claim.premises.iter().map(move |it| (number, it)))
}

impl Coverage {
    pub fn new(model: &Model, request: &Request) -> Self {
        let premises = premises(request).map(|_| (false, Aim::InPassing)).collect();
        Self { premises, fired: vec![false; model.transitions().len()], is_complete: false }
    }

    /// A goal for each premise. One that has held is not worth searching for.
    pub fn goals(&self, request: &Request) -> Vec<Goal> {
        let goal = |((_, premise), &(held, aim)): ((_, &Atom), _)| Goal {
            expr: premise.expr.clone(),
            aim: if held { Aim::InPassing } else { aim },
        };
        premises(request).zip(&self.premises).map(goal).collect()
    }

    /// `sightings` are those of [`Coverage::goals`].
    pub fn learn(&mut self, sightings: &[Sighting], findings: &Findings) {
        self.premises.iter_mut().zip(sightings).for_each(|((held, _), sighting)| *held |= sighting.hit.is_some());
        self.fired.iter_mut().zip(&findings.fired).for_each(|(fired, now)| *fired |= now);
        self.is_complete |= findings.end == End::Exhausted;
    }

    fn warnings(&self, model: &Model, request: &Request) -> Vec<String> {
        let empty = self.idle_premises(request).filter(|_| self.is_complete).map(|(claim, premise)| {
            let formula = request.claims[claim].formula.as_ref().unwrap_or(&request.claims[claim].name);
            format!("`{}` never holds, so an implication in `{formula}` says nothing", premise.text)
        });
        let mut warnings = Vec::from_iter(empty);
        warnings.dedup();
        if self.knows_firings() {
            warnings.extend(idle_parts(model, &self.fired, &request.claims));
        }
        warnings
    }

    fn knows_firings(&self) -> bool {
        self.is_complete || !self.fired.contains(&false)
    }

    /// The premises that matter and have not held, each with the number of its claim.
    fn idle_premises<'r>(&self, request: &'r Request) -> impl Iterator<Item = (usize, &'r Atom)> {
        premises(request).zip(&self.premises).filter(|(_, seen)| **seen == (false, Aim::Existence)).map(|(it, _)| it)
    }
}

impl Session<'_> {
    pub(super) fn warn_of_vacuity(&self, monitor: &Monitor) -> Result<(), Error> {
        let Self { request, options, .. } = self;
        let mut ledger = self.ledger();
        let Ledger { coverage, report, .. } = &mut *ledger;
        let succeeded: Vec<bool> = report.outcomes.iter().map(|it| it.holds() == Some(true)).collect();
        if !request.claims.iter().zip(&succeeded).any(|(claim, &holds)| holds && can_be_empty(&claim.property)) {
            return Ok(());
        }
        let of_successes = premises(request).zip(&mut coverage.premises).filter(|((it, _), _)| succeeded[*it]);
        of_successes.for_each(|(_, (_, aim))| *aim = Aim::Existence);
        let is_settled =
            coverage.is_complete || coverage.knows_firings() && coverage.idle_premises(request).next().is_none();
        let may_be_vast = report.outcomes.iter().filter_map(|it| it.technique).any(|technique| !technique.is_plain());
        drop(ledger);
        if !is_settled && options.control.check().is_ok() && options.techniques.contains(&Technique::Search) {
            // A warning is not worth waiting for rustc.
            let backend = if options.backend == Backend::Native { Backend::Auto } else { options.backend };
            let max_states = options.max_states.into_iter().chain(may_be_vast.then_some(PATIENCE)).min();
            let survey = Survey { patience: PATIENCE, ..Survey::default() };
            self.survey(
                survey,
                &Options { backend, max_states, checkpoints: None, ..options.clone() },
                &monitor.part(),
                |_| {},
            )?;
        }
        let mut warnings = self.unmet_assumptions(monitor)?;
        let Ledger { coverage, report, .. } = &mut *self.ledger();
        warnings.extend(coverage.warnings(self.plain, request));
        report.warnings = warnings;
        Ok(())
    }

    /// Tries to prove the denial of each assumption of a formula that holds, with about the states that the formula took.
    fn unmet_assumptions(&self, monitor: &Monitor) -> Result<Vec<String>, Error> {
        let (mut owners, mut denials, mut states) = (Vec::new(), Vec::new(), PATIENCE);
        let ledger = self.ledger();
        for (number, (claim, outcome)) in self.request.claims.iter().zip(&ledger.report.outcomes).enumerate() {
            let is_explained = ledger.coverage.is_complete
                && ledger.coverage.idle_premises(self.request).any(|(own, _)| own == number);
            if outcome.holds() == Some(true) && !is_explained {
                denials.extend(assumptions::denials(&claim.property).into_iter().map(Into::into));
                owners.resize(denials.len(), claim);
                states = states.max(4 * outcome.states);
            }
        }
        drop(ledger);
        if denials.is_empty() || self.options.is_large() {
            return Ok(Vec::new());
        }
        let request = Request { fair: self.request.fair, ..Request::for_verdicts(denials) };
        let backend = if self.options.backend == Backend::Native { Backend::Auto } else { self.options.backend };
        let max_states = self.options.max_states.into_iter().chain([states]).min();
        let options = Options { backend, max_states, ..self.options.clone() };
        let report = Session::run(self.model, &request, &options, true, &monitor.part(), |_, _| {})?;
        let unmet = owners.into_iter().zip(report.outcomes).filter(|(_, outcome)| outcome.holds() == Some(true));
        let mut warnings = Vec::from_iter(unmet.map(|(claim, _)| {
            let formula = claim.formula.as_ref().unwrap_or(&claim.name);
            format!("no run meets the assumption before `->` in `{formula}`, so that implication says nothing")
        }));
        warnings.dedup();
        Ok(warnings)
    }
}

/// Whether a model that does too little can satisfy it for that reason.
fn can_be_empty(property: &Property) -> bool {
    use Property::*;
    !matches!(property, Reach(_) | QuasiLive | Live | Sound)
}
