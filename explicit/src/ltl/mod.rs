//! Whether a model has a run that its property automaton accepts.

mod confirm;
mod coverage;
mod fairness;

use std::sync::Arc;

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Automaton, Model};
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::cycle::{self, CycleSearch, Emptiness, Lasso};
use spelunk_runtime::search::Ending;
use spelunk_runtime::{Cutoff, System};
use spelunk_trace::Path;

use self::coverage::DeadEnds;
use self::fairness::{Movers, Twinned};
use crate::driver::Driver;
use crate::engine::Engine;
use crate::{Context, Error, Finding, Stage, Stop};

/// Whether there is an accepted run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cycle {
    /// There is none.
    None {
        /// Whether the search has also shown that no step of the model faults.
        is_faultless: bool,
    },
    /// There is one. The path is absent only if the limits did not allow deriving it.
    Found(Option<Path>),
}

/// Looks for a run that the property of `model` accepts, and that meets the model's own fairness. If `fair` is set, it
/// also has to be weakly fair to the processes.
///
/// The lasso's stem is a shortest path, within the states that were expanded, to a component with such a cycle. The
/// cycle is put together greedily from shortest paths. With `shortest`, no lasso of the product has fewer steps, unless
/// the monitor gets a note that showing this cost too much; the lasso is then no longer than without `shortest`.
///
/// Of a lasso and a fault, the one that the search meets first is reported. Unless a limit is reached, the result is
/// the same on every run, for any number of threads and on either back end. The store is always lossless.
/// None of this holds on several processes, which find some lasso and know no fairness.
pub fn find_lasso(model: &Arc<Model>, fair: bool, shortest: bool, context: &Context) -> Result<Finding<Cycle>, Error> {
    let automaton = match outline(model, model.property.as_ref().expect("the caller has added a property")) {
        Ok(Some(automaton)) => automaton,
        Ok(None) => return Ok(Finding::Done(Cycle::None { is_faultless: false })),
        Err(cutoff) => return Ok(Finding::Stopped(Stop::Cutoff(cutoff))),
    };
    let parties = Movers::new(model, fair).map(|movers| movers.parties());
    Driver::new(model, context).widening(|driver| {
        let engine = driver.engine(driver.layout(&[]), &[])?;
        let twinned = (!model.fairness.is_empty()).then(|| Twinned::new(engine.system(), model, &engine.layout));
        let system = DeadEnds::new(twinned.as_ref().map_or(engine.system(), |twinned| twinned));
        let mut search = cycle_search(&engine, &system, &automaton);
        (search.fairness, search.shortest) = (parties.as_ref(), shortest);
        Ok(match conclude(&engine, &search, fair).map_err(|ending| engine.halt(ending))? {
            Cycle::None { .. } => Cycle::None { is_faultless: coverage::is_whole(&engine, &system) },
            found => found,
        })
    })
}

/// A search of `system`, which is that of `engine` or has some of its steps, as the settings have it.
pub(crate) fn cycle_search<'a>(
    engine: &'a Engine<'_>,
    system: &'a dyn System,
    automaton: &'a cycle::Automaton,
) -> CycleSearch<'a> {
    let Context { settings, control, monitor, .. } = engine.context;
    let mut search = CycleSearch::new(system, automaton, engine.resources(), monitor.progress());
    (search.threads, search.control) = (engine.threads, control.clone());
    search.skip_sets = engine.search().skip_sets;
    search.max_states = settings.max_states.unwrap_or(u64::MAX);
    search
}

/// Runs `search`, and confirms any lasso. `fair` is as for [`find_lasso`].
pub(crate) fn conclude(engine: &Engine<'_>, search: &CycleSearch<'_>, fair: bool) -> Result<Cycle, Ending> {
    let property = engine.model.property.as_ref().expect("it is a product");
    let accepts =
        |state: &[u64]| property.accepting.contains(&(engine.layout.read(state, property.location, 0) as u32));
    let mut every_step = engine.search();
    every_step.skip_sets = &[];
    match engine.execute(|executor, task| executor.find_cycle(search, &every_step, &task, &accepts)) {
        Emptiness::Empty => Ok(Cycle::None { is_faultless: false }),
        Emptiness::Accepted(lasso) => Ok(Cycle::Found(lasso.and_then(|lasso| explain(engine, search, lasso, fair)))),
        Emptiness::Stopped(ending) => Err(ending),
    }
}

/// The automaton without its guards, unless even that accepts nothing.
pub(crate) fn outline(model: &Model, property: &Automaton) -> Result<Option<cycle::Automaton>, Cutoff> {
    let location = &model.variables[property.location];
    let mut accepting = vec![false; location.range.max as usize + 1];
    property.accepting.iter().for_each(|&location| accepting[location as usize] = true);
    let edges: Vec<_> = property.edges.iter().map(|edge| [edge.from, edge.to]).collect();
    cycle::Automaton::new(location.initial[0] as u32, &accepting, &edges)
}

fn explain(engine: &Engine<'_>, search: &CycleSearch<'_>, mut lasso: Lasso, fair: bool) -> Option<Path> {
    let monitor = &engine.context.monitor;
    monitor.enter(Stage::Tracing);
    let commands = engine.model.commands.len() as u32;
    // A twin stands for its command.
    lasso.hops.iter_mut().filter(|hop| hop.command != NO_COMMAND).for_each(|hop| hop.command %= commands);
    if let Some(quotient) = &engine.quotient {
        let (hops, loop_from) = quotient.lift(&lasso.hops, Some(lasso.loop_from), &engine.budget)?;
        lasso = Lasso::new(hops, loop_from?);
    }
    let path = confirm::unpack(engine, &lasso).ok()?;
    confirm::confirm(&Semantics::new(engine.model), &path, fair, &search.control).ok()?;
    if search.shortest && !lasso.is_shortest {
        monitor.note("a lasso may not be the shortest, because ruling out shorter ones would take too long".into());
    }
    Some(path)
}

#[cfg(test)]
mod tests;
