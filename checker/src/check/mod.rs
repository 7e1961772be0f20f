//! Deciding a list of claims.
//!
//! The [`schedule`] lists the methods, each of which has a file in [`methods`]. Their jobs take turns in a [`relay`], and
//! tell each other what they find through a [`board`].

mod assumptions;
mod baton;
mod board;
mod claim;
mod idle;
mod in_order;
mod ledger;
mod methods;
mod relay;
mod report;
mod schedule;
mod subjects;
mod turn;
mod vacuity;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

pub use self::claim::{Claim, Property, Request};
use self::ledger::Ledger;
use self::relay::Ending;
pub use self::report::{Doubt, Outcome, Report, Verdict};
use crate::safety::{self, End, Findings, Survey};
use crate::{Error, Monitor, Options, Stop};

/// Decides the claims of `request` about a verified model.
///
/// `keep` sees the report whenever it has news, and the claims that those are about. It is for a caller that may not
/// wait for the end, and may be called from the threads of a search.
pub fn check(
    model: &Arc<Model>,
    request: &Request,
    options: &Options,
    monitor: &Monitor,
    keep: impl FnMut(&Report, &[usize]) + Send,
) -> Result<Report, Error> {
    let prepared = options.is_large().then(|| in_order::prepare(model, request, options)).transpose()?;
    let witnessed = (!model.is_net()).then(|| request.with_witnesses());
    let (request, options) = (witnessed.as_ref().unwrap_or(request), prepared.as_ref().unwrap_or(options));
    let mut report = Session::run(model, request, options, false, monitor, keep)?;
    debug_assert_eq!(report.outcomes.iter().find(|outcome| outcome.is_inconsistent()), None);
    report.excuse_fault(request);
    Ok(report)
}

/// The work on one request.
struct Session<'a> {
    model: &'a Arc<Model>,
    /// The model without its property process.
    plain: &'a Arc<Model>,
    request: &'a Request,
    options: Options,
    /// Whether the model stands in for that of another session.
    is_nested: bool,
    is_net: bool,
    /// The variables, conjuncts and statements of the model.
    size: u64,
    ledger: Mutex<Ledger<'a>>,
}

impl<'a> Session<'a> {
    fn run(
        model: &Arc<Model>,
        request: &Request,
        options: &Options,
        is_nested: bool,
        monitor: &Monitor,
        mut keep: impl FnMut(&Report, &[usize]) + Send,
    ) -> Result<Report, Error> {
        let plain = &if model.property.is_some() {
            Model { property: None, ..(**model).clone() }.into()
        } else {
            model.clone()
        };
        let techniques = schedule::usable(options);
        if techniques.is_empty() && !options.techniques.is_empty() {
            monitor
                .note("with a lossy store or little memory only the plain search runs, and it is switched off".into());
        }
        let options = Options { pool: Some(options.pool()), techniques, ..options.clone() };
        let ledger = Ledger::new(plain, request, &options, &mut keep).into();
        let parts = plain.commands.iter().map(|command| command.guard.len() + command.effect.len());
        let size = (plain.variables.len() + parts.sum::<usize>()) as u64;
        let session = Session { model, plain, request, options, is_nested, is_net: plain.is_net(), size, ledger };
        match session.options.is_large() {
            true => in_order::run(&session, monitor)?,
            false => relay::run(&session, &session.options, monitor)?,
        }
        if request.warnings {
            session.warn_of_vacuity(monitor)?;
        }
        let has_enough = session.ledger().has_enough();
        let mut report = std::mem::take(&mut session.ledger().report);
        if has_enough {
            report.close(Doubt::Skipped);
        }
        // The time may be up on another rank alone.
        let cutoff = session.options.control.check().err().or(session.options.is_large().then_some(Cutoff::Time));
        report.close(cutoff.map_or(Doubt::Undecided, |cutoff| Doubt::Stopped(Stop::Cutoff(cutoff))));
        Ok(report)
    }

    /// A job that holds this must not check its control, since it may then wait for one that needs it.
    fn ledger(&self) -> MutexGuard<'_, Ledger<'a>> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a survey, and keeps what it shows on the way about faults and about success that may be empty.
    fn survey(
        &self,
        mut survey: Survey,
        options: &Options,
        monitor: &Monitor,
        news: impl FnMut(&Findings) + Send,
    ) -> Result<Findings, Error> {
        let own = survey.goals.len();
        survey.goals.extend(self.ledger().coverage.goals(self.request));
        let mut findings = safety::survey(self.plain, &survey, options, monitor, news)?;
        let mut ledger = self.ledger();
        ledger.coverage.learn(&findings.sightings.split_off(own), &findings);
        match &findings.end {
            End::Exhausted => ledger.is_faultless = true,
            End::Stopped(Stop::Fault(fault)) => ledger.report.fault = Some(fault.clone()),
            _ => {}
        }
        Ok(findings)
    }
}

#[cfg(test)]
mod tests;
