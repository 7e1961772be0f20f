//! A path that grows and shrinks by one step at a time, on the reference semantics.
//!
//! It keeps one state and what each step changed, so a long walk of a wide model stays small.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use spelunk_ir::semantics::{Fault, Semantics, State, Step};
use spelunk_ir::{Assertion, Binding, Command, CommandId, IdVec, Model, Move, Port};

use super::blocking::Scene;
use super::values::{SlotId, Slots, location_name, spell_message};
use super::{Deadlock, Mover, Name, Trace, TraceStep, Values, lasso};

/// Of a transition with more enabled bindings, only so many are offered as choices.
const MOST_BINDINGS: usize = 100_000;

/// A path from the initial state of a model, in the product with its property if it has one.
#[derive(Debug)]
pub struct Walk<'m> {
    pub(super) semantics: Semantics<'m>,
    pub(super) slots: Slots,
    pub(super) state: State,
    pub(super) history: Vec<Taken>,
    /// The edges of the property.
    edges: Vec<Command>,
    /// The label and the movers of each command that has been described.
    headings: IdVec<CommandId, OnceCell<Heading>>,
    invariants: OnceCell<Vec<Assertion>>,
}

type Heading = (Name, Arc<[Mover]>);

/// A step that a [`Walk`] may try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(super) command: Option<CommandId>,
    binding: Binding,
    edge: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Taken {
    pub choice: Choice,
    /// The cells that changed, each with the exclusive or of its two values.
    flips: Box<[(usize, i64)]>,
}

impl Taken {
    fn new(choice: Choice, source: &State, target: &State) -> Self {
        let flips = source.0.iter().zip(&target.0).map(|(old, new)| old ^ new).enumerate();
        Self { choice, flips: flips.filter(|&(_, flip)| flip != 0).collect() }
    }

    /// Turns the step's source into its target, or the other way round.
    pub fn flip(&self, state: &mut State) {
        self.flips.iter().for_each(|&(cell, flip)| state.0[cell] ^= flip);
    }

    pub fn changed(&self, slots: &Slots) -> Vec<SlotId> {
        slots.of_cells(self.flips.iter().map(|&(cell, _)| cell))
    }
}

impl<'m> Walk<'m> {
    /// The walk of no steps in a verified model.
    pub fn new(model: &'m Model) -> Self {
        let semantics = Semantics::new(model);
        let edges = model
            .property
            .iter()
            .flat_map(|property| property.edges.iter().map(|edge| property.command(edge)))
            .collect();
        let headings = model.commands.iter().map(|_| OnceCell::new()).collect();
        Self {
            state: semantics.initial(),
            semantics,
            slots: Slots::new(model),
            history: Vec::new(),
            edges,
            headings,
            invariants: OnceCell::new(),
        }
    }

    /// The same from the state with these `values`, if the model has one. What they leave out is as at first.
    pub fn starting_at(model: &'m Model, values: &Values) -> Option<Self> {
        let walk = Self::new(model);
        let state = walk.slots.state_of(values, walk.state.clone())?;
        let ranges = model.variables.iter().flat_map(|variable| variable.initial.iter().map(|_| variable.range));
        ranges.zip(&state.0).all(|(range, &value)| range.contains(value)).then_some(Self { state, ..walk })
    }

