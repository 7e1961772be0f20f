//! Whether a product with a Büchi automaton has an accepting cycle, and a lasso that shows one.
//!
//! A depth-first search waits for memory at every step. So states are expanded breadth first instead, in batches and on
//! all threads, into a graph of ids. Each time that has grown by a constant factor, its strongly connected components
//! are examined: a cycle among the expanded states is a cycle of the product, and all examinations together take linear
//! time. Beside it a much smaller graph is grown depth first, to find the cycles that lie deep in a wide product.
//! Once a product has turned out to be large, a cheaper search gets a try at a proof, in `proof.rs`.
//!
//! A graph is examined only between levels, the schedule counts work and not time, and no choice depends on the value
//! of an id. So, unless a limit is reached, the result is the same on every run and for any number of threads.

mod accepting;
mod automaton;
mod fairness;
mod head;
mod lasso;
mod proof;
mod shortest;
mod strong;

pub use automaton::Automaton;
pub use fairness::Parties;

use self::accepting::AcceptingSccs;
use self::automaton::ProductScribe;
use self::lasso::Trail;
use crate::batch::{Batch, NO_COMMAND};
use crate::graph::{Builder, Edges, Means, Source};
use crate::memory::OutOfMemory;
use crate::search::{Ending, Hop, Progress};
use crate::store::Resources;
use crate::{Control, Cutoff, Expander, System};

/// The factor by which the effort grows between two examinations.
const GROWTH: u64 = 4;
/// From this effort on, an examination waits once the levels are past their widest, since the last is then likely near.
const TAPER_FROM: u64 = 1 << 20;
/// The depth-first graph gets one part in so many of the effort.
const DIVE_SHARE: u64 = 64;
/// The effort that may be spent on states that only serve to shorten a lasso, however quickly that was found.
const SHORTENING_EFFORT: u64 = 1 << 24;

/// A search for an accepting cycle, and its limits.
#[non_exhaustive]
pub struct CycleSearch<'a> {
    /// The product. The binding of each step is the automaton's edge.
    pub system: &'a dyn System,
    /// The automaton.
    pub automaton: &'a Automaton,
    /// If given, only cycles that are fair to these count.
    pub fairness: Option<&'a Parties>,
    /// Whether to look for the lasso with the fewest steps.
    pub shortest: bool,
    /// How many threads expand states and look for components.
    pub threads: usize,
    /// The search stops when it has found more states than this.
    pub max_states: u64,
    /// The effort, roughly in steps, from which on the depth-first graph is grown too. Its lassos are longer.
    pub dive_from: u64,
    /// The effort at which a proof is tried that keeps only a part of the graph.
    pub prove_from: u64,
    /// For that proof, as in a [`Search`](crate::search::Search).
    pub skip_sets: &'a [u64],
    /// The effort that it takes to make another thread worth starting.
    pub grain: u64,
    /// The memory, and how to use it.
    pub resources: Resources,
    /// The deadline and the interrupt.
    pub control: Control,
    /// Where the search reports the counts of the breadth-first graph.
    pub progress: &'a Progress,
}

/// The result of a [`CycleSearch`]: whether the language of the product is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Emptiness {
    /// No accepting cycle is reachable.
    Empty,
    /// One is. The lasso is absent if the limits did not allow deriving it.
    Accepted(Option<Lasso>),
    /// A limit, a fault or an overflow came first.
    Stopped(Ending),
}

/// A path from the initial state that ends in an accepting cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lasso {
    /// The steps. The last leads back to the state before `hops[loop_from]`.
    pub hops: Vec<Hop>,
    /// The first step of the cycle.
    pub loop_from: usize,
    /// Whether it is proved that no lasso has fewer steps.
    pub is_shortest: bool,
}

impl Lasso {
    /// One that may not be the shortest.
    pub fn new(hops: Vec<Hop>, loop_from: usize) -> Self {
        Self { hops, loop_from, is_shortest: false }
    }
}

/// An accepting cycle exists. The way to it is known if the limits allowed finding that.
struct Witness(Option<Trail>);

impl From<Cutoff> for Ending {
    fn from(cutoff: Cutoff) -> Self {
        Self::Cutoff(cutoff)
    }
}

impl From<OutOfMemory> for Ending {
    fn from(_: OutOfMemory) -> Self {
        Self::Cutoff(Cutoff::Memory)
    }
}

impl<'a> CycleSearch<'a> {
    /// A search on one thread, without fairness, limited by the budget of `resources` alone.
    pub fn new(system: &'a dyn System, automaton: &'a Automaton, resources: Resources, progress: &'a Progress) -> Self {
        Self {
            system,
            automaton,
            fairness: None,
            shortest: false,
            threads: 1,
            max_states: u64::MAX,
            dive_from: 1 << 22,
            prove_from: 1 << 17,
            skip_sets: &[],
            grain: Means::USUAL_GRAIN,
            resources,
            control: Control::default(),
            progress,
        }
    }

    /// Searches from the initial state.
    pub fn run(&self) -> Emptiness {
        self.progress.reset();
        match self.decide() {
            Ok(None) => Emptiness::Empty,
            Ok(Some(Witness(trail))) => Emptiness::Accepted(trail.and_then(|trail| self.replay(&trail).ok())),
            Err(ending) => Emptiness::Stopped(ending),
        }
    }

