//! Counting a state space.

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_platform::machine;
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Counts, Ending, Observer};
use spelunk_runtime::store::Statistics;

use crate::checkpoint::{Folder, Saving};
use crate::driver::Driver;
use crate::engine::Halt;
use crate::sweep::{Searched, Sweeper};
use crate::tokens::TokenMeter;
use crate::{Context, Error, Finding, Monitor, Status, Stop, TokenMaxima};

/// What an exploration found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exploration {
    /// The size of the state space, or of the part that was seen.
    pub counts: Counts,
    /// Why the counts are not those of the whole state space.
    pub stopped: Option<Stop>,
    /// For a net, the most tokens.
    pub tokens: Option<TokenMaxima>,
    /// The store at the end, if the run got as far as having one.
    pub store: Option<Statistics>,
    /// The run at its end: times, back end and width of a state.
    pub status: Status,
    /// The most memory that the process has had resident.
    pub peak_bytes: u64,
}

impl Exploration {
    /// What `monitor` has seen of a run that did not get to its own end.
    pub fn cut_short(monitor: &Monitor, stop: Stop) -> Self {
        Self::new(monitor, Some(stop), None, None)
    }

    /// What a search has come to, with `store` at its end.
    pub(crate) fn ended(
        context: &Context,
        finding: Finding<()>,
        tokens: Option<TokenMaxima>,
        store: Option<Statistics>,
    ) -> Self {
        let stopped = match finding {
            Finding::Done(()) => store.as_ref().and_then(|store| store.expected_missed).map(|_| Stop::Lossy),
            Finding::Stopped(stop) => Some(stop),
        };
        let mut exploration = Self::new(&context.monitor, stopped, tokens, store);
        if let (Some(Stop::Cutoff(Cutoff::States)), Some(limit)) = (&exploration.stopped, context.settings.max_states) {
            // A search notices the limit only at the end of a batch.
            exploration.counts.states = limit.max(exploration.status.resumed.unwrap_or(0));
        }
        exploration
    }

    fn new(monitor: &Monitor, stopped: Option<Stop>, tokens: Option<TokenMaxima>, store: Option<Statistics>) -> Self {
        let status = monitor.status();
        Self { counts: status.search.counts, stopped, tokens, store, status, peak_bytes: machine::peak_bytes() }
    }
}

/// Visits every reachable state of a verified model, in the product with its property if it has one.
pub fn explore(model: &Arc<Model>, context: &Context) -> Result<Exploration, Error> {
    explore_with(model, context, |sweeper, observers| sweeper.sweep(&sweeper.engine.search(), observers))
}

/// Has `search` run with the given observers, on wider and wider layouts until one holds.
pub(crate) fn explore_with(
    model: &Arc<Model>,
    context: &Context,
    mut search: impl FnMut(&Sweeper<'_>, &[&dyn Observer]) -> Result<Searched, Error>,
) -> Result<Exploration, Error> {
    context.begin(model, || "explore".into())?;
    let (mut driver, mut tokens, mut store) = (Driver::new(model, context), None, None);
    let folder = Folder::open(model, || "explore".into(), &mut driver.guesses, context)?;
    let finding = driver.widening(|driver| {
        (tokens, store) = (None, None);
        driver.require_bounded()?;
        let layout = driver.layout(&[]);
        let meter = TokenMeter::new(model, &layout).filter(|_| context.group.is_none());
        let engine = driver.engine(layout, meter.as_ref().map_or(&[], |meter| &meter.probes))?;
        let metering = meter.as_ref().map(|meter| meter.on(engine.system()));
        let observers = Vec::from_iter(metering.as_ref().map(|metering| metering as &dyn Observer));
        let saving = folder.as_ref().map(|folder| Saving { folder, guesses: &driver.guesses });
        let (ending, statistics) = search(&Sweeper { engine: &engine, saving, memo: &meter }, &observers)?;
        (tokens, store) = (meter.as_ref().map(TokenMeter::maxima), statistics);
        if matches!(ending, Ending::Exhausted | Ending::Satisfied) {
            engine.finish_building();
            Ok::<_, Halt>(())
        } else {
            Err(engine.halt(ending))
        }
    })?;
    Ok(Exploration::ended(context, finding, tokens, store))
}
