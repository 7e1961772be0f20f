//! Sums and maxima over the states of a diagram.

use std::hash::Hash;

use foldhash::HashMap;
use num_bigint::BigUint;
use spelunk_base::{Id, IdVec};
use spelunk_runtime::Cutoff;

use crate::cells::CellId;
use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, NodeId, TERMINAL};
use crate::levels::{BOTTOM, Level, Value};
use crate::term::{FALSE, TRUE, TermId};

/// An automaton that reads a state from the highest level down, and gives it a weight: the product of those of its edges.
pub(crate) trait Scale {
    type Phase: Copy + Eq + Hash;

    /// The phase that it ends in, and never leaves.
    const SETTLED: Self::Phase;

    /// The highest level at which `phase` differs from the settled one.
    fn top(&self, engine: &Engine<'_>, phase: Self::Phase) -> Level;

    /// The phase after `value`, unless the weight is zero. The weight of the edge is 1 unless it is given.
    fn step(
        &mut self,
        engine: &mut Engine<'_>,
        phase: Self::Phase,
        level: Level,
        value: Value,
    ) -> Option<(Self::Phase, Option<BigUint>)>;
}

/// Gives a state the weight 1 where a condition holds.
struct Conditions;

impl Scale for Conditions {
    type Phase = TermId;

    const SETTLED: TermId = TRUE;

    fn top(&self, engine: &Engine<'_>, condition: TermId) -> Level {
        engine.terms.top(condition)
    }

    fn step(
        &mut self,
        engine: &mut Engine<'_>,
        condition: TermId,
        level: Level,
        value: Value,
    ) -> Option<(TermId, Option<BigUint>)> {
        let residue = engine.residue(condition, level, value);
        let residue = engine.terms.truth(residue);
        (residue != FALSE).then_some((residue, None))
    }
}

/// For each node of one level and each phase, the weight of the paths that get there in that phase.
type Flows<Phase> = HashMap<(NodeId, Phase), BigUint>;

impl Engine<'_> {
    /// The number of states in a set.
    pub fn cardinality(&mut self, root: NodeId) -> Result<BigUint, Cutoff> {
        self.satisfactions(root, &[TRUE])
    }

    /// The number of states in a set that satisfy each of `conditions`, added up.
    pub fn satisfactions(&mut self, root: NodeId, conditions: &[TermId]) -> Result<BigUint, Cutoff> {
        self.weigh(root, &mut Conditions, conditions.iter().map(|&condition| (condition, 1u8.into())))
    }

    /// The weights of all states of `root`, added up over the phases in which `scale` `starts`, each times a factor.
    ///
    /// Weights flow down from the root, so only two levels have numbers at a time. A phase joins in at its own highest
    /// level, and phases that have become equal go on as one.
    pub fn weigh<S: Scale>(
        &mut self,
        root: NodeId,
        scale: &mut S,
        starts: impl IntoIterator<Item = (S::Phase, BigUint)>,
    ) -> Result<BigUint, Cutoff> {
        if root == EMPTY {
            return Ok(BigUint::ZERO);
        }
        let mut joining: IdVec<Level, HashMap<S::Phase, BigUint>> =
            self.frames.iter().map(|_| HashMap::default()).collect();
        for (phase, times) in starts {
            *joining[scale.top(self, phase)].entry(phase).or_default() += times;
        }
        let (mut paths, mut flows) = (Flows::from_iter([((root, S::SETTLED), BigUint::from(1u8))]), Flows::default());
        for level in self.levels.all().rev() {
            let mut below = Flows::default();
            for (&(node, phase), weight) in &flows {
                self.pass_down(scale, (node, phase), weight, &mut below)?;
            }
            if !joining[level].is_empty() {
                self.join(scale, level, &joining[level], &paths, &mut below)?;
            }
            flows = below;
            for (source, weight) in std::mem::take(&mut paths) {
                self.pass_down(scale, source, &weight, &mut paths)?;
            }
        }
        let at_the_end = |flows: &Flows<_>| flows.get(&(TERMINAL, S::SETTLED)).cloned().unwrap_or_default();
        Ok(at_the_end(&flows) + at_the_end(&paths) * joining[BOTTOM].values().sum::<BigUint>())
    }

