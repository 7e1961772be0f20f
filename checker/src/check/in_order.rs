//! A session that is saved or shared among processes. Only the plain search runs, and its jobs one after the other,
//! since turns by the clock would differ from rank to rank.

use spelunk_ir::Model;

use super::relay::Team;
use super::{Property, Request, Session};
use crate::{Error, Monitor, Optimisation, Options, Technique, spread};

/// The options for such a session, once its ranks have met. What it cannot do is refused before anything starts.
pub(super) fn prepare(model: &Model, request: &Request, options: &Options) -> Result<Options, Error> {
    for claim in &request.claims {
        use Property::*;
        let is_linear = matches!(claim.property, Ltl(_) | Automaton(_) | Process);
        let kind = if claim.property == Process { "a property process" } else { claim.property.kind() };
        if matches!(claim.property, Ctl(_) | Live | Reversible | Sound) || is_linear && options.checkpoints.is_some() {
            return Err(options.cannot(&format!("checking {kind}")));
        } else if is_linear && request.fair {
            return Err(options.cannot("fairness"));
        }
    }
    if !options.techniques.contains(&Technique::Search) {
        return Err(options.cannot("checking without the technique `search`"));
    }
    options.require_levels()?;
    let disabled = [&options.disabled[..], &[Optimisation::Sharing]].concat();
    let options = Options { techniques: vec![Technique::Search], disabled, ..options.clone() };
    spread::join(model, || format!("{request:?}"), &options)?;
    Ok(options)
}

pub(super) fn run(session: &Session<'_>, monitor: &Monitor) -> Result<(), Error> {
    let jobs =
        session.demands().into_iter().map(|demand| demand.job).filter(|job| job.technique() == Technique::Search);
    for job in jobs.take_while(|_| !session.ledger().has_enough()) {
        Team::run(session, job, session.options.clone(), monitor)?;
    }
    Ok(())
}
