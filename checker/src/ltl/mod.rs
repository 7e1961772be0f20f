//! Whether a model has a run that its property automaton accepts.

mod confirm;

use std::sync::Arc;

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Automaton, BinaryOp, Expr, Model};
use spelunk_runtime::cycle::{self, CycleSearch, Emptiness, Lasso, Parties};
use spelunk_runtime::search::Ending;

use spelunk_runtime::{Cutoff, System};

use crate::driver::{Driver, Engine};
use crate::finding::{Finding, Path};
use crate::{Error, Monitor, Options, Stage, Stop};

/// Whether there is an accepted run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    None,
    /// The path is absent only if the limits did not allow deriving it.
    Found(Option<Path>),
}

/// Looks for a run that the property of `model` accepts, and that is weakly fair if `fair` is set.
///
/// The lasso's stem is a shortest path, within the states that were expanded, to a component with such a cycle. The
/// cycle is put together greedily from shortest paths. With `shortest`, no lasso of the product has fewer steps, unless
/// the monitor gets a note that showing this cost too much; the lasso is then no longer than without `shortest`.
///
/// Of a lasso and a fault, the one that the search meets first is reported. Unless a limit is reached, the result is
/// the same on every run, for any number of threads and on either back end. The store is always lossless.
/// None of this holds on several processes, which find some lasso and know no fairness.
pub(crate) fn find_lasso(
    model: &Arc<Model>,
    fair: bool,
    shortest: bool,
    options: &Options,
    monitor: &Monitor,
) -> Result<Finding<Cycle>, Error> {
    let cut_short = |cutoff| Ok(Finding::Stopped(Stop::Cutoff(cutoff)));
    let automaton = match outline(model, model.property.as_ref().expect("the caller has added a property")) {
        Ok(Some(automaton)) => automaton,
        Ok(None) => return Ok(Finding::Done(Cycle::None)),
        Err(cutoff) => return cut_short(cutoff),
    };
    let parties = fair.then(|| Parties::new(movers(model)));
    let probes = Vec::from_iter(model.property.iter().filter(|_| options.cluster.is_some()).map(accepts));
    let mut driver = Driver::new(model, options, monitor);
    loop {
        let engine = match driver.engine(driver.layout(&probes), &probes)? {
            Ok(engine) => engine,
            Err(cutoff) => return cut_short(cutoff),
        };
        let mut search = cycle_search(&engine, engine.system(), &automaton, options, monitor);
        (search.fairness, search.shortest) = (parties.as_ref(), shortest);
        return Ok(match conclude(&engine, &search, monitor) {
            Ok(cycle) => Finding::Done(cycle),
            Err(Ending::Outgrown(culprit)) if driver.widen(&engine, &culprit) => continue,
            Err(Ending::Outgrown(culprit) | Ending::Fault(culprit)) => Finding::Stopped(engine.explain_fault(&culprit)),
            Err(Ending::Cutoff(cutoff)) => Finding::Stopped(Stop::Cutoff(cutoff)),
            Err(ending) => unreachable!("a cycle search does not stop with {ending:?}"),
        });
    }
}

/// Whether a state is accepting, for a search on several processes.
fn accepts(property: &Automaton) -> Expr {
    Expr::Or(
        property.accepting.iter().map(|&it| Expr::with_constant(BinaryOp::Eq, property.location, it.into())).collect(),
    )
}

/// A search of `system`, which is that of `engine` or has some of its steps, as the options have it.
pub(crate) fn cycle_search<'a>(
    engine: &Engine<'_>,
    system: &'a dyn System,
    automaton: &'a cycle::Automaton,
    options: &Options,
    monitor: &'a Monitor,
) -> CycleSearch<'a> {
    let resources = engine.resources();
    let mut search = CycleSearch::new(system, automaton, resources, monitor.progress());
    (search.threads, search.control) = (options.threads, options.control.clone());
    search.max_states = options.max_states.unwrap_or(u64::MAX);
    search
}

/// Runs `search`, and confirms any lasso.
pub(crate) fn conclude(engine: &Engine<'_>, search: &CycleSearch<'_>, monitor: &Monitor) -> Result<Cycle, Ending> {
    monitor.update(|status| status.stage = Stage::Searching);
    let outcome = match &engine.options.cluster {
        Some(cluster) => cluster.find_lasso(&engine.search(), search.resources.tuning, engine.task.as_bytes()),
        None => search.run(),
    };
    match outcome {
        Emptiness::Empty => Ok(Cycle::None),
        Emptiness::Accepted(lasso) => {
            Ok(Cycle::Found(lasso.and_then(|lasso| explain(engine, search, &lasso, monitor))))
        }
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

/// The parties to fairness that each command moves: its processes, or in a model without any, its transition.
fn movers(model: &Model) -> Vec<Vec<u32>> {
    match model.processes.is_empty() {
        true => model.transition_of_each_command().into_iter().map(|transition| vec![transition]).collect(),
        false => model.commands.iter().map(|it| it.processes.iter().map(|process| process.0).collect()).collect(),
    }
}

fn explain(engine: &Engine<'_>, search: &CycleSearch<'_>, lasso: &Lasso, monitor: &Monitor) -> Option<Path> {
    monitor.update(|status| status.stage = Stage::Tracing);
    let path = confirm::unpack(engine, lasso).ok()?;
    confirm::confirm(&Semantics::new(engine.model), &path, search.fairness.is_some(), &search.control).ok()?;
    if search.shortest && !lasso.is_shortest {
        monitor.note("a lasso may not be the shortest, because ruling out shorter ones would take too long".into());
    }
    Some(path)
}

#[cfg(test)]
mod tests;
