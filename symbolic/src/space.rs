//! The reachable states of a model, and the questions that they answer.

use foldhash::HashMap;
use num_bigint::BigUint;
use spelunk_base::Id;
use spelunk_ir::Expr;
use spelunk_ir::analyses::Analyses;
use spelunk_runtime::Cutoff;

use crate::Figure;
use crate::engine::{Engine, Set};
use crate::forest::{EMPTY, NodeId};
use crate::recurrence::recurrent;
use crate::relation::RelationId;
use crate::term::{Connective, TermId};

/// All states that a model reaches by steps that do not fault.
///
/// A question is answered with `None` if one of its expressions has no value in some of those states.
pub struct Space<'a> {
    pub(crate) engine: Engine<'a>,
    pub(crate) reachable: Set,
    /// The nodes of that set, for each level.
    pub(crate) layers: Vec<Vec<NodeId>>,
    /// The events that may lie on a cycle, once they have been asked for.
    recurrent: Option<RelationId>,
    analyses: Analyses<'a>,
}

/// Some of the states of a [`Space`]. Equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct States(pub(crate) Set);

impl States {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.node() == EMPTY
    }

    pub(crate) fn node(&self) -> NodeId {
        self.0.node()
    }
}

impl<'a> Space<'a> {
    pub(crate) fn new(mut engine: Engine<'a>, root: NodeId) -> Self {
        engine.end_turn_after(u64::MAX);
        Self {
            layers: engine.forest.layers(root, engine.levels.top()),
            reachable: engine.hold(root),
            recurrent: None,
            analyses: engine.model.analyses(),
            engine,
        }
    }

    /// The answer to `question`, unless that takes more than so much `work`, of which a second has some ten million.
    /// A later attempt profits from what this one has left in the caches.
    pub fn within<R>(
        &mut self,
        work: u64,
        question: impl FnOnce(&mut Self) -> Result<R, Cutoff>,
    ) -> Result<Option<R>, Cutoff> {
        self.engine.end_turn_after(work);
        let answer = question(self);
        self.engine.end_turn_after(u64::MAX);
        if answer.is_err() {
            self.engine.unwind();
        }
        match answer {
            Err(Cutoff::Time) => self.engine.limits.control.check().map(|()| None),
            _ => answer.map(Some),
        }
    }

    /// All its states.
    pub fn all(&self) -> States {
        States(self.reachable.clone())
    }

    /// The states in which some step faults.
    pub fn faulty(&mut self) -> Result<States, Cutoff> {
        let faults = self.engine.terms.chain(Connective::Or, self.engine.events.faults.clone());
        self.filter(faults, &self.all())
    }

    /// One figure of its size.
    pub fn figure(&mut self, figure: Figure) -> Result<BigUint, Cutoff> {
        let root = self.reachable.node();
        match figure {
            Figure::States => self.engine.cardinality(root),
            Figure::Transitions => self.engine.satisfactions(root, &self.engine.events.guards.clone()),
            Figure::Deadlocks => self.deadlocks().and_then(|dead| self.count(&dead)),
            Figure::MaxTokenInPlace => {
                Ok(self.engine.peaks(&self.layers)?.iter().max().map_or(0, |most| most.unsigned_abs()).into())
            }
            Figure::MaxTokenPerMarking => Ok(self.engine.heaviest(&self.layers, |_| 1)?.unsigned_abs().into()),
        }
    }

    /// The number of `states`.
    pub fn count(&mut self, states: &States) -> Result<BigUint, Cutoff> {
        self.engine.cardinality(states.node())
    }

    /// The states without a step.
    pub fn deadlocks(&mut self) -> Result<States, Cutoff> {
        self.apply(|engine, node, _| engine.disabled(engine.steps, node), &self.all(), &self.all())
    }

    /// The states that satisfy `condition`.
    pub fn satisfying(&mut self, condition: &Expr) -> Result<Option<States>, Cutoff> {
        self.condition(condition)?.map(|condition| self.filter(condition, &self.all())).transpose()
    }

    /// Whether there are any of those. This looks only at the levels from the condition's highest down.
    pub fn reaches(&mut self, condition: &Expr) -> Result<Option<bool>, Cutoff> {
        self.condition(condition)?.map(|condition| self.is_ever(condition)).transpose()
    }

