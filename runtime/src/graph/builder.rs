//! Growing a graph, either level by level on all threads or depth first on one.

use std::sync::Mutex;

use super::INITIAL;
use super::edges::{Edges, Role};
use super::level::Level;
use super::worker::{Culprit, Lane, Pause, Worker};
use crate::memory::Array;
use crate::search::{Counts, Ending, Progress};
use crate::store::code::{Code, Tree};
use crate::store::{Company, IndexedSet, StateId};
use crate::{Crew, Expander, System};

/// From this many words on, states that need not be kept are faster to tell apart by their keys in a tree.
const WIDE_WORDS: usize = 4;

/// What a graph is built from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub system: &'a dyn System,
    pub scribe: &'a dyn Scribe,
    /// Building stops when it has found more states than this.
    pub max_states: u64,
    pub progress: &'a Progress,
    /// Whether [`Builder::into_states`] will be called.
    pub keeps_states: bool,
}

/// Decides what is written down of each expansion.
pub(crate) trait Scribe: Sync {
    /// Completes `draft`, which comes with the id of each target of `expander` and is otherwise empty.
    fn edit(&self, expander: &Expander<'_>, draft: &mut Draft);
}

/// The rows of a batch of states.
#[derive(Default)]
pub(crate) struct Draft {
    /// The role of each state, and how many of the steps are its own.
    pub rows: Vec<(Role, u32)>,
    pub targets: Vec<StateId>,
    /// The command of each step, or nothing.
    pub commands: Vec<u32>,
}

/// A graph, and the states that it takes to extend it. One builder either spreads or dives, never both.
pub(crate) struct Builder<'a> {
    source: Source<'a>,
    edges: &'a mut Edges,
    /// The states, or their keys if there is a code.
    set: IndexedSet,
    code: Option<Tree>,
    lanes: Vec<Lane<'a>>,
    frontier: Frontier,
}

struct Frontier {
    /// The next level. A dive has its stack in the first part.
    waiting: Level,
    levels: u64,
    /// The most states that a level has had.
    widest: usize,
    expanded: u64,
    /// The work so far, in units of about one step of a narrow state.
    effort: u64,
}

impl<'a> Builder<'a> {
    /// Starts at the initial state, with `edges` that are empty.
    pub fn new(source: Source<'a>, edges: &'a mut Edges) -> Result<Self, Ending> {
        let mut builder = Self::empty(source, edges)?;
        builder.admit(vec![source.system.shape().initial.clone()])?;
        assert_eq!(**builder.frontier.waiting.first_part(), [INITIAL], "an empty set starts at its first id");
        Ok(builder)
    }

    /// Starts with no state at all.
    pub fn empty(source: Source<'a>, edges: &'a mut Edges) -> Result<Self, Ending> {
        let (shape, resources) = (source.system.shape(), &edges.means.resources);
        let is_coded = !source.keeps_states && shape.words() >= WIDE_WORDS;
        let code = is_coded.then(|| Tree::of_halves(shape, resources)).transpose()?;
        let set = IndexedSet::roomy(if is_coded { 1 } else { shape.words() }, resources)?;
        edges.make_room(set.capacity())?;
        let waiting = Level::new(edges.sheets.len(), &edges.means)?;
        let lanes = edges.sheets.iter().map(|_| Lane::new(source.system, &edges.means)).collect::<Result<_, _>>()?;
        let frontier = Frontier { waiting, levels: 0, widest: 0, expanded: 0, effort: 0 };
        Ok(Self { source, edges, set, code, lanes, frontier })
    }

    /// Adds to the next level those states of `batches` that are new.
    pub fn admit(&mut self, batches: Vec<Vec<u64>>) -> Result<(), Ending> {
        let threads = self.edges.means.threads_for(batches.iter().map(|batch| batch.len() as u64).sum());
        let batches = Mutex::new(batches);
        self.work(|frontier, workers| {
            join(Crew::each(workers.iter_mut().take(threads), |worker| worker.admit(&batches)))?;
            frontier.waiting.append(workers.iter_mut().map(|worker| &mut worker.lane.found))?;
            Ok(None)
        })
    }

    pub fn edges(&self) -> &Edges {
        self.edges
    }

    /// The words of each state, by id.
    pub fn into_states(self) -> Array<u64> {
        let words = self.set.capacity() * self.source.system.shape().words();
        Array::in_region(self.set.into_records(), words)
    }

    pub fn is_exhausted(&self) -> bool {
        self.frontier.waiting.is_empty()
    }

    pub fn levels(&self) -> u64 {
        self.frontier.levels
    }

    pub fn effort(&self) -> u64 {
        self.frontier.effort
    }

    /// What the effort will probably be after one more level.
    pub fn forecast(&self) -> u64 {
        self.frontier.forecast()
    }

    /// Expands whole levels, up to `levels` in all and while the forecast is within `effort`.
    pub fn spread(&mut self, effort: u64, levels: u64) -> Result<(), Ending> {
        self.spread_while(|frontier| frontier.forecast() <= effort && frontier.levels < levels)
    }

    /// Whether the next level is narrower than an earlier one.
    pub fn is_tapering(&self) -> bool {
        self.frontier.is_tapering()
    }

    /// Expands whole levels while they taper and the forecast is within `effort`.
    pub fn taper(&mut self, effort: u64) -> Result<(), Ending> {
        self.spread_while(|frontier| frontier.forecast() <= effort && frontier.is_tapering())
    }

