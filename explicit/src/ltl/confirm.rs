//! The reference semantics as the judge of each lasso.

use std::collections::BTreeSet;

use spelunk_ir::Model;
use spelunk_ir::semantics::{Semantics, State, Step};
use spelunk_runtime::cycle::Lasso;
use spelunk_runtime::{Control, Cutoff};
use spelunk_trace::Path;

use crate::engine::Engine;

/// The parties to fairness that each command moves: its processes, or in a model without any, its transition.
pub(super) fn movers(model: &Model) -> Vec<Vec<u32>> {
    match model.processes.is_empty() {
        true => model.transition_of_each_command().into_iter().map(|transition| vec![transition]).collect(),
        false => {
            model.commands.iter().map(|command| command.processes.iter().map(|process| process.0).collect()).collect()
        }
    }
}

/// The lasso in the model's own values, if those fit the memory.
pub(super) fn unpack(engine: &Engine<'_>, lasso: &Lasso) -> Result<Path, Cutoff> {
    let cells: usize = engine.model.variables.iter().map(|variable| variable.initial.len()).sum();
    engine.budget.lease().resize(lasso.hops.len() * (size_of::<Step>() + 8 * cells))?;
    Ok(Path { steps: lasso.hops.iter().map(|hop| engine.unpack(hop)).collect(), loop_from: Some(lasso.loop_from) })
}

/// Panics unless `path` is a run whose loop is closed, accepting and, if `fair` is set, weakly fair.
pub(super) fn confirm(semantics: &Semantics<'_>, path: &Path, fair: bool, control: &Control) -> Result<(), Cutoff> {
    let (model, initial, loop_from) = (semantics.model(), semantics.initial(), path.loop_from.expect("it is a lasso"));
    let states: Vec<&State> = [&initial].into_iter().chain(path.steps.iter().map(|step| &step.target)).collect();
    assert!(loop_from < path.steps.len() && states.last() == Some(&states[loop_from]), "a lasso must be closed");

    let property = model.property.as_ref().expect("a lasso is one of a product");
    let accepts = |state: &&State| property.accepting.contains(&(semantics.values(state, property.location)[0] as u32));
    assert!(states[loop_from..].iter().any(accepts), "a lasso must accept");

    let movers = movers(model);
    let moved = |step: &Step| step.command.map_or(Vec::new(), |command| movers[command.0 as usize].clone());
    let mut starved: Option<BTreeSet<u32>> = None;
    for (position, (state, step)) in states.iter().zip(&path.steps).enumerate() {
        control.check()?;
        let choices = semantics.successors(state).unwrap_or_default();
        assert!(choices.contains(step), "a lasso must replay");
        if fair && position >= loop_from {
            let waiting = &BTreeSet::from_iter(choices.iter().flat_map(moved)) - &BTreeSet::from_iter(moved(step));
            starved = Some(starved.map_or_else(|| waiting.clone(), |starved| &starved & &waiting));
        }
    }
    assert!(starved.is_none_or(|starved| starved.is_empty()), "a lasso must be fair");
    Ok(())
}
