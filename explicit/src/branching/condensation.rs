//! A smaller workflow net that is sound just if the first is, by the rules of Murata (1989). They take a net of nested blocks
//! down to one transition.
//!
//! The reductions of `petri` may drop a place that grows without end, and so do not keep soundness.

use std::collections::BTreeSet;

use spelunk_ir::{Change, Command, CommandId, Id, IdVec, Model, Transfer, VarId};

use super::soundness::classic_workflow;

/// The commands that all transitions stand for are no more.
const MOST_STEPS: usize = 1 << 24;

/// A workflow net with some of the places of another.
#[derive(Clone, Debug)]
pub struct Condensed {
    /// The net. A transition has the label of the first that it stands for.
    pub model: Model,
    sequences: IdVec<CommandId, Vec<CommandId>>,
}

#[derive(Clone, Default)]
struct Transition {
    inputs: BTreeSet<VarId>,
    outputs: BTreeSet<VarId>,
    /// It is empty once the transition is gone.
    sequence: Vec<CommandId>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    givers: BTreeSet<CommandId>,
    takers: BTreeSet<CommandId>,
}

struct Net {
    places: IdVec<VarId, Place>,
    transitions: IdVec<CommandId, Transition>,
    steps: usize,
}

impl Condensed {
    /// There is none unless `model` is a workflow net with its token, whose arcs all have the weight 1, and it shrinks.
    pub fn of(model: &Model, go_on: &dyn Fn() -> bool) -> Option<Self> {
        let (source, mut net) = (classic_workflow(model)?.source, Net::of(model)?);
        let mut has_shrunk = false;
        while go_on()
            && (net.places.ids().filter(|&place| place != source && net.bypass(place)).count()
                + net.drop_doubles()
                + net.transitions.ids().filter(|&id| net.unlock(id)).count()
                > 0)
        {
            has_shrunk = true;
        }
        has_shrunk.then(|| net.finish(model))
    }

    /// The run of the first net that ends with the same tokens in the places of this one.
    pub fn lift(&self, steps: &[CommandId]) -> Vec<CommandId> {
        steps.iter().flat_map(|&step| &self.sequences[step]).copied().collect()
    }
}

impl Net {
    fn of(model: &Model) -> Option<Self> {
        let mut net = Self {
            places: vec![Place::default(); model.variables.len()].into(),
            transitions: IdVec::default(),
            steps: 0,
        };
        for (id, firing) in model.analyses().net()?.firings.entries() {
            let mut transition = Transition { sequence: vec![id], ..Transition::default() };
            for &Change { variable, needs, adds } in &firing.transfer.changes {
                (needs <= 1 && needs + adds <= 1).then_some(())?;
                transition.inputs.extend((needs == 1).then_some(variable));
                transition.outputs.extend((needs + adds == 1).then_some(variable));
                net.places[variable].takers.extend((needs == 1).then_some(id));
                net.places[variable].givers.extend((needs + adds == 1).then_some(id));
            }
            net.transitions.push(transition);
        }
        Some(net)
    }

    /// If the one taker of `place` needs nothing else, that fires at once after each giver.
    fn bypass(&mut self, place: VarId) -> bool {
        let Place { givers, takers } = &self.places[place];
        let Some(&taker) = takers.first().filter(|_| takers.len() == 1) else { return false };
        let next = &self.transitions[taker];
        // A giver must not come to give a place two tokens. That also rules out a taker that gives back.
        let stays_ordinary = givers.iter().all(|&giver| self.transitions[giver].outputs.is_disjoint(&next.outputs));
        let steps = self.steps + givers.len().saturating_sub(1) * next.sequence.len();
        if next.inputs.len() > 1 || !stays_ordinary || steps > MOST_STEPS {
            return false;
        }
        let next = self.remove_transition(taker);
        for giver in self.remove_place(place).givers {
            self.transitions[giver].outputs.extend(&next.outputs);
            self.transitions[giver].sequence.extend(&next.sequence);
            next.outputs.iter().for_each(|&output| _ = self.places[output].givers.insert(giver));
        }
        self.steps = steps;
        true
    }

