//! Counting a state space.

use std::sync::Arc;

use spelunk_ir::scout::Pump;
use spelunk_ir::semantics::Fault;
use spelunk_ir::{CommandId, Model};
use spelunk_platform::machine;
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Counts, Ending, Observer};
use spelunk_runtime::store::Statistics;

use crate::driver::{Driver, Engine};
use crate::sweep::{Memo, Searched};
use crate::tokens::TokenMeter;
use crate::{Error, FaultReport, Monitor, Options, Status, TokenMaxima, Trace, spread};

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

/// Why counts are not those of a whole state space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A limit was reached.
    Cutoff(Cutoff),
    /// There is no end to the states.
    Unbounded(Unbounded),
    /// The model has a run-time fault.
    Fault(FaultReport),
    /// The search ended, but its store may have mistaken states for others.
    Lossy,
}

impl Stop {
    /// The stop at a step that cannot be taken, to which `trace` leads.
    pub(crate) fn at(fault: Fault, trace: Option<Trace>) -> Self {
        if fault.is_limit() { Self::Cutoff(Cutoff::Tokens) } else { Self::Fault(FaultReport { fault, trace }) }
    }

    /// As the JSON field `stopped` names it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cutoff(cutoff) => cutoff.name(),
            Self::Unbounded(_) => "unbounded",
            Self::Fault(_) => "fault",
            Self::Lossy => "lossy",
        }
    }
}

/// The proof that a net is unbounded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unbounded {
    /// A place that grows without end.
    pub place: String,
    /// The transitions that lead from the initial marking to where the cycle starts.
    pub prefix: Vec<String>,
    /// Transitions that can fire again and again, and each time leave more tokens in the place.
    pub cycle: Vec<String>,
}

impl Unbounded {
    pub(crate) fn new(model: &Model, pump: &Pump) -> Self {
        let labels = |commands: &[CommandId]| commands.iter().map(|&it| model.commands[it].label.clone()).collect();
        Self {
            place: model.variables[pump.place].name.clone(),
            prefix: labels(&pump.prefix),
            cycle: labels(&pump.cycle),
        }
    }
}

impl Exploration {
    /// What `monitor` has seen of a run that did not get to its own end.
    pub fn cut_short(monitor: &Monitor, stop: Stop) -> Self {
        Self::new(monitor, Some(stop), None, None)
    }

    /// What `monitor` has seen of a search under `options`.
    pub(crate) fn ended(
        monitor: &Monitor,
        options: &Options,
        stopped: Option<Stop>,
        tokens: Option<TokenMaxima>,
        store: Option<Statistics>,
    ) -> Self {
        let mut exploration = Self::new(monitor, stopped, tokens, store);
        if let (Some(Stop::Cutoff(Cutoff::States)), Some(limit)) = (&exploration.stopped, options.max_states) {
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
pub fn explore(model: &Arc<Model>, options: &Options, monitor: &Monitor) -> Result<Exploration, Error> {
    explore_with(model, options, monitor, |engine, observers, memo| engine.sweep(&engine.search(), observers, memo))
}

/// Has `search` run with the given observers, on wider and wider layouts until one holds.
pub(crate) fn explore_with(
    model: &Arc<Model>,
    options: &Options,
    monitor: &Monitor,
    mut search: impl FnMut(&Engine<'_>, &[&dyn Observer], &dyn Memo) -> Result<Searched, Error>,
) -> Result<Exploration, Error> {
    options.require_levels()?;
    spread::join(model, || "explore".into(), options)?;
    let mut driver = Driver::new(model, options, monitor);
    driver.open_checkpoints(|| "explore".into())?;
    loop {
        if let Some(pump) = &driver.pump {
            return Ok(Exploration::cut_short(monitor, Stop::Unbounded(Unbounded::new(model, pump))));
        }
        let layout = driver.layout(&[]);
        let meter = TokenMeter::new(model, &layout);
        let engine = match driver.engine(layout, meter.as_ref().map_or(&[], |meter| &meter.probes))? {
            Ok(engine) => engine,
            Err(cutoff) => return Ok(Exploration::cut_short(monitor, Stop::Cutoff(cutoff))),
        };
        let metering = meter.as_ref().map(|meter| meter.on(engine.system()));
        let (ending, store) =
            search(&engine, &Vec::from_iter(metering.as_ref().map(|it| it as &dyn Observer)), &meter)?;
        let stopped = match ending {
            Ending::Outgrown(culprit) if driver.widen(&engine, &culprit) => continue,
            Ending::Outgrown(culprit) | Ending::Fault(culprit) => Some(engine.explain_fault(&culprit)),
            Ending::Cutoff(cutoff) => Some(Stop::Cutoff(cutoff)),
            _ => store.as_ref().and_then(|store| store.expected_missed).map(|_| Stop::Lossy),
        };
        return Ok(Exploration::ended(monitor, options, stopped, meter.as_ref().map(TokenMeter::maxima), store));
    }
}
