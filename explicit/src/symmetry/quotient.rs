//! The system whose states are representatives, and the way back from its paths to runs of the model.

use std::collections::HashMap;
use std::sync::Arc;

use spelunk_compiler::Layout;
use spelunk_ir::Model;
use spelunk_ir::symmetry::Group;
use spelunk_runtime::batch::{Batch, Expansion, Query, Status, Successors};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::search::{Ending, Hop};
use spelunk_runtime::{Control, Expander, Shape, System};

use super::slots::Slots;
use super::{Canoniser, canoniser};

/// A loop that has not closed after so many steps is given up.
const LONGEST_LASSO: usize = 1 << 16;

/// The initial state is alone in its orbit, so it stays as it is.
pub(crate) struct Quotient {
    system: Arc<dyn System>,
    canoniser: Box<dyn Canoniser>,
}

impl Quotient {
    /// `layout` is that of `system`, and a [symmetric](super::symmetric_layout) one.
    pub fn new(system: Arc<dyn System>, model: &Model, layout: &Layout, group: &Group, control: &Control) -> Self {
        let slots = Slots::new(layout, group).expect("the cells of an orbit are declared alike");
        Self { system, canoniser: canoniser(model, group, slots, control) }
    }

    /// Skip sets for a search that can do without some edges. The last step into a state says nothing about its
    /// representative, so their one row is empty. It only allows the quotient to choose rows by the state.
    pub fn skip_sets(model: &Model) -> Vec<u64> {
        vec![0; model.commands.len().div_ceil(64)]
    }

    /// For each of `states`, numbers whose product is how many elements of the group leave it as it is.
    pub fn stabilisers(&self, states: &[u64]) -> Vec<Vec<u64>> {
        self.canoniser.stabilisers(states)
    }

    /// Runs through the orbits of `routes`, for as many of those as the limits allow. If the search has ended in a state
    /// that the last one leads to, it now ends where that run does.
    pub fn lift_routes(&self, mut ending: Ending, routes: &[Vec<Hop>], budget: &Budget) -> (Ending, Vec<Vec<Hop>>) {
        let runs = Vec::from_iter(routes.iter().map_while(|route| Some(self.lift(route, None, budget)?.0)));
        let end = |paths: &[Vec<Hop>]| Some(paths.last()?.last()?.target.clone());
        if let (Ending::Fault(culprit) | Ending::Outgrown(culprit), Some(real)) = (&mut ending, end(&runs))
            && runs.len() == routes.len()
            && end(routes).as_ref() == Some(culprit)
        {
            *culprit = real;
        }
        (ending, runs)
    }

    /// A run through the orbits of `hops`, and where its loop starts. A loop of orbits may end in another state than it began
    /// in, so it is repeated until one comes again.
    pub fn lift(&self, hops: &[Hop], loop_from: Option<usize>, budget: &Budget) -> Option<(Vec<Hop>, Option<usize>)> {
        let (stem, cycle) = hops.split_at(loop_from.unwrap_or(hops.len()));
        let (mut run, mut expander, mut starts) = (Vec::new(), Expander::new(&*self.system, budget), HashMap::new());
        stem.iter().try_for_each(|hop| self.extend(&mut run, hop, &mut expander))?;
        while loop_from.is_some() {
            if let Some(start) = starts.insert(self.end(&run).to_vec(), run.len()) {
                return Some((run, Some(start)));
            } else if run.len() > hops.len().max(LONGEST_LASSO) {
                return None;
            }
            cycle.iter().try_for_each(|hop| self.extend(&mut run, hop, &mut expander))?;
        }
        Some((run, None))
    }

    fn end<'a>(&'a self, run: &'a [Hop]) -> &'a [u64] {
        run.last().map_or(&self.shape().initial, |hop| &hop.target)
    }

    /// Adds the first step into the orbit that `hop` leads to.
    fn extend(&self, run: &mut Vec<Hop>, hop: &Hop, expander: &mut Expander<'_>) -> Option<()> {
        let (states, words) = (self.end(run), self.shape().words());
        expander.expand(Batch { states, skip_rows: &[u32::MAX], skip_sets: &[] }).ok()?;
        let mut orbits = expander.targets().to_vec();
        self.canoniser.represent_successors(states, expander.edges(), &mut orbits);
        let step = orbits.chunks_exact(words).position(|orbit| orbit == hop.target)?;
        run.push(Hop::new(expander.edges()[step].command, expander.targets()[step * words..][..words].to_vec()));
        Some(())
    }
}

impl System for Quotient {
    fn shape(&self) -> &Shape {
        self.system.shape()
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = out;
        let repeats = if batch.skip_sets.is_empty() { None } else { self.canoniser.repeats(batch.states) };
        let rows = Vec::from_iter(0..batch.skip_rows.len() as u32);
        let batch = Batch { states: batch.states, skip_rows: &rows, skip_sets: repeats.as_deref().unwrap_or(&[]) };
        let expansion = self.system.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        if matches!(expansion.status, Status::Done | Status::Full) {
            let count = expansion.edges as usize;
            self.canoniser.represent_successors(
                batch.states,
                &edges[..count],
                &mut targets[..count * self.shape().words()],
            );
        }
        expansion
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.system.evaluate(states, queries, scratch);
    }
}
