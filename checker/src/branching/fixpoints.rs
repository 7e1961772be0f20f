//! CTL by labelling: each subformula becomes a set of states, in time linear in the graph.
//!
//! A set is computed when it is first needed. So an outermost `EF` or `AG` costs no pass over the edges.

use std::cell::{Cell, OnceCell};

use spelunk_ir::IdVec;
use spelunk_logic::ctl::{Ctl, Plan, Set, SetId};
use spelunk_logic::{AtomId, Atoms, Temporal};
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::{INITIAL, StateSet};
use spelunk_runtime::store::StateId;

use super::probes::{ProbedAtoms, Probes};
use super::space::Space;
use super::{Answer, Outcome, witness};
use crate::Stop;

/// A formula, ready to be checked.
pub(super) struct Claim<'q> {
    pub plan: Plan,
    pub atoms: &'q Atoms,
    probes: ProbedAtoms<'q>,
}

impl<'q> Claim<'q> {
    pub fn new(formula: &'q Temporal<Ctl>, probes: &mut Probes) -> Self {
        Self { plan: Plan::new(&formula.formula), atoms: &formula.atoms, probes: probes.of_atoms(&formula.atoms) }
    }

    pub fn decide(&self, space: &Space<'_>) -> Outcome {
        let atoms = self.probes.label(space)?;
        let known = self.plan.sets.iter().map(|_| Known::default()).collect();
        let labels = Labels { space, plan: &self.plan, atoms, known };
        let holds = labels.holds(self.plan.root(), INITIAL).map_err(Stop::Cutoff)?;
        let path = space.wants_paths.then(|| witness::path(&labels, holds).unwrap_or_default()).flatten();
        Ok(Answer { holds, path, ..Answer::YES })
    }
}

/// Where the sets of a plan hold.
pub(super) struct Labels<'a> {
    pub space: &'a Space<'a>,
    pub plan: &'a Plan,
    atoms: IdVec<AtomId, StateSet>,
    known: IdVec<SetId, Known>,
}

#[derive(Default)]
struct Known {
    states: OnceCell<StateSet>,
    initially: Cell<Option<bool>>,
}

impl Labels<'_> {
    pub fn holds(&self, id: SetId, state: StateId) -> Result<bool, Cutoff> {
        if state != INITIAL {
            return Ok(self.states(id)?.contains(state));
        }
        let value = self.known[id].initially.get().map_or_else(|| self.holds_initially(id), Ok)?;
        self.known[id].initially.set(Some(value));
        Ok(value)
    }

    fn holds_initially(&self, id: SetId) -> Result<bool, Cutoff> {
        Ok(match self.plan.sets[id] {
            Set::Not(operand) => !self.holds(operand, INITIAL)?,
            Set::And(ref operands) => {
                operands.iter().try_fold(true, |all, &it| Ok::<_, Cutoff>(all && self.holds(it, INITIAL)?))?
            }
            // The initial state reaches every other.
            Set::ExistsUntil(through, goal) if self.plan.sets[through] == Set::All => !self.states(goal)?.is_empty(),
            _ => self.states(id)?.contains(INITIAL),
        })
    }

    pub fn states(&self, id: SetId) -> Result<&StateSet, Cutoff> {
        if let Some(states) = self.known[id].states.get() {
            return Ok(states);
        }
        self.space.control.check()?;
        let graph = &self.space.graph;
        let states = match self.plan.sets[id] {
            Set::Atom(atom) => return Ok(&self.atoms[atom]),
            Set::All => graph.full_set()?,
            Set::Not(operand) => !graph.copy(self.states(operand)?)?,
            Set::And(ref operands) => {
                let mut common = graph.full_set()?;
                for &operand in operands {
                    common &= self.states(operand)?;
                }
                common
            }
            Set::ExistsNext(goal) => graph.preceding(self.states(goal)?)?,
            Set::ExistsUntil(through, goal) => graph.reaching(self.states(through)?, self.states(goal)?)?,
            Set::ExistsGlobally(within) => graph.staying(self.states(within)?)?,
        };
        Ok(self.known[id].states.get_or_init(|| states))
    }
}
