//! The reference semantics as the judge of each lasso.

use std::collections::BTreeSet;

use spelunk_ir::Id;
use spelunk_ir::semantics::{Semantics, State, Step};
use spelunk_runtime::cycle::Lasso;
use spelunk_runtime::{Control, Cutoff};
use spelunk_trace::Path;

use super::fairness::Movers;
use crate::engine::Engine;

/// The lasso in the model's own values, if those fit the memory.
pub(super) fn unpack(engine: &Engine<'_>, lasso: &Lasso) -> Result<Path, Cutoff> {
    let cells = engine.model.cell_count();
    engine.budget.lease().resize(lasso.hops.len() * (size_of::<Step>() + 8 * cells))?;
    Ok(Path { steps: lasso.hops.iter().map(|hop| engine.unpack(hop)).collect(), loop_from: Some(lasso.loop_from) })
}

/// Panics unless `path` is a run whose loop is closed, accepting and fair.
pub(super) fn confirm(semantics: &Semantics<'_>, path: &Path, fair: bool, control: &Control) -> Result<(), Cutoff> {
    let (model, initial, loop_from) = (semantics.model(), semantics.initial(), path.loop_from.expect("it is a lasso"));
    let states: Vec<&State> = [&initial].into_iter().chain(path.steps.iter().map(|step| &step.target)).collect();
    assert!(loop_from < path.steps.len() && states.last() == Some(&states[loop_from]), "a lasso must be closed");

    let property = model.property.as_ref().expect("a lasso is one of a product");
    let accepts = |state: &&State| property.accepting.contains(&(semantics.values(state, property.location)[0] as u32));
    assert!(states[loop_from..].iter().any(accepts), "a lasso must accept");

    let mut turns = Vec::new();
    for (state, step) in states.iter().zip(&path.steps) {
        control.check()?;
        let choices = semantics.successors(state).unwrap_or_default();
        assert!(choices.contains(step), "a lasso must replay");
        let number = |step: &Step| command_or_twin(semantics, state, step);
        turns.push(Turn { enabled: choices.iter().filter_map(number).collect(), taken: number(step) });
    }
    assert!(
        Movers::new(model, fair).is_none_or(|movers| is_fair(&turns[loop_from..], &movers)),
        "a lasso must be fair"
    );
    Ok(())
}

/// The commands and the twins that a state enables, and the one that is taken from there.
pub(super) struct Turn {
    pub enabled: Vec<usize>,
    pub taken: Option<usize>,
}

/// The number of the command of a `step` of a product from `state`, or that of its twin if the model stays as it is.
pub(super) fn command_or_twin(semantics: &Semantics<'_>, state: &State, step: &Step) -> Option<usize> {
    let (model, id) = (semantics.model(), step.command?);
    let is_idle = !model.fairness.is_empty() && semantics.fire(&model.commands[id], state).as_ref() == Ok(state);
    Some(id.index() + if is_idle { model.commands.len() } else { 0 })
}

/// Whether a cycle is fair, by the definition.
pub(super) fn is_fair(cycle: &[Turn], movers: &Movers) -> bool {
    let parties = |lists: &[Vec<u32>], commands: &[usize]| {
        BTreeSet::from_iter(commands.iter().filter_map(|&command| lists.get(command)).flatten().copied())
    };
    let taken = Vec::from_iter(cycle.iter().filter_map(|turn| turn.taken));
    let always = cycle.iter().map(|turn| parties(&movers.weak, &turn.enabled)).reduce(|all, now| &all & &now);
    let ever = BTreeSet::from_iter(cycle.iter().flat_map(|turn| parties(&movers.strong, &turn.enabled)));
    always.unwrap_or_default().is_subset(&parties(&movers.weak, &taken))
        && ever.is_subset(&parties(&movers.strong, &taken))
}
