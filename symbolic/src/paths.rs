//! Paths through a space. Saturation forgets distances, so a path is found by a breadth-first search of its own, whose
//! layers are then walked back one state at a time.

use spelunk_base::Id;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Binding, CommandId};
use spelunk_runtime::Cutoff;
use spelunk_trace::Run;

use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, TERMINAL};
use crate::space::{Space, States};

/// States, each a successor of the one before. The first is the initial state.
pub(crate) struct Path {
    pub states: Vec<State>,
    pub loop_from: Option<usize>,
}

impl Path {
    pub fn last(&self) -> &State {
        self.states.last().expect("a path has its start")
    }
}

impl Space<'_> {
    /// A shortest run to one of `targets`, which must not be empty. The model must have no property process.
    pub fn run_to(&mut self, targets: &States) -> Result<Run, Cutoff> {
        let mut path = self.start();
        self.extend(&mut path, &self.all(), targets)?;
        self.run_along(&path)
    }

    pub(crate) fn start(&self) -> Path {
        Path { states: vec![self.engine.initial()], loop_from: None }
    }

    /// Adds a shortest way through `within` to one of `targets`. There must be one.
    pub(crate) fn extend(&mut self, path: &mut Path, within: &States, targets: &States) -> Result<(), Cutoff> {
        let mut front = self.singleton(path.last())?;
        let (mut seen, mut layers) = (front.clone(), Vec::new());
        let mut found = self.apply(Engine::intersection, &front, targets)?;
        while found.is_empty() {
            let layer = self.apply(Engine::intersection, &front, within)?;
            assert!(!layer.is_empty(), "a way to the targets is known to exist");
            let successors = self.successors(&layer)?;
            front = self.apply(Engine::difference, &successors, &seen)?;
            seen = self.apply(Engine::union, &seen, &front)?;
            found = self.apply(Engine::intersection, &front, targets)?;
            layers.push(layer);
        }
        let mut way = Vec::new();
        for layer in layers.iter().rev() {
            let state = self.pick(&found);
            let target = self.singleton(&state)?;
            found = self.predecessors(layer, &target)?;
            way.push(state);
        }
        path.states.extend(way.into_iter().rev());
        Ok(())
    }

    /// A successor of the last state of `path` among `targets`, if it has one.
    pub(crate) fn next_among(&mut self, path: &Path, targets: &States) -> Result<Option<State>, Cutoff> {
        let here = self.singleton(path.last())?;
        let successors = self.successors(&here)?;
        let found = self.apply(Engine::intersection, &successors, targets)?;
        Ok((!found.is_empty()).then(|| self.pick(&found)))
    }

    /// Goes on among `lasting`, each of which has a successor there or none at all, until it closes a loop or has to stop.
    pub(crate) fn close(&mut self, path: &mut Path, lasting: &States) -> Result<(), Cutoff> {
        let (start, mut seen) = (path.states.len() - 1, self.singleton(path.last())?);
        loop {
            if let Some(repeated) = self.next_among(path, &seen)? {
                path.loop_from = path.states[start..].iter().position(|state| *state == repeated).map(|at| start + at);
                path.states.push(repeated);
                return Ok(());
            }
            let Some(next) = self.next_among(path, lasting)? else {
                path.loop_from = Some(path.states.len() - 1);
                return Ok(());
            };
            let added = self.singleton(&next)?;
            seen = self.apply(Engine::union, &seen, &added)?;
            path.states.push(next);
        }
    }

    /// Finds the command of each step on the reference semantics.
    pub(crate) fn run_along(&mut self, path: &Path) -> Result<Run, Cutoff> {
        let (semantics, mut run) = (Semantics::new(self.engine.model), Run::new(Vec::new(), path.loop_from));
        for pair in path.states.windows(2) {
            self.engine.spend(8 * self.engine.model.commands.len())?;
            // Without a command the run ends early, and its replay tells of the bug.
            let Some((command, binding)) = step_between(&semantics, &pair[0], &pair[1]) else { break };
            run.steps.push(command);
            run.bindings.push(binding);
        }
        Ok(run)
    }

    pub(crate) fn singleton(&mut self, state: &State) -> Result<States, Cutoff> {
        let (engine, mut child) = (&mut self.engine, TERMINAL);
        engine.spend(state.0.len())?;
        for level in engine.levels.all() {
            child = engine.forest.intern(level, &[Edge { value: engine.levels.project(level, state), child }])?;
        }
        Ok(States(engine.hold(child)))
    }

    pub(crate) fn contains(&mut self, states: &States, state: &State) -> bool {
        let Engine { levels, forest, .. } = &mut self.engine;
        levels.all().rev().fold(states.node(), |node, level| forest.child(node, levels.project(level, state))) != EMPTY
    }

    /// One of `states`, which must not be empty.
    fn pick(&self, states: &States) -> State {
        let (Engine { levels, forest, .. }, mut state, mut node) = (&self.engine, self.engine.initial(), states.node());
        for level in levels.all().rev() {
            let Edge { value, child } = forest.nth_edge(node, 0);
            levels.cells(level).iter().for_each(|cell| state.0[cell.index()] = 0);
            levels.local_state(level, value).iter().for_each(|&(cell, content)| state.0[cell.index()] = content);
            node = child;
        }
        state
    }
}

fn step_between(semantics: &Semantics<'_>, source: &State, target: &State) -> Option<(CommandId, Binding)> {
    semantics.model().commands.entries().find_map(|(id, command)| {
        let leads_there = |&binding: &Binding| semantics.fire_under(command, binding, source).as_ref() == Ok(target);
        semantics.bindings(command, source).flatten().find(leads_there).map(|binding| (id, binding))
    })
}
