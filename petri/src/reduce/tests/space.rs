//! State graphs on the reference semantics, and the equivalences that each kind of question cannot see through.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Expr, Model};

const MOST_STATES: usize = 150;

/// The values of the observed expressions.
pub type Label = Vec<i64>;
type States = BTreeSet<usize>;

pub fn label(semantics: &Semantics, observed: &[Expr], state: &State) -> Label {
    observed.iter().map(|expr| semantics.evaluate(expr, state).expect("it cannot fault")).collect()
}

/// The states nearest to the initial one, which is number 0.
#[derive(Default)]
pub struct Space {
    pub markings: Vec<State>,
    pub labels: Vec<Label>,
    /// The steps from each state. The last states lack an entry if there are too many.
    pub steps: Vec<Vec<(CommandId, usize)>>,
    /// A shortest way to each state.
    pub paths: Vec<Vec<CommandId>>,
    commands: usize,
}

impl Space {
    pub fn of(model: &Model, observed: &[Expr]) -> Self {
        let semantics = Semantics::new(model);
        let mut space = Self { commands: model.commands.len(), paths: vec![Vec::new()], ..Self::default() };
        let (mut states, mut numbers) = (vec![semantics.initial()], HashMap::from([(semantics.initial(), 0)]));
        while space.steps.len() < states.len() && states.len() < MOST_STATES {
            let (source, mut steps) = (space.steps.len(), Vec::new());
            for step in semantics.successors(&states[source]).expect("it cannot fault") {
                let command = step.command.expect("there is no property");
                let target = numbers.entry(step.target.clone()).or_insert_with(|| {
                    space.paths.push([&space.paths[source][..], &[command]].concat());
                    states.push(step.target);
                    states.len() - 1
                });
                steps.push((command, *target));
            }
            space.steps.push(steps);
        }
        space.labels = states.iter().map(|state| label(&semantics, observed, state)).collect();
        Self { markings: states, ..space }
    }

    pub fn is_complete(&self) -> bool {
        self.steps.len() == self.labels.len()
    }

    pub fn reachable(&self) -> BTreeSet<&Label> {
        self.labels.iter().collect()
    }

    pub fn deadlocks(&self) -> BTreeSet<&Label> {
        self.steps.iter().zip(&self.labels).filter(|(steps, _)| steps.is_empty()).map(|(_, label)| label).collect()
    }

    pub fn is_live(&self) -> bool {
        (0..self.steps.len()).all(|state| {
            let future = self.closure([state].into(), |_| true);
            BTreeSet::from_iter(future.iter().flat_map(|&state| &self.steps[state]).map(|step| step.0)).len()
                == self.commands
        })
    }

    fn targets(&self, state: usize) -> impl Iterator<Item = usize> {
        self.steps[state].iter().map(|&(_, target)| target)
    }

    /// What `states` lead to by way of states that are `inside`.
    fn closure(&self, mut states: States, inside: impl Fn(usize) -> bool) -> States {
        let mut pending = Vec::from_iter(states.iter().copied());
        while let Some(state) = pending.pop() {
            pending.extend(self.targets(state).filter(|&target| inside(target) && states.insert(target)));
        }
        states
    }

    /// Whether some maximal path stays among `states`.
    fn can_stay(&self, states: &States) -> bool {
        let stays = |&&state: &&usize| {
            self.steps[state].is_empty() || self.targets(state).any(|target| states.contains(&target))
        };
        let staying = States::from_iter(states.iter().filter(stays).copied());
        !staying.is_empty() && (staying == *states || self.can_stay(&staying))
    }

    /// Both graphs side by side, and the number of the second initial state.
    fn beside(&self, other: &Self) -> (Self, usize) {
        let offset = self.steps.len();
        let shifted =
            other.steps.iter().map(|steps| steps.iter().map(|&(command, target)| (command, target + offset)).collect());
        let steps = self.steps.iter().cloned().chain(shifted).collect();
        (Self { labels: [&self.labels[..], &other.labels].concat(), steps, ..Self::default() }, offset)
    }

    /// Whether the initial states are bisimilar, which is what CTL can see. With `stuttering`, steps within a class do
    /// not count, but whether a path can stay in it does.
    pub fn is_bisimilar(&self, other: &Self, stuttering: bool) -> bool {
        let (both, second) = self.beside(other);
        let mut classes = numbered(both.labels.iter());
        loop {
            let signature = |state: usize| {
                let is_own = |other: usize| stuttering && classes[other] == classes[state];
                let own = both.closure([state].into(), is_own);
                let exits = own.iter().flat_map(|&member| both.targets(member)).filter(|&target| !is_own(target));
                (
                    classes[state],
                    States::from_iter(exits.map(|target| classes[target])),
                    stuttering && both.can_stay(&own),
                )
            };
            let finer = numbered((0..classes.len()).map(signature));
            if finer == classes {
                return classes[0] == classes[second];
            }
            classes = finer;
        }
    }

    /// Whether the runs are the same but for repeated labels, which is what LTL without next can see.
    pub fn has_same_runs(&self, other: &Self) -> bool {
        let (both, second) = self.beside(other);
        let future = |entered: &States| {
            let label = &both.labels[*entered.first().expect("there is a state")];
            let own = both.closure(entered.clone(), |state| both.labels[state] == *label);
            let mut exits: BTreeMap<&Label, States> = BTreeMap::new();
            for target in own.iter().flat_map(|&state| both.targets(state)).filter(|target| !own.contains(target)) {
                exits.entry(&both.labels[target]).or_default().insert(target);
            }
            ((label, both.can_stay(&own)), exits)
        };
        let (mut pending, mut seen) = (vec![(States::from([0]), States::from([second]))], BTreeSet::new());
        while let Some((ours, theirs)) = pending.pop() {
            let (ours, theirs) = (future(&ours), future(&theirs));
            if ours.0 != theirs.0 || !ours.1.keys().eq(theirs.1.keys()) {
                return false;
            }
            pending.extend(ours.1.into_values().zip(theirs.1.into_values()).filter(|pair| seen.insert(pair.clone())));
        }
        true
    }
}

/// Numbers `items` in the order of their first appearance.
fn numbered<T: Ord>(items: impl Iterator<Item = T>) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    let number = |item| {
        let next = numbers.len();
        *numbers.entry(item).or_insert(next)
    };
    items.map(number).collect()
}
