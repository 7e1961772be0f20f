//! Whether every transition, and whether the initial marking, can always come back.

use std::ops::ControlFlow;

use spelunk_ir::{CommandId, Transition};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::INITIAL;

use super::Answer;
use super::census::Census;
use super::space::Space;
use spelunk_trace::Path;
use spelunk_trace::wording;

/// Every state reaches a terminal component, and no state leaves one. So a transition is live if each of those enables it.
pub(super) fn live(space: &Space<'_>) -> Result<Answer, Cutoff> {
    let (graph, model) = (&space.graph, space.engine.model);
    let mut census = Census::new(space);
    let components = graph.components(&graph.full_set()?)?;
    let members = components.members()?;
    for leader in components.leaders() {
        let mut targets = members.of(leader).flat_map(|state| graph.successors(state));
        if targets.all(|&target| components.of(target) == Some(leader)) {
            census.add_group(members.of(leader))?;
        }
    }
    if let Some(deadlock) = graph.ids().find(|&state| graph.successors(state).is_empty()) {
        census.add_group([deadlock])?;
    }
    drop((components, members));
    let is_live = census.present();
    let Some(mortal) = wording::transitions_without(model, &is_live) else { return Ok(Answer::YES) };
    let first = &model.transitions()[is_live.iter().take_while(|&&is_live| is_live).count()];
    let mut culprits = vec![format!("{mortal} can become dead for good")];
    let (path, name) =
        (space.wants_paths.then(|| path_to_death(space, first).ok()).flatten(), format!("transition `{}`", first.name));
    culprits.extend(path.as_ref().map(|path| match path.steps[..] {
        [] => format!("{name} never fires at all"),
        _ => format!("{name} cannot fire again after the trace"),
    }));
    Ok(Answer::no(path, culprits))
}

/// A shortest path to a state from which `transition` cannot be enabled.
fn path_to_death(space: &Space<'_>, transition: &Transition<'_>) -> Result<Path, Cutoff> {
    let mut enabling = space.graph.empty_set()?;
    space.graph.rereader().commands(space.graph.ids(), |state, fired| {
        if transition.has(CommandId(fired)) {
            enabling.insert(state);
        }
        ControlFlow::Continue(())
    })?;
    space.path_to(&space.cut_off_from(&enabling)?)
}

/// The graph is reversible if it is one component. The initial state has the least id, and so leads its own.
pub(super) fn reversible(space: &Space<'_>) -> Result<Answer, Cutoff> {
    let components = space.graph.components(&space.graph.full_set()?)?;
    let lost = space.graph.select(|state| components.of(state).unwrap_or(state) != INITIAL)?;
    drop(components);
    if lost.is_empty() {
        return Ok(Answer::YES);
    }
    let markings = format!("{} of the {} reachable markings", lost.iter().count(), space.graph.state_count());
    Ok(Answer::no(space.path_to(&lost).ok(), vec![format!("there is no way back to the start from {markings}")]))
}
