//! The models of ABCD and SNAKES, which are unfolded further when a search comes to their horizon.

use std::sync::Arc;

use spelunk_snakes::is_horizon;

use crate::trace::{Saved, Trace, Value, Values, Walk};
use crate::{Diagnostic, Error, FaultReport, Model, Options, Run, Stop};

pub(crate) fn horizon_of(stop: &Stop) -> Option<&FaultReport> {
    if let Stop::Fault(report) = stop { is_horizon(&report.fault.kind).then_some(report) } else { None }
}

fn is_at_horizon(walk: &Walk<'_>) -> bool {
    walk.choices().into_iter().any(|choice| walk.preview(choice).is_err_and(|fault| is_horizon(&fault.kind)))
}

impl Model {
    /// The same on its widest unfolding so far.
    pub(crate) fn latest(&self) -> Self {
        self.loaded.latest().map_or_else(|| self.clone(), |loaded| self.replaced(Arc::new(loaded)))
    }

    /// The same model, unfolded far enough for a walk along `saved`. Only ABCD and SNAKES's nets may need that.
    #[must_use]
    pub fn covering(&self, saved: &Saved) -> Self {
        let mut model = self.latest();
        // If it cannot be unfolded further, the walk says where it gets stuck.
        let _ = Options::new().start().widen_while(&mut model, |model| {
            let (walk, misfit) = model.walk_along(saved);
            (misfit.is_some() && is_at_horizon(&walk)).then(|| walk.values())
        });
        model
    }
}

impl Run {
    /// The same model, unfolded far enough for the steps from a reachable `state`. Only ABCD and SNAKES's nets may need that.
    pub fn covering(&self, model: &Model, state: &Values) -> Result<Model, Error> {
        let mut model = model.latest();
        self.widen_while(&mut model, |model| model.walk_from(state).filter(is_at_horizon).map(|_| state.clone()))?;
        Ok(model)
    }

    /// Widens `model` for as long as `stuck_at` finds a state at its horizon.
    fn widen_while(&self, model: &mut Model, stuck_at: impl Fn(&Model) -> Option<Values>) -> Result<(), Error> {
        while model.loaded.has_horizon
            && let Some(state) = stuck_at(model)
        {
            *model = self.widened(model, Some(&state))?;
        }
        Ok(())
    }

    /// A wider unfolding of `model`, which goes past `state`.
    pub(crate) fn widened(&self, model: &Model, state: Option<&Values>) -> Result<Model, Error> {
        let cells = state.map(|state| Vec::from_iter(state.iter().flat_map(|(place, tokens)| cells(place, tokens))));
        let loaded = self.supervise(|| {
            model.loaded.widened(cells.as_deref(), &self.control).map_err(|error| Error::of_reader(error, None))
        })?;
        Ok(model.replaced(Arc::new(loaded)))
    }

    /// Has `search` run on wider and wider unfoldings, until it does not `stop` at the horizon.
    pub(crate) fn widening<R>(
        &self,
        model: &Model,
        mut search: impl FnMut(&Model) -> Result<R, Error>,
        stop: fn(&mut R) -> &mut Option<Stop>,
    ) -> Result<R, Error> {
        let mut model = model.latest();
        loop {
            let mut result = search(&model)?;
            let Some(report) = stop(&mut result).as_ref().and_then(horizon_of).filter(|_| model.loaded.has_horizon)
            else {
                return Ok(result);
            };
            match self.widened(&model, report.trace.as_ref().map(Trace::last_values).as_ref()) {
                Ok(wider) => model = wider,
                Err(Error::Cutoff(cutoff)) => {
                    *stop(&mut result) = Some(Stop::Cutoff(cutoff));
                    return Ok(result);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// For what takes `model` as it is, and so cannot go past its horizon.
    pub(crate) fn warn_of_horizon(&self, model: &Model) {
        if model.loaded.has_horizon {
            self.say(Diagnostic::warning(
                "this has only the values that were found in advance, and faults where it needs others",
            ));
        }
    }
}

fn cells<'a>(place: &'a str, tokens: &'a Value) -> Vec<(&'a str, &'a str, u64)> {
    match tokens {
        Value::Multiset(tokens) => tokens.iter().map(|(colour, count)| (place, colour, count as u64)).collect(),
        &Value::Number(count @ 1..) => vec![(place, "dot", count as u64)],
        _ => Vec::new(),
    }
}
