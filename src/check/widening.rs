//! Checks a model that has a horizon.
//!
//! A path is one of the whole net, so it settles what a path can. Any other verdict only counts once no reachable marking is
//! at the horizon.

use std::sync::Arc;

use spelunk_checker::{Claim, Property};
use spelunk_snakes::is_horizon;

use super::{Claims, Outcome, Report};
use crate::trace::Trace;
use crate::widening::horizon_of;
use crate::{Doubt, Error, Run, Stop, Verdict};

/// What a check has shown about the horizon.
enum Horizon {
    OutOfReach,
    /// It is reachable, perhaps by a known path.
    Met(Option<Trace>),
    Unknown(Doubt),
}

impl Run {
    pub(super) fn check_widening(
        &self,
        claims: &Claims,
        on_news: &mut (dyn FnMut(&Report) + Send),
    ) -> Result<Report, Error> {
        let (mut claims, mut shown) = (claims.clone(), claims.undecided());
        // Only a trace shows that a verdict rests on a path, so one is sought even if the caller wants none.
        let (traces, is_count) = (claims.request.traces, claims.asked.is_none());
        let mut announce = |report: &Report| {
            let mut report = report.clone();
            report
                .results
                .iter_mut()
                .filter(|_| traces == 0)
                .for_each(|outcome| (outcome.trace, outcome.lacks_trace) = (None, false));
            *self.kept_report() = Some(report.clone().into());
            on_news(&report);
            report
        };
        announce(&shown);
        loop {
            claims.request.traces = if is_count { traces } else { traces.max(1) };
            let report = self.check_as_is(&claims, &mut |report: &Arc<Report>| {
                if take_over(&mut shown, report) {
                    announce(&shown);
                }
            })?;
            take_over(&mut shown, &report);
            let doubt = match self.horizon(&claims, &report, &shown)? {
                Horizon::OutOfReach => None,
                Horizon::Unknown(doubt) => Some(doubt),
                Horizon::Met(trace) => {
                    match self.widened(&claims.model, trace.as_ref().map(Trace::last_values).as_ref()) {
                        Ok(wider) => {
                            claims = claims.about(&wider, self)?;
                            continue;
                        }
                        Err(Error::Cutoff(cutoff)) => Some(Doubt::Stopped(Stop::Cutoff(cutoff))),
                        Err(error) => return Err(error),
                    }
                }
            };
            return Ok(announce(&conclude(report, shown, doubt)));
        }
    }

    fn horizon(&self, claims: &Claims, report: &Report, shown: &Report) -> Result<Horizon, Error> {
        let open = || {
            report.results.iter().zip(&shown.results).filter(|(_, shown)| !is_shown(shown)).map(|(outcome, _)| outcome)
        };
        let is_skipped = |outcome: &Outcome| outcome.doubt() == Some(&Doubt::Skipped);
        if open().all(is_skipped) {
            return Ok(Horizon::OutOfReach);
        } else if let Some(trace) = met(report) {
            return Ok(Horizon::Met(trace.cloned()));
        }
        // A count, like the plain search's proof that there is no deadlock, has had every state take its steps.
        let has_seen_all = |(claim, outcome): (&Claim, &Outcome)| {
            let is_exhaustive =
                claim.property == Property::Count || claim.property == Property::DeadlockFree && outcome.is_plain;
            is_exhaustive && outcome.verdict == Verdict::Holds
        };
        if claims.model.is_net()
            || open().all(|outcome| outcome.holds().is_none())
            || claims.request.claims.iter().zip(&report.results).any(has_seen_all)
        {
            return Ok(Horizon::OutOfReach);
        }
        let count = self.check_as_is(&Claims::of_count(&claims.model), &mut |_| {})?;
        Ok(match (met(&count), count.results[0].doubt()) {
            (Some(trace), _) => Horizon::Met(trace.cloned()),
            (None, Some(doubt)) => Horizon::Unknown(doubt.clone()),
            (None, None) => Horizon::OutOfReach,
        })
    }
}

fn is_shown(outcome: &Outcome) -> bool {
    let is_about_paths = matches!(outcome.kind, "deadlock-free" | "reach" | "invariant" | "assertion" | "ltl" | "hoa");
    is_about_paths && outcome.is_finished && outcome.holds().is_some() && outcome.trace.is_some()
}

/// Copies the verdicts that paths have newly shown, and says whether there were any.
fn take_over(shown: &mut Report, latest: &Report) -> bool {
    let news =
        shown.results.iter_mut().zip(&latest.results).filter(|(shown, latest)| !is_shown(shown) && is_shown(latest));
    news.map(|(shown, latest)| shown.clone_from(latest)).count() > 0
}

/// Whether a search has met the horizon, and by what path.
fn met(report: &Report) -> Option<Option<&Trace>> {
    let of_fault =
        report.faults().into_iter().find(|report| is_horizon(&report.fault.kind)).map(|report| report.trace.as_ref());
    let is_undefined =
        |outcome: &&Outcome| matches!(outcome.doubt(), Some(Doubt::Undefined(fault)) if is_horizon(fault));
    of_fault.or_else(|| report.results.iter().find(is_undefined).map(|outcome| outcome.trace.as_ref()))
}

/// With a `doubt`, that is why the claims that no path has settled have no verdict.
fn conclude(mut report: Report, shown: Report, doubt: Option<Doubt>) -> Report {
    report.fault = report.fault.filter(|report| !is_horizon(&report.fault.kind));
    for (outcome, shown) in report.results.iter_mut().zip(shown.results) {
        let is_void = outcome.doubt().is_none_or(|doubt| match doubt {
            Doubt::Stopped(stop) => horizon_of(stop).is_some(),
            Doubt::Undefined(fault) => is_horizon(fault),
            _ => false,
        });
        if is_shown(&shown) {
            *outcome = shown;
        } else if let Some(doubt) = doubt.clone().filter(|_| is_void) {
            *outcome = Outcome { verdict: Verdict::Unknown(doubt.into()), is_finished: true, ..shown };
        }
    }
    report
}