    /// The greatest value of `expr`.
    pub fn greatest(&mut self, expr: &Expr) -> Result<Option<i64>, Cutoff> {
        let Some(term) = self.term(expr)? else { return Ok(None) };
        let Some(linear) = self.analyses.linear(&[(expr, 1)]) else {
            let values = self.engine.values(term, self.reachable.node())?;
            let constants = self.engine.forest.edges(values).map(|edge| TermId(edge.value.0));
            return Ok(constants.filter_map(|constant| self.engine.terms.as_constant(constant)).max());
        };
        let cell_of =
            |cell: spelunk_ir::access::Cell| self.engine.cells.at(cell.variable, cell.element.unwrap_or(0) as usize);
        let factors = HashMap::from_iter(linear.terms.iter().map(|(&cell, &factor)| (cell_of(cell), factor)));
        let sum = self.engine.heaviest(&self.layers, |cell| factors.get(&cell).map_or(0, |&factor| factor.into()))?;
        Ok(i64::try_from(sum + i128::from(linear.constant)).ok())
    }

    /// The states that are not among `states`.
    pub fn complement(&mut self, states: &States) -> Result<States, Cutoff> {
        self.apply(Engine::difference, &self.all(), states)
    }

    /// The states from which no path leads to one of `targets`.
    pub fn cut_off_from(&mut self, targets: &States) -> Result<States, Cutoff> {
        let reaching = self.apply(Engine::backward_closure, &self.all(), targets)?;
        self.complement(&reaching)
    }

    /// The initial state alone.
    pub fn initial(&mut self) -> Result<States, Cutoff> {
        self.singleton(&self.engine.initial())
    }

    pub(crate) fn apply(
        &mut self,
        operation: impl FnOnce(&mut Engine<'a>, NodeId, NodeId) -> Result<NodeId, Cutoff>,
        left: &States,
        right: &States,
    ) -> Result<States, Cutoff> {
        self.engine.collect_if_due()?;
        operation(&mut self.engine, left.node(), right.node()).map(|node| States(self.engine.hold(node)))
    }

    pub(crate) fn filter(&mut self, condition: TermId, states: &States) -> Result<States, Cutoff> {
        self.apply(|engine, node, _| engine.filter(condition, node), states, states)
    }

    /// The states of `within` that have a successor among `targets`.
    pub(crate) fn predecessors(&mut self, within: &States, targets: &States) -> Result<States, Cutoff> {
        self.apply(|engine, within, targets| engine.preimage::<false>(engine.steps, within, targets), within, targets)
    }

    /// The states from which a path stays in `within` for ever, or else a superset of them that `is_enough`.
    pub(crate) fn endless_paths(
        &mut self,
        within: &States,
        is_enough: impl Fn(&mut Self, &States) -> bool,
    ) -> Result<States, Cutoff> {
        let Engine { events, relations, terms, steps, .. } = &mut self.engine;
        let cyclic = *self.recurrent.get_or_insert_with(|| relations.union(recurrent(&events.steps, terms), terms));
        let (has_all_steps, mut left) = (cyclic == *steps, within.clone());
        loop {
            let fewer = self.apply(|engine, node, _| engine.preimage::<false>(cyclic, node, node), &left, &left)?;
            if has_all_steps && (fewer == left || is_enough(self, &fewer)) {
                return Ok(fewer);
            } else if fewer == left {
                return self.apply(Engine::backward_closure, within, &left);
            }
            left = fewer;
        }
    }

    pub(crate) fn successors(&mut self, states: &States) -> Result<States, Cutoff> {
        self.apply(|engine, node, _| engine.successors(engine.steps, node), states, states)
    }

    pub(crate) fn condition(&mut self, expr: &Expr) -> Result<Option<TermId>, Cutoff> {
        Ok(self.term(expr)?.map(|term| self.engine.terms.truth(term)))
    }

    fn term(&mut self, expr: &Expr) -> Result<Option<TermId>, Cutoff> {
        let (term, fault) = self.engine.translate(expr);
        Ok((!self.is_ever(fault)?).then_some(term))
    }

    pub(crate) fn is_ever(&mut self, condition: TermId) -> Result<bool, Cutoff> {
        let Engine { deadlock, levels, terms, .. } = &self.engine;
        let level = if Some(condition) == *deadlock { levels.top() } else { terms.top(condition) };
        for &node in &self.layers[level.index()] {
            self.engine.collect_if_due()?;
            if self.engine.filter(condition, node)? != EMPTY {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
