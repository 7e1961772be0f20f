//! Searches with stubborn sets: for a goal, and for a run that violates an LTL formula.

use spelunk_ir::Model;
use spelunk_logic::Temporal;

use super::runs::EASY;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Outcome, Property, Session};
use crate::finding::Finding;
use crate::ltl::Cycle;
use crate::trace::Run;
use crate::{Error, Technique, Trace, stubborn};

pub const METHOD: Method = Method::new(Technique::Stubborn, Scope::Parts { applies, run });

/// A value that has been raised so often is for walks to raise, or has no bound.
const MOST_ROUNDS: usize = 64;

fn applies(session: &Session<'_>, property: &Property) -> bool {
    matches!(property, Property::Reach(_) | Property::Bound(_))
        || matches!(property, Property::Ltl(_)) && !session.request.fair
}

fn run(turn: &Turn<'_, '_>, property: &Property) -> Result<Option<Outcome>, Error> {
    let Property::Ltl(claim) = property else { return raise(turn).map(|()| None) };
    let is_safe = claim.atoms.iter().all(|atom| !turn.may_fault(&atom.expr));
    let Some(Ok(Some(Temporal { formula, atoms }))) = is_safe.then(|| turn.violations(property, EASY)) else {
        return Ok(None);
    };
    let Ok(product) = formula.attach(Model::clone(turn.session.plain), &atoms) else { return Ok(None) };
    let outcome = match stubborn::find_lasso(&product.into(), claim.formula.has_next(), &turn.options, turn.monitor)? {
        Some(Finding::Done(Cycle::None)) => true.into(),
        Some(Finding::Done(Cycle::Found(path))) => {
            let traces = path.iter().take(turn.session.request.traces).map(|path| Trace::of(turn.session.plain, path));
            Outcome { traces: traces.collect(), lacks_trace: path.is_none(), ..false.into() }
        }
        _ => return Ok(None),
    };
    Ok(Some(outcome.by(Technique::Stubborn)))
}

/// Looks for ever greater values of the part's goal, until there is none.
fn raise(turn: &Turn<'_, '_>) -> Result<(), Error> {
    let leads = std::iter::from_fn(|| turn.lead().filter(|lead| lead.is_open() && !turn.may_fault(&lead.expr)));
    for lead in leads.take(MOST_ROUNDS) {
        let fact = match stubborn::reach(turn.session.plain, &lead.condition(), &turn.options, turn.monitor)? {
            Some(Finding::Done(None)) => Some(lead.refuted()),
            Some(Finding::Done(Some(path))) => {
                turn.confirm(&lead, Run::finite(path.steps.iter().filter_map(|it| it.command).collect()))
            }
            _ => None,
        };
        let Some(fact) = fact else { break };
        turn.post(vec![fact], Technique::Stubborn);
    }
    Ok(())
}
