//! CTL by labelling: each subformula becomes a set of states, in time linear in the graph.
//!
//! A set is computed when it is first needed. So an outermost `EF` or `AG` costs no pass over the edges.

use std::cell::{Cell, OnceCell};

use spelunk_ir::IdVec;
use spelunk_logic::ctl::{Ctl, Node, NodeId, NormalForm, TRUE, Term, Until};
use spelunk_logic::{AtomId, Atoms, Temporal};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::{INITIAL, StateSet};
use spelunk_runtime::store::StateId;

use super::probes::{ProbedAtoms, Probes};
use super::space::Space;
use super::{Answer, Attempted, witness};
use crate::Stop;

/// A formula, ready to be checked.
pub(super) struct Claim<'q> {
    pub formula: NormalForm,
    pub root: Term,
    pub atoms: &'q Atoms,
    probes: ProbedAtoms<'q>,
}

impl<'q> Claim<'q> {
    pub fn new(claim: &'q Temporal<Ctl>, probes: &mut Probes) -> Self {
        let mut formula = NormalForm::keeping_paths();
        let root = formula.add(&claim.formula);
        Self { formula, root, atoms: &claim.atoms, probes: probes.of_atoms(&claim.atoms) }
    }

    pub fn decide(&self, space: &Space<'_>) -> Attempted {
        let atoms = self.probes.label(space)?;
        let known = self.formula.nodes.iter().map(|_| Known::default()).collect();
        let labels = Labels { space, formula: &self.formula, atoms, known };
        let holds = labels.holds(self.root, INITIAL).map_err(Stop::Cutoff)?;
        let path = space.wants_paths.then(|| witness::path(&labels, self.root.is(holds)).unwrap_or_default()).flatten();
        Ok(Answer { holds, path, ..Answer::YES })
    }
}

/// Where the terms of a formula hold.
pub(super) struct Labels<'a> {
    pub space: &'a Space<'a>,
    pub formula: &'a NormalForm,
    atoms: IdVec<AtomId, StateSet>,
    known: IdVec<NodeId, Known>,
}

#[derive(Default)]
struct Known {
    /// Where the node is false, and where it is true.
    states: [OnceCell<StateSet>; 2],
    initially: Cell<Option<bool>>,
}

impl Labels<'_> {
    pub fn holds(&self, term: Term, state: StateId) -> Result<bool, Cutoff> {
        if state != INITIAL {
            return Ok(self.states(term.node.into())?.contains(state) == term.holds);
        }
        let known = &self.known[term.node].initially;
        let value = known.get().map_or_else(|| self.holds_initially(term.node), Ok)?;
        known.set(Some(value));
        Ok(value == term.holds)
    }

    fn holds_initially(&self, node: NodeId) -> Result<bool, Cutoff> {
        match self.formula.nodes[node] {
            Node::And(ref operands) => {
                operands.iter().try_fold(true, |all, &operand| Ok(all && self.holds(operand, INITIAL)?))
            }
            // The initial state reaches every other.
            Node::Until(Until { through: TRUE, goal, is_weak: false }) => Ok(!self.states(goal)?.is_empty()),
            _ => Ok(self.states(node.into())?.contains(INITIAL)),
        }
    }

    pub fn states(&self, term: Term) -> Result<&StateSet, Cutoff> {
        let known = &self.known[term.node].states[usize::from(term.holds)];
        if let Some(states) = known.get() {
            return Ok(states);
        }
        self.space.control.check()?;
        let graph = &self.space.graph;
        let states = match self.formula[term] {
            _ if !term.holds => !graph.copy(self.states(!term)?)?,
            Node::Atom(atom) => return Ok(&self.atoms[atom]),
            Node::And(ref operands) => {
                let mut common = graph.full_set()?;
                for &operand in operands {
                    common &= self.states(operand)?;
                }
                common
            }
            Node::Next(goal) => graph.preceding(self.states(goal)?)?,
            Node::Until(until) => self.until(until)?,
        };
        Ok(known.get_or_init(|| states))
    }

    fn until(&self, Until { through, goal, is_weak }: Until) -> Result<StateSet, Cutoff> {
        let (graph, within) = (&self.space.graph, self.states(through)?);
        if !is_weak {
            return graph.reaching(within, self.states(goal)?);
        }
        let mut neither = !graph.staying(within)?;
        if goal != !TRUE {
            neither &= &!graph.reaching(within, self.states(goal)?)?;
        }
        Ok(!neither)
    }
}
