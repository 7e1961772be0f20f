//! Questions about single states, any number of them in one search.
//!
//! A first search, with all threads and any store, learns which goals are met. A second, breadth first and in the
//! order that one thread would take, finds the paths to those. It also has the last word on whether a goal or a fault
//! comes first, so that a faulty model gets the same answers on every run. Several processes keep no order within a
//! level, so there a goal and a fault of one level may come either way round.

mod drift;
mod probes;
mod pump;
mod tally;
mod witness;

use std::sync::{Arc, Mutex};

use spelunk_ir::semantics::{FaultKind, Semantics, State};
use spelunk_ir::{Expr, Model};
use spelunk_petri::scout::Pump;
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Ending, Order};
use spelunk_trace::Trace;

use self::drift::Effect;
use self::probes::Probes;
pub use self::pump::pump_raising;
use self::tally::Tally;
use crate::checkpoint::{Folder, Saving};
use crate::driver::Driver;
use crate::engine::{Engine, Halt, Manner};
use crate::sweep::Sweeper;
use crate::{Context, Error, Finding, Settings, Stop, Unbounded};

/// What one search is to find out.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// What to look for.
    pub goals: Vec<Goal>,
    /// Whether to go on when all goals are met, until the model is known to have a fault, a pump or neither.
    pub whole: bool,
    /// For up to this many states, the search also goes on while some command has not fired.
    pub patience: u64,
    /// How many paths to give for each goal. With none, there is a second search only after a fault.
    pub paths: usize,
    /// Whether no path is better than one that may not be shortest.
    pub shortest: bool,
    /// Whether one witness is enough. The search then only goes on for as long as a small model takes.
    pub until_witness: bool,
    /// Whether steps that fault are left out. Only the hits mean something then.
    pub passes_faults: bool,
}

/// A question about single states.
#[derive(Clone, Debug)]
pub struct Goal {
    /// A condition, or a value.
    pub expr: Expr,
    /// What is wanted of it.
    pub aim: Aim,
}

/// What is wanted of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Paths to states in which it holds.
    Witness,
    /// Whether it holds anywhere.
    Existence,
    /// The same, but only if the search finds out on its way.
    InPassing,
    /// Its greatest value and, if the survey asks for paths, one to where it has that.
    Greatest,
}

/// What a search has found out.
#[derive(Clone, Debug)]
pub struct Findings {
    /// One for each goal.
    pub sightings: Vec<Sighting>,
    /// For each of the [transitions](Model::transitions), whether it has been seen enabled.
    pub fired: Vec<bool>,
    /// The proof that the net is unbounded, if one is known.
    pub unbounded: Option<Unbounded>,
    /// How far the search has got.
    pub end: End,
}

/// How a survey has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a survey ends only once")]
pub enum End {
    /// Every reachable state has been seen, and none faults.
    Exhausted,
    /// Nothing more was asked.
    Satisfied,
    /// It was stopped, or goes on.
    Stopped(Stop),
}

/// What is known about one goal.
#[derive(Clone, Debug, Default)]
pub struct Sighting {
    /// What has settled it.
    pub hit: Option<Hit>,
    /// The greatest value that was seen.
    pub greatest: Option<i64>,
    /// Paths to where it is met.
    pub traces: Vec<Trace>,
    /// Whether the hit comes from the pump.
    pub is_pumped: bool,
}

/// What settles a goal before the search ends.
#[derive(Clone, Debug)]
pub enum Hit {
    /// It holds in this state.
    State(State),
    /// It holds in some state, and its aim does not ask which. There may be a goal for each place, so none is kept.
    Met,
    /// It has no value in some state.
    Fault(FaultKind),
    /// The pump raises it without end.
    Unbounded,
}

impl Aim {
    /// What checkpoints call it.
    fn name(self) -> &'static str {
        match self {
            Self::Witness => "witness",
            Self::Existence => "existence",
            Self::InPassing => "in-passing",
            Self::Greatest => "greatest",
        }
    }
}

impl Findings {
    /// Whether the search goes on, or would with more time.
    pub fn is_interim(&self) -> bool {
        self.end == End::Stopped(Stop::Cutoff(Cutoff::Time))
    }

    /// These findings, as they would be if the time were up.
    fn so_far(&self) -> Self {
        Self { end: End::Stopped(Stop::Cutoff(Cutoff::Time)), ..self.clone() }
    }
}

impl Goal {
    /// What `state` settles, by the reference semantics.
    fn hit(&self, semantics: &Semantics<'_>, state: State) -> Option<Hit> {
        match semantics.evaluate(&self.expr, &state) {
            Ok(value) if value == 0 || self.aim == Aim::Greatest => None,
            Ok(_) => Some(if self.aim == Aim::Witness { Hit::State(state) } else { Hit::Met }),
            Err(fault) => Some(Hit::Fault(fault)),
        }
    }
}

