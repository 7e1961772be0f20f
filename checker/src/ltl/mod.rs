//! Whether a model has a run that its property automaton accepts.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_ir::semantics::{Semantics, State, Step};
use spelunk_runtime::Cutoff;

use crate::finding::{Finding, Path};
use crate::{Error, FaultReport, Monitor, Options, Stop};

/// Whether there is an accepted run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    None,
    /// The path is absent only if the limits did not allow deriving it.
    Found(Option<Path>),
}

type Graph = HashMap<State, Vec<Step>>;

/// Looks for a lasso that the property of `model` accepts, on the reference semantics.
pub(crate) fn find_lasso(
    model: &Arc<Model>,
    fair: bool,
    _shortest: bool,
    options: &Options,
    _monitor: &Monitor,
) -> Result<Finding<Cycle>, Error> {
    Ok(search(model, fair, options).map_or_else(|stop| Finding::Stopped(*stop), Finding::Done))
}

fn search(model: &Model, fair: bool, options: &Options) -> Result<Cycle, Box<Stop>> {
    let (semantics, automaton) = (Semantics::new(model), model.property.as_ref().expect("the model has a property"));
    let (mut graph, mut queue, mut accepting) = (Graph::new(), VecDeque::from([semantics.initial()]), Vec::new());
    while let Some(state) = queue.pop_front() {
        options.control.check().map_err(Stop::Cutoff)?;
        if graph.len() as u64 > options.max_states.unwrap_or(u64::MAX) {
            return Err(Stop::Cutoff(Cutoff::States).into());
        }
        if let std::collections::hash_map::Entry::Vacant(entry) = graph.entry(state.clone()) {
            let steps =
                semantics.successors(&state).map_err(|fault| Stop::Fault(FaultReport { fault, trace: None }))?;
            queue.extend(steps.iter().map(|step| step.target.clone()));
            if automaton.accepting.contains(&(semantics.values(&state, automaton.location)[0] as u32)) {
                accepting.push(state.clone());
            }
            entry.insert(steps);
        }
    }
    let moves = |step: &Step, party: u32| match step.command {
        Some(command) if model.processes.is_empty() => command.0 == party,
        Some(command) => model.commands[command].processes.iter().any(|process| process.0 == party),
        None => false,
    };
    let parties = if model.processes.is_empty() { model.commands.len() } else { model.processes.len() };
    for knot in &accepting {
        options.control.check().map_err(Stop::Cutoff)?;
        let round = |wanted: &dyn Fn(&Step) -> bool| {
            let back =
                |from: &State| if from == knot { Some(vec![]) } else { walk(&graph, from, &|it| it.target == *knot) };
            let out = walk(&graph, knot, &|step| wanted(step) && back(&step.target).is_some())?;
            Some([back(&out.last()?.target)?, out].into_iter().rev().flatten().collect::<Vec<_>>())
        };
        let serves = |step: &Step, party| moves(step, party) || !graph[&step.target].iter().any(|it| moves(it, party));
        let rounds = (0..if fair { parties as u32 } else { 0 }).map(|party| round(&|step| serves(step, party)));
        if let Some(rounds) = std::iter::once(round(&|it| it.target == *knot)).chain(rounds).collect::<Option<Vec<_>>>()
        {
            let stem = walk(&graph, &semantics.initial(), &|step| step.target == *knot);
            let stem = stem.filter(|_| *knot != semantics.initial()).unwrap_or_default();
            let loop_from = Some(stem.len());
            return Ok(Cycle::Found(Some(Path { steps: [stem, rounds.concat()].concat(), loop_from })));
        }
    }
    Ok(Cycle::None)
}

/// A shortest path that ends in a wanted step.
fn walk(graph: &Graph, from: &State, wanted: &dyn Fn(&Step) -> bool) -> Option<Vec<Step>> {
    let (mut paths, mut queue) = (HashMap::from([(from, Vec::new())]), VecDeque::from([from]));
    while let Some(state) = queue.pop_front() {
        for step in &graph[state] {
            let path = [&paths[state][..], &[step]].concat();
            if wanted(step) {
                return Some(path.into_iter().cloned().collect());
            }
            paths.entry(&step.target).or_insert_with(|| {
                queue.push_back(&step.target);
                path
            });
        }
    }
    None
}