    /// Passes the `paths` to the nodes of `level` down in each of the phases that start there. Those may be thousands, of
    /// which each value lets a few through.
    fn join<S: Scale>(
        &mut self,
        scale: &mut S,
        level: Level,
        starts: &HashMap<S::Phase, BigUint>,
        paths: &Flows<S::Phase>,
        below: &mut Flows<S::Phase>,
    ) -> Result<(), Cutoff> {
        let mut by_value = HashMap::<Value, HashMap<NodeId, BigUint>>::default();
        for (&(node, _), weight) in paths {
            self.spend(4 * self.forest.span(node).len())?;
            for Edge { value, child } in self.forest.edges(node) {
                *by_value.entry(value).or_default().entry(child).or_default() += weight;
            }
        }
        for (value, children) in by_value {
            let mut passing = HashMap::<S::Phase, BigUint>::default();
            self.spend(starts.len())?;
            for (&phase, times) in starts {
                if let Some((next, factor)) = scale.step(self, phase, level, value) {
                    *passing.entry(next).or_default() += factor.map_or_else(|| times.clone(), |factor| factor * times);
                }
            }
            for (next, times) in passing {
                self.spend(4 * children.len())?;
                children
                    .iter()
                    .for_each(|(&child, weight)| *below.entry((child, next)).or_default() += weight * &times);
            }
        }
        Ok(())
    }

    fn pass_down<S: Scale>(
        &mut self,
        scale: &mut S,
        (node, phase): (NodeId, S::Phase),
        weight: &BigUint,
        below: &mut Flows<S::Phase>,
    ) -> Result<(), Cutoff> {
        let (span, level) = (self.forest.span(node), self.forest.level(node));
        self.spend(span.len() * (4 + weight.bits() as usize / 256))?;
        for position in span {
            let edge = self.forest.edge(position);
            let Some((phase, factor)) = scale.step(self, phase, level, edge.value) else { continue };
            let total = below.entry((edge.child, phase)).or_default();
            match factor {
                Some(factor) => *total += weight * factor,
                None => *total += weight,
            }
        }
        Ok(())
    }

    /// The greatest value of `Σ factor · cell` in the set that has these layers.
    pub fn heaviest(&mut self, layers: &[Vec<NodeId>], factor: impl Fn(CellId) -> i128) -> Result<i128, Cutoff> {
        let constants = self.cells.all.entries().filter(|&(id, _)| self.levels.of_cell(id) == BOTTOM);
        let constant = constants.map(|(id, cell)| factor(id) * i128::from(cell.initial)).sum::<i128>();
        let mut below = HashMap::from_iter([(TERMINAL, constant)]);
        for level in self.levels.all() {
            let mut own = HashMap::default();
            for &node in &layers[level.index()] {
                self.spend(self.forest.span(node).len())?;
                let weight = |edge: Edge| {
                    let local = self.levels.local_state(level, edge.value).iter();
                    below[&edge.child] + local.map(|&(cell, content)| factor(cell) * i128::from(content)).sum::<i128>()
                };
                own.insert(node, self.forest.edges(node).map(weight).max().expect("a node has edges"));
            }
            below = own;
        }
        Ok(below.into_values().next().expect("the set is not empty"))
    }

    /// The greatest content of each cell in the set that has these layers, for cells that are never negative.
    pub fn peaks(&mut self, layers: &[Vec<NodeId>]) -> Result<IdVec<CellId, i64>, Cutoff> {
        let mut peaks: IdVec<CellId, i64> = self.cells.all.iter().map(|cell| cell.initial).collect();
        for level in self.levels.all() {
            for &node in &layers[level.index()] {
                self.spend(self.forest.span(node).len())?;
                for &(cell, content) in
                    self.forest.edges(node).flat_map(|edge| self.levels.local_state(level, edge.value))
                {
                    peaks[cell] = peaks[cell].max(content);
                }
            }
        }
        Ok(peaks)
    }

    /// About the binary logarithm of the number of states that a [saturation](Self::saturate) had found at its cutoff.
    pub fn magnitude_so_far(&self) -> Result<f64, Cutoff> {
        let mut known = HashMap::from_iter([(TERMINAL, 0.0)]);
        self.levels.all().filter(|&level| !self.frames[level].is_empty()).try_fold(0.0, |most, level| {
            self.limits.control.check()?;
            Ok(log_sum(self.frames[level].children().map(|child| self.magnitude(child, &mut known))).max(most))
        })
    }

    fn magnitude(&self, node: NodeId, known: &mut HashMap<NodeId, f64>) -> f64 {
        known.get(&node).copied().unwrap_or_else(|| {
            let magnitude = log_sum(self.forest.edges(node).map(|edge| self.magnitude(edge.child, known)));
            known.insert(node, magnitude);
            magnitude
        })
    }
}

/// The logarithm of a sum, from those of its parts.
fn log_sum(parts: impl Iterator<Item = f64>) -> f64 {
    parts.reduce(|one, other| one.max(other) + (1.0 + (-(one - other).abs()).exp2()).log2()).unwrap_or(0.0)
}
