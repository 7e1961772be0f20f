//! Deciding a list of claims: which technique takes which, in what order, and for how long.
//!
//! Claims about single states share one search, claims about the state graph share one graph, and each claim about runs
//! has a product of its own. Several LTL formulas also try for one graph, and are all decided on it if it is small enough.

mod claim;
mod graph;
mod job;
mod report;
mod runs;
mod schedule;
mod states;
mod vacuity;

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_runtime::{Control, Cutoff};

pub use self::claim::{Claim, Property, Request};
use self::job::{Job, Method};
pub use self::report::{Doubt, Outcome, Report, Technique, Verdict};
use self::schedule::Worker;
use self::vacuity::Coverage;
use crate::{Error, Monitor, Options};

/// Decides the claims of `request` about a verified model.
///
/// `keep` sees the report whenever it has news, for a caller that may not wait for the end. It may be called from the
/// threads of a search.
pub fn check(
    model: &Arc<Model>,
    request: &Request,
    options: &Options,
    monitor: &Monitor,
    mut keep: impl FnMut(&Report) + Send,
) -> Result<Report, Error> {
    let plain =
        if model.property.is_some() { Model { property: None, ..(**model).clone() }.into() } else { model.clone() };
    let (report, coverage) = (Report::new(request), Coverage::new(model, request));
    let (control, is_faultless) = (&options.control, model.is_net());
    let mut session =
        Session { model, plain, request, control, monitor, report, coverage, is_faultless, keep: &mut keep };
    schedule::share_time(&mut session, Job::all(request, options), options)?;
    if request.warnings {
        session.warn_of_vacuity(options)?;
    }
    if let Err(cutoff) = options.control.check() {
        session.report.cut_short(cutoff);
    }
    Ok(session.report)
}

/// One call of [`check`].
struct Session<'a> {
    model: &'a Arc<Model>,
    /// The model without its property process.
    plain: Arc<Model>,
    request: &'a Request,
    /// That of the whole run, not of one turn.
    control: &'a Control,
    monitor: &'a Monitor,
    report: Report,
    coverage: Coverage,
    /// Whether it is known that no step faults.
    is_faultless: bool,
    keep: &'a mut (dyn FnMut(&Report) + Send),
}

impl Worker for Session<'_> {
    type Job = Job;

    /// Each claim has the same right to time. A guest has half of that here, and one alone has nobody to share with.
    fn weight(&self, job: &Job) -> u32 {
        let own = job.claims.iter().filter(|&&claim| self.is_unfinished(claim)).count() as u32;
        let guests = job.guests.iter().filter(|&&claim| self.is_open(claim)).count() as u32;
        if own == 0 && guests < 2 { 0 } else { 2 * own + guests }
    }

    /// Leaves in the job the claims that more time would help.
    fn work(&mut self, job: &mut Job, turn: &Options) -> Result<(), Error> {
        job.guests.retain(|&claim| self.is_open(claim));
        match job.method {
            Method::States => self.decide_states(&job.claims, turn)?,
            Method::Graph => self.decide_graph(job, turn)?,
            Method::Runs => job.claims.iter().try_for_each(|&claim| self.decide_runs(claim, turn))?,
        }
        let is_late = turn.control.check().is_err();
        job.claims.retain(|&claim| self.is_unfinished(claim) && (is_late || self.is_open(claim)));
        Ok(())
    }
}

impl Session<'_> {
    /// Whether nothing but a limit has kept a claim from its verdict.
    fn is_open(&self, claim: usize) -> bool {
        self.report.outcomes[claim].cutoff().is_some()
    }

    /// Whether a claim waits for time, or for a trace.
    fn is_unfinished(&self, claim: usize) -> bool {
        let outcome = &self.report.outcomes[claim];
        outcome.cutoff() == Some(Cutoff::Time) || outcome.lacks_trace
    }

    /// A later attempt that reaches a limit takes nothing from an earlier one.
    fn record(&mut self, outcomes: impl IntoIterator<Item = (usize, Outcome)>) {
        let states = self.monitor.status().search.counts.states;
        for (claim, outcome) in outcomes {
            let known = &mut self.report.outcomes[claim];
            if outcome.cutoff().is_none() || known.cutoff().is_some() {
                let lacks_trace = outcome.lacks_trace && self.request.traces > 0;
                *known = Outcome { states, lacks_trace, ..outcome };
            }
        }
        (self.keep)(&self.report);
    }
}

#[cfg(test)]
mod tests;
