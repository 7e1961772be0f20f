//! The markings of the original net that one marking of the residue stands for, as weights on the edges of its diagram.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use num_bigint::BigUint;
use spelunk_base::{Id, IdVec, define_id};
use spelunk_ir::Range;
use spelunk_runtime::Cutoff;

use super::reduction::{Equation, Node, Reduction};
use super::series::{ANY, Series};
use crate::cells::CellId;
use crate::engine::Engine;
use crate::levels::{BOTTOM, Level, Value, content};
use crate::tally::Scale;

define_id! {
    SeriesId
}
define_id! {
    /// The places of the residue that are still to be read, and have other series than their usual ones.
    pub(super) ExceptionsId
}

/// The markings of the original net in which each of these places has its tokens in a range.
pub(super) type Region = BTreeMap<Node, Range>;

pub(super) struct Weights<'r> {
    reduction: &'r Reduction,
    cells: HashMap<Node, CellId>,
    series: IndexSet<Series, RandomState>,
    /// For each node, where nothing is asked of the places below it.
    usual: IdVec<Node, SeriesId>,
    roots: IdVec<CellId, Node>,
    ways: HashMap<(SeriesId, i64), BigUint>,
    /// Each list is sorted by level.
    exceptions: IndexSet<Vec<(Level, CellId, SeriesId)>, RandomState>,
}

impl<'r> Weights<'r> {
    pub fn new(reduction: &'r Reduction, engine: &mut Engine<'_>) -> Result<Self, Cutoff> {
        let roots: IdVec<CellId, Node> = reduction.roots().collect();
        let cells = roots.entries().map(|(cell, &root)| (root, cell)).collect();
        let (series, usual, ways) = Default::default();
        let exceptions = IndexSet::from_iter([Vec::new()]);
        let mut weights = Self { reduction, cells, series, usual, roots, ways, exceptions };
        for node in reduction.equations.ids() {
            let series = weights.series_of(node, ANY, &HashMap::default(), engine)?;
            weights.usual.push(series);
        }
        Ok(weights)
    }

    /// The phase in which it weighs the markings of `region`, and the weight of the constant places there.
    pub fn start(&mut self, region: &Region, engine: &mut Engine<'_>) -> Result<(ExceptionsId, BigUint), Cutoff> {
        let (mut open, mut unusual) = (BTreeSet::from_iter(region.keys().copied()), HashMap::default());
        // A parent has a greater number than its children.
        while let Some(node) = open.pop_first() {
            let series = self.series_of(node, region.get(&node).copied().unwrap_or(ANY), &unusual, engine)?;
            unusual.insert(node, series);
            open.extend(self.reduction.parents[node]);
        }
        let (mut exceptions, mut factor) = (Vec::new(), BigUint::from(1u8));
        engine.spend(self.roots.len())?;
        for root in self.reduction.roots() {
            let (cell, series) = (self.cells[&root], unusual.get(&root).copied());
            match engine.levels.of_cell(cell) {
                BOTTOM => factor *= self.ways(series.unwrap_or(self.usual[root]), self.reduction.initial[root]),
                level => exceptions.extend(series.map(|series| (level, cell, series))),
            }
        }
        exceptions.sort_unstable();
        Ok((ExceptionsId::new(self.exceptions.insert_full(exceptions).0), factor))
    }

    fn series_of(
        &mut self,
        node: Node,
        range: Range,
        unusual: &HashMap<Node, SeriesId>,
        engine: &mut Engine<'_>,
    ) -> Result<SeriesId, Cutoff> {
        let of = |child| &self.series[unusual.get(&child).unwrap_or(&self.usual[child]).index()];
        let series = match self.reduction.equations[node] {
            Equation::Original => Series::of_place(range),
            Equation::Sum(one, other) => of(one).sum(of(other)),
            Equation::Twins(kept, twin, surplus) => of(kept).with_twin(of(twin), surplus),
        };
        engine.spend(series.size().pow(2))?;
        Ok(SeriesId::new(self.series.insert_full(series).0))
    }

    fn ways(&mut self, series: SeriesId, tokens: i64) -> &BigUint {
        self.ways.entry((series, tokens)).or_insert_with(|| self.series[series.index()].ways(tokens))
    }
}

impl Scale for Weights<'_> {
    type Phase = ExceptionsId;

    const SETTLED: ExceptionsId = ExceptionsId(0);

    fn top(&self, _: &Engine<'_>, phase: ExceptionsId) -> Level {
        self.exceptions[phase.index()].last().map_or(BOTTOM, |&(level, ..)| level)
    }

    fn step(
        &mut self,
        engine: &mut Engine<'_>,
        phase: ExceptionsId,
        level: Level,
        value: Value,
    ) -> Option<(ExceptionsId, Option<BigUint>)> {
        let mut below = self.exceptions[phase.index()].clone();
        let own = below.split_off(below.partition_point(|&(own, ..)| own < level));
        let (local, mut weight) = (engine.levels.local_state(level, value), BigUint::from(1u8));
        for &cell in engine.levels.cells(level) {
            let exception = own.iter().find(|&&(_, own, _)| own == cell).map(|&(.., series)| series);
            weight *= self.ways(exception.unwrap_or(self.usual[self.roots[cell]]), content(local, cell));
        }
        let next = if own.is_empty() { phase } else { ExceptionsId::new(self.exceptions.insert_full(below).0) };
        (weight != BigUint::ZERO).then_some((next, Some(weight)))
    }
}
