//! The states of a set that satisfy a condition, and the values that a term takes on a set.

use std::cmp::Reverse;

use spelunk_runtime::Cutoff;

use crate::cache::Operation;
use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, NodeId, TERMINAL};
use crate::levels::{Level, Value};
use crate::relation::{IDENTITY, NEVER, RelationId};
use crate::term::{Connective, FALSE, NOTHING, Shape, TRUE, TermId};

/// The level of the nodes that stand for sets of constants, with an edge for the id of each.
const CONSTANTS: Level = Level(u32::MAX);
/// Beyond so many operands a chain is worth a relation of its own. Tests have only small models.
const LONG_CHAIN: usize = if cfg!(test) { 2 } else { 8 };

impl Engine<'_> {
    /// The states of `node` that satisfy `condition`.
    ///
    /// A connective of operands that span several levels becomes operations on sets, since their residues would multiply.
    pub fn filter(&mut self, condition: TermId, node: NodeId) -> Result<NodeId, Cutoff> {
        if condition == TRUE || node == EMPTY {
            return Ok(node);
        } else if condition == FALSE {
            return Ok(EMPTY);
        } else if Some(condition) == self.deadlock && self.forest.level(node) == self.levels.top() {
            return self.disabled(self.steps, node);
        }
        let (key, level) = (Operation::Filter(condition).on(node), self.forest.level(node));
        if let Some(known) = self.set_cache.get(key) {
            return Ok(known);
        }
        let result = match self.terms.shape(condition) {
            Shape::Chain(connective @ (Connective::And | Connective::Or), ..) if self.terms.top(condition) == level => {
                match (self.deciders(connective, condition), connective) {
                    (Some(refuting), Connective::And) => self.disabled(refuting, node)?,
                    (Some(proving), _) => self.disabled(proving, node).and_then(|rest| self.difference(node, rest))?,
                    _ if self.terms.is_flat(condition) => self.filter_by_residues(condition, level, node)?,
                    _ => self.filter_by_chain(connective, condition, level, node)?,
                }
            }
            _ => self.filter_by_residues(condition, level, node)?,
        };
        Ok(self.set_cache.put(key, result))
    }

    /// The relation that has a step where an operand decides `chain`, if that is long and of simple operands. Such is the
    /// condition that a coloured transition is enabled, and a relation looks only at the bindings that a value allows.
    fn deciders(&mut self, connective: Connective, chain: TermId) -> Option<RelationId> {
        self.terms.operands(connective, chain).nth(LONG_CHAIN)?;
        *self.deciders.entry(chain).or_insert_with(|| {
            let mut operands = Vec::from_iter(self.terms.operands(connective, chain));
            if connective == Connective::And {
                operands.iter_mut().for_each(|operand| *operand = self.terms.not(*operand));
            }
            let are_simple = operands.iter().all(|&operand| self.terms.is_flat(operand));
            are_simple.then(|| self.relations.union(operands, &self.terms))
        })
    }

    fn filter_by_chain(
        &mut self,
        connective: Connective,
        mut chain: TermId,
        level: Level,
        node: NodeId,
    ) -> Result<NodeId, Cutoff> {
        let mut operands = Vec::new();
        while let Some((first, rest)) = self.terms.split_at(connective, chain, level) {
            operands.push(first);
            chain = rest;
        }
        // The short ones are cheap, and may leave little for the others. The rest shares its work with the nodes beside.
        operands.sort_by_key(|&operand| Reverse(self.terms.bottom(operand)));
        operands.insert(operands.partition_point(|&operand| self.terms.bottom(operand) == level), chain);
        let mut result = if connective == Connective::And { node } else { EMPTY };
        for operand in operands {
            result = match connective {
                Connective::And => self.filter(operand, result)?,
                _ if result == node => break,
                _ => self.filter(operand, node).and_then(|more| self.union(result, more))?,
            };
        }
        Ok(result)
    }

    fn filter_by_residues(&mut self, condition: TermId, level: Level, node: NodeId) -> Result<NodeId, Cutoff> {
        let (span, start) = (self.forest.span(node), self.edges.len());
        self.spend(2 + 2 * span.len())?;
        for position in span {
            let edge = self.forest.edge(position);
            let residue = self.residue(condition, level, edge.value);
            let residue = self.terms.truth(residue);
            let child = self.filter(residue, edge.child)?;
            self.edges.extend((child != EMPTY).then_some(Edge { child, ..edge }));
        }
        self.pop_node(level, start)
    }

    /// The states of `node` from which `relation` has no step. It has the guards sorted by value, which a term has not.
    pub fn disabled(&mut self, relation: RelationId, node: NodeId) -> Result<NodeId, Cutoff> {
        if relation == NEVER || node == EMPTY {
            return Ok(node);
        } else if relation == IDENTITY {
            return Ok(EMPTY);
        }
        let key = Operation::Disabled(relation).on(node);
        if let Some(known) = self.set_cache.get(key) {
            return Ok(known);
        }
        let (level, start, first_move) = (self.forest.level(node), self.edges.len(), self.moves.len());
        for position in self.forest.span(node) {
            let mut edge = self.forest.edge(position);
            self.push_moves(relation, level, edge)?;
            self.spend(2 + self.moves.len() - first_move)?;
            // The last move is that of the events further down, whose result the nodes beside share.
            for position in (first_move..self.moves.len()).rev() {
                edge.child = self.disabled(self.moves[position].next, edge.child)?;
            }
            self.moves.truncate(first_move);
            self.edges.extend((edge.child != EMPTY).then_some(edge));
        }
        self.pop_node(level, start).map(|result| self.set_cache.put(key, result))
    }

    /// A node whose edges carry the ids of the constants that `term` comes to in the states of `node`.
    pub fn values(&mut self, term: TermId, node: NodeId) -> Result<NodeId, Cutoff> {
        if term == NOTHING {
            return Ok(EMPTY);
        } else if self.terms.as_constant(term).is_some() {
            return Ok(self.forest.intern(CONSTANTS, &[Edge { value: Value(term.0), child: TERMINAL }])?);
        }
        let key = Operation::Values(term).on(node);
        if let Some(known) = self.set_cache.get(key) {
            return Ok(known);
        }
        let (span, level, mut all) = (self.forest.span(node), self.forest.level(node), EMPTY);
        self.spend(2 + 2 * span.len())?;
        for position in span {
            let edge = self.forest.edge(position);
            let residue = self.residue(term, level, edge.value);
            all = self.values(residue, edge.child).and_then(|more| self.union(all, more))?;
        }
        Ok(self.set_cache.put(key, all))
    }
}