    fn decide(&self) -> Result<Option<Witness>, Ending> {
        let scribe = ProductScribe { automaton: self.automaton, keeps_commands: self.fairness.is_some() };
        let Self { system, max_states, progress, .. } = *self;
        let (source, mut spare) = (Source { system, scribe: &scribe, max_states, progress, keeps_states: false }, None);
        let mut graphs = self.graphs()?;
        let result = self.alternate(source, &mut graphs, &mut spare);
        if matches!(result, Ok(None | Some(Witness(Some(_))))) {
            return result;
        }
        // The states themselves have been dropped by now, which leaves room for a last look at what there is.
        let last = graphs.iter().find_map(|graph| self.examine(graph).ok().flatten());
        last.or(spare.filter(|_| matches!(result, Err(Ending::Cutoff(_))))).map_or(result, |witness| Ok(Some(witness)))
    }

    /// One to grow breadth first, and one depth first.
    fn graphs(&self) -> Result<[Edges; 2], OutOfMemory> {
        let Self { resources, control, grain, .. } = self;
        let means = |threads| Means { resources: resources.clone(), control: control.clone(), threads, grain: *grain };
        Ok([Edges::new(means(self.threads))?, Edges::new(means(1))?])
    }

    /// `spare` gets the witness that the try at a proof has met, in case a limit comes before it is found again.
    fn alternate(
        &self,
        source: Source<'_>,
        [broad, deep]: &mut [Edges; 2],
        spare: &mut Option<Witness>,
    ) -> Result<Option<Witness>, Ending> {
        let (unreported, mut may_prove) = (Progress::default(), self.automaton.has_head());
        let mut spreader = Builder::new(source, broad)?;
        let mut diver = Builder::new(Source { progress: &unreported, ..source }, deep)?;
        loop {
            if may_prove && spreader.forecast().max(GROWTH * spreader.effort()) >= self.prove_from {
                let before = self.progress.snapshot();
                match self.try_proof(source) {
                    Ok(Some(witness)) => *spare = Some(witness),
                    Err(Ending::Fault(_) | Ending::Outgrown(_)) => {}
                    last => return last,
                }
                self.progress.set(&before);
                may_prove = false;
            }
            spreader.spread((GROWTH * spreader.effort()).max(spreader.forecast()), u64::MAX)?;
            if spreader.effort() >= TAPER_FROM {
                spreader.taper(GROWTH * spreader.effort())?;
            }
            let mut witness = self.examine(spreader.edges())?;
            if witness.is_none() && !spreader.is_exhausted() {
                witness = self.dive(&mut diver, spreader.forecast())?;
            }
            if let Some(Witness(Some(trail))) = witness.as_mut().filter(|_| self.shortest) {
                // Whatever cuts this short, the trail is still a lasso.
                let _ = self.shorten(&mut spreader, trail);
            }
            if witness.is_some() || spreader.is_exhausted() {
                return Ok(witness);
            }
        }
    }

    /// Gives the depth-first graph its share of `effort`, and examines it.
    fn dive(&self, diver: &mut Builder<'_>, effort: u64) -> Result<Option<Witness>, Ending> {
        if effort < self.dive_from {
            return Ok(None);
        }
        diver.dive(effort / DIVE_SHARE, |edge| self.automaton.target_role(edge))?;
        Ok(self.examine(diver.edges())?)
    }

    fn examine(&self, graph: &Edges) -> Result<Option<Witness>, Cutoff> {
        let sccs = AcceptingSccs::find(graph, self.fairness)?;
        Ok(sccs.map(|sccs| Witness(lasso::find(graph, self.fairness, &sccs).ok())))
    }

    fn shorten(&self, spreader: &mut Builder<'_>, best: &mut Trail) -> Result<(), Ending> {
        // A lasso of n steps has n states, so it lies within the first n levels.
        let levels = |trail: &Trail| trail.positions.len() as u64 - 1;
        spreader.spread((GROWTH * spreader.effort()).max(SHORTENING_EFFORT), levels(best))?;
        let graph = spreader.edges();
        let is_least = match AcceptingSccs::find(graph, self.fairness)? {
            Some(sccs) => shortest::improve(graph, self.fairness, sccs, best)?,
            None => true,
        };
        best.is_shortest = is_least && (spreader.is_exhausted() || spreader.levels() >= levels(best));
        Ok(())
    }

    fn replay(&self, trail: &Trail) -> Result<Lasso, Cutoff> {
        let (initial, budget) = (&self.system.shape().initial, &self.resources.budget);
        let (mut expander, mut lease) = (Expander::new(self.system, budget), budget.lease());
        lease.resize(trail.positions.len() * (size_of::<Hop>() + 16 + 8 * initial.len()))?;
        let mut hops = Vec::<Hop>::with_capacity(trail.positions.len());
        for &position in &trail.positions {
            self.control.check()?;
            let state = hops.last().map_or(initial, |hop| &hop.target);
            expander.expand(Batch { states: state, skip_rows: &[NO_COMMAND], skip_sets: &[] })?;
            let target = expander.targets()[position as usize * state.len()..][..state.len()].to_vec();
            hops.push(Hop { command: expander.edges()[position as usize].command, target });
        }
        Ok(Lasso { hops, loop_from: trail.loop_from, is_shortest: trail.is_shortest })
    }
}

#[cfg(test)]
mod tests;
