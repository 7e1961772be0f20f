//! A session on a simpler model, within one job of the session on the user's.

use std::sync::Arc;

use spelunk_ir::Model;

use crate::check::turn::Turn;
use crate::check::{Outcome, Property, Request, Session};
use crate::{Error, Options, Technique};

/// The outcome of `property` on `model`. Even where the plain search is switched off, the stand-in is searched.
pub(super) fn check(turn: &Turn<'_, '_>, model: Model, property: Property, traces: usize) -> Result<Outcome, Error> {
    let request = Request { traces, ..Request::for_verdicts(vec![property.into()]) };
    let techniques = turn.options.techniques.iter().copied().chain([Technique::Search]).collect();
    let options = Options { techniques, precompiled: None, ..turn.options.clone() };
    Ok(Session::run(&Arc::new(model), &request, &options, true, turn.monitor, |_, _| {})?.outcomes.remove(0))
}