    fn spread_while(&mut self, goes_on: impl Fn(&Frontier) -> bool) -> Result<(), Ending> {
        let outcome = self.work(|frontier, workers| {
            let mut culprit = None;
            while culprit.is_none() && !frontier.waiting.is_empty() && goes_on(frontier) {
                culprit = frontier.expand_level(workers)?;
            }
            Ok(culprit)
        });
        self.source.progress.add(&Counts { depth: self.levels().saturating_sub(1), ..Counts::default() });
        outcome
    }

    /// Expands states in depth-first order until the effort is `effort`. Steps go first by the `appeal` of their binding.
    /// The scribe must leave the steps as they are.
    pub fn dive(&mut self, effort: u64, appeal: impl Fn(u32) -> Role) -> Result<(), Ending> {
        self.work(|frontier, workers| {
            while frontier.effort < effort && !frontier.waiting.is_empty() && workers[0].lane.culprit.is_none() {
                frontier.expand_top(&mut workers[0], &appeal)?;
            }
            Ok(workers[0].lane.culprit.take())
        })
    }

    /// Runs `job`, and again each time that the set has had to grow.
    fn work(
        &mut self,
        job: impl Fn(&mut Frontier, &mut [Worker<'_, 'a>]) -> Result<Option<Culprit>, Pause>,
    ) -> Result<(), Ending> {
        let Self { source, edges, set, code, lanes, frontier } = self;
        let company = if lanes.len() == 1 { Company::Alone } else { Company::Others };
        loop {
            let (rows, parts) = (edges.rows.shared(), lanes.iter_mut().zip(&mut edges.sheets).enumerate());
            let mut workers = Vec::from_iter(parts.map(|(sheet_number, (lane, sheet))| Worker {
                source,
                means: &edges.means,
                lane,
                set,
                access: set.access_in(company),
                coder: code.as_ref().map(|code| code.coder(company)),
                rows,
                sheet,
                sheet_number,
            }));
            let outcome = job(frontier, &mut workers);
            let reported = workers.into_iter().map(|mut worker| worker.report()).fold(Ok(()), Result::and);
            edges.ids = set.id_bound();
            reported?;
            let crew = Crew::new(edges.means.threads, &edges.means.control);
            match outcome {
                Ok(None) => return Ok(()),
                Ok(Some(Culprit::Fault(state))) => return Err(Ending::Fault(state)),
                Ok(Some(Culprit::Outgrown(state))) => return Err(Ending::Outgrown(state)),
                Err(Pause::Cutoff(cutoff)) => return Err(cutoff.into()),
                Err(Pause::Grow) => {
                    code.iter_mut().try_for_each(|code| code.grow(crew)).and_then(|()| set.grow(crew))?
                }
            }
            edges.make_room(set.capacity())?;
        }
    }
}

/// A cutoff outranks growth.
fn join(outcomes: Vec<Result<(), Pause>>) -> Result<(), Pause> {
    outcomes.into_iter().filter_map(Result::err).max_by_key(|&pause| pause != Pause::Grow).map_or(Ok(()), Err)
}

impl Frontier {
    fn is_tapering(&self) -> bool {
        self.waiting.len() < self.widest
    }

    fn forecast(&self) -> u64 {
        self.effort + self.waiting.len() as u64 * self.effort.div_ceil(self.expanded.max(1))
    }

    /// After a pause, the same workers take the level up where they left it.
    fn expand_level(&mut self, workers: &mut [Worker<'_, '_>]) -> Result<Option<Culprit>, Pause> {
        let threads = workers[0].means.threads_for(self.forecast() - self.effort).min(workers.len());
        let (level, states) = (&self.waiting, self.waiting.len());
        if threads == 1 {
            workers[0].share(level, states)?;
        } else {
            let chunk = (states / (8 * threads)).clamp(1, 2048);
            join(Crew::each(&mut workers[..threads], |worker| worker.share(level, chunk)))?;
        }
        (self.levels, self.expanded) = (self.levels + 1, self.expanded + states as u64);
        self.widest = self.widest.max(states);
        self.waiting.replace(workers.iter_mut().map(|worker| &mut worker.lane.found));
        self.effort += workers.iter_mut().map(|worker| std::mem::take(&mut worker.lane.effort)).sum::<u64>();
        Ok(workers.iter_mut().filter_map(|worker| worker.lane.culprit.take()).min())
    }

    /// Of the successors, those with the most appeal end up on top.
    fn expand_top(&mut self, worker: &mut Worker<'_, '_>, appeal: impl Fn(u32) -> Role) -> Result<(), Pause> {
        let stack = self.waiting.first_part();
        let top = stack.len() - 1;
        let is_due = !worker.is_expanded(stack[top]);
        if is_due {
            worker.expand(&stack[top..])?;
        }
        stack.truncate(top);
        if is_due && worker.lane.culprit.is_none() {
            let steps = worker.lane.draft.targets.iter().zip(worker.lane.expander.bindings()).rev();
            let mut steps = Vec::from_iter(steps.filter(|step| !worker.is_expanded(*step.0)));
            steps.sort_by_key(|step| appeal(*step.1));
            stack.extend(steps.iter().map(|step| *step.0))?;
        }
        self.effort += std::mem::take(&mut worker.lane.effort);
        worker.lane.found.truncate(0);
        Ok(())
    }
}
