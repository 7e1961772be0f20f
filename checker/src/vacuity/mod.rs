//! Success that may be empty: a premise that never holds, or a part of the model that never acts.
//!
//! Only a search of all states can say "never". One that was needed anyway is used. Otherwise premises get a search of
//! their own, which ends as soon as each has held, and the parts of the model get a short one.

mod assumptions;
mod idle;

use spelunk_explicit::safety::{self, Survey};
use spelunk_explicit::{Backend, Context, Error};

use self::idle::idle_parts;
use crate::session::Session;
use crate::{Claim, Property, Request, Technique};

/// The states that are worth searching only to see every command fire.
const PATIENCE: u64 = 200_000;

/// Reasons why the claims that hold may do so emptily.
pub(crate) fn warnings(session: &Session<'_>) -> Result<Vec<String>, Error> {
    let request = session.request;
    let holds = Vec::from_iter(session.ledger().report.outcomes.iter().map(|outcome| outcome.holds() == Some(true)));
    if !request.claims.iter().zip(&holds).any(|(claim, &holds)| holds && can_be_empty(&claim.property)) {
        return Ok(Vec::new());
    }
    complete_coverage(session, &holds)?;
    let ledger = session.ledger();
    let coverage = &ledger.coverage;
    let empty =
        Vec::from_iter(coverage.idle_premises(request).filter(|&(claim, _)| holds[claim] && coverage.is_complete));
    let idle = if coverage.knows_firings() {
        idle_parts(&session.subject.plain, &coverage.fired, &request.claims)
    } else {
        Vec::new()
    };
    drop(ledger);
    let unexplained = (0..holds.len()).filter(|&claim| holds[claim] && empty.iter().all(|&(own, _)| own != claim));
    let mut warnings = unmet_assumptions(session, unexplained)?;
    warnings.extend(empty.iter().map(|&(claim, premise)| {
        format!("`{}` never holds, so an implication in `{}` says nothing", premise.text, text(&request.claims[claim]))
    }));
    warnings.dedup();
    warnings.extend(idle);
    Ok(warnings)
}

/// Searches for the premises of the claims that hold, and a little for the transitions, unless that has been done.
fn complete_coverage(session: &Session<'_>, holds: &[bool]) -> Result<(), Error> {
    let (request, ledger) = (session.request, session.ledger());
    let has_all =
        ledger.coverage.knows_firings() && ledger.coverage.idle_premises(request).all(|(claim, _)| !holds[claim]);
    if ledger.coverage.is_complete
        || has_all
        || session.subject.plain.is_vast()
        || session.context.control.peek().is_err()
        || request.disabled.contains(&Technique::SEARCH)
    {
        return Ok(());
    }
    let may_be_vast = ledger.report.outcomes.iter().any(|outcome| outcome.technique.is_some() && !outcome.is_plain);
    let survey =
        Survey { goals: ledger.coverage.goals(request, |claim| holds[claim]), patience: PATIENCE, ..Survey::default() };
    drop(ledger);
    let findings = safety::survey(
        &session.subject.plain,
        &survey,
        &aside(session.context, may_be_vast.then_some(PATIENCE)),
        |_| {},
    )?;
    session.ledger().record_survey(&findings.sightings, &findings);
    Ok(())
}

/// Tries to prove the denial of each assumption of the `claims`, with about the states that those took.
fn unmet_assumptions(session: &Session<'_>, claims: impl Iterator<Item = usize>) -> Result<Vec<String>, Error> {
    let (mut owners, mut denials, mut states) = (Vec::new(), Vec::new(), PATIENCE);
    for number in claims {
        let claim = &session.request.claims[number];
        denials.extend(assumptions::denials(&claim.property).into_iter().map(Into::into));
        owners.resize(denials.len(), claim);
        states = states.max(4 * session.ledger().report.outcomes[number].states);
    }
    if denials.is_empty() {
        return Ok(Vec::new());
    } else if let Some(how) = session.context.restriction() {
        session.context.monitor.note(format!("{how}, it is not checked whether any run meets the assumptions"));
        return Ok(Vec::new());
    }
    let Request { fair, disabled, .. } = session.request;
    let request = Request { fair: *fair, disabled: disabled.clone(), ..Request::for_verdicts(denials) };
    let report = session.consult(&session.subject.plain, &request, &aside(session.context, Some(states)))?;
    let unmet = owners.into_iter().zip(report.outcomes).filter(|(_, outcome)| outcome.holds() == Some(true));
    let warning = |claim| {
        format!("no run meets the assumption before `->` in `{}`, so that implication says nothing", text(claim))
    };
    Ok(unmet.map(|(claim, _)| warning(claim)).collect())
}

/// The context of a search for warnings, which is not worth saving, nor waiting for rustc.
fn aside(context: &Context, max_states: Option<u64>) -> Context {
    let aside = context.with(|settings| {
        if settings.backend == Backend::Native {
            settings.backend = Backend::Auto;
        }
        (settings.max_states, settings.checkpoints) = (settings.max_states.into_iter().chain(max_states).min(), None);
    });
    Context { monitor: context.monitor.part(), ..aside }
}

fn text(claim: &Claim) -> &str {
    claim.formula.as_ref().unwrap_or(&claim.name)
}

/// Whether a model that does too little can satisfy it for that reason.
fn can_be_empty(property: &Property) -> bool {
    use Property::*;
    !matches!(property, Reach(_) | QuasiLive | Live | Sound)
}
