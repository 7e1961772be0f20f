//! Holds a saved trace against a model, which may have been edited since.
//!
//! A step fits if some enabled command with its label makes the changes that it lists and no others. Variables that the
//! trace never mentions are new, and may change freely.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use spelunk_ir::semantics::Fault;
use spelunk_ir::{CommandId, Model};

use super::file::{Failure, Saved, SavedStep, SavedTrace};
use super::values::SlotId;
use super::walk::Taken;
use super::{Name, Obstacle, Value, Walk};

/// Where and why a saved trace does not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{spot}: {cause}")]
#[non_exhaustive]
pub struct Misfit {
    /// The first part that does not fit.
    pub spot: Spot,
    /// The reason.
    pub cause: Cause,
}

/// A part of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    /// The initial state.
    Start,
    /// A step, with its number from 1 and its label.
    Step(usize, Name),
    /// The deadlock, the failure or the loop after the last step.
    End,
}

/// Why a part of a trace does not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Cause {
    #[error("the model has no transition with this label")]
    UnknownLabel,
    #[error("it is not enabled, since {}", Vec::from_iter(.0.iter().map(Obstacle::to_string)).join("; "))]
    Disabled(Vec<Obstacle>),
    #[error("the property process cannot follow it")]
    Unfollowed,
    #[error("it faults: {0}")]
    Faults(Fault),
    #[error("the model has no `{0}`")]
    UnknownName(Name),
    #[error("the trace has {name} = {saved}, but the model has {name} = {actual}")]
    Differs { name: Name, saved: Value, actual: Value },
    #[error("the trace is one with the property process `{0}`, which the model does not have")]
    NoAutomaton(Name),
    #[error("the trace has a deadlock here, but `{0}` is enabled")]
    NoDeadlock(Name),
    #[error("the loop does not close: it starts with {name} = {start} and ends with {name} = {end}")]
    Open { name: Name, start: Value, end: Value },
    #[error("the loop passes no accepting location of the property process")]
    NotAccepting,
    #[error("the trace leads to a fault, but no step faults here")]
    NoFault,
    #[error("the trace leads to a failed assertion, but all assertions hold here")]
    AssertionsHold,
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the initial state"),
            Self::Step(number, label) => write!(f, "step {number} ({label})"),
            Self::End => f.write_str("the end"),
        }
    }
}

/// Replays saved traces on one model.
#[derive(Debug)]
pub struct Replayer<'m> {
    walk: Walk<'m>,
    slots: HashMap<Name, SlotId>,
    /// `None` stands for the property moving alone.
    commands: HashMap<&'m str, Vec<Option<CommandId>>>,
    /// The slots that the present trace mentions.
    tracked: HashSet<SlotId>,
}

impl<'m> Replayer<'m> {
    /// The model's property runs along, so leave it out for a trace that [has none](Saved::has_automaton).
    pub fn new(model: &'m Model) -> Self {
        let walk = Walk::new(model);
        let slots = walk.slots.ids().map(|slot| (walk.slots.name(slot).clone(), slot)).collect();
        let mut commands: HashMap<&str, Vec<_>> = HashMap::new();
        let alone = model.property.iter().map(|property| (&*property.name, None));
        for (label, command) in model.commands.entries().map(|(id, command)| (&*command.label, Some(id))).chain(alone) {
            commands.entry(label).or_default().push(command);
        }
        Self { walk, slots, commands, tracked: HashSet::new() }
    }

    /// Walks along `saved` from the initial state, as far as it fits.
    pub fn replay(&mut self, saved: &Saved) -> Result<(), Box<Misfit>> {
        let at = |spot, cause: Box<Cause>| Box::new(Misfit { spot, cause: *cause });
        while self.walk.undo().is_some() {}
        self.start(&saved.trace).map_err(|cause| at(Spot::Start, cause))?;
        for (index, step) in saved.trace.steps.iter().enumerate() {
            let taken = self.step(step).map_err(|cause| at(Spot::Step(index + 1, step.label.clone()), cause))?;
            self.walk.push(taken);
        }
        self.end(saved).map_err(|cause| at(Spot::End, cause))
    }

