//! Counting a state space.

use std::time::Duration;

use spelunk_checker::ProfileOptions;

use crate::run::run;
use crate::store::Statistics;
use crate::{Backend, Counts, Diagnostic, Error, Model, Options, PhaseTimes, Stop};

/// What an exploration found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exploration {
    /// The size of the state space, or of the part that was seen.
    pub counts: Counts,
    /// Why the counts are not those of the whole state space.
    pub stopped: Option<Stop>,
    /// For a net, the most tokens in one place.
    pub max_token_in_place: Option<u64>,
    /// For a net, the most tokens in one marking.
    pub max_token_per_marking: Option<u64>,
    /// The width of a packed state.
    pub state_bits: usize,
    /// What was running at the end: never [`Backend::Auto`].
    pub backend: Backend,
    /// The store at the end, if the run got as far as having one.
    pub store: Option<Statistics>,
    /// The time of the search, without that of compiling before it.
    pub search_time: Duration,
    /// After [`Model::profile`], where that time went, summed over threads.
    pub phases: Option<PhaseTimes>,
    /// What the user should be told, such as why there was no native code.
    pub warnings: Vec<Diagnostic>,
}

impl Exploration {
    /// Whether the counts are those of the whole state space.
    pub fn is_complete(&self) -> bool {
        self.stopped.is_none()
    }

    fn new(found: spelunk_checker::Exploration, warnings: Vec<Diagnostic>) -> Self {
        let spelunk_checker::Exploration { counts, stopped, tokens, store, status, .. } = found;
        Self {
            counts,
            stopped,
            max_token_in_place: tokens.map(|it| it.in_place as u64),
            max_token_per_marking: tokens.map(|it| it.per_marking as u64),
            state_bits: status.state_bits,
            backend: if status.native { Backend::Native } else { Backend::Interpret },
            store,
            search_time: status.seconds.search,
            phases: None,
            warnings,
        }
    }
}

impl Model {
    /// Visits every reachable state. With a property process, those are the states of the product.
    pub fn explore(&self, options: &Options) -> Result<Exploration, Error> {
        let (found, warnings) = run(self, options, |own, monitor| spelunk_checker::explore(&self.ir, own, monitor));
        Ok(Exploration::new(found.map_err(Error::of_checker)?, warnings))
    }

    /// The same, and measures the time of each [`Phase`](crate::Phase).
    pub fn profile(&self, options: &Options) -> Result<Exploration, Error> {
        let what = ProfileOptions::default();
        let (profile, warnings) =
            run(self, options, |own, monitor| spelunk_checker::profile(&self.ir, own, what, monitor));
        let found = profile.map_err(Error::of_checker)?.exploration;
        Ok(Exploration { phases: Some(found.status.search.times), ..Exploration::new(found, warnings) })
    }
}
