//! Bounds a goal of a coloured net from above, on the net without colours. That has all its runs, and more.

use spelunk_petri::skeleton;

use super::stand_in;
use crate::check::board::Fact;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Outcome, Property, Session};
use crate::{Error, Technique};

pub const METHOD: Method = Method::new(Technique::Skeleton, Scope::Parts { applies, run });

fn applies(session: &Session<'_>, property: &Property) -> bool {
    session.plain.colouring.is_some()
        && !session.is_nested
        && matches!(property, Property::Reach(_) | Property::Bound(_))
}

fn run(turn: &Turn<'_, '_>, _: &Property) -> Result<Option<Outcome>, Error> {
    let lead = turn.lead().filter(|lead| !turn.may_fault(&lead.expr));
    let Some((lead, skeleton)) = lead.zip(skeleton(turn.session.plain)) else { return Ok(None) };
    let question = if lead.is_value {
        skeleton.value(&lead.expr).map(Property::Bound)
    } else {
        skeleton.over(&lead.expr).map(Property::Reach)
    };
    let Some(question) = question else { return Ok(None) };
    let outcome = stand_in::check(turn, skeleton.model, question, 0)?;
    let most = outcome
        .holds()
        .and_then(|holds| if lead.is_value { outcome.greatest.filter(|_| holds) } else { Some(holds.into()) });
    turn.post(Vec::from_iter(most.map(|most| Fact::at_most(lead.goal, most))), Technique::Skeleton);
    Ok(None)
}