/// Searches a verified model without a property. `news` sees the findings so far whenever a witness is met, and
/// once more before the search for paths.
pub fn survey(
    model: &Arc<Model>,
    survey: &Survey,
    context: &Context,
    mut news: impl FnMut(&Findings) + Send,
) -> Result<Findings, Error> {
    let manner = if survey.passes_faults { Manner::PastFaults } else { Manner::Plain };
    let mut driver = Driver { manner, ..Driver::new(model, context) };
    let spell = |goal: &Goal| format!("{} {}\n", goal.aim.name(), model.display(&goal.expr));
    let folder = Folder::open(model, || survey.goals.iter().map(spell).collect(), &mut driver.guesses, context)?;
    let sightings = vec![Sighting::default(); survey.goals.len()];
    let fired = vec![false; model.transitions().len()];
    let mut findings = Findings { sightings, fired, unbounded: None, end: End::Satisfied };
    let exprs: Vec<Expr> = survey.goals.iter().map(|goal| goal.expr.clone()).collect();
    let mut has_searched = false;
    let finding = driver.widening(|driver| {
        if let Some(pump) = driver.pump.as_ref().filter(|_| findings.unbounded.is_none()) {
            findings.unbounded = driver.unbounded();
            pump::raise(model, pump, survey, &mut findings);
            news(&findings.so_far());
        }
        let layout = driver.layout(&exprs);
        let probes = Probes::new(model, &layout, &survey.goals, context.group.is_some());
        let engine = driver.engine(layout, &probes.exprs)?;
        let attempt = Attempt { engine: &engine, probes: &probes, survey, pump: driver.pump.as_ref() };
        if !has_searched {
            let saving = folder.as_ref().map(|folder| Saving { folder, guesses: &driver.guesses });
            attempt.search(saving, &mut findings, &mut news)?;
            has_searched = true;
        }
        news(&findings);
        attempt.find_paths(&mut findings)
    })?;
    if let (Finding::Stopped(stop), false) = (finding, has_searched) {
        findings.end = End::Stopped(stop);
    }
    if let Some(pump) = &driver.pump {
        pump::follow(model, pump, survey, &context.settings, &mut findings);
    }
    Ok(findings)
}

/// A survey on one layout.
struct Attempt<'a> {
    engine: &'a Engine<'a>,
    probes: &'a Probes,
    survey: &'a Survey,
    pump: Option<&'a Pump>,
}

impl Attempt<'_> {
    /// Adds to `findings`, which may come from a narrower layout.
    fn search(
        &self,
        saving: Option<Saving<'_>>,
        findings: &mut Findings,
        news: impl FnMut(&Findings) + Send,
    ) -> Result<(), Halt> {
        let told = Mutex::new((findings.so_far(), news));
        let tell = |goal: usize, hit: &Hit| {
            let (so_far, news) = &mut *told.lock().expect("a panic ends the search");
            so_far.sightings[goal].hit = Some(hit.clone());
            news(so_far);
        };
        let tally = Tally::new(self, findings, &tell);
        let (ending, is_lossy) = if tally.is_satisfied() {
            (Ending::Satisfied, false)
        } else {
            let mut search = self.engine.search();
            search.max_states = self.max_states();
            search.order = if self.pump.is_some() { Order::BreadthFirst } else { search.order };
            let (ending, store) = Sweeper { engine: self.engine, saving, memo: &tally }.sweep(&search, &[&tally])?;
            (ending, store.is_some_and(|store| store.expected_missed.is_some()))
        };
        let is_satisfied = tally.is_satisfied();
        tally.report(findings);
        findings.end = match (ending, &findings.unbounded) {
            (Ending::Outgrown(culprit) | Ending::Fault(culprit), _) => {
                End::Stopped(Stop::at(self.engine.fault(&culprit)?, None))
            }
            (Ending::Exhausted, None) if !is_lossy => End::Exhausted,
            _ if is_satisfied => End::Satisfied,
            (Ending::Cutoff(Cutoff::States | Cutoff::Memory) | Ending::Exhausted, Some(proof)) => {
                End::Stopped(Stop::Unbounded(proof.clone()))
            }
            (Ending::Cutoff(cutoff), _) => End::Stopped(Stop::Cutoff(cutoff)),
            (Ending::Exhausted, _) => End::Stopped(Stop::Lossy),
            // The tally has left the rest of the time to the paths.
            _ => End::Stopped(Stop::Cutoff(Cutoff::Time)),
        };
        Ok(())
    }

    fn max_states(&self) -> u64 {
        state_limit(self.engine.model, self.pump.is_some(), self.engine.context).unwrap_or(u64::MAX)
    }
}

/// The user's limit, or else that for a net which `is_unbounded`.
pub fn state_limit(net: &Model, is_unbounded: bool, context: &Context) -> Option<u64> {
    // Such a net often has a level for each state, and a level costs several processes a round of messages.
    let most = if context.executor.ranks() > 1 { 1 << 14 } else { u64::MAX };
    context.settings.max_states.or(is_unbounded.then(|| glance(net).min(most)))
}

/// How many states of an unbounded net are searched, unless the user sets a limit.
pub(crate) fn glance(net: &Model) -> u64 {
    const MOST_STATES: u64 = 1 << 20;
    const MOST_WORDS: u64 = 1 << 23;
    MOST_STATES.min(MOST_WORDS / (1 + net.variables.len() / 16 + net.commands.len() / 64) as u64)
}

/// Whether a path of so many steps fits in memory, unpacked and in words.
pub(crate) fn is_affordable(steps: usize, model: &Model, settings: &Settings) -> bool {
    const BYTES_IN_WORDS: usize = 2048;
    let cells = model.cell_count();
    steps < 1000 || steps.saturating_mul(8 * cells + BYTES_IN_WORDS) <= settings.memory / 2
}