    /// The semantics that it follows.
    pub fn semantics(&self) -> &Semantics<'m> {
        &self.semantics
    }

    /// The state at its end.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The state at its end, by name.
    pub fn values(&self) -> Values {
        self.slots.all_values(&self.state)
    }

    /// How many steps it has.
    pub fn depth(&self) -> usize {
        self.history.len()
    }

    /// The steps that are enabled, or whose guard faults.
    pub fn choices(&self) -> Vec<Choice> {
        let commands = self.semantics.model().commands.entries();
        let mut open: Vec<_> = commands.filter(|(_, command)| self.is_open(command)).map(|(id, _)| Some(id)).collect();
        if open.is_empty() {
            open.push(None);
        }
        open.into_iter().flat_map(|command| self.pairings(command).take(MOST_BINDINGS)).collect()
    }

    /// The label that a trace gives the step.
    pub fn label(&self, choice: Choice) -> Cow<'_, str> {
        self.main_part(choice).label_under(choice.binding)
    }

    /// The step as a trace would show it, without taking it. `choice` is one of the present [choices](Self::choices).
    pub fn preview(&self, choice: Choice) -> Result<TraceStep, Fault> {
        Ok(self.describe(&self.attempt(choice)?, &mut self.state.clone()))
    }

    /// Takes one of the present [choices](Self::choices). A step that faults is not taken.
    pub fn take(&mut self, choice: Choice) -> Result<(), Fault> {
        self.attempt(choice).map(|taken| self.push(taken))
    }

    /// Takes the last step back, if there is one, and returns the choice that takes it again.
    pub fn undo(&mut self) -> Option<Choice> {
        self.history.pop().inspect(|taken| taken.flip(&mut self.state)).map(|taken| taken.choice)
    }

    /// Why no command is enabled, if none is.
    pub fn deadlock(&self) -> Option<Deadlock> {
        self.is_deadlock().then(|| self.scene().deadlock())
    }

    /// The assertions and the invariants that are false at its end, or have no value there.
    pub fn failed_assertions(&self) -> impl Iterator<Item = &Assertion> {
        let holds = |assertion: &Assertion| {
            self.semantics.evaluate(&assertion.condition, &self.state).is_ok_and(|value| value != 0)
        };
        self.invariants
            .get_or_init(|| self.semantics.model().invariants().collect())
            .iter()
            .filter(move |assertion| !holds(assertion))
    }

    /// The last `count` steps.
    pub fn last_steps(&self, count: usize) -> Vec<TraceStep> {
        let (recent, mut state) = (&self.history[self.depth().saturating_sub(count)..], self.state.clone());
        recent.iter().for_each(|taken| taken.flip(&mut state));
        recent.iter().map(|taken| self.describe(taken, &mut state)).collect()
    }

    /// The walk so far.
    pub fn trace(&self) -> Trace {
        Trace {
            initial: self.slots.all_values(&self.state_before(0)),
            steps: self.last_steps(self.depth()),
            loop_from: None,
            automaton: self.semantics.model().property.as_ref().map(|property| property.name[..].into()),
            deadlock: self.deadlock().map(Box::new),
            starved: Vec::new(),
            starved_actions: Vec::new(),
        }
    }

    /// The walk as a trace, which is a lasso if its steps repeat from `loop_from` on.
    pub fn into_trace(mut self, loop_from: Option<usize>) -> Trace {
        let Some(start) = loop_from else { return self.trace() };
        let start = lasso::tighten(&mut self, start);
        let (starved, starved_actions) = (lasso::starved(&self, start), lasso::starved_actions(&self, start));
        Trace { loop_from: Some(start), starved, starved_actions, ..self.trace() }
    }

    /// Takes a step that a search has found. Cells that this model does not have are ignored.
    pub(super) fn follow(&mut self, step: &Step) {
        let (model, target) = (self.semantics.model(), &step.target.0[..self.state.0.len()]);
        let is_open = step.command.map_or_else(|| self.is_deadlock(), |id| self.is_open(&model.commands[id]));
        assert!(is_open, "step {} of a path must be enabled", self.depth() + 1);
        if step.command.is_none() && model.property.is_none() {
            return assert!(target == self.state.0, "a deadlock must repeat unchanged");
        }
        let reaches = |choice| Some((choice, self.target(choice).ok().filter(|state| state.0 == target)?));
        let (choice, target) = self.pairings(step.command).find_map(reaches).expect("a path must replay");
        self.push(Taken::new(choice, &self.state, &target));
    }

    /// Takes a step in a model without a property. The error is its fault, or nothing if it is not enabled.
    pub fn fire(&mut self, id: CommandId, binding: Binding) -> Result<(), Option<Fault>> {
        let command = &self.semantics.model().commands[id];
        if !self.semantics.bindings(command, &self.state).any(|enabled| enabled == Ok(binding)) {
            return Err(None);
        }
        self.take(Choice { command: Some(id), binding, edge: None }).map_err(Some)
    }

    pub(super) fn push(&mut self, taken: Taken) {
        taken.flip(&mut self.state);
        self.history.push(taken);
    }

    /// The state before the step with index `start`.
    pub(super) fn state_before(&self, start: usize) -> State {
        let mut state = self.state.clone();
        self.history.iter().skip(start).for_each(|taken| taken.flip(&mut state));
        state
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene::new(&self.semantics, &self.slots, &self.state)
    }

    pub(super) fn is_open(&self, command: &Command) -> bool {
        self.semantics.enabled(command, &self.state) != Ok(false)
    }

    pub(super) fn can_fault(&self) -> bool {
        self.semantics.successors(&self.state).is_err()
    }

    pub(super) fn is_deadlock(&self) -> bool {
        !self.semantics.model().commands.iter().any(|command| self.is_open(command))
    }

    /// An open `command` under each of its bindings, with each edge that the property may take if there is one.
    pub(super) fn pairings(&self, command: Option<CommandId>) -> impl Iterator<Item = Choice> {
        let alone = (self.semantics.model().property.is_none() && command.is_some()).then_some(None);
        let edges = (0..self.edges.len()).filter(|&edge| self.is_open(&self.edges[edge])).map(Some);
        let edges = Vec::from_iter(alone.into_iter().chain(edges));
        let bindings = command.map(|id| self.semantics.bindings(&self.semantics.model().commands[id], &self.state));
        // A choice whose guard faults shows that when it is tried.
        let bindings = bindings
            .into_iter()
            .flatten()
            .map(Result::unwrap_or_default)
            .chain(command.is_none().then(Binding::default));
        bindings.flat_map(move |binding| edges.clone().into_iter().map(move |edge| Choice { command, binding, edge }))
    }

    pub(super) fn attempt(&self, choice: Choice) -> Result<Taken, Fault> {
        Ok(Taken::new(choice, &self.state, &self.target(choice)?))
    }

    fn target(&self, choice: Choice) -> Result<State, Fault> {
        let command = choice.command.map(|id| &self.semantics.model().commands[id]);
        let mut parts = command.into_iter().chain(choice.edge.map(|edge| &self.edges[edge]));
        for part in parts.clone() {
            assert!(self.semantics.enabled(part, &self.state)?, "a choice holds only in the state that offers it");
        }
        let first = self.semantics.fire_under(
            parts.next().expect("a command or an edge moves"),
            choice.binding,
            &self.state,
        )?;
        parts.try_fold(first, |state, part| self.semantics.fire(part, &state))
    }

    /// The command, or the edge where the property moves alone.
    fn main_part(&self, choice: Choice) -> &Command {
        let command = choice.command.map(|id| &self.semantics.model().commands[id]);
        command.unwrap_or_else(|| &self.edges[choice.edge.expect("a command or an edge moves")])
    }

    /// Advances `state` from the source of the step to its target.
    fn describe(&self, taken: &Taken, state: &mut State) -> TraceStep {
        let model = self.semantics.model();
        let command = self.main_part(taken.choice);
        let (label, movers) = match taken.choice.command {
            Some(id) => self.headings[id].get_or_init(|| heading(model, command)).clone(),
            None => heading(model, command),
        };
        let label = if command.binders.is_empty() { label } else { self.label(taken.choice).into() };
        let mut ports = command.moves.iter().filter_map(|&id| model.outline.moves[id].port.as_ref());
        let (channel, message) = ports.find_map(|port| Some((port.channel(), self.message(port, state)?))).unzip();
        let types = channel.and_then(|id| model.typing.messages.get(&id)).into_iter().flatten();
        let message_text =
            spell_message(types.map(|&ty| &model.typing.types[ty]), message.as_deref().unwrap_or_default());
        taken.flip(state);
        let changes = self.slots.values(taken.changed(&self.slots), state);
        TraceStep {
            label,
            line: command.line,
            movers,
            message,
            message_text,
            changes,
            command: taken.choice.command,
            binding: taken.choice.binding,
        }
    }

    /// What passes through `port` in a step from `state`. At a rendezvous only the sender knows.
    fn message(&self, port: &Port, state: &State) -> Option<Vec<i64>> {
        match port {
            Port::Send(_, values) => values.iter().map(|value| self.semantics.evaluate(value, state).ok()).collect(),
            Port::Receive(channel) => {
                let queue = self.semantics.model().outline.channels[*channel].queue.as_ref()?;
                Some(queue.fields.iter().map(|&field| self.semantics.values(state, field)[0]).collect())
            }
        }
    }
}

fn heading(model: &Model, command: &Command) -> Heading {
    (command.label[..].into(), command.moves.iter().map(|&id| mover(model, &model.outline.moves[id])).collect())
}

fn mover(model: &Model, step: &Move) -> Mover {
    let process = &model.processes[step.process];
    let [from, to] = [step.from, step.to].map(|location| location_name(model, process.location, location));
    let channel = |sends| {
        let port = step.port.as_ref().filter(|port| port.sends() == sends)?;
        Some(model.outline.channels[port.channel()].name[..].into())
    };
    Mover {
        process: process.name[..].into(),
        action: step.action.as_deref().map(Name::from),
        from,
        to,
        line: step.line,
        sends: channel(true),
        receives: channel(false),
    }
}