    /// If a transition moves a token from one place to the next while it tests a lock, and the lock always has as many
    /// tokens as those two together, the test goes.
    fn unlock(&mut self, id: CommandId) -> bool {
        let Transition { inputs, outputs, .. } = &self.transitions[id];
        let parts =
            [Vec::from_iter(inputs - outputs), Vec::from_iter(inputs & outputs), Vec::from_iter(outputs - inputs)];
        let [&[from], &[lock], &[to]] = parts.each_ref().map(Vec::as_slice) else { return false };
        let [before, held, after] = [from, lock, to].map(|place| &self.places[place]);
        let is_private = [&before.takers, &after.givers].iter().all(|own| own.len() == 1);
        let (raisers, lowerers) = (&held.givers - &held.takers, &held.takers - &held.givers);
        if !is_private || before.givers.is_empty() || before.givers != raisers || after.takers != lowerers {
            return false;
        }
        self.transitions[id].inputs.remove(&lock);
        self.transitions[id].outputs.remove(&lock);
        self.places[lock].takers.remove(&id);
        self.places[lock].givers.remove(&id)
    }

    /// Removes the nodes that have the arcs of an earlier one, and the transitions that only give one token back. Says how many.
    fn drop_doubles(&mut self) -> usize {
        let mut seen = BTreeSet::new();
        let is_idle = |&id: &CommandId| {
            let Transition { inputs, outputs, sequence } = &self.transitions[id];
            !sequence.is_empty() && (inputs.len() == 1 && inputs == outputs || !seen.insert((inputs, outputs)))
        };
        let transitions = Vec::from_iter(self.transitions.ids().filter(is_idle));
        transitions.iter().for_each(|&id| _ = self.remove_transition(id));
        let mut seen = BTreeSet::new();
        let places = Vec::from_iter(self.places.ids().filter(|&id| self.has(id) && !seen.insert(&self.places[id])));
        places.iter().for_each(|&id| _ = self.remove_place(id));
        transitions.len() + places.len()
    }

    fn has(&self, place: VarId) -> bool {
        self.places[place] != Place::default()
    }

    fn remove_transition(&mut self, id: CommandId) -> Transition {
        let transition = std::mem::take(&mut self.transitions[id]);
        transition.inputs.iter().for_each(|&input| _ = self.places[input].takers.remove(&id));
        transition.outputs.iter().for_each(|&output| _ = self.places[output].givers.remove(&id));
        transition
    }

    fn remove_place(&mut self, id: VarId) -> Place {
        let place = std::mem::take(&mut self.places[id]);
        place.takers.iter().for_each(|&taker| _ = self.transitions[taker].inputs.remove(&id));
        place.givers.iter().for_each(|&giver| _ = self.transitions[giver].outputs.remove(&id));
        place
    }

    fn finish(self, original: &Model) -> Condensed {
        let kept = Vec::from_iter(self.places.ids().filter(|&place| self.has(place)));
        let command = |Transition { inputs, outputs, sequence }: &Transition| {
            let change = |place: &VarId| {
                let [needs, gives] = [inputs, outputs].map(|side| i64::from(side.contains(place)));
                Change {
                    variable: VarId::new(kept.partition_point(|earlier| earlier < place)),
                    needs,
                    adds: gives - needs,
                }
            };
            let (transfer, label) = (
                Transfer { changes: inputs.union(outputs).map(change).collect() },
                &original.commands[sequence[0]].label,
            );
            Command { label: label.clone(), guard: transfer.guard(), effect: transfer.effect(), ..Command::default() }
        };
        let transitions = self.transitions.iter().filter(|transition| !transition.sequence.is_empty());
        let variables = kept.iter().map(|&place| original.variables[place].clone()).collect();
        let model = Model { variables, commands: transitions.clone().map(command).collect(), ..Model::default() };
        Condensed { model, sequences: transitions.map(|transition| transition.sequence.clone()).collect() }
    }
}
