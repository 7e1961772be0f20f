//! The whole state graph of a model, on the reference semantics.

use foldhash::HashMap;
use spelunk_ir::random::Halt;
use spelunk_ir::semantics::{Fault, Semantics, State};
use spelunk_ir::{IdVec, Model};

use super::fixpoint;
use crate::{Atom, AtomId, Atoms};

/// The value of each atom in one state.
pub type Letter = IdVec<AtomId, bool>;

/// A state graph. State 0 is initial.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kripke {
    /// The states in breadth-first order.
    pub states: Vec<State>,
    /// The targets of each state's steps. A deadlock has none.
    pub successors: Vec<Vec<usize>>,
    /// What holds in each state.
    pub letters: Vec<Letter>,
}

impl Kripke {
    /// The graph of `model`, if it has at most `max_states` states. With a property, that is the product.
    pub fn new(model: &Model, atoms: &Atoms, max_states: usize) -> Result<Self, Halt> {
        let semantics = Semantics::new(model);
        let states = semantics.explore(max_states)?.states;
        let numbers: HashMap<_, _> = states.iter().zip(0..).collect();
        let targets = |state| Ok(semantics.successors(state)?.iter().map(|step| numbers[&step.target]).collect());
        let successors = states.iter().map(targets).collect::<Result<_, Fault>>()?;
        Ok(Self::of(&semantics, atoms, states, successors))
    }

    /// A graph of any `states` of a model, such as one of its runs.
    pub fn of(semantics: &Semantics<'_>, atoms: &Atoms, states: Vec<State>, successors: Vec<Vec<usize>>) -> Self {
        let holds =
            |atom: &Atom, state| semantics.evaluate(&atom.expr, state).expect("a test's atoms do not fault") != 0;
        let letters = states.iter().map(|state| atoms.iter().map(|atom| holds(atom, state)).collect()).collect();
        Self { states, successors, letters }
    }
}

/// Whether the product of `model` and its property reaches a cycle through an accepting location.
pub fn has_accepting_cycle(model: &Model, max_states: usize) -> Result<bool, Halt> {
    let Some(property) = &model.property else { return Ok(false) };
    let (graph, semantics) = (Kripke::new(model, &Atoms::default(), max_states)?, Semantics::new(model));
    let accepts = |state| property.accepting.contains(&(semantics.values(state, property.location)[0] as u32));
    Ok(fair_states(&graph.successors, &[graph.states.iter().map(accepts).collect()])[0])
}

/// The nodes that start an infinite path which meets each of `sets` infinitely often, after Emerson and Lei (1986).
pub(super) fn fair_states(successors: &[Vec<usize>], sets: &[Vec<bool>]) -> Vec<bool> {
    let nodes = successors.len();
    let mut fair = fixpoint(nodes, true, |alive, node| successors[node].iter().any(|&next| alive[next]));
    loop {
        let before = fair.clone();
        for set in sets {
            fair = fixpoint(nodes, false, |leads, node| {
                fair[node] && successors[node].iter().any(|&next| leads[next] || fair[next] && set[next])
            });
        }
        if fair == before {
            return fair;
        }
    }
}
