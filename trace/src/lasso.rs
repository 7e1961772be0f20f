//! The loop of a lasso: how short it can be, and whom it starves.

use indexmap::IndexMap;
use spelunk_ir::{CommandId, Id, IdVec, Model, ProcessId};

use super::{Name, StarvedAction, Walk};

/// Shortens a lasso without changing the run that it stands for, and returns where its loop starts then.
///
/// A lasso of a product often unrolls the model's loop, since the automaton has to come round too.
pub(super) fn tighten(walk: &mut Walk<'_>, start: usize) -> usize {
    if start >= walk.depth() {
        assert!(walk.is_deadlock(), "only a deadlock repeats without a step");
        return walk.depth();
    }
    assert!(walk.state_before(start) == walk.state, "a lasso must close");
    let cycle = &walk.history[start..];
    let repeats = |period: usize| cycle[period..] == cycle[..cycle.len() - period];
    // Equal steps may flip the same bits to and fro, so a period has to lead back to its start as well.
    let closes = |period: usize| walk.state_before(start + period) == walk.state;
    let mut periods =
        (1..cycle.len()).filter(|&period| cycle.len().is_multiple_of(period) && repeats(period) && closes(period));
    let period = periods.next().unwrap_or(cycle.len());
    let twins = |&index: &usize| walk.history[index] == walk.history[index + period];
    let start = start - (0..start).rev().take_while(twins).count();
    while walk.depth() > start + period {
        walk.undo();
    }
    start
}

/// Those that weak fairness is about, and that are enabled in every state of the loop but never move in it.
pub(super) fn starved(walk: &Walk<'_>, start: usize) -> Vec<Name> {
    let (model, cycle) = (walk.semantics.model(), &walk.history[start..]);
    if cycle.is_empty() {
        return Vec::new();
    }
    let mut fired = vec![false; model.commands.len()];
    cycle.iter().filter_map(|taken| taken.choice.command).for_each(|command| fired[command.index()] = true);
    let (mut idle, mut state) = (contenders(model), walk.state.clone());
    idle.retain(|(_, commands)| !commands.iter().any(|command| fired[command.index()]));
    for taken in cycle {
        let is_enabled = |&command: &CommandId| walk.semantics.enabled(&model.commands[command], &state) == Ok(true);
        // The command that is enabled now will most likely be so in the next state, so it goes to the front.
        idle.retain_mut(|(_, commands)| {
            commands.iter().position(is_enabled).map(|position| commands.swap(0, position)).is_some()
        });
        taken.flip(&mut state);
    }
    idle.into_iter().map(|(name, _)| name.into()).collect()
}

/// The named actions that the loop starves, those first that are enabled all along it.
pub(super) fn starved_actions(walk: &Walk<'_>, start: usize) -> Vec<StarvedAction> {
    let (model, cycle) = (walk.semantics.model(), &walk.history[start..]);
    // For each action, in how many states of the loop it is enabled.
    let (mut idle, mut state) =
        (Vec::from_iter(actions(model).into_iter().map(|action| (action, 0))), walk.state.clone());
    for taken in cycle {
        let acts = |&id: &CommandId| {
            let command = &model.commands[id];
            walk.semantics.enabled(command, &state) == Ok(true)
                && walk.semantics.fire_under(command, Default::default(), &state).is_ok_and(|target| target != state)
        };
        idle.retain(|((_, commands), _)| !taken.choice.command.is_some_and(|id| commands.contains(&id) && acts(&id)));
        idle.iter_mut().for_each(|((_, commands), states)| *states += usize::from(commands.iter().any(acts)));
        taken.flip(&mut state);
    }
    idle.retain(|&(_, states)| states > 0);
    idle.sort_by_key(|&(_, states)| states < cycle.len());
    idle.into_iter()
        .map(|((name, _), states)| StarvedAction { action: name.into(), always_enabled: states == cycle.len() })
        .collect()
}

/// Each name of a transition in its process, with the commands that take it.
fn actions(model: &Model) -> IndexMap<String, Vec<CommandId>> {
    let mut actions = IndexMap::<_, Vec<_>>::new();
    for (id, command) in model.commands.entries() {
        for step in command.moves.iter().map(|&step| &model.outline.moves[step]) {
            if let Some(action) = &step.action {
                actions.entry(format!("{}.{action}", model.processes[step.process].name)).or_default().push(id);
            }
        }
    }
    actions
}

/// Each process with its commands or, in a model without processes, each transition.
fn contenders(model: &Model) -> Vec<(&str, Vec<CommandId>)> {
    if model.processes.is_empty() {
        return model
            .transitions()
            .iter()
            .map(|transition| (transition.name, transition.commands().collect()))
            .collect();
    }
    let mut commands: IdVec<ProcessId, Vec<CommandId>> = vec![Vec::new(); model.processes.len()].into();
    for (id, command) in model.commands.entries() {
        command.processes.iter().for_each(|&process| commands[process].push(id));
    }
    model.processes.entries().map(|(id, process)| (&*process.name, std::mem::take(&mut commands[id]))).collect()
}