    /// The steps of the last trace that did fit.
    pub fn into_walk(self) -> Walk<'m> {
        self.walk
    }

    fn start(&mut self, trace: &SavedTrace) -> Fit<()> {
        if let (Some(name), None) = (&trace.automaton, &self.walk.semantics.model().property) {
            return Err(Cause::NoAutomaton(name.clone()).into());
        }
        // A variable that has been removed is missed only when a step changes it, unless all are gone.
        let known = || trace.initial.0.iter().filter_map(|(name, value)| Some((*self.slots.get(name)?, value)));
        if let (None, Some((name, _))) = (known().next(), trace.initial.0.first()) {
            return Err(Cause::UnknownName(name.clone()).into());
        }
        for (slot, saved) in known() {
            self.compare(slot, saved, self.walk.slots.value(slot, &self.walk.state))?;
        }
        self.tracked = known().map(|(slot, _)| slot).collect();
        Ok(())
    }

    /// Of several commands that fit, the one that changes least. Of several that do not, the one that gets furthest.
    fn step(&mut self, step: &SavedStep) -> Fit<Taken> {
        let (mut fitting, mut failures, mut disabled) = (Vec::new(), Vec::new(), Vec::new());
        let model = self.walk.semantics.model();
        for command in self.labelled(&step.label).ok_or(Cause::UnknownLabel)? {
            match command.map(|id| &model.commands[id]) {
                Some(command) if !self.walk.is_open(command) => disabled.push(command),
                None if !self.walk.is_deadlock() => failures.push(self.no_deadlock()),
                _ => {
                    let mut choices = self.walk.pairings(command).peekable();
                    let unbound = || Cause::Disabled(vec![Obstacle::OtherBinding]);
                    failures.push(choices.peek().map_or(Cause::Unfollowed, |_| unbound()).into());
                    for choice in Vec::from_iter(choices.filter(|&choice| self.walk.label(choice) == *step.label)) {
                        let taken = self.walk.attempt(choice).map_err(|fault| Cause::Faults(fault).into());
                        match taken.and_then(|taken| self.check_changes(step, &taken).map(|()| taken)) {
                            Ok(taken) => fitting.push(taken),
                            Err(cause) => failures.push(cause),
                        }
                    }
                }
            }
        }
        fitting.into_iter().min_by_key(|taken| taken.changed(&self.walk.slots).len()).ok_or_else(|| {
            failures.pop().unwrap_or_else(|| {
                let scene = self.walk.scene();
                let mut obstacles: Vec<_> = disabled.iter().flat_map(|command| scene.against(command)).collect();
                obstacles.dedup();
                Cause::Disabled(obstacles).into()
            })
        })
    }

    /// The commands that can make a step with this label, which for one with binders ends in a binding.
    fn labelled(&self, label: &str) -> Option<Vec<Option<CommandId>>> {
        let mut stems = [label].into_iter().chain(label.match_indices('(').map(|(end, _)| &label[..end]));
        let model = self.walk.semantics.model();
        let fits = |stem: &str, command: &Option<CommandId>| {
            stem == label || command.is_some_and(|id| !model.commands[id].binders.is_empty())
        };
        stems.find_map(|stem| self.commands.get(stem).filter(|commands| fits(stem, &commands[0])).cloned())
    }

    fn check_changes(&mut self, step: &SavedStep, taken: &Taken) -> Fit<()> {
        let Walk { slots, state, .. } = &mut self.walk;
        let tracked = taken.changed(slots).into_iter().filter(|slot| self.tracked.contains(slot));
        let mut expected: BTreeMap<_, _> = tracked.map(|slot| (slot, slots.value(slot, state))).collect();
        for (name, value) in &step.changes.0 {
            expected.insert(*self.slots.get(name).ok_or_else(|| Cause::UnknownName(name.clone()))?, value.clone());
        }
        taken.flip(state);
        let actual = Vec::from_iter(expected.keys().map(|&slot| slots.value(slot, state)));
        taken.flip(state);
        expected.iter().zip(actual).try_for_each(|((&slot, saved), actual)| self.compare(slot, saved, actual))
    }

    fn compare(&self, slot: SlotId, saved: &Value, actual: Value) -> Fit<()> {
        if actual.is(saved) {
            return Ok(());
        }
        Err(Cause::Differs { name: self.walk.slots.name(slot).clone(), saved: saved.clone(), actual }.into())
    }

    fn end(&self, saved: &Saved) -> Fit<()> {
        if saved.ends_in_deadlock() && !self.walk.is_deadlock() {
            return Err(self.no_deadlock());
        }
        saved.ends_in.map_or(Ok(()), |failure| self.fails(failure))?;
        let Some(start) = saved.loop_from() else { return Ok(()) };
        let (Walk { semantics, slots, history, .. }, mut state) = (&self.walk, self.walk.state_before(start));
        let ends = |slot| (slots.name(slot).clone(), slots.value(slot, &state), slots.value(slot, &self.walk.state));
        if let Some((name, start, end)) = slots.ids().map(ends).find(|(_, start, end)| start != end) {
            return Err(Cause::Open { name, start, end }.into());
        }
        let Some(property) = &semantics.model().property else { return Ok(()) };
        let accepts = history[start..].iter().any(|taken| {
            taken.flip(&mut state);
            property.accepting.contains(&(semantics.values(&state, property.location)[0] as u32))
        });
        if accepts { Ok(()) } else { Err(Cause::NotAccepting.into()) }
    }

    fn fails(&self, failure: Failure) -> Fit<()> {
        let walk = &self.walk;
        match failure {
            Failure::Fault if !walk.can_fault() => Err(Cause::NoFault.into()),
            Failure::Assertion if walk.failed_assertions().next().is_none() => Err(Cause::AssertionsHold.into()),
            _ => Ok(()),
        }
    }

    fn no_deadlock(&self) -> Box<Cause> {
        let open = self.walk.semantics.model().commands.iter().find(|command| self.walk.is_open(command));
        Cause::NoDeadlock(open.expect("this is no deadlock").label[..].into()).into()
    }
}

type Fit<T> = Result<T, Box<Cause>>;
