//! Preimages within a constraint, and constrained saturation, after Zhao and Ciardo (ATVA 2009).
//!
//! The constraint is a set of states that a path must not leave, and its node goes down through the recursion beside the
//! target's. Its edges say which values a step may come from. So the relations are only ever read forwards, and a reset or
//! an assignment that forgets a value needs no inverse.

use spelunk_runtime::Cutoff;

use crate::cache::Operation;
use crate::engine::Engine;
use crate::forest::{EMPTY, Edge, NodeId};
use crate::frame::Sweep;
use crate::levels::Level;
use crate::relation::{IDENTITY, Move, NEVER, RelationId};

impl Engine<'_> {
    /// The states of `within` from which a path that stays there leads to `target`, which is a subset of it.
    pub fn backward_closure(&mut self, within: NodeId, target: NodeId) -> Result<NodeId, Cutoff> {
        if target == EMPTY || target == within {
            return Ok(target);
        }
        let key = Operation::BackwardClosure.on_both(within, target);
        if let Some(known) = self.step_cache.get(key) {
            return Ok(known);
        }
        let level = self.open_frame(within, target)?;
        for rank in 0..self.forest.span(target).len() {
            let Edge { value, child } = self.forest.nth_edge(target, rank);
            let closed = self.backward_closure(self.forest.child(within, value), child)?;
            self.frames[level].grow(value, closed);
        }
        let closure = self.saturate_frame_within(level, within)?;
        Ok(self.step_cache.put(key, closure))
    }

    /// The states of `within` from which `relation` leads to `target`. If `SATURATES`, their backward closure.
    pub fn preimage<const SATURATES: bool>(
        &mut self,
        relation: RelationId,
        within: NodeId,
        target: NodeId,
    ) -> Result<NodeId, Cutoff> {
        if relation == NEVER || within == EMPTY || target == EMPTY {
            return Ok(EMPTY);
        } else if relation == IDENTITY {
            let common = self.intersection(within, target)?;
            return if SATURATES { self.backward_closure(within, common) } else { Ok(common) };
        }
        let operation = if SATURATES { Operation::SaturatedPreimage(relation) } else { Operation::Preimage(relation) };
        let key = operation.on_both(within, target);
        if let Some(known) = self.step_cache.get(key) {
            return Ok(known);
        }
        let (level, start) = (self.open_frame(within, target)?, self.moves.len());
        for rank in 0..self.forest.span(within).len() {
            let source = self.forest.nth_edge(within, rank);
            self.push_moves(relation, level, source)?;
            for position in start..self.moves.len() {
                let Move { to, next } = self.moves[position];
                self.fire_back::<SATURATES>(level, source, next, self.forest.child(target, to))?;
            }
            self.moves.truncate(start);
        }
        let result = if SATURATES { self.saturate_frame_within(level, within) } else { self.close_frame(level) }?;
        Ok(self.step_cache.put(key, result))
    }

    fn open_frame(&mut self, within: NodeId, target: NodeId) -> Result<Level, Cutoff> {
        let level = self.forest.level(within);
        self.frames[level].operands = [Some(within), Some(target)];
        self.spend(2 + self.forest.span(within).len())?;
        self.collect_if_due().map(|()| level)
    }

    /// Adds to the frame at `level` the states below `source`, an edge of the constraint, that `next` leads to `target`.
    fn fire_back<const SATURATES: bool>(
        &mut self,
        level: Level,
        source: Edge,
        next: RelationId,
        target: NodeId,
    ) -> Result<(), Cutoff> {
        if self.frames[level].child(source.value) == source.child {
            return Ok(());
        }
        self.spend(2)?;
        let found = self.preimage::<SATURATES>(next, source.child, target)?;
        self.add_to_frame(level, source.value, found)
    }

    fn saturate_frame_within(&mut self, level: Level, within: NodeId) -> Result<NodeId, Cutoff> {
        if self.is_quiet(level) || self.frames[level].is_empty() {
            return self.close_frame(level);
        }
        let (mut arrivals, start) = (Vec::new(), self.moves.len());
        for rank in 0..self.forest.span(within).len() {
            let source = self.forest.nth_edge(within, rank);
            if self.frames[level].child(source.value) != source.child {
                self.push_moves(self.by_level[level], level, source)?;
                arrivals.extend(self.moves.drain(start..).map(|Move { to, next }| (to, source, next)));
            }
        }
        arrivals.sort_unstable();
        while let Some(value) = self.frames[level].next_changed(Sweep::Backwards) {
            let first = arrivals.partition_point(|&(to, ..)| to < value);
            for &(_, source, next) in arrivals[first..].iter().take_while(|&&(to, ..)| to == value) {
                self.fire_back::<true>(level, source, next, self.frames[level].child(value))?;
            }
        }
        self.close_frame(level)
    }
}
