//! Decides claims about a model, by letting techniques race for them. This crate knows no terminal.
//!
//! Each technique has a thin adapter in `techniques`, which declares what it can answer. The `policy` lists them with
//! their shares, and the `scheduler` hands out cores and memory to their jobs. What a job finds goes to the `ledger`, and
//! reaches the other jobs through the `board`.

#![forbid(unsafe_code)]

mod board;
mod claim;
mod coverage;
mod examination;
mod facts;
mod job;
mod ledger;
mod method;
mod policy;
mod report;
mod scheduler;
mod session;
mod subjects;
mod technique;
mod techniques;
mod vacuity;

use std::sync::Arc;

use spelunk_explicit::{Context, Error};
use spelunk_ir::Model;
pub use spelunk_symbolic::Figure;

pub use self::claim::{Claim, Property, Request};
pub use self::examination::Examination;
pub use self::policy::{ON_REQUEST, switches};
pub use self::report::{Counted, Doubt, Outcome, Report, Verdict};
use self::session::{Session, Subject};
pub use self::technique::{Family, Technique};

/// Decides the claims of `request` about a verified model.
///
/// `keep` sees the report whenever it has news, and the claims that those are about. It is for a caller that may not
/// wait for the end, and may be called from the threads of a search.
pub fn check(
    model: &Arc<Model>,
    request: &Request,
    context: &Context,
    keep: impl FnMut(&Report, &[usize]) + Send,
) -> Result<Report, Error> {
    check_by(policy::PORTFOLIO, model, request, context, keep)
}

fn check_by(
    portfolio: &[policy::Entry],
    model: &Arc<Model>,
    request: &Request,
    context: &Context,
    mut keep: impl FnMut(&Report, &[usize]) + Send,
) -> Result<Report, Error> {
    let witnessed = (!model.is_net()).then(|| request.with_witnesses());
    session::admit(model, request, context)?;
    let (subject, request) = (Subject::original(model), witnessed.as_ref().unwrap_or(request));
    let session = Session::new(portfolio, &subject, request, context, &mut keep);
    session.decide()?;
    let warnings = if request.warnings { vacuity::warnings(&session)? } else { Vec::new() };
    let mut report = Report { warnings, ..session.finish() };
    debug_assert_eq!(report.outcomes.iter().find(|outcome| outcome.is_inconsistent()), None);
    report.excuse_fault(request);
    Ok(report)
}

#[cfg(test)]
mod tests;
