//! An attempt to prove a product empty with no graph of its [`Head`].
//!
//! The tail gains a level for each that the head does, so a cycle ends the attempt about as early as in the whole graph.
//! What is found depends on how threads meet. So all but a proof is left to the whole graph, which finds it again.

use super::accepting::AcceptingSccs;
use super::head::Head;
use super::{CycleSearch, GROWTH, TAPER_FROM, Witness};
use crate::Cutoff;
use crate::graph::{Builder, Edges, Source};
use crate::search::{Ending, Progress, Search};
use crate::store::Kind;

impl CycleSearch<'_> {
    /// As [`CycleSearch::decide`]. A witness seldom has a trail.
    pub(super) fn try_proof(&self, source: Source<'_>) -> Result<Option<Witness>, Ending> {
        self.progress.reset();
        let mut graphs = self.graphs()?;
        self.follow_head(source, &mut graphs).or_else(|ending| match ending {
            // The states have been dropped by now, which leaves room for a last look.
            Ending::Cutoff(_) => self.has_cycle(&graphs[0]).ok().flatten().map(Some).ok_or(ending),
            _ => Err(ending),
        })
    }

    fn follow_head(&self, source: Source<'_>, [tail, deep]: &mut [Edges; 2]) -> Result<Option<Witness>, Ending> {
        let (head, unreported) = (Head::new(self.system, self.automaton, self.threads), Progress::default());
        let mut search = Search::new(&head, &self.resources.budget, self.progress);
        (search.threads, search.control) = (self.threads, self.control.clone());
        (search.skip_sets, search.max_states) = (self.skip_sets, self.max_states);
        let mut ongoing = Some(search.begin(Kind::Auto.create(self.system.shape(), &self.resources)?)?);
        let mut spreader = Builder::empty(source, tail)?;
        let mut diver = Builder::new(Source { progress: &unreported, ..source }, deep)?;
        let (mut due, mut depth) = (self.prove_from, 0);
        loop {
            match ongoing.as_mut().map(|search| search.go_on(&head)) {
                Some(Ending::Satisfied) => {
                    let before = std::mem::replace(&mut depth, self.progress.snapshot().counts.depth);
                    spreader.spread(u64::MAX, spreader.levels() + depth - before)?;
                }
                Some(Ending::Exhausted) => ongoing = None,
                Some(ending) => return Err(ending),
                None => spreader.spread(u64::MAX, spreader.levels() + 1)?,
            }
            spreader.admit(head.take_exits())?;
            let (counts, is_done) = (self.progress.snapshot().counts, ongoing.is_none() && spreader.is_exhausted());
            let effort = counts.states + counts.transitions;
            let patience = if effort >= TAPER_FROM && spreader.is_tapering() { GROWTH } else { 1 };
            if is_done || effort / patience >= due {
                let witness = self.has_cycle(spreader.edges())?;
                let witness = if witness.is_some() || is_done { witness } else { self.dive(&mut diver, effort)? };
                if witness.is_some() || is_done {
                    return Ok(witness);
                }
                due = GROWTH * effort;
            }
        }
    }

    fn has_cycle(&self, graph: &Edges) -> Result<Option<Witness>, Cutoff> {
        Ok(AcceptingSccs::find(graph, self.fairness)?.map(|_| Witness(None)))
    }
}
